package store

import (
	"example.com/assent/schemas"
)

// FinishRun ends a run as its agent says.
func (tx *Tx) FinishRun(s *Scene, in schemas.RunFinish) error {
	r := s.Run
	switch {
	case r.State == in.State:
		return nil
	case !r.EndedAt.IsZero():
		return badTransition("the run has ended")
	case in.State == schemas.RunCompleted && r.State != schemas.RunRunning:
		return badTransition("only a running run can complete")
	}
	r.Summary = in.Summary
	if in.Reason == "" && in.State == schemas.RunCancelled {
		in.Reason = r.StateReason
	}
	if in.RequeueFollowups && r.goesOn() {
		return tx.endAndRequeue(s, in)
	}
	return tx.EndRun(s, in.State, in.Reason)
}

// CancelRun ends a queued run at once. A started one keeps its state while its agent is asked to
// stop, but can no longer be answered or resumed.
func (tx *Tx) CancelRun(s *Scene, reason string) error {
	r := s.Run
	switch {
	case r.State == schemas.RunQueued:
		return tx.EndRun(s, schemas.RunCancelled, reason)
	case r.State == schemas.RunCancelled || r.EndedAt.IsZero() && !r.goesOn():
		return nil
	case !r.EndedAt.IsZero():
		return badTransition("the run has ended")
	}
	r.CancelRequestedAt, r.StateReason = tx.Now, reason
	tx.moveRun(s, r.State)
	tx.closeAnswers(r)
	tx.notify(s, schemas.EventRunCancelRequested, schemas.RunNoticePayload{RunID: r.ID, Reason: reason})
	return tx.disableCards(s)
}

var endsTriggerAs = map[schemas.RunState]schemas.TriggerState{
	schemas.RunCompleted: schemas.TriggerDone, schemas.RunFailed: schemas.TriggerFailed, schemas.RunCancelled: schemas.TriggerCancelled,
}

const (
	reasonRunEnded      = "run_ended"
	reasonCancelTimeout = "cancel_timeout"
)

// EndRun ends the active run. Its cards are disabled, and what has not reached it yet fails.
func (tx *Tx) EndRun(s *Scene, state schemas.RunState, reason string) error {
	r := s.ActiveRun
	r.StateReason, r.EndedAt, r.TokenID, r.WaitingOnMessageID, r.StatusLine = reason, tx.Now, schemas.ID{}, schemas.ID{}, ""
	tx.moveRun(s, state)
	tx.exec(`
		UPDATE interactions SET state = 'failed', state_reason = $2, updated_at = $3
		WHERE state = 'received' AND id IN (SELECT interaction_id FROM deliveries WHERE run_id = $1)`, r.ID, reasonRunEnded, tx.Now)
	bounced := tx.failBounced(r)
	// An agent that let the grace period pass may still be at work, and must yet learn that it is to stop.
	tx.exec(`DELETE FROM deliveries WHERE run_id = $1 AND NOT ($2 AND type = 'run.cancel_requested' AND due_at IS NOT NULL)`,
		r.ID, reason == reasonCancelTimeout)
	tx.nudge(r.AgentID, r.ThreadID)
	if err := tx.disableCards(s); err != nil {
		return err
	}
	s.ActiveRun = nil
	return tx.moveTriggers(s, r.ID, func(m *schemas.Message) (schemas.TriggerState, string) {
		switch {
		case m.TriggerState == schemas.TriggerReceived && m.ID != r.TriggeringMessageID, bounced[m.ID]:
			return schemas.TriggerFailed, reasonRunEnded
		case state == schemas.RunCompleted:
			return schemas.TriggerDone, ""
		}
		return endsTriggerAs[state], reason
	})
}

// timeout returns when the server ends a run if nothing happens first, and how. An ended run has
// the zero time.
func (tx *Tx) timeout(r *Run) (at schemas.Time, state schemas.RunState, reason string) {
	limits := tx.Settings()
	switch {
	case !r.EndedAt.IsZero():
		return schemas.Time{}, r.State, r.StateReason
	case !r.CancelRequestedAt.IsZero():
		return r.CancelRequestedAt.Plus(limits.Agent.CancelGrace), schemas.RunCancelled, reasonCancelTimeout
	case r.State == schemas.RunQueued:
		return r.IdleSince.Plus(limits.Run.QueuedMaxAge), schemas.RunFailed, "agent_unavailable"
	case r.State == schemas.RunWaitingInput:
		return r.IdleSince.Plus(limits.Run.WaitingMaxAge), schemas.RunFailed, "input_timeout"
	}
	return r.IdleSince.Plus(limits.Run.OrphanTimeout), schemas.RunFailed, "stale"
}

// TimeOutRun ends a run whose time is up, and otherwise looks again when it will be.
func (tx *Tx) TimeOutRun(id schemas.ID) error {
	s, err := tx.Lock(InRun, id)
	if err != nil {
		return err
	}
	var deadline schemas.Time
	if s.Run != nil {
		deadline, _, _ = tx.timeout(s.Run)
	}
	if deadline.Reached(tx.Now) && s.Run.State == schemas.RunRunning && s.Run.goesOn() {
		if deadline, err = tx.allowForOutage(deadline); err != nil {
			return err
		}
	}
	if deadline.Reached(tx.Now) {
		_, err := tx.EndIfOverdue(s)
		return err
	}
	tx.reschedule(TimeOutRun, id, deadline)
	return nil
}

// EndIfOverdue ends the active run if its time is up. Whatever would set a run going asks first, so
// that a late job gives it no more time.
func (tx *Tx) EndIfOverdue(s *Scene) (ended bool, err error) {
	at, state, reason := tx.timeout(s.ActiveRun)
	if !at.Reached(tx.Now) {
		return false, nil
	}
	return true, tx.EndRun(s, state, reason)
}
