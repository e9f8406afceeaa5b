package store

import (
	"maps"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// LockRights must precede every change of the directory. Such changes take turns, so that two which
// are each valid cannot together break an invariant. It comes before any thread's lock.
func (tx *Tx) LockRights() error {
	tx.exec(`SELECT pg_advisory_xact_lock(rights_lock())`)
	return tx.acquire()
}

// HoldRights keeps the directory from changing between the lock that follows and the commit. It is
// for setting an agent to work, which a revocation must either prevent or see.
func (tx *Tx) HoldRights() {
	tx.exec(`SELECT pg_advisory_xact_lock_shared(rights_lock())`)
}

// ShareRights is HoldRights where no other lock follows.
func (tx *Tx) ShareRights() error {
	tx.HoldRights()
	return tx.acquire()
}

// settle ends every change of the directory. It works from what the triggers recorded, so no change
// can skip the invariants or forget a consequence.
func (tx *Tx) settle() error {
	delta := world.Delta{Before: tx.View}
	var err error
	if delta.Changed, err = tx.catchUp(); err != nil {
		return err
	}
	delta.After = tx.View
	if violation, broken := delta.Violation(); broken {
		denial := tx.Deny(world.Question{Caller: world.Caller{ID: tx.ActorID}, Action: "invariant.check"}, violation)
		if tx.allowed != nil {
			denial.Entry.Action = tx.allowed.Action
		}
		return denial
	}
	if err := tx.resetReadiness(delta); err != nil {
		return err
	}
	tx.announcePlaces(delta)
	principals := delta.Changed[world.KindPrincipal]
	for _, notice := range delta.AccessChanges() {
		tx.announceAccess(notice)
		principals = append(principals, notice.PrincipalID)
	}
	return tx.recheckRuns(principals, delta.Places(), delta.Changed[world.KindRules] != nil)
}

// resetReadiness forgets what an agent reported about forums that it no longer operates.
func (tx *Tx) resetReadiness(delta world.Delta) error {
	moved := slices.DeleteFunc(delta.Places(), func(place schemas.ID) bool {
		return delta.Before.Channel(place) == nil || tx.Archived(place) || delta.Before.OperatorOf(place) == delta.After.OperatorOf(place)
	})
	if len(moved) == 0 {
		return nil
	}
	tx.exec(`UPDATE project_bindings SET ready = false WHERE channel_id = ANY ($1)`, moved)
	_, err := tx.catchUp()
	return err
}

// recheckRuns asks those started runs to cancel that the rules no longer let go on. Queued runs are
// decided again anyway, at their hand-over and at their start.
func (tx *Tx) recheckRuns(principals, places []schemas.ID, everywhere bool) error {
	if len(principals) == 0 && len(places) == 0 && !everywhere {
		return nil
	}
	// Mostly there are none, and the statement for their scenes is slow to plan.
	runs, err := all[schemas.ID](tx, `
		SELECT to_json(id) FROM runs
		WHERE ended_at IS NULL AND state <> 'queued' AND cancel_requested_at IS NULL
			AND (triggered_by = ANY ($1) OR agent_id = ANY ($1) OR channel_id = ANY ($2) OR $3)`,
		principals, places, everywhere)
	if len(runs) == 0 {
		return err
	}
	scenes, err := tx.scenes(`SELECT thread_id, NULL::uuid, id, NULL::uuid FROM runs WHERE id = ANY ($1) AND ended_at IS NULL`, runs)
	if err != nil {
		return err
	}
	reasons := map[schemas.ID]string{}
	for _, scene := range scenes {
		q := scene.Question(world.ServerCheck(scene.Run.TriggeredBy), engine.CheckRun)
		if decision := tx.Decide(q); !decision.Allowed {
			reasons[scene.Run.ID] = decision.Reason
		}
	}
	return tx.cancelRuns(reasons)
}

// cancelRuns cancels runs, each for its reason, within a change of the directory.
func (tx *Tx) cancelRuns(reasons map[schemas.ID]string) error {
	for _, id := range slices.SortedFunc(maps.Keys(reasons), schemas.ID.Compare) {
		// Lock would take the world anew, and lose the change that is not committed yet.
		scene := tx.queueLockedScene(InRun, id)
		err := tx.flush()
		if err == nil && scene.Run.EndedAt.IsZero() {
			err = tx.CancelRun(scene, reasons[id])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
