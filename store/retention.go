package store

import (
	"context"
	"errors"
	"time"

	"example.com/assent/schemas"
)

const (
	pruneBatch = 1000
	// afterlife is how long dead sessions and changes of facts are kept: long enough to audit the use
	// of a session that was just ended, and for a node to catch up without reading everything again.
	afterlife = 24 * time.Hour
)

// Prune deletes a batch of each kind of row that has outlived its use, each in a short transaction
// of its own, and reports whether there may be more. Any number of workers may call it at once.
func (s *Store) Prune(ctx context.Context) (more bool, err error) {
	now := s.Now()
	eventsUntil, deadUntil := now.Plus(-s.Settings.Sync.EventRetention), now.Plus(-afterlife)
	for _, prune := range []func(*Tx) (int, error){
		func(tx *Tx) (int, error) { return tx.deleteRows(closeFeed, eventsUntil) },
		func(tx *Tx) (int, error) { return tx.deleteRows(pruneEvents, eventsUntil) },
		func(tx *Tx) (int, error) { return tx.deleteFrom("idempotency_keys", `expires_at <= $1`, now) },
		func(tx *Tx) (int, error) { return tx.deleteFrom("guesses", `resets_at <= $1`, now) },
		func(tx *Tx) (int, error) { return tx.deleteFrom("enrollment_codes", `expires_at <= $1`, now) },
		func(tx *Tx) (int, error) { return tx.deleteFacts("signing_keys", `retires_at <= $1`, now) },
		func(tx *Tx) (int, error) {
			return tx.deleteFacts("credentials", `kind = 'session' AND least(expires_at, revoked_at) <= $1`, deadUntil)
		},
		func(tx *Tx) (int, error) { return tx.deleteRows(pruneFactChanges, deadUntil) },
	} {
		err = errors.Join(err, s.Transact(ctx, Origin{}, func(tx *Tx) error {
			rows, err := prune(tx)
			more = more || rows == pruneBatch
			return err
		}))
	}
	return more, err
}

// Each statement takes a time and the size of a batch, and says how many rows it got through.
const (
	// The feed's start moves up to the first event that is young enough, before any event goes.
	closeFeed = `
		WITH next AS (SELECT seq, occurred_at FROM events WHERE seq > (SELECT pruned_through FROM event_log) ORDER BY seq LIMIT $2),
		old AS (SELECT seq FROM next WHERE seq < ALL (SELECT seq FROM next WHERE occurred_at > $1)),
		moved AS (UPDATE event_log SET pruned_through = (SELECT max(seq) FROM old) WHERE pruned_through < (SELECT max(seq) FROM old))
		SELECT to_json(count(*)) FROM old`

	// Deliveries go with their events.
	pruneEvents = `
		WITH gone AS (DELETE FROM events WHERE id IN (
			SELECT id FROM events e WHERE seq <= (SELECT pruned_through FROM event_log) AND occurred_at <= $1
				AND NOT EXISTS (SELECT FROM deliveries d JOIN runs r ON r.id = d.run_id WHERE d.event_id = e.id AND r.ended_at IS NULL)
			ORDER BY seq LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING 1)
		SELECT to_json(count(*)) FROM gone`

	// The newest change of each kind stays, as permission_version is read from them. A node whose place
	// is such a row must not take the log after it for whole, so the row gets a stamp that no node knows.
	pruneFactChanges = `
		WITH oldest AS (
			SELECT version, changed_at <= $1 AS old, EXISTS (SELECT FROM fact_changes l WHERE l.kind = c.kind AND l.version > c.version) AS superseded
			FROM fact_changes c ORDER BY version LIMIT $2),
		gone AS (DELETE FROM fact_changes WHERE version IN (SELECT version FROM oldest WHERE old AND superseded) RETURNING version),
		restamped AS (
			UPDATE fact_changes SET changed_at = changed_at + interval '1 microsecond'
			WHERE version IN (SELECT version FROM oldest WHERE NOT (old AND superseded)) AND version < (SELECT max(version) FROM gone))
		SELECT to_json(count(*)) FROM oldest WHERE old`
)

func (tx *Tx) deleteRows(sql string, until schemas.Time) (int, error) {
	return one[int](tx, sql, until, pruneBatch)
}

func (tx *Tx) deleteFrom(table, condition string, until schemas.Time) (int, error) {
	return tx.deleteRows(`
		WITH gone AS (DELETE FROM `+table+` WHERE ctid = ANY (array(
			SELECT ctid FROM `+table+` WHERE `+condition+` LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
		SELECT to_json(count(*)) FROM gone`, until)
}

// deleteFacts is deleteFrom for a table of the directory. It looks first, as the lock holds up hand-overs.
func (tx *Tx) deleteFacts(table, condition string, until schemas.Time) (int, error) {
	found, err := one[bool](tx, `SELECT to_json(EXISTS (SELECT FROM `+table+` WHERE `+condition+`))`, until)
	if !found {
		return 0, err
	}
	if err := tx.LockRights(); err != nil {
		return 0, err
	}
	return tx.deleteFrom(table, condition, until)
}
