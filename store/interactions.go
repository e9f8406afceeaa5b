package store

import (
	"example.com/assent/schemas"
)

// LockForClick locks a component's thread, and finds the actor's interaction with a client ID, if any.
// A twin of this request that got the lock first has committed by then.
func (tx *Tx) LockForClick(component, clientID schemas.ID) (scene *Scene, earlier *schemas.Interaction, err error) {
	scene = tx.queueLockedScene(InComponent, component)
	each(tx, func(i *schemas.Interaction) { earlier = i },
		`SELECT to_json(i) FROM interaction_objects i WHERE principal_id = $1 AND client_interaction_id = $2`, tx.ActorID, clientID)
	err = tx.acquire()
	return scene, earlier, err
}

// Click records the actor's permitted use of a component and sends it to the card's agent. A
// single-use component takes the card's other single-use components with it. A card without a run
// opens one.
func (tx *Tx) Click(s *Scene, in schemas.InteractionCreate, request *Request) (schemas.Interaction, error) {
	card, c, run := s.Message, s.Component, s.Run
	i := schemas.Interaction{
		ID: schemas.NewID(), ClientInteractionID: in.ClientInteractionID, ComponentID: c.ID, MessageID: card.ID, ThreadID: card.ThreadID,
		CustomID: c.CustomID, Principal: tx.Principal(tx.ActorID).PrincipalRef, PrincipalID: tx.ActorID,
		Values: in.Values, State: schemas.InteractionReceived, CreatedAt: tx.Now, UpdatedAt: tx.Now,
	}
	// The rules refuse these already, but a site can disable a rule, and a run must stay whole.
	if s.ActiveRun != run || c.SingleUse && c.State != schemas.ComponentActive {
		return i, schemas.NewProblem(schemas.CodeComponentUsed, "")
	}
	if run == nil {
		run = tx.newRun(s, card.Author.ID, schemas.TriggerKindInteraction)
		run.TriggeringInteractionID = i.ID
	}
	i.RunID = run.ID
	payload := jsonOf(schemas.InteractionPayload{Interaction: i})
	e := tx.threadEvent(s.Thread, schemas.EventInteractionCreated, schemas.EventResource{Kind: "interaction", ID: i.ID}, payload)
	if len(payload) > tx.Settings().Sync.EventPayloadMaxBytes {
		return i, schemas.Invalid("/values", schemas.FindingTooLong, "the values do not fit into an event")
	}
	e.messageID = card.ID

	tx.exec(`
		INSERT INTO interactions (id, component_id, message_id, principal_id, client_interaction_id, run_id, "values", state, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9)`,
		i.ID, c.ID, card.ID, i.PrincipalID, i.ClientInteractionID, i.RunID, []byte(i.Values), i.State, tx.Now)
	if c.SingleUse {
		c.State, c.UsedBy, c.UsedAt, c.UsedChoice = schemas.ComponentUsed, tx.ActorID, tx.Now, c.Choice()
		c.Version++
		tx.exec(`UPDATE components SET state = 'used', used_by = $2, used_at = $3, used_choice = nullif($4, ''), version = $5 WHERE id = $1`,
			c.ID, c.UsedBy, c.UsedAt, c.UsedChoice, c.Version)
		tx.closeComponents(card, schemas.ComponentDisabled, func(other *schemas.Component) bool { return other.SingleUse })
		tx.saveMessage(s.Thread, card)
	}
	if s.Run == nil {
		tx.openRun(s, run)
	}
	request.ComponentID, request.Choice = c.ID, c.Choice()
	if s.IsApproval() {
		request.CardDigest = card.CardDigest()
	}
	cause := Delivery{AgentID: run.AgentID, RunID: run.ID, MessageID: card.ID, InteractionID: i.ID, Request: request}
	cause.Opens = run.Waits() && run.WaitingOnMessageID == card.ID
	tx.deliver(e, cause)
	if s.Run == nil {
		// This comes second, so that the agent has the values before the token that starts the run.
		tx.invoke(s, schemas.EventAgentInvocation, cause, true)
	}
	return i, nil
}

// Respond records the agent's last word on an interaction.
func (tx *Tx) Respond(i *schemas.Interaction, in schemas.InteractionRespond) error {
	if i.State == in.State {
		return nil
	}
	if i.State != schemas.InteractionReceived && i.State != schemas.InteractionDispatched {
		return badTransition("the interaction has its final state")
	}
	i.State, i.Response, i.UpdatedAt = in.State, in.Response, tx.Now
	tx.exec(`UPDATE interactions SET state = $2, response = $3, updated_at = $4 WHERE id = $1`, i.ID, i.State, jsonOf(i.Response), tx.Now)
	return nil
}
