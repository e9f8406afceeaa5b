package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

var errSharedSessions = errors.New("database.url leads to a pooler in transaction or statement mode, which breaks LISTEN and " +
	"prepared statements: give this database pool_mode = session, or connect to PostgreSQL directly")

// detectPooler reports whether a pooler answers in PostgreSQL's place, and refuses one that does not give
// each connection a session of its own. It takes no lock and prepares no statement, which such a pooler would keep.
func detectPooler(ctx context.Context, config *pgconn.Config) (pooled bool, err error) {
	first, err := dial(ctx, config)
	if err != nil {
		return false, err
	}
	defer first.Close(ctx)
	// A pooler makes up the process ID that it announces.
	if pid, err := ask(ctx, first, config, `SELECT pg_backend_pid()`); err != nil || pid == strconv.Itoa(int(first.PID())) {
		return false, err
	}
	second, err := dial(ctx, config)
	if err != nil {
		return true, err
	}
	defer second.Close(ctx)
	// Each connection must keep its own mark, in whatever order the pooler hands out its sessions.
	const set, get = `SELECT set_config('assent.mark', '%d', false)`, `SELECT current_setting('assent.mark', true)`
	for _, conn := range []*pgconn.PgConn{first, second} {
		if _, err := ask(ctx, conn, config, fmt.Sprintf(set, conn.PID())); err != nil {
			return true, err
		}
	}
	for _, conn := range []*pgconn.PgConn{first, first, second, second} {
		switch mark, err := ask(ctx, conn, config, get); {
		case err != nil:
			return true, err
		case mark != fmt.Sprint(conn.PID()):
			return true, errSharedSessions
		}
	}
	return true, nil
}

// dial tries again after a timeout, since other processes take a few seconds to give a pooler its connections back.
func dial(ctx context.Context, config *pgconn.Config) (conn *pgconn.PgConn, err error) {
	const attempts = 3
	for range attempts {
		if conn, err = pgconn.ConnectConfig(ctx, config); !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("connecting to database.url: the server does not answer, or its pooler has no free connection: %w", err)
	case err != nil:
		return nil, fmt.Errorf("connecting to database.url: %w", err)
	}
	return conn, nil
}

// ask returns the one value that a query selects.
func ask(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config, sql string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", fmt.Errorf("trying database.url: %w", err)
	}
	return string(results[0].Rows[0][0]), nil
}
