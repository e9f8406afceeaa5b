package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/assent/schemas"
)

// ErrUnavailable marks a failure that trying again later may cure.
var ErrUnavailable = errors.New("unavailable")

// errCollision marks a transaction that lost a race, and would not if it ran again.
var errCollision = fmt.Errorf("%w: transactions collided", ErrUnavailable)

// errReadOnly marks a server that was the primary when the connection was made, and is no longer.
var errReadOnly = fmt.Errorf("%w: PostgreSQL has become read-only", ErrUnavailable)

// taken says what a caller's request ran into, by unique index.
var taken = map[string]string{
	"principals_handle_key":              "the handle is taken",
	"principals_external_id_key":         "the external_id is taken",
	"groups_name_key":                    "the name is taken",
	"project_bindings_workspace_ref_key": "another forum is bound to this workspace_ref",
}

// classify turns an error of the driver into one of the store's own. PostgreSQL's messages can
// quote a row's values, so only those about the text of a statement are kept.
func classify(err error) error {
	pg, fromServer := errors.AsType[*pgconn.PgError](err)
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if !fromServer {
		_, broken := errors.AsType[net.Error](err)
		if broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return err
	}
	const uniqueViolation, readOnlyTransaction = "23505", "25006"
	switch class := pg.Code[:2]; {
	case pg.Code == uniqueViolation && taken[pg.ConstraintName] != "":
		return schemas.NewProblem(schemas.CodeConflict, taken[pg.ConstraintName])
	case class == "40", pg.Code == uniqueViolation && strings.HasSuffix(pg.ConstraintName, "_client_id_key"):
		return errCollision
	case pg.Code == readOnlyTransaction:
		return errReadOnly
	case class == "08", class == "25", class == "53", class == "55", class == "57", class == "58":
		return fmt.Errorf("%w: SQLSTATE %s", ErrUnavailable, pg.Code)
	case class == "42":
		return fmt.Errorf("SQLSTATE %s: %s", pg.Code, pg.Message)
	}
	return fmt.Errorf("SQLSTATE %s in %s (table %q, column %q, constraint %q)", pg.Code, pg.Routine, pg.TableName, pg.ColumnName, pg.ConstraintName)
}

// roundTrip bounds a wait for the database, be it for a connection, a lock or a server that hangs.
func (s *Store) roundTrip(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, s.Settings.Database.Timeout)
}

func isCancellation(err error) bool { return errors.Is(err, context.Canceled) }

func conflict(reason, detail string) error {
	problem := schemas.NewProblem(schemas.CodeConflict, detail)
	problem.Reason = reason
	return problem
}

func badTransition(detail string) error {
	return schemas.NewProblem(schemas.CodeInvalidStateTransition, detail)
}
