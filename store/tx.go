package store

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// Origin is who caused a transaction, as events and audit entries name it. Jobs have no actor.
type Origin struct {
	ActorID       schemas.ID
	CorrelationID string
}

// Tx is a unit of work. Its statements are queued, and travel together when a result is needed or
// at the commit, so a write reports its error only then. Until its first write or lock it holds no
// connection, which makes a Tx that only decides free.
type Tx struct {
	world.View
	Origin
	// Resource goes into the audit entry, if the rules ask for one.
	Resource schemas.AuditResource

	store *Store
	ctx   context.Context
	pool  *pgxpool.Pool
	conn  *pgxpool.Conn
	batch *pgx.Batch
	begun bool

	decided               bool
	allowed               *schemas.AuditEntry
	details               *schemas.AuditDetails
	hasEvents, hasEntries bool
}

// Transact runs work in a transaction, and again after a deadlock, so work must have no other
// effects. A [*DeniedError] that it returns is audited after the rollback.
//
// The view that work starts with is at least as new as any that [Store.View] has returned.
func (s *Store) Transact(ctx context.Context, origin Origin, work func(*Tx) error) error {
	err := s.transact(ctx, s.pool, origin, work)
	if denial, ok := errors.AsType[*DeniedError](err); ok {
		if err := s.auditRefusal(ctx, denial); err != nil {
			return err
		}
	}
	return err
}

func (s *Store) transact(ctx context.Context, pool *pgxpool.Pool, origin Origin, work func(*Tx) error) error {
	for attempt := 0; ; attempt++ {
		if origin.CorrelationID == "" {
			origin.CorrelationID = schemas.NewID().String()
		}
		tx := &Tx{View: s.lastView(), Origin: origin, store: s, ctx: ctx, pool: pool}
		err := tx.run(work)
		if errors.Is(err, errReadOnly) {
			s.reconnect()
		}
		if !errors.Is(err, errCollision) || attempt == s.Settings.Database.TxRetryMax {
			return err
		}
	}
}

func (tx *Tx) run(work func(*Tx) error) error {
	defer tx.release()
	if err := work(tx); err != nil {
		return err
	}
	if tx.allowed != nil {
		tx.allowed.Resource, tx.allowed.Details = tx.Resource, *tx.Details()
		tx.audit(*tx.allowed)
	}
	if !tx.begun {
		return nil
	}
	tx.exec(`COMMIT`)
	if err := tx.flush(); err != nil {
		return err
	}
	if tx.hasEvents {
		tx.store.numbering.ask()
	}
	if tx.hasEntries {
		tx.store.chaining.ask()
	}
	return nil
}

// Settings returns the process's settings.
func (tx *Tx) Settings() *settings.Settings { return &tx.store.Settings }

func (tx *Tx) release() {
	if tx.conn == nil {
		return
	}
	const idle = 'I'
	if tx.conn.Conn().PgConn().TxStatus() != idle {
		// Should this fail, the pool drops the connection, which rolls back too.
		ctx, cancel := tx.store.roundTrip(tx.ctx)
		defer cancel()
		_, _ = tx.conn.Exec(ctx, `ROLLBACK`)
	}
	tx.conn.Release()
}

func (tx *Tx) queue(sql string, args ...any) *pgx.QueuedQuery {
	if tx.batch == nil {
		tx.batch = &pgx.Batch{}
	}
	return tx.batch.Queue(sql, args...)
}

// begin makes what follows part of the transaction. Reads before it stand on their own.
func (tx *Tx) begin() {
	if !tx.begun {
		tx.begun = true
		tx.queue(`BEGIN`)
	}
}

// exec queues a write or a lock.
func (tx *Tx) exec(sql string, args ...any) {
	tx.begin()
	tx.queue(sql, args...)
}

// flush sends what is queued, in one round trip.
func (tx *Tx) flush() (err error) {
	batch := tx.batch
	if batch == nil {
		return nil
	}
	tx.batch = nil
	ctx, cancel := tx.store.roundTrip(tx.ctx)
	defer cancel()
	if !tx.begun {
		return classify(tx.pool.SendBatch(ctx, batch).Close())
	}
	if tx.conn == nil {
		if tx.conn, err = tx.pool.Acquire(ctx); err != nil {
			return classify(err)
		}
	}
	return classify(tx.conn.SendBatch(ctx, batch).Close())
}

// Every read selects one column of JSON whose members are those of a Go type, mostly the API's own.

// each queues a read, and has visit see its rows at the next flush.
func each[T any](tx *Tx, visit func(T), sql string, args ...any) {
	tx.queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var row T
			if err := json.Unmarshal(rows.RawValues()[0], &row); err != nil {
				return err
			}
			visit(row)
		}
		return rows.Err()
	})
}

// all returns the rows of a read.
func all[T any](tx *Tx, sql string, args ...any) ([]T, error) {
	var rows []T
	each(tx, func(row T) { rows = append(rows, row) }, sql, args...)
	err := tx.flush()
	return rows, err
}

// one returns the row of a read, or the zero T if there is none.
func one[T any](tx *Tx, sql string, args ...any) (T, error) {
	var found T
	each(tx, func(row T) { found = row }, sql, args...)
	err := tx.flush()
	return found, err
}

// jsonOf encodes one of the product's own types, which cannot fail for values that passed decoding.
func jsonOf(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic("store: a value cannot be written as JSON")
	}
	return encoded
}

// Span is a stretch of a list: up to Limit items that come after the one whose key is After.
type Span[K any] struct {
	After K
	Limit int
}

// lowerBound writes an ID for a comparison, where the zero ID must be the least one and not NULL.
func lowerBound(id schemas.ID) string { return id.String() }
