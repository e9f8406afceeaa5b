package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/assent/internal/settings"
	"example.com/assent/store/world"
)

// Snapshot reads the directory once. It writes nothing and needs no secret_key, so a read-only
// role or a replica serves.
func Snapshot(ctx context.Context, config settings.Settings) (world.View, error) {
	anyServer, err := poolConfig(config.Database.URL, 1)
	if err != nil {
		return world.View{}, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, anyServer)
	if err != nil {
		return world.View{}, err
	}
	defer pool.Close()
	s := &Store{Options: Options{Settings: config, Clock: time.Now}}
	s.world.Store(world.Empty())
	tx := &Tx{View: s.lastView(), store: s, ctx: ctx, pool: pool}
	_, err = tx.catchUp()
	return tx.View, err
}
