package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"example.com/assent/migrations"
)

// Migrate brings the database's schema up to date. Any number of processes may call it at once.
// It refuses a schema from a later release.
func Migrate(ctx context.Context, url string) error {
	pool, err := newPool(ctx, url, 3, primaryOnly)
	if err != nil {
		return err
	}
	defer pool.Close()
	// Closing the pool releases this lock. Unlike goose's own, it also covers the look at the version.
	turn, err := pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("connecting to database.url: %w", err)
	}
	defer turn.Release()
	if _, err := turn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended('assent.migrate', 0))`); err != nil {
		return fmt.Errorf("waiting for other migrations: %w", err)
	}

	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("reading the schema's version: %w", err)
	case stored > known:
		return fmt.Errorf("the database has schema version %d, but this release knows only up to %d: run a newer one", stored, known)
	case stored == known:
		return nil
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}
