package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 3 * time.Second

// The servers that a pool connects to. Left alone, pgx takes the first host that answers, whose rights may be
// out of date. So primaryOnly overrides the URL's target_session_attrs.
const primaryOnly, anyServer = true, false

// server is what database.url leads to.
type server struct {
	config *pgxpool.Config
	// pooled says that a pooler such as PgBouncer stands before PostgreSQL.
	pooled bool
}

func findServer(ctx context.Context, url string, needsPrimary bool) (s server, err error) {
	if s.config, err = pgxpool.ParseConfig(url); err != nil {
		return s, errors.New("database.url is not a PostgreSQL URL")
	}
	s.config.AfterConnect = prepareSession
	s.config.ConnConfig.ConnectTimeout = cmp.Or(s.config.ConnConfig.ConnectTimeout, connectTimeout)
	if needsPrimary {
		s.config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	s.pooled, err = detectPooler(ctx, &s.config.ConnConfig.Config)
	return s, err
}

// prepareSession uses SET, since a pooler refuses these as startup parameters.
func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, `
		SET timezone = 'UTC';
		SET jit = off;
		-- Each statement must see what committed while it waited for a lock.
		SET default_transaction_isolation = 'read committed';
		-- A node that hangs in a transaction must not hold its locks for ever.
		SET idle_in_transaction_session_timeout = '60s'`)
	encodeIDsDirectly(conn)
	return err
}

// pool is some connections to a [server].
type pool struct {
	*pgxpool.Pool
	pooled bool
}

func (s server) newPool(ctx context.Context, size int) (p pool, err error) {
	config := s.config.Copy()
	config.MaxConns = int32(size)
	if p.pooled = s.pooled; p.pooled {
		// Idle connections are closed quickly, since the pooler has few and other processes need them.
		config.MinConns, config.MaxConnIdleTime, config.HealthCheckPeriod = 1, 2*time.Second, time.Second
	}
	p.Pool, err = pgxpool.NewWithConfig(ctx, config)
	return p, err
}

// acquire waits for a connection. A pooler that has none left lets a new one hang, and pgx would
// wait for that one although others have become free. So there the wait starts over now and then.
func (p pool) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	if !p.pooled {
		return p.Acquire(ctx)
	}
	for patience := 20 * time.Millisecond; ; patience = min(2*patience, time.Second) {
		attempt, cancel := context.WithTimeout(ctx, patience)
		conn, err := p.Acquire(attempt)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return conn, err
		}
	}
}

// Reconnect drops every connection, so that the next ones look for the primary again.
func (db *DB) Reconnect() {
	db.pool.Reset()
	db.upkeep.Reset()
	db.Signal(Disconnected)
	if stop := db.stopListening.Swap(nil); stop != nil {
		(*stop)()
	}
}
