package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 3 * time.Second

// The servers that a pool connects to. Left alone, pgx takes the first host that answers, whose rights may be
// out of date. So primaryOnly overrides the URL's target_session_attrs.
const primaryOnly, anyServer = true, false

func newPool(ctx context.Context, url string, size int, needsPrimary bool) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("database.url is not a PostgreSQL URL")
	}
	config.MaxConns, config.AfterConnect = int32(size), encodeIDsDirectly
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	if needsPrimary {
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	params := config.ConnConfig.RuntimeParams
	params["timezone"] = "UTC"
	// Each statement must see what committed while it waited for a lock.
	params["default_transaction_isolation"] = "read committed"
	// A node that hangs in a transaction must not hold its locks for ever.
	params["idle_in_transaction_session_timeout"] = "60s"
	params["jit"] = "off"
	return pgxpool.NewWithConfig(ctx, config)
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
