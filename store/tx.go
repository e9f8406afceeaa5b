package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/assent/internal/keyring"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Origin is who caused a transaction, as events and audit entries name it. Jobs have no actor.
type Origin struct {
	Actor         schemas.PrincipalRef
	CorrelationID string
}

// Tx is a transaction. Its statements are queued, and travel together when a result is needed or
// at the commit, so a write reports its error only then. Until its first write or lock it holds no
// connection, which makes a Tx that only decides free.
type Tx struct {
	Origin
	// Now is the time of the transaction. Whoever has waited for a lock sets it anew.
	Now      schemas.Time
	Settings *settings.Settings
	// Keys opens and verifies. What is to be stored needs [Tx.HoldKeys].
	Keys *keyring.Keyring

	db    *DB
	pool  pool
	conn  *pgxpool.Conn
	batch *pgx.Batch
	begun bool
	// shareable has those of the queued statements that could be part of a group commit.
	shareable []shareable
	// unshareable says that others are queued too, or that some were sent.
	unshareable bool
	// unheldKey is the stored form of Keys, until they are held.
	unheldKey string
	gate      chan struct{}
	// stop is set in a trial, and reports whether that is over.
	stop func() bool

	beforeCommit []func(context.Context) error
	signals      []Topic
}

// Transact runs work in a transaction, and again after a deadlock, so work must have no other effects.
func (db *DB) Transact(ctx context.Context, origin Origin, work func(*Tx) error) error {
	return db.transact(ctx, db.pool, origin, work)
}

// Upkeep is Transact on connections that are set aside for the work that many requests wait for.
func (db *DB) Upkeep(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, db.upkeep, Origin{}, work)
}

func (db *DB) transact(ctx context.Context, pool pool, origin Origin, work func(*Tx) error) error {
	if origin.CorrelationID == "" {
		origin.CorrelationID = schemas.NewID().String()
	}
	for attempt := 0; ; attempt++ {
		tx := &Tx{Origin: origin, Now: db.Now(), Settings: db.Settings, db: db, pool: pool}
		root := db.keys.Load()
		if root != nil {
			tx.Keys, tx.unheldKey = &root.Keyring, root.wrapped
		}
		err := db.checkRotation(ctx, root, tx.run(ctx, work))
		if errors.Is(err, ErrReadOnly) {
			db.Reconnect()
		}
		if !errors.Is(err, errCollision) || attempt == db.Settings.Database.TxRetryMax {
			return err
		}
	}
}

func (tx *Tx) run(ctx context.Context, work func(*Tx) error) error {
	defer tx.release(ctx)
	err := work(tx)
	for i := 0; i < len(tx.beforeCommit) && err == nil; i++ { // a step may add another
		err = tx.beforeCommit[i](ctx)
	}
	if err != nil || !tx.begun {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return err
	}
	for _, topic := range tx.signals {
		tx.db.Signal(topic)
	}
	return nil
}

func (tx *Tx) release(ctx context.Context) {
	if tx.conn == nil {
		return
	}
	const idle = 'I'
	if tx.conn.Conn().PgConn().TxStatus() != idle {
		// Should this fail, the pool drops the connection, which rolls back too.
		ctx, cancel := tx.db.roundTrip(ctx)
		defer cancel()
		_, _ = tx.conn.Exec(ctx, `ROLLBACK`)
	}
	tx.conn.Release()
	tx.leaveGate()
}

// BeforeCommit has step run once the work has succeeded. An error from it rolls everything back.
func (tx *Tx) BeforeCommit(step func(context.Context) error) {
	tx.beforeCommit = append(tx.beforeCommit, step)
}

// SignalAfterCommit has topic signalled in this process once the transaction has committed.
func (tx *Tx) SignalAfterCommit(topic Topic) {
	if !slices.Contains(tx.signals, topic) {
		tx.signals = append(tx.signals, topic)
	}
}

// Queue adds a statement to the next round trip.
func (tx *Tx) Queue(sql string, args ...any) *pgx.QueuedQuery {
	tx.unshareable = true
	return tx.enqueue(sql, args...)
}

func (tx *Tx) enqueue(sql string, args ...any) *pgx.QueuedQuery {
	if tx.batch == nil {
		tx.batch = &pgx.Batch{}
	}
	return tx.batch.Queue(sql, args...)
}

// Begin makes what follows part of the transaction. Reads before it stand on their own.
func (tx *Tx) Begin() {
	if !tx.begun {
		tx.begun = true
		tx.enqueue(`BEGIN`)
	}
}

// Exec queues a write or a lock.
func (tx *Tx) Exec(sql string, args ...any) {
	tx.Begin()
	tx.Queue(sql, args...)
}

// Flush sends what is queued, in one round trip.
func (tx *Tx) Flush(ctx context.Context) (err error) {
	batch := tx.batch
	if batch == nil {
		return nil
	}
	if tx.batch, tx.unshareable = nil, tx.begun; tx.OnTrial() && tx.stop() {
		return errTrialOver
	}
	ctx, cancel := tx.db.roundTrip(ctx)
	defer cancel()
	if tx.conn == nil && tx.begun {
		if err := tx.acquire(ctx); err != nil {
			return classify(err)
		}
	}
	conn := tx.conn
	if conn == nil {
		if conn, err = tx.pool.acquire(ctx); err != nil {
			return classify(err)
		}
		defer conn.Release()
	}
	return classify(conn.SendBatch(ctx, batch).Close())
}
