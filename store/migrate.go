package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"example.com/assent/migrations"
)

// Migrate brings the database's schema up to date. Any number of processes may call it at once.
// It refuses a schema from a later release.
func Migrate(ctx context.Context, url string, log *slog.Logger) error {
	server, err := findServer(ctx, url, primaryOnly)
	if err != nil {
		return err
	}
	return migrate(ctx, server, log)
}

func migrate(ctx context.Context, s server, log *slog.Logger) error {
	s.config = s.config.Copy()
	s.config.ConnConfig.RuntimeParams["application_name"] = migrator
	pool, err := s.newPool(ctx, 3)
	if err != nil {
		return err
	}
	defer pool.Close()
	var reporting sync.WaitGroup
	defer reporting.Wait()
	ctx, done := context.WithCancel(ctx)
	defer done()
	reporting.Go(func() { reportWaits(ctx, pool, log) })

	// Unlike goose's own, this lock covers the look at the version, and cannot outlive its transaction.
	turn, err := pool.Begin(ctx)
	if err != nil {
		return fmt.Errorf("connecting to database.url: %w", err)
	}
	defer func() { _ = turn.Rollback(ctx) }() // if that fails, the connection is closed
	if _, err := turn.Exec(ctx, `
		SET LOCAL idle_in_transaction_session_timeout = 0;
		SELECT pg_advisory_xact_lock(hashtextextended('assent.migrate', 0))`); err != nil {
		return fmt.Errorf("waiting for other migrations: %w", err)
	}

	db := stdlib.OpenDBFromPool(pool.Pool)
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

// migrator is the application_name of the connections that migrate.
const migrator = "assent migrate"

// reportWaits says why a migration takes long, until ctx ends.
func reportWaits(ctx context.Context, pool pool, log *slog.Logger) {
	for pause := time.Second; ; pause = min(2*pause, 15*time.Second) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		var blockers string
		quick, cancel := context.WithTimeout(ctx, connectTimeout)
		err := pool.QueryRow(quick, `
			SELECT coalesce(string_agg(DISTINCT format('pid %s (%s)', b.pid, concat_ws(', ', nullif(b.application_name, ''), b.state)), '; '), '')
			FROM pg_stat_activity w JOIN pg_stat_activity b ON b.pid = ANY (pg_blocking_pids(w.pid))
			WHERE w.application_name = $1 AND w.datname = current_database()`, migrator).Scan(&blockers)
		cancel()
		switch {
		case ctx.Err() != nil:
		case err != nil:
			log.WarnContext(ctx, "the migration is not done, and PostgreSQL does not say why", "error", classify(err))
		case blockers != "":
			log.WarnContext(ctx, "the migration waits for a lock; pg_terminate_backend(PID) ends a holder that is stuck", "held_by", blockers)
		default:
			log.InfoContext(ctx, "the migration is still running")
		}
	}
}
