package store

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrUnavailable marks a failure that trying again later may cure.
var ErrUnavailable = errors.New("unavailable")

// errCollision marks a transaction that lost a race, and would not if it ran again.
var errCollision = fmt.Errorf("%w: transactions collided", ErrUnavailable)

// errKeysRotated marks a transaction whose root key was replaced after it began.
var errKeysRotated = fmt.Errorf("%w: secret_key was rotated", ErrUnavailable)

// ErrReadOnly marks a server that was the primary when the connection was made, and is no longer.
var ErrReadOnly = fmt.Errorf("%w: PostgreSQL has become read-only", ErrUnavailable)

// Error is a request that what is stored does not admit.
type Error struct {
	Kind ErrorKind
	// Name is the reason of a conflict, the index of a duplicate, or the JSON pointer to a bad value.
	Name   string
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// ErrorKind says how a request fails. The server gives each kind its problem.
type ErrorKind int

// The kinds of [Error].
const (
	Conflict ErrorKind = iota + 1
	Duplicate
	BadTransition
	Used    // a component that is no longer active
	Gone    // events that are no longer kept
	Invalid // a value of the request
	TooLong
)

// Refuse returns an [Error] of that kind.
func (k ErrorKind) Refuse(name, detail string) error {
	return &Error{Kind: k, Name: name, Detail: detail}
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
	case class == "40", pg.Code == uniqueViolation && strings.HasSuffix(pg.ConstraintName, "_client_id_key"):
		return errCollision
	case pg.Code == uniqueViolation:
		return &Error{Kind: Duplicate, Name: pg.ConstraintName, Detail: "a row is in the way of " + pg.ConstraintName}
	case pg.Code == readOnlyTransaction:
		return ErrReadOnly
	case class == "55" && pg.Message == "secret_key was rotated": // from hold_keys
		return errKeysRotated
	case class == "08", class == "25", class == "53", class == "55", class == "57", class == "58":
		return fmt.Errorf("%w: SQLSTATE %s", ErrUnavailable, pg.Code)
	case class == "42":
		return fmt.Errorf("SQLSTATE %s: %s", pg.Code, pg.Message)
	}
	return fmt.Errorf("SQLSTATE %s in %s (table %q, column %q, constraint %q)", pg.Code, pg.Routine, pg.TableName, pg.ColumnName, pg.ConstraintName)
}
