package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// notHeldUp selects the deliveries d, as of $2, that no earlier one with their ordering key is holding up.
// A request to cancel overtakes.
const notHeldUp = `
	d.due_at IS NOT NULL AND (d.type = 'run.cancel_requested' OR NOT EXISTS (
		SELECT FROM deliveries ahead
		WHERE ahead.agent_id = d.agent_id AND ahead.lane = d.lane AND ahead.pos < d.pos
			AND ahead.state IN ('queued', 'held') AND ahead.due_at > $2))`

const selectDeliveriesWhere = `
	SELECT to_json(found) FROM (
		SELECT d.*, json_build_object(` + outbox.EventColumns + `) AS event,
			(SELECT c FROM components c WHERE c.id = (d.request ->> 'component_id')::uuid) AS component,
			(SELECT c FROM cards c WHERE c.id = d.message_id) AS card,
			d.state = 'used' OR EXISTS (SELECT FROM deliveries u WHERE u.run_id = d.run_id AND u.interaction_id = d.interaction_id AND u.state = 'used') AS used
		FROM deliveries d JOIN events e ON e.id = d.event_id WHERE `

// selectDeliveries leaves out the events that have no number yet, which cannot be handed over.
const selectDeliveries = selectDeliveriesWhere + `e.seq IS NOT NULL AND `

// OrderingKey is a thread, or a channel for events outside threads. Under one key an agent gets
// events in order. Its column is named lane.
type OrderingKey struct {
	ID schemas.ID `json:"lane"`
	// DueAt is when it next has something to offer.
	DueAt schemas.Time `json:"due_at"`
}

// DueKeys returns the first of an agent's ordering keys to fall due, the one that has waited longest first.
func DueKeys(ctx context.Context, tx *store.Tx, agent schemas.ID, limit int) ([]OrderingKey, error) {
	return store.All[OrderingKey](ctx, tx, `
		SELECT json_build_object('lane', lane, 'due_at', min(due_at)) FROM deliveries d
		WHERE agent_id = $1 AND `+notHeldUp+` AND EXISTS (SELECT FROM events e WHERE e.id = d.event_id AND seq IS NOT NULL)
		GROUP BY lane ORDER BY min(due_at), min(pos) LIMIT $3`, agent, tx.Now, limit)
}

// LockDue returns the first deliveries that are due for an agent under one ordering key, with its
// thread locked and the directory held, so that what is decided about them holds at the commit.
func LockDue(ctx context.Context, tx *store.Tx, dir *directory.View, agent, key schemas.ID, limit int, budget *store.Budget) (res *Resource, due []*Delivery, err error) {
	return lockDeliveries(ctx, tx, dir, key, budget, `d.agent_id = $1 AND d.lane = $3 AND d.due_at <= $2 AND `+notHeldUp+` ORDER BY d.pos LIMIT $4`,
		agent, tx.Now, key, limit)
}

func lockDeliveries(ctx context.Context, tx *store.Tx, dir *directory.View, key schemas.ID, budget *store.Budget, where string, args ...any) (*Resource, []*Delivery, error) {
	directory.Hold(tx)
	res := queueLock(tx, KindThread, key)
	var found []*Delivery
	store.EachWithin(tx, budget, func(d *Delivery) { found = append(found, d) }, selectDeliveries+where+` FOR UPDATE OF d) found`, args...)
	err := dir.Sync(ctx, tx)
	return res, found, err
}

// TokenDelivery returns the delivery that a run's current token came with, or nil.
func TokenDelivery(ctx context.Context, tx *store.Tx, run *Run) (*Delivery, error) {
	return store.One[*Delivery](ctx, tx, selectDeliveries+`d.event_id = $1) found`, run.TokenEventID)
}

// Acknowledge ends the holding of events that were handed to an agent. One that could still start or
// resume its run comes again if its token expires unused.
func Acknowledge(tx *store.Tx, agent schemas.ID, events []schemas.ID) {
	tx.Exec(`
		UPDATE deliveries SET state = 'acknowledged', failures = 0, due_at = CASE WHEN opens THEN token_expires_at END
		WHERE event_id = ANY ($2) AND agent_id = $1 AND state = 'held'`, agent, events)
	tx.Exec(`
		SELECT pg_notify('assent', $1::uuid::text) WHERE EXISTS (
			SELECT FROM deliveries WHERE agent_id = $1 AND due_at <= $3 AND lane IN (SELECT lane FROM deliveries WHERE event_id = ANY ($2)))`,
		agent, events, tx.Now)
}

// wakeAgent wakes an agent's polls at the commit if a delivery under an ordering key is due. New ones wake them anyway.
func wakeAgent(tx *store.Tx, agent, key schemas.ID) {
	tx.Exec(`
		SELECT pg_notify('assent', $1::uuid::text) WHERE EXISTS (SELECT FROM deliveries WHERE agent_id = $1 AND lane = $2 AND due_at <= $3)`,
		agent, key, tx.Now)
}

// InboxTopic returns the topic of an agent's deliveries.
func InboxTopic(agent schemas.ID) store.Topic { return store.Topic(agent.String()) }
