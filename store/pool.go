package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 3 * time.Second

// newPool connects only to a server that takes writes, whatever the URL's target_session_attrs says.
// Left alone, pgx takes the first host that answers, and a standby would serve rights that are revoked.
func newPool(ctx context.Context, url string, size int) (*pgxpool.Pool, error) {
	config, err := poolConfig(url, size)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	return pgxpool.NewWithConfig(ctx, config)
}

func newReaderPool(ctx context.Context, url string, size int) (*pgxpool.Pool, error) {
	config, err := poolConfig(url, size)
	if err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

func poolConfig(url string, size int) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("database.url is not a PostgreSQL URL")
	}
	config.MaxConns, config.AfterConnect = int32(size), encodeIDsDirectly
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	params := config.ConnConfig.RuntimeParams
	params["timezone"] = "UTC"
	// Each statement must see what committed while it waited for a lock.
	params["default_transaction_isolation"] = "read committed"
	// A node that hangs in a transaction must not hold its locks for ever.
	params["idle_in_transaction_session_timeout"] = "60s"
	params["jit"] = "off"
	return config, nil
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
