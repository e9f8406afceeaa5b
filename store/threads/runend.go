package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// FinishRun ends a run as its agent says.
func FinishRun(ctx context.Context, tx *store.Tx, dir *directory.View, res *Resource, in schemas.RunFinish) error {
	r := res.Run
	switch {
	case r.State == in.State:
		return nil
	case !r.EndedAt.IsZero():
		return store.BadTransition.Refuse("", "the run has ended")
	case in.State == schemas.RunCompleted && r.State != schemas.RunRunning:
		return store.BadTransition.Refuse("", "only a running run can complete")
	}
	r.Summary = in.Summary
	if in.Reason == "" && in.State == schemas.RunCancelled {
		in.Reason = r.StateReason
	}
	if in.RequeueFollowups && r.goesOn() {
		return endAndRequeue(ctx, tx, dir, res, in)
	}
	return EndRun(ctx, tx, res, in.State, in.Reason)
}

// CancelRun ends a queued run at once. A started one keeps its state while its agent is asked to
// stop, but can no longer be answered or resumed.
func CancelRun(ctx context.Context, tx *store.Tx, res *Resource, reason string) error {
	r := res.Run
	switch {
	case r.State == schemas.RunQueued:
		return EndRun(ctx, tx, res, schemas.RunCancelled, reason)
	case r.State == schemas.RunCancelled || r.EndedAt.IsZero() && !r.goesOn():
		return nil
	case !r.EndedAt.IsZero():
		return store.BadTransition.Refuse("", "the run has ended")
	}
	r.CancelRequestedAt, r.StateReason = tx.Now, reason
	moveRun(tx, res, r.State)
	closeAnswers(tx, r)
	notify(tx, res, schemas.EventRunCancelRequested, schemas.RunNoticePayload{RunID: r.ID, Reason: reason})
	return disableCards(ctx, tx, res)
}

var endsTriggerAs = map[schemas.RunState]schemas.TriggerState{
	schemas.RunCompleted: schemas.TriggerDone, schemas.RunFailed: schemas.TriggerFailed, schemas.RunCancelled: schemas.TriggerCancelled,
}

const reasonRunEnded = "run_ended"

// EndRun ends the active run. Its cards are disabled, and what has not reached it yet fails.
func EndRun(ctx context.Context, tx *store.Tx, res *Resource, state schemas.RunState, reason string) error {
	r := res.ActiveRun
	r.StateReason, r.EndedAt, r.TokenID, r.WaitingOnMessageID, r.StatusLine = reason, tx.Now, schemas.ID{}, schemas.ID{}, ""
	moveRun(tx, res, state)
	tx.Exec(`
		UPDATE interactions SET state = 'failed', state_reason = $2, updated_at = $3
		WHERE state = 'received' AND id IN (SELECT interaction_id FROM deliveries WHERE run_id = $1)`, r.ID, reasonRunEnded, tx.Now)
	unconfirmed := failUnconfirmed(tx, r)
	// An agent that missed the grace period may still be at work, so its request to cancel stays in its inbox.
	overran := !r.CancelRequestedAt.IsZero() && r.CancelRequestedAt.Plus(tx.Settings.Agent.CancelGrace).Reached(tx.Now) && tx.Actor.ID != r.AgentID
	tx.Exec(`DELETE FROM deliveries WHERE run_id = $1 AND NOT ($2 AND type = 'run.cancel_requested' AND due_at IS NOT NULL)`, r.ID, overran)
	wakeAgent(tx, r.AgentID, r.ThreadID)
	if err := disableCards(ctx, tx, res); err != nil {
		return err
	}
	res.ActiveRun = nil
	return moveTriggers(ctx, tx, res, r.ID, func(m *schemas.Message) (schemas.TriggerState, string) {
		switch {
		case m.TriggerState == schemas.TriggerReceived && m.ID != r.TriggeringMessageID, unconfirmed[m.ID]:
			return schemas.TriggerFailed, reasonRunEnded
		case state == schemas.RunCompleted:
			return schemas.TriggerDone, ""
		}
		return endsTriggerAs[state], reason
	})
}

// timeout returns when the server ends a run if nothing happens first, and how. An ended run has
// the zero time.
func timeout(tx *store.Tx, r *Run) (at schemas.Time, state schemas.RunState, reason string) {
	limits := tx.Settings
	switch {
	case !r.EndedAt.IsZero():
		return schemas.Time{}, r.State, r.StateReason
	case !r.CancelRequestedAt.IsZero():
		return r.CancelRequestedAt.Plus(limits.Agent.CancelGrace), schemas.RunCancelled, "cancel_timeout"
	case r.State == schemas.RunQueued:
		return r.IdleSince.Plus(limits.Run.QueuedMaxAge), schemas.RunFailed, "agent_unavailable"
	case r.State == schemas.RunWaitingInput:
		return r.IdleSince.Plus(limits.Run.WaitingMaxAge), schemas.RunFailed, "input_timeout"
	}
	return r.IdleSince.Plus(limits.Run.OrphanTimeout), schemas.RunFailed, "stale"
}

// TimeOutRun ends a run whose time is up, and otherwise looks again when it will be.
func TimeOutRun(ctx context.Context, tx *store.Tx, dir *directory.View, id schemas.ID) error {
	res, err := Lock(ctx, tx, dir, KindRun, id)
	if err != nil {
		return err
	}
	var deadline schemas.Time
	if res.Run != nil {
		deadline, _, _ = timeout(tx, res.Run)
	}
	if deadline.Reached(tx.Now) && res.Run.State == schemas.RunRunning && res.Run.goesOn() {
		if deadline, err = allowForOutage(ctx, tx, deadline); err != nil {
			return err
		}
	}
	if deadline.Reached(tx.Now) {
		_, err := EndIfOverdue(ctx, tx, res)
		return err
	}
	outbox.Reschedule(tx, outbox.TimeOutRun, id, deadline)
	return nil
}

// EndIfOverdue ends the active run if its time is up. Whatever would set a run going asks first, so
// that a late job gives it no more time.
func EndIfOverdue(ctx context.Context, tx *store.Tx, res *Resource) (ended bool, err error) {
	at, state, reason := timeout(tx, res.ActiveRun)
	if !at.Reached(tx.Now) {
		return false, nil
	}
	return true, EndRun(ctx, tx, res, state, reason)
}

// failUnconfirmed fails the clicks that were handed over to an ending run but may never have arrived. These are the ones
// that its webhook refused and, if the agent did not end the run by itself, all that are unacknowledged. An agent that
// does end it may still acknowledge them. The result is the set of such follow-ups, and is filled at the next flush.
func failUnconfirmed(tx *store.Tx, r *Run) (followups map[schemas.ID]bool) {
	const unconfirmed = ` FROM deliveries WHERE run_id = $1 AND (failures > 0 OR $2 AND attempts > 0) AND state IN ('queued', 'held')`
	imposed := tx.Actor.ID != r.AgentID || !r.CancelRequestedAt.IsZero()
	tx.Exec(`
		UPDATE interactions SET state = 'failed', state_reason = $3, updated_at = $4
		WHERE state = 'dispatched' AND id IN (SELECT interaction_id`+unconfirmed+`)`, r.ID, imposed, reasonRunEnded, tx.Now)
	followups = map[schemas.ID]bool{}
	store.Each(tx, func(id schemas.ID) { followups[id] = true }, `SELECT to_json(message_id)`+unconfirmed+` AND type = 'agent.followup'`, r.ID, imposed)
	return followups
}
