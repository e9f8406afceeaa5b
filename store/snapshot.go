package store

import (
	"context"
	"time"

	"example.com/assent/internal/settings"
	"example.com/assent/store/world"
)

// Snapshot reads the directory once. It writes nothing and needs no secret_key, so a read-only
// role or a replica serves.
func Snapshot(ctx context.Context, config settings.Settings) (world.View, error) {
	pool, err := newPool(ctx, config.Database.URL, 1)
	if err != nil {
		return world.View{}, err
	}
	defer pool.Close()
	s := &Store{Options: Options{Settings: config, Clock: time.Now}, upkeep: pool}
	s.world.Store(world.Empty())
	err = s.refresh(ctx)
	return s.lastView(), err
}
