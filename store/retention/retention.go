// Package retention deletes rows that have outlived their use.
package retention

import (
	"context"
	"errors"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

const (
	pruneBatch = 1000
	// deadRetention is how long dead sessions and changes of facts are kept: long enough to audit the use
	// of a session that was just ended, and for a node to catch up without reading everything again.
	deadRetention = 24 * time.Hour
)

// Prune deletes a batch of each kind of row that has outlived its use, each in a short transaction
// of its own, and reports whether there may be more. Any number of workers may call it at once.
func Prune(ctx context.Context, s *backend.Store) (more bool, err error) {
	now := s.DB.Now()
	eventsUntil, deadUntil := now.Plus(-s.Settings.Sync.EventRetention), now.Plus(-deadRetention)
	for _, step := range []step{
		{sql: closeFeed, until: eventsUntil},
		{sql: pruneEvents, until: eventsUntil},
		deleting("idempotency_keys", `expires_at <= $1`, now),
		deleting("guesses", `resets_at <= $1`, now),
		deleting("enrollment_codes", `expires_at <= $1`, now),
		deleting("previous_webhook_secrets", `expires_at <= $1`, now),
		deletingFacts("signing_keys", `retires_at <= $1`, now),
		deletingFacts("credentials", `kind = 'session' AND least(expires_at, revoked_at) <= $1`, deadUntil),
		deletingFacts("credentials", `kind <> 'session' AND run_id IS NULL AND least(expires_at, revoked_at) <= $1`, now.Plus(-s.Settings.Auth.EndedTokenRetention)),
		deletingFacts("credentials", `run_id IS NOT NULL AND (SELECT ended_at FROM runs WHERE id = run_id) <= $1`, deadUntil),
		deleting("remembered_approvals", `expires_at <= $1`, now),
		deleting("call_totals", `keep_until <= $1`, now),
		{sql: eraseArguments, until: now.Plus(-s.Settings.Calls.Retention)},
		{sql: pruneFactChanges, until: deadUntil},
	} {
		err = errors.Join(err, s.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			rows, err := step.run(ctx, u)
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

	// A call stays as evidence, without the text that people and agents gave it.
	eraseArguments = `
		WITH erased AS (UPDATE calls SET arguments = NULL, effective_arguments = NULL, note = '' WHERE id IN (
			SELECT id FROM calls WHERE arguments IS NOT NULL AND created_at <= $1 AND ended_at IS NOT NULL
			ORDER BY created_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED) RETURNING id),
		comments AS (UPDATE call_answers SET comment = '' WHERE call_id IN (SELECT id FROM erased))
		SELECT to_json(count(*)) FROM erased`

	// The newest change of each kind stays, as permission_version is read from them. The log after such
	// a row has gaps, so the row gets a new stamp, and a node that is still at it reads everything again.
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

// step is one such statement, with its time.
type step struct {
	sql   string
	until schemas.Time
	// exists is set for a table of the directory, whose lock holds up hand-overs. It asks whether there is anything to delete.
	exists string
}

func deleting(table, condition string, until schemas.Time) step {
	return step{until: until, sql: `
		WITH gone AS (DELETE FROM ` + table + ` WHERE ctid = ANY (array(
			SELECT ctid FROM ` + table + ` WHERE ` + condition + ` LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
		SELECT to_json(count(*)) FROM gone`}
}

func deletingFacts(table, condition string, until schemas.Time) step {
	return step{deleting(table, condition, until).sql, until, `SELECT to_json(EXISTS (SELECT FROM ` + table + ` WHERE ` + condition + `))`}
}

func (s step) run(ctx context.Context, u backend.Unit) (rows int, err error) {
	if s.exists != "" {
		if found, err := store.One[bool](ctx, u.Tx, s.exists, s.until); !found {
			return 0, err
		}
		if _, err := directory.Lock(ctx, u.Tx, u.Dir); err != nil {
			return 0, err
		}
	}
	return store.One[int](ctx, u.Tx, s.sql, s.until, pruneBatch)
}
