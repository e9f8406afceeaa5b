package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// LockForClick locks a component's thread, and finds the actor's interaction with a client ID, if any.
// A duplicate of this request that got the lock first has committed by then.
func LockForClick(ctx context.Context, tx *store.Tx, dir *directory.View, component, clientID schemas.ID) (*Resource, *schemas.Interaction, error) {
	res := queueLock(tx, KindComponent, component)
	const same = ` WHERE principal_id = $1 AND client_interaction_id = $2`
	repeated := false // which is rare, so the costlier read waits for it
	store.Each(tx, func(bool) { repeated = true }, `SELECT to_json(true) FROM interactions`+same, tx.Actor.ID, clientID)
	if err := dir.Sync(ctx, tx); err != nil || !repeated {
		return res, nil, err
	}
	earlier, err := store.One[*schemas.Interaction](ctx, tx, `SELECT to_json(i) FROM interaction_objects i`+same, tx.Actor.ID, clientID)
	return res, earlier, err
}

// Click records the actor's permitted use of a component and sends it to the card's agent. A
// single-use component takes the card's other single-use components with it. A card without a run
// opens one.
func Click(tx *store.Tx, dir *directory.View, res *Resource, in schemas.InteractionCreate, request *Request) (schemas.Interaction, error) {
	card, c, run := res.Message, res.Component, res.Run
	i := schemas.Interaction{
		ID: schemas.NewID(), ClientInteractionID: in.ClientInteractionID, ComponentID: c.ID, MessageID: card.ID, ThreadID: card.ThreadID,
		CustomID: c.CustomID, Principal: tx.Actor, PrincipalID: tx.Actor.ID,
		Values: in.Values, State: schemas.InteractionReceived, CreatedAt: tx.Now, UpdatedAt: tx.Now,
	}
	// The rules refuse these already, but a site can disable a rule, and a run must stay whole.
	if res.ActiveRun != run || c.SingleUse && c.State != schemas.ComponentActive {
		return i, store.Used.Refuse("", "")
	}
	if run == nil {
		run = newRun(tx, res, card.Author.ID, schemas.TriggerKindInteraction)
		run.TriggeringInteractionID = i.ID
	}
	i.RunID = run.ID
	payload := store.JSON(schemas.InteractionPayload{Interaction: i})
	e := newEvent(tx, res, schemas.EventInteractionCreated, schemas.EventResource{Kind: "interaction", ID: i.ID}, payload)
	if len(payload) > tx.Settings.Sync.EventPayloadMaxBytes {
		return i, store.TooLong.Refuse("/values", "the values do not fit into an event")
	}
	e.MessageID = card.ID

	tx.Exec(`
		INSERT INTO interactions (id, component_id, message_id, principal_id, client_interaction_id, run_id, "values", state, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9)`,
		i.ID, c.ID, card.ID, i.PrincipalID, i.ClientInteractionID, i.RunID, []byte(i.Values), i.State, tx.Now)
	if c.SingleUse {
		use(tx, card, c)
		saveMessage(tx, res, card)
	}
	if res.Run == nil {
		openRun(tx, res, run)
	}
	request.ComponentID, request.Choice = c.ID, c.Choice()
	cause := Delivery{AgentID: run.AgentID, RunID: run.ID, MessageID: card.ID, InteractionID: i.ID, Request: request}
	cause.Opens = run.Waits() && run.WaitingOnMessageID == card.ID
	deliver(tx, e, cause)
	if res.Run == nil {
		// This comes second, so that the agent has the values before the token that starts the run.
		invoke(tx, dir, res, schemas.EventAgentInvocation, cause, true)
	}
	return i, nil
}

// use marks a single-use component as used, and the card's other ones as disabled.
func use(tx *store.Tx, card *schemas.Message, c *schemas.Component) {
	closed := markClosed(card, schemas.ComponentDisabled, func(other *schemas.Component) bool { return other.SingleUse })
	c.State, c.UsedBy, c.UsedAt, c.UsedChoice = schemas.ComponentUsed, tx.Actor.ID, tx.Now, c.Choice()
	// One statement is cheaper than two. Without the card's ID, PostgreSQL would plan it anew for each click.
	tx.Exec(`
		UPDATE components SET version = version + 1, state = CASE id WHEN $3 THEN 'used' ELSE 'disabled' END,
			(used_by, used_at, used_choice) = (SELECT $4::uuid, $5::timestamptz, nullif($6, '') WHERE id = $3)
		WHERE message_id = $1 AND id = ANY ($2)`, card.ID, closed, c.ID, c.UsedBy, c.UsedAt, c.UsedChoice)
}

// Respond records the agent's last word on an interaction.
func Respond(tx *store.Tx, i *schemas.Interaction, in schemas.InteractionRespond) error {
	if i.State == in.State {
		return nil
	}
	if i.State != schemas.InteractionReceived && i.State != schemas.InteractionDispatched {
		return store.BadTransition.Refuse("", "the interaction has its final state")
	}
	i.State, i.Response, i.UpdatedAt = in.State, in.Response, tx.Now
	tx.Exec(`UPDATE interactions SET state = $2, response = $3, updated_at = $4 WHERE id = $1`, i.ID, i.State, store.JSON(i.Response), tx.Now)
	return nil
}
