package threads

import (
	"cmp"
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/outbox"
)

// Run is a run with what only the server knows of it.
type Run struct {
	schemas.Run
	// ActsFor is the starter, and everyone whose follow-up or click was handed to the run.
	ActsFor []schemas.ID `json:"acts_for"`
	// TokenID is the one token that may start or resume the run or be renewed, and TokenEventID the
	// event that it came with.
	TokenID      schemas.ID   `json:"token_id"`
	TokenEventID schemas.ID   `json:"token_event_id"`
	StartTokenID schemas.ID   `json:"start_token_id"`
	NewestCardID schemas.ID   `json:"newest_card_id"`
	InputClosed  bool         `json:"input_closed"`
	IdleSince    schemas.Time `json:"idle_since"`
}

func (r *Run) object() *schemas.Run {
	if r == nil {
		return nil
	}
	return &r.Run
}

// goesOn reports whether the run is active and was not asked to cancel.
func (r *Run) goesOn() bool { return r.EndedAt.IsZero() && r.CancelRequestedAt.IsZero() }

// Waits reports whether an answer could resume the run.
func (r *Run) Waits() bool { return r.State == schemas.RunWaitingInput && r.goesOn() }

// ListRuns lists a thread's runs, oldest first.
func ListRuns(ctx context.Context, tx *store.Tx, thread schemas.ID, span store.Span[schemas.ID]) ([]schemas.Run, error) {
	return store.All[schemas.Run](ctx, tx,
		`SELECT to_json(r) FROM runs r WHERE thread_id = $1 AND id > $2 ORDER BY id LIMIT $3`, thread, store.LowerBound(span.After), span.Limit)
}

// RunsAround returns a thread's newest run and those that the cards among messages are bound to, newest first.
func RunsAround(ctx context.Context, tx *store.Tx, thread schemas.ID, messages []schemas.Message) ([]schemas.Run, error) {
	var bound []schemas.ID
	for _, m := range messages {
		if len(m.Components) > 0 && !m.Components[0].RunID.IsZero() {
			bound = append(bound, m.Components[0].RunID)
		}
	}
	return store.All[schemas.Run](ctx, tx, `
		SELECT to_json(r) FROM runs r
		WHERE id = ANY ($2::uuid[] || (SELECT id FROM runs WHERE thread_id = $1 ORDER BY id DESC LIMIT 1))
		ORDER BY id DESC`, thread, bound)
}

func newRun(tx *store.Tx, res *Resource, agent schemas.ID, kind schemas.TriggerKind) *Run {
	return &Run{ActsFor: []schemas.ID{tx.Actor.ID}, IdleSince: tx.Now, Run: schemas.Run{
		ID: schemas.NewID(), ThreadID: res.Thread.ID, AgentID: agent, TriggeredBy: tx.Actor.ID, TriggerKind: kind,
		State: schemas.RunQueued, CreatedAt: tx.Now, Version: 1,
	}}
}

func openRun(tx *store.Tx, res *Resource, r *Run) {
	res.ActiveRun = r
	tx.Exec(`
		INSERT INTO runs (id, thread_id, channel_id, agent_id, triggered_by, trigger_kind, triggering_message_id,
			triggering_interaction_id, state, acts_for, idle_since, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11)`,
		r.ID, r.ThreadID, res.Thread.ChannelID, r.AgentID, r.TriggeredBy, r.TriggerKind, r.TriggeringMessageID,
		r.TriggeringInteractionID, r.State, r.ActsFor, tx.Now)
	announceRun(tx, res, r)
}

func saveRun(tx *store.Tx, r *Run) {
	// A heartbeat may have moved idle_since without the thread's lock.
	tx.Exec(`
		UPDATE runs SET state = $2, state_reason = $3, status_line = $4, summary = $5, acts_for = $6, token_id = $7, token_event_id = $8,
			start_token_id = $9, newest_card_id = $10, waiting_on_message_id = $11, input_closed = $12,
			idle_since = greatest(idle_since, $13), cancel_requested_at = $14, ended_at = $15, version = $16
		WHERE id = $1`,
		r.ID, r.State, r.StateReason, r.StatusLine, r.Summary, r.ActsFor, r.TokenID, r.TokenEventID,
		r.StartTokenID, r.NewestCardID, r.WaitingOnMessageID, r.InputClosed, r.IdleSince, r.CancelRequestedAt, r.EndedAt, r.Version)
}

// touchRun saves a run whose agent has just shown that it is at work.
func touchRun(tx *store.Tx, r *Run) {
	if r.State == schemas.RunRunning {
		r.IdleSince = tx.Now
	}
	saveRun(tx, r)
}

// KeepAlive records a sign of life for those of an agent's runs that are running.
func KeepAlive(tx *store.Tx, agent schemas.ID, runs []schemas.ID) {
	if len(runs) > 0 {
		tx.Exec(`
			UPDATE runs SET idle_since = greatest(idle_since, $3) WHERE id IN (
				SELECT id FROM runs WHERE id = ANY ($2) AND agent_id = $1 AND state = 'running' FOR NO KEY UPDATE SKIP LOCKED)`,
			agent, runs, tx.Now)
	}
}

// moveRun saves the active run in a new state, and tells the thread's readers.
func moveRun(tx *store.Tx, res *Resource, state schemas.RunState) {
	r := res.ActiveRun
	r.State, r.IdleSince = state, tx.Now
	r.Version++
	saveRun(tx, r)
	announceRun(tx, res, r)
}

func announceRun(tx *store.Tx, res *Resource, r *Run) {
	resource := schemas.EventResource{Kind: "run", ID: r.ID, Version: r.Version}
	e := newEvent(tx, res, schemas.EventRunStateChanged, resource, store.JSON(schemas.RunPayload{Run: r.Run}))
	e.AboutID, e.AgentID = r.TriggeredBy, r.AgentID
	outbox.Publish(tx, e)
	deadline, _, _ := timeout(tx, r)
	outbox.Reschedule(tx, outbox.TimeOutRun, r.ID, deadline)
}

// Proceed starts a queued run or resumes a waiting one, with its current token. That uses up the
// token's event, and no event that has come so far can resume the run again.
func Proceed(ctx context.Context, tx *store.Tx, res *Resource) error {
	r := res.ActiveRun
	if r.State == schemas.RunQueued {
		r.StartTokenID = r.TokenID
	}
	tx.Exec(`UPDATE deliveries SET state = 'used', opens = false, due_at = NULL WHERE event_id = $1`, r.TokenEventID)
	closeAnswers(tx, r)
	wakeAgent(tx, r.AgentID, r.ThreadID)
	r.NewestCardID, r.WaitingOnMessageID, r.StatusLine, r.InputClosed = schemas.ID{}, schemas.ID{}, "", false
	moveRun(tx, res, schemas.RunRunning)
	return moveTriggers(ctx, tx, res, r.ID, func(m *schemas.Message) (schemas.TriggerState, string) {
		if m.TriggerState == schemas.TriggerQueued {
			return schemas.TriggerWorking, ""
		}
		return m.TriggerState, ""
	})
}

// RenewToken makes a new token the active run's current one.
func RenewToken(tx *store.Tx, res *Resource, token schemas.ID, expiresAt schemas.Time) {
	r := res.ActiveRun
	r.TokenID = token
	touchRun(tx, r)
	tx.Exec(`
		UPDATE deliveries SET token_expires_at = $2, due_at = CASE WHEN state = 'acknowledged' THEN $2 ELSE due_at END
		WHERE event_id = $1 AND opens`, r.TokenEventID, expiresAt)
}

// AwaitInput has a running run wait for an answer to one of its cards, by default the newest, or
// for a follow-up.
func AwaitInput(ctx context.Context, tx *store.Tx, res *Resource, in schemas.RunAwait) error {
	r := res.Run
	if r.Waits() && (in.MessageID.IsZero() || in.MessageID == r.WaitingOnMessageID) {
		return nil
	}
	if r.Waits() {
		if err := giveUpWaiting(ctx, tx, r); err != nil {
			return err
		}
	} else if r.State != schemas.RunRunning || !r.goesOn() {
		return store.BadTransition.Refuse("", "only a running run that was not asked to cancel can wait for input")
	}
	if !in.MessageID.IsZero() && in.MessageID != r.NewestCardID {
		own, err := store.One[bool](ctx, tx, `SELECT to_json(EXISTS (SELECT FROM components WHERE message_id = $1 AND run_id = $2))`, in.MessageID, r.ID)
		if err != nil {
			return err
		}
		if !own {
			return store.Invalid.Refuse("/message_id", "must be a card of this run")
		}
	}
	r.WaitingOnMessageID, r.StatusLine = cmp.Or(in.MessageID, r.NewestCardID), in.StatusLine
	r.TokenID, r.TokenEventID, r.StartTokenID = schemas.ID{}, schemas.ID{}, schemas.ID{}
	moveRun(tx, res, schemas.RunWaitingInput)
	if r.WaitingOnMessageID.IsZero() {
		return nil
	}
	if err := shortenToWait(ctx, tx, res); err != nil {
		return err
	}
	// A person can be quicker than the agent.
	tx.Exec(`
		UPDATE deliveries SET state = 'queued', opens = true, due_at = $3
		WHERE run_id = $1 AND message_id = $2 AND type = 'interaction.created' AND state NOT IN ('used', 'failed')`,
		r.ID, r.WaitingOnMessageID, tx.Now)
	wakeAgent(tx, r.AgentID, r.ThreadID)
	return closeInputIfUnanswerable(ctx, tx, res, r.WaitingOnMessageID, "card_closed")
}

// giveUpWaiting lets a waiting run ask anew, if nothing on its card can be clicked any more. No
// answer to the old question counts for the new one.
func giveUpWaiting(ctx context.Context, tx *store.Tx, r *Run) error {
	open, err := store.One[bool](ctx, tx, `SELECT to_json(EXISTS (SELECT FROM components WHERE message_id = $1 AND state = 'active' AND expires_at > $2))`,
		r.WaitingOnMessageID, tx.Now)
	if err != nil {
		return err
	}
	if open {
		return store.BadTransition.Refuse("", "the run waits for another card, which is still open")
	}
	closeAnswers(tx, r)
	r.InputClosed = false
	return nil
}

// closeInputIfUnanswerable tells the agent, once, if its run waits for a card that nobody can answer
// any more. The run goes on waiting, since a follow-up can still resume it.
func closeInputIfUnanswerable(ctx context.Context, tx *store.Tx, res *Resource, card schemas.ID, reason string) error {
	r := res.ActiveRun
	if r == nil || !r.Waits() || r.InputClosed || card.IsZero() || r.WaitingOnMessageID != card {
		return nil
	}
	answerable, err := store.One[bool](ctx, tx, `
		SELECT to_json(EXISTS (SELECT FROM components WHERE message_id = $1 AND state = 'active' AND expires_at > $3)
			OR EXISTS (SELECT FROM deliveries WHERE run_id = $2 AND opens))`, card, r.ID, tx.Now)
	if err != nil || answerable {
		return err
	}
	r.InputClosed = true
	saveRun(tx, r)
	notify(tx, res, schemas.EventRunInputClosed, schemas.RunNoticePayload{RunID: r.ID, Reason: reason, MessageID: card})
	return nil
}
