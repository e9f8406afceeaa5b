package store

import (
	"context"
	"encoding/base64"
	"time"

	"example.com/assent/schemas"
)

// SetWebhook has an agent's deliveries go to url, and returns the new secret that signs them.
func (tx *Tx) SetWebhook(agent schemas.ID, url string) (secret string, err error) {
	secret = "whsec_" + base64.StdEncoding.EncodeToString(randomBytes())
	return secret, tx.updateWebhook(agent, url, tx.store.keys.seal(agent, []byte(secret)))
}

// DeleteWebhook has an agent poll for its deliveries again.
func (tx *Tx) DeleteWebhook(agent schemas.ID) error { return tx.updateWebhook(agent, "", "") }

func (tx *Tx) updateWebhook(agent schemas.ID, url, sealedSecret string) error {
	tx.exec(`UPDATE principals SET webhook_url = nullif($2, ''), webhook_secret = nullif($3, '') WHERE id = $1`, agent, url, sealedSecret)
	// What the old address did says nothing about the new way.
	tx.exec(`UPDATE deliveries SET failures = 0, due_at = $2 WHERE agent_id = $1 AND due_at IS NOT NULL AND failures > 0`, agent, tx.Now)
	tx.exec(`SELECT pg_notify('assent', $1)`, Inbox(agent))
	return tx.settle()
}

// Webhook returns where an agent's deliveries go and the secret that signs them. The URL is empty
// if the agent polls or is disabled.
func (tx *Tx) Webhook(id schemas.ID) (url, secret string, err error) {
	agent := tx.Principal(id)
	if agent == nil || agent.WebhookURL == "" || agent.Status != schemas.StatusActive {
		return "", "", nil
	}
	opened, err := tx.store.keys.open(id, agent.WebhookSecret)
	return agent.WebhookURL, string(opened), err
}

// Claim entitles a worker to one attempt to deliver an event by webhook.
type Claim struct {
	EventID schemas.ID `json:"event_id"`
	AgentID schemas.ID `json:"agent_id"`
	Lane    schemas.ID `json:"lane"`
}

// firstInLane selects the deliveries d that are due as of $1, with no earlier one in their lane due
// or waiting for its answer. A request to cancel overtakes.
const firstInLane = `
	d.due_at <= $1 AND (d.type = 'run.cancel_requested' OR NOT EXISTS (
		SELECT FROM deliveries ahead
		WHERE ahead.agent_id = d.agent_id AND ahead.lane = d.lane AND ahead.pos < d.pos
			AND ahead.due_at IS NOT NULL AND (ahead.state IN ('queued', 'held') OR ahead.due_at <= $1)))`

// ClaimWebhooks returns the deliveries whose turn it is, for the caller to queue, and never more than
// webhook.max_per_agent at a time for one agent. A claim that no worker takes up within
// jobs.sweep_interval is made again.
func (s *Store) ClaimWebhooks(ctx context.Context) (claims []Claim, err error) {
	err = s.Transact(ctx, Origin{}, func(tx *Tx) error {
		// Workers take turns, or each would fill the same share.
		tx.exec(`SELECT pg_advisory_xact_lock(hashtextextended('assent.webhooks', 0))`)
		tx.exec(`DELETE FROM webhook_claims WHERE event_id IN (SELECT event_id FROM webhook_claims WHERE expires_at <= $1 FOR UPDATE SKIP LOCKED)`, tx.Now)
		claims, err = all[Claim](tx, `
			INSERT INTO webhook_claims AS c (event_id, agent_id, lane, expires_at)
			SELECT due.*, $2::timestamptz FROM principals p, LATERAL (
				SELECT event_id, agent_id, lane FROM deliveries d
				WHERE agent_id = p.id AND `+firstInLane+`
					AND NOT EXISTS (SELECT FROM webhook_claims WHERE event_id = d.event_id)
					AND (SELECT seq FROM events WHERE id = d.event_id) IS NOT NULL
				ORDER BY due_at LIMIT greatest($3 - (SELECT count(*) FROM webhook_claims WHERE agent_id = p.id), 0)) due
			WHERE p.webhook_url IS NOT NULL AND p.status = 'active'
			RETURNING to_json(c)`, tx.Now, tx.Now.Plus(s.Settings.Jobs.SweepInterval), s.Settings.Webhook.MaxPerAgent)
		return err
	})
	return claims, err
}

// BeginAttempt takes up a claim for the given time, and locks its delivery as [Tx.LockLane] does.
// It returns nil if another worker was first, or it is no longer that delivery's turn.
func (tx *Tx) BeginAttempt(c Claim, lasts time.Duration) (*Scene, *Delivery, error) {
	scene, due, err := tx.lockDeliveries(c.Lane, firstInLane+` AND d.event_id = $2`, tx.Now, c.EventID)
	if err != nil {
		return nil, nil, err
	}
	if len(due) == 0 {
		tx.exec(`DELETE FROM webhook_claims WHERE event_id = $1 AND NOT begun`, c.EventID)
		return nil, nil, nil
	}
	first, err := one[bool](tx, `
		UPDATE webhook_claims SET begun = true, expires_at = $2 WHERE event_id = $1 AND NOT begun RETURNING to_json(true)`,
		c.EventID, tx.Now.Plus(lasts))
	if !first {
		return nil, nil, err
	}
	return scene, due[0], err
}

// LockAttempt locks the delivery that went out for the nth time, or returns nil if it has been
// acknowledged, used, dropped or offered anew since.
func (tx *Tx) LockAttempt(c Claim, nth int) (*Scene, *Delivery, error) {
	scene, held, err := tx.lockDeliveries(c.Lane, `d.event_id = $1 AND d.attempts = $2 AND d.state = 'held'`, c.EventID, nth)
	if len(held) == 0 {
		return nil, nil, err
	}
	return scene, held[0], err
}

// Postpone counts a failed attempt. The delivery holds up its lane until it comes again.
func (tx *Tx) Postpone(d *Delivery, wait time.Duration) {
	tx.exec(`UPDATE deliveries SET failures = failures + 1, due_at = $2 WHERE event_id = $1`, d.EventID, tx.Now.Plus(wait))
}

// Release gives a claim's place in its agent's share back.
func (tx *Tx) Release(c Claim) { tx.exec(`DELETE FROM webhook_claims WHERE event_id = $1`, c.EventID) }

// failBounced fails the clicks that were handed over to an ending run but may never have arrived:
// those that its webhook refused, and all without an acknowledgement if the end is not the agent's
// own choice. An agent that does choose it may well acknowledge afterwards. The set of such
// follow-ups is filled at the next flush.
func (tx *Tx) failBounced(r *Run) (followups map[schemas.ID]bool) {
	const bounced = ` FROM deliveries WHERE run_id = $1 AND (failures > 0 OR $2 AND attempts > 0) AND state IN ('queued', 'held')`
	imposed := tx.ActorID != r.AgentID || !r.CancelRequestedAt.IsZero()
	tx.exec(`
		UPDATE interactions SET state = 'failed', state_reason = $3, updated_at = $4
		WHERE state = 'dispatched' AND id IN (SELECT interaction_id`+bounced+`)`, r.ID, imposed, reasonRunEnded, tx.Now)
	followups = map[schemas.ID]bool{}
	each(tx, func(id schemas.ID) { followups[id] = true }, `SELECT to_json(message_id)`+bounced+` AND type = 'agent.followup'`, r.ID, imposed)
	return followups
}
