package threads

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Claim entitles a worker to one attempt to deliver an event by webhook.
type Claim struct {
	EventID     schemas.ID `json:"event_id"`
	AgentID     schemas.ID `json:"agent_id"`
	OrderingKey schemas.ID `json:"lane"`
}

// firstOfKey selects the deliveries d that are due as of $1, with no earlier one with their ordering key due
// or waiting for its answer. A request to cancel overtakes.
const firstOfKey = `
	d.due_at <= $1 AND (d.type = 'run.cancel_requested' OR NOT EXISTS (
		SELECT FROM deliveries ahead
		WHERE ahead.agent_id = d.agent_id AND ahead.lane = d.lane AND ahead.pos < d.pos
			AND ahead.due_at IS NOT NULL AND (ahead.state IN ('queued', 'held') OR ahead.due_at <= $1)))`

// ClaimWebhooks returns the deliveries whose turn it is, for the caller to queue, and never more than
// webhook.max_per_agent at a time for one agent. A claim that no worker takes up within
// jobs.sweep_interval is made again.
func ClaimWebhooks(ctx context.Context, db *store.DB) (claims []Claim, err error) {
	err = db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		// Workers take turns, or each would claim up to the limit.
		tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended('assent.webhooks', 0))`)
		tx.Exec(`DELETE FROM webhook_claims WHERE event_id IN (SELECT event_id FROM webhook_claims WHERE expires_at <= $1 FOR UPDATE SKIP LOCKED)`, tx.Now)
		claims, err = store.All[Claim](ctx, tx, `
			INSERT INTO webhook_claims AS c (event_id, agent_id, lane, expires_at)
			SELECT due.*, $2::timestamptz FROM principals p, LATERAL (
				SELECT event_id, agent_id, lane FROM deliveries d
				WHERE agent_id = p.id AND `+firstOfKey+`
					AND NOT EXISTS (SELECT FROM webhook_claims WHERE event_id = d.event_id)
					AND (SELECT seq FROM events WHERE id = d.event_id) IS NOT NULL
				ORDER BY due_at LIMIT greatest($3 - (SELECT count(*) FROM webhook_claims WHERE agent_id = p.id), 0)) due
			WHERE p.webhook_url IS NOT NULL AND p.status = 'active'
			RETURNING to_json(c)`, tx.Now, tx.Now.Plus(tx.Settings.Jobs.SweepInterval), tx.Settings.Webhook.MaxPerAgent)
		return err
	})
	return claims, err
}

// BeginAttempt takes up a claim for the given time, and locks its delivery as [LockDue] does.
// It returns nil if another worker was first, or it is no longer that delivery's turn.
func BeginAttempt(ctx context.Context, tx *store.Tx, dir *directory.View, c Claim, lasts time.Duration) (*Resource, *Delivery, error) {
	res, due, err := lockDeliveries(ctx, tx, dir, c.OrderingKey, nil, firstOfKey+` AND d.event_id = $2`, tx.Now, c.EventID)
	if err != nil {
		return nil, nil, err
	}
	if len(due) == 0 {
		tx.Exec(`DELETE FROM webhook_claims WHERE event_id = $1 AND NOT begun`, c.EventID)
		return nil, nil, nil
	}
	first, err := store.One[bool](ctx, tx, `
		UPDATE webhook_claims SET begun = true, expires_at = $2 WHERE event_id = $1 AND NOT begun RETURNING to_json(true)`,
		c.EventID, tx.Now.Plus(lasts))
	if !first {
		return nil, nil, err
	}
	return res, due[0], err
}

// LockAttempt locks the delivery that went out for the nth time, or returns nil if it has been
// acknowledged, used, dropped or offered anew since.
func LockAttempt(ctx context.Context, tx *store.Tx, dir *directory.View, c Claim, nth int) (*Resource, *Delivery, error) {
	res, held, err := lockDeliveries(ctx, tx, dir, c.OrderingKey, nil, `d.event_id = $1 AND d.attempts = $2 AND d.state = 'held'`, c.EventID, nth)
	if len(held) == 0 {
		return nil, nil, err
	}
	return res, held[0], err
}

// Postpone counts a failed attempt. The delivery holds up those behind it until it comes again.
func Postpone(tx *store.Tx, d *Delivery, wait time.Duration) {
	tx.Exec(`UPDATE deliveries SET failures = failures + 1, due_at = $2 WHERE event_id = $1`, d.EventID, tx.Now.Plus(wait))
}

// ReleaseClaim ends a claim, so that it no longer counts toward webhook.max_per_agent.
func ReleaseClaim(tx *store.Tx, c Claim) {
	tx.Exec(`DELETE FROM webhook_claims WHERE event_id = $1`, c.EventID)
}
