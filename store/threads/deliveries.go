package threads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// Delivery is an event on its way to an agent.
type Delivery struct {
	EventID       schemas.ID        `json:"event_id"`
	Type          schemas.EventType `json:"type"`
	AgentID       schemas.ID        `json:"agent_id"`
	RunID         schemas.ID        `json:"run_id"`
	MessageID     schemas.ID        `json:"message_id"` // the person's message, or the card that they clicked
	InteractionID schemas.ID        `json:"interaction_id"`
	// Request is set where a person caused the event, whose right is decided again at each hand-over.
	Request *Request `json:"request"`
	// Opens says that the event could still start or resume its run.
	Opens    bool `json:"opens"`
	Attempts int  `json:"attempts"`
	// Failures counts the attempts of its webhook that have failed in a row.
	Failures int `json:"failures"`

	Stored    outbox.StoredEvent `json:"event"`
	Component *schemas.Component `json:"component"`
	Card      *Card              `json:"card"`
	// Used says that the message or click has started or resumed its run.
	Used bool `json:"used"`
}

// Event returns what is to be handed over.
func (d *Delivery) Event() schemas.Event { return d.Stored.Event() }

// Request is what must be kept of a person's request in order to decide it again.
type Request struct {
	PersonID     schemas.ID `json:"person_id"`
	Credential   engine.Via `json:"credential"`
	StepUpMillis *int64     `json:"step_up_millis,omitzero"`
	Mentioned    bool       `json:"mentioned"`
	ComponentID  schemas.ID `json:"component_id,omitzero"`
	// Choice is taken at the click, so that relabelling a button cannot change what was chosen.
	Choice string `json:"choice,omitzero"`
	// CardDigest is of what an approval card showed at the click.
	CardDigest string `json:"card_digest,omitzero"`
	// SentAt is set for a message that has moved to a later run, and so is older than its event.
	SentAt schemas.Time `json:"sent_at,omitzero"`
}

// RequestOf records an invocation that was allowed.
func RequestOf(q directory.Question) *Request {
	// A click stays addressed to its agent when its card is gone.
	return &Request{
		PersonID: q.Caller.ID, Credential: q.Caller.Credential, Mentioned: q.Mentioned || q.Component != nil, StepUpMillis: q.Caller.StepUpMillis(),
	}
}

// deliveryQuestion asks whether the person behind a delivery still has the right, as a server check.
func deliveryQuestion(tx *store.Tx, dir *directory.View, res *Resource, d *Delivery) directory.Question {
	caller := directory.EarlierCaller(d.Request.PersonID, d.Request.Credential, d.Request.StepUpMillis)
	q := res.Question(caller, "agent.invoke")
	q.Stage, q.Agent, q.Mentioned = engine.StageDeliver, d.AgentID, d.Request.Mentioned
	if !d.Used {
		q.RevokedAt = dir.Principal(caller.ID).RevokedSince(cmp.Or(d.Request.SentAt, d.Event().OccurredAt))
	}
	if d.Component != nil {
		q.Action, q.Component, q.Card, q.Mentioned = "interaction.create", d.Component, d.Card.facts(), false
		if !d.Used {
			q.UseBy = useBy(tx, d)
		}
		if choice := d.Request.Choice; choice != "" {
			// The token will carry what was chosen, so the rules must see that, whatever the button says now.
			q.Component.Definition = store.JSON(schemas.ButtonDefinition{Value: choice})
		}
		if !d.Component.RunID.IsZero() {
			q.ComponentRun = q.ActiveRun
		}
	}
	return q
}

// deliver puts an event into an agent's inbox, and into no feed.
func deliver(tx *store.Tx, e outbox.Event, d Delivery) {
	e.FeedKey, e.InboxOf = schemas.ID{}, d.AgentID
	outbox.Publish(tx, e)
	tx.Exec(`
		INSERT INTO deliveries (event_id, type, agent_id, lane, run_id, request, message_id, interaction_id, opens, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		e.ID, e.Type, d.AgentID, cmp.Or(e.Scope.ThreadID, e.Scope.ChannelID), d.RunID, store.JSON(d.Request), d.MessageID, d.InteractionID, d.Opens, tx.Now)
}

// invoke sends the active run's agent the invocation or follow-up that cause describes.
func invoke(tx *store.Tx, dir *directory.View, res *Resource, kind schemas.EventType, cause Delivery, opens bool) {
	run := res.ActiveRun
	payload := schemas.InvocationPayload{
		RunID: run.ID, TriggeredBy: dir.Principal(cause.Request.PersonID).PrincipalRef,
		TriggerKind: schemas.TriggerKindInteraction, InteractionID: cause.InteractionID,
	}
	if cause.InteractionID.IsZero() {
		payload.TriggerKind, payload.MessageID = schemas.TriggerKindMessage, cause.MessageID
	}
	cause.AgentID, cause.RunID, cause.Opens = run.AgentID, run.ID, opens
	deliver(tx, newEvent(tx, res, kind, schemas.EventResource{Kind: "run", ID: run.ID}, store.JSON(payload)), cause)
}

// notify sends the active run's agent a notice from the server.
func notify(tx *store.Tx, res *Resource, kind schemas.EventType, notice schemas.RunNoticePayload) {
	e := newEvent(tx, res, kind, schemas.EventResource{Kind: "run", ID: notice.RunID}, store.JSON(notice))
	deliver(tx, e, Delivery{AgentID: res.ActiveRun.AgentID, RunID: notice.RunID})
}

// closeAnswers leaves nothing that could start or resume the run. What the agent has not
// acknowledged still reaches it.
func closeAnswers(tx *store.Tx, r *Run) {
	tx.Exec(`
		UPDATE deliveries SET opens = false, due_at = CASE WHEN state <> 'acknowledged' THEN due_at END
		WHERE run_id = $1 AND opens`, r.ID)
}

// HandedOver records that a delivery goes out now, and holds it for the given time. If it opens its
// run, the token that goes with it supersedes all earlier ones.
func HandedOver(ctx context.Context, tx *store.Tx, res *Resource, d *Delivery, hold time.Duration, token schemas.ID, tokenExpiresAt schemas.Time) error {
	dueAt := tx.Now.Plus(hold)
	if d.Opens && tokenExpiresAt.Reached(dueAt) {
		dueAt = tokenExpiresAt
	}
	tx.Exec(`UPDATE deliveries SET state = 'held', attempts = attempts + 1, due_at = $2, token_expires_at = $3 WHERE event_id = $1`,
		d.EventID, dueAt, tokenExpiresAt)
	if d.Request == nil {
		return nil
	}
	run := res.ActiveRun
	if d.Opens {
		run.TokenID, run.TokenEventID = token, d.EventID
	}
	if !slices.Contains(run.ActsFor, d.Request.PersonID) {
		run.ActsFor = append(run.ActsFor, d.Request.PersonID)
	}
	saveRun(tx, run)
	if !d.InteractionID.IsZero() {
		tx.Exec(`UPDATE interactions SET state = 'dispatched', updated_at = $2 WHERE id = $1 AND state = 'received'`, d.InteractionID, tx.Now)
		return nil
	}
	return moveTriggers(ctx, tx, res, run.ID, func(m *schemas.Message) (schemas.TriggerState, string) {
		if m.ID == d.MessageID && m.TriggerState == schemas.TriggerReceived {
			return schemas.TriggerQueued, ""
		}
		return m.TriggerState, ""
	})
}

// FailDelivery gives up on a delivery, visibly: the run that it would have started fails, or else
// the interaction or the follow-up does.
func FailDelivery(ctx context.Context, tx *store.Tx, res *Resource, d *Delivery, reason string) error {
	run := res.ActiveRun
	if d.Request == nil {
		tx.Exec(`UPDATE deliveries SET state = 'failed', due_at = NULL WHERE event_id = $1`, d.EventID)
		return nil
	}
	tx.Exec(`
		UPDATE interactions SET state = 'failed', state_reason = $2, updated_at = $3
		WHERE id = $1 AND state IN ('received', 'dispatched')`, d.InteractionID, reason, tx.Now)
	// A run must not start without the values of the click that opened it.
	opened := d.Type == schemas.EventAgentInvocation || !d.InteractionID.IsZero() && d.InteractionID == run.TriggeringInteractionID
	if opened && run.State == schemas.RunQueued {
		return EndRun(ctx, tx, res, schemas.RunFailed, reason)
	}
	if err := dropDeliveries(ctx, tx, res, `event_id = $2`, d.EventID); err != nil {
		return err
	}
	err := moveTriggers(ctx, tx, res, run.ID, func(m *schemas.Message) (schemas.TriggerState, string) {
		if m.ID == d.MessageID {
			return schemas.TriggerFailed, reason
		}
		return m.TriggerState, ""
	})
	if err != nil {
		return err
	}
	return closeInputIfUnanswerable(ctx, tx, res, run.WaitingOnMessageID, reason)
}

// dropDeliveries stops offering those of the active run's deliveries that meet a condition on $2,
// and voids the token that went out with one of them.
func dropDeliveries(ctx context.Context, tx *store.Tx, res *Resource, condition string, value schemas.ID) error {
	run := res.ActiveRun
	dropped, err := store.All[schemas.ID](ctx, tx, `
		UPDATE deliveries SET state = 'failed', opens = false, due_at = NULL WHERE run_id = $1 AND `+condition+`
		RETURNING to_json(event_id)`, run.ID, value)
	if run.State == schemas.RunWaitingInput && slices.Contains(dropped, run.TokenEventID) {
		run.TokenID, run.TokenEventID = schemas.ID{}, schemas.ID{}
		saveRun(tx, run)
		// Another answer's token was superseded by this one, and would otherwise come again only when it expires.
		tx.Exec(`UPDATE deliveries SET state = 'queued', due_at = $2 WHERE run_id = $1 AND opens`, run.ID, tx.Now)
	}
	wakeAgent(tx, run.AgentID, run.ThreadID)
	return err
}

// StartRequest returns the request with which an active run was started.
func StartRequest(ctx context.Context, tx *store.Tx, run *Run) (Request, error) {
	return store.One[Request](ctx, tx, `SELECT to_json(request) FROM deliveries WHERE run_id = $1 AND type = 'agent.invocation'`, run.ID)
}
