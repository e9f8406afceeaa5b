package outbox

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// JobKind says what is to be done about a job's subject.
type JobKind string

// The kinds of jobs, with their subjects.
const (
	ExpireCard       JobKind = "card.expire"       // a message
	TimeOutRun       JobKind = "run.timeout"       // a run
	ExpireGrant      JobKind = "grant.expire"      // a grant
	ExpireMembership JobKind = "membership.expire" // a membership
	ReviewCall       JobKind = "call.review"       // a tool call
	SendNotices      JobKind = "notices.send"      // a person or a notifier
)

// Job is something that falls due. Its handler looks at the subject as it is then, so a job that
// runs early, late or twice does no harm.
type Job struct {
	Kind      JobKind    `json:"kind"`
	SubjectID schemas.ID `json:"subject_id"`
}

// Schedule has a job run at the given time at the latest. The zero time is never.
func Schedule(tx *store.Tx, kind JobKind, subject schemas.ID, at schemas.Time) {
	if !at.IsZero() {
		tx.Exec(`
			INSERT INTO jobs AS j VALUES ($1, $2, $3, $3)
			ON CONFLICT (kind, subject_id) DO UPDATE SET run_at = $3, relay_at = $3 WHERE $3 < j.run_at`, kind, subject, at)
	}
}

// Reschedule has a job run at the given time and no sooner. The zero time finishes it.
func Reschedule(tx *store.Tx, kind JobKind, subject schemas.ID, at schemas.Time) {
	tx.Exec(`DELETE FROM jobs WHERE kind = $1 AND subject_id = $2`, kind, subject)
	Schedule(tx, kind, subject, at)
}

// ClaimJobs returns due jobs of the kinds, or of any if none is named, for the caller to queue. Each
// comes again after jobs.sweep_interval, until its handler has committed.
func ClaimJobs(ctx context.Context, db *store.DB, limit int, kinds ...JobKind) (jobs []Job, err error) {
	err = db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		jobs, err = store.All[Job](ctx, tx, `
			UPDATE jobs j SET relay_at = $2 WHERE (kind, subject_id) IN (
				SELECT kind, subject_id FROM jobs WHERE relay_at <= $1 AND coalesce(kind = ANY ($4::text[]), true)
				ORDER BY relay_at LIMIT $3 FOR UPDATE SKIP LOCKED)
			RETURNING to_json(j)`, tx.Now, tx.Now.Plus(tx.Settings.Jobs.SweepInterval), limit, kinds)
		return err
	})
	return jobs, err
}

// Backlog is the work that waits in one queue.
type Backlog struct {
	// Queue is "jobs", "webhooks", or "inboxes" for the agents that poll.
	Queue string `json:"queue"`
	Depth int    `json:"depth"`
	// Since is when the oldest of it fell due. It is zero if there is none.
	Since schemas.Time `json:"since"`
}

// Backlogs returns the jobs that are due and the events that active agents have yet to acknowledge.
func Backlogs(ctx context.Context, tx *store.Tx) ([]Backlog, error) {
	return store.All[Backlog](ctx, tx, `
		SELECT json_build_object('queue', queue, 'depth', count(since), 'since', min(since)) FROM (
			SELECT 'jobs' AS queue, run_at AS since FROM jobs WHERE run_at <= $1
			UNION ALL
			SELECT CASE WHEN p.webhook_url IS NULL THEN 'inboxes' ELSE 'webhooks' END, e.occurred_at
			FROM deliveries d JOIN principals p ON p.id = d.agent_id JOIN events e ON e.id = d.event_id
			WHERE d.due_at IS NOT NULL AND d.state IN ('queued', 'held') AND p.status = 'active'
			UNION ALL
			VALUES ('jobs', NULL::timestamptz), ('webhooks', NULL), ('inboxes', NULL)) waiting
		GROUP BY queue`, tx.Now)
}
