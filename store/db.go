// Package store is the pool of connections to PostgreSQL and the transaction. It knows nothing of any
// feature: those are the packages below it, and package backend puts them together.
package store

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/assent/internal/batch"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Options are what a [DB] needs from its process.
type Options struct {
	Settings *settings.Settings
	Log      *slog.Logger
	Clock    func() time.Time
}

// DB is one process's connection to the database.
type DB struct {
	Options

	// keys is nil after [OpenReadOnly].
	keys atomic.Pointer[rootKey]
	pool pool
	// upkeep serves the work that requests wait for together, which must not queue behind them.
	upkeep      pool
	gates       gates
	probe       writeProbe
	topics      topics
	groupCommit *batch.Queue[shareable]
	// stopListening ends the connection that waits for notifications, which is then made anew.
	stopListening atomic.Pointer[context.CancelFunc]

	running    context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

const upkeepConnections = 3

// Open migrates the database, unlocks its keys and listens for notifications.
func Open(ctx context.Context, opts Options) (*DB, error) {
	server, err := findServer(ctx, opts.Settings.Database.URL, primaryOnly)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, server, opts.Log); err != nil {
		return nil, err
	}
	db, err := connect(ctx, opts, server)
	if err != nil {
		return nil, err
	}
	db.Go(db.listen)
	if err := db.unlockKeys(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// OpenReadOnly only makes the pools. It needs no secret_key, and a replica serves.
func OpenReadOnly(ctx context.Context, opts Options) (*DB, error) {
	server, err := findServer(ctx, opts.Settings.Database.URL, anyServer)
	if err != nil {
		return nil, err
	}
	return connect(ctx, opts, server)
}

func connect(ctx context.Context, opts Options, s server) (db *DB, err error) {
	db = &DB{Options: opts, gates: newGates(opts.Settings.Database.MaxConnections)}
	if db.pool, err = s.newPool(ctx, opts.Settings.Database.MaxConnections); err != nil {
		return nil, err
	}
	if db.upkeep, err = s.newPool(ctx, upkeepConnections); err != nil {
		db.pool.Close()
		return nil, err
	}
	db.running, db.stop = context.WithCancel(context.WithoutCancel(ctx))
	db.groupCommit = batch.NewQueue(db.commitTogether, nil)
	db.Go(db.groupCommit.Serve)
	return db, nil
}

// Go runs work in the background. Its context ends at [DB.Close], which waits for it.
func (db *DB) Go(work func(context.Context)) { db.background.Go(func() { work(db.running) }) }

// Close stops the background work and closes the connections.
func (db *DB) Close() {
	db.stop()
	db.background.Wait()
	db.pool.Close()
	db.upkeep.Close()
}

// Connections returns how many connections the pools have open.
func (db *DB) Connections() int {
	return int(db.pool.Stat().TotalConns() + db.upkeep.Stat().TotalConns())
}

// Now reads the clock.
func (db *DB) Now() schemas.Time { return schemas.At(db.Clock()) }

// UpkeepRow reads one row on the connections of [DB.Upkeep], without the cost of a transaction.
func (db *DB) UpkeepRow(ctx context.Context, sql string, scan func(pgx.Row) error) error {
	conn, err := db.upkeep.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	return scan(conn.QueryRow(ctx, sql))
}

// roundTrip bounds a wait for the database, be it for a connection, a lock or a server that hangs.
func (db *DB) roundTrip(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, db.Settings.Database.Timeout)
}
