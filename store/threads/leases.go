package threads

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

const reasonAgentRestarted = "agent_restarted"

// RenewLease makes a process the one that serves an agent, unless another one still holds the lease.
// A process that takes it over ends the runs that its predecessor left behind.
func RenewLease(ctx context.Context, tx *store.Tx, dir *directory.View, agent schemas.ID, lease schemas.AgentLease) error {
	type holder struct {
		ProcessID schemas.ID   `json:"process_id"`
		ExpiresAt schemas.Time `json:"expires_at"`
	}
	until := tx.Now.Plus(time.Duration(lease.Seconds) * time.Second)
	tx.Exec(`INSERT INTO agent_leases VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, agent, lease.ProcessID, until)
	held, err := store.One[holder](ctx, tx, `SELECT to_json(l) FROM agent_leases l WHERE agent_id = $1 FOR UPDATE`, agent)
	if err != nil {
		return err
	}
	takesOver := held.ProcessID != lease.ProcessID
	if takesOver && !held.ExpiresAt.Reached(tx.Now) {
		return store.Conflict.Refuse("lease_held", "another process serves this agent")
	}
	tx.Exec(`UPDATE agent_leases SET process_id = $2, expires_at = $3 WHERE agent_id = $1`, agent, lease.ProcessID, until)
	if !takesOver {
		return nil
	}
	return endAbandonedRuns(ctx, tx, dir, agent, lease.KeepWaitingRuns)
}

// ExpireLease is for a caller who knows that the process which served an agent is gone.
func ExpireLease(tx *store.Tx, agent schemas.ID) {
	tx.Exec(`UPDATE agent_leases SET expires_at = $2 WHERE agent_id = $1`, agent, tx.Now)
}

func endAbandonedRuns(ctx context.Context, tx *store.Tx, dir *directory.View, agent schemas.ID, keepWaiting bool) error {
	started, err := store.All[schemas.ID](ctx, tx, `
		SELECT to_json(id) FROM runs WHERE agent_id = $1 AND ended_at IS NULL AND state <> 'queued' ORDER BY thread_id`, agent)
	if err != nil {
		return err
	}
	for _, id := range started {
		res, err := Lock(ctx, tx, dir, KindRun, id)
		if err != nil {
			return err
		}
		r := res.Run
		if !r.EndedAt.IsZero() || keepWaiting && r.Waits() {
			continue
		}
		// The old process may have acknowledged a click, and died before it resumed the run.
		tx.Exec(`
			UPDATE interactions SET state = 'failed', state_reason = $2, updated_at = $3
			WHERE state = 'dispatched' AND id IN (SELECT interaction_id FROM deliveries WHERE run_id = $1)`, id, reasonRunEnded, tx.Now)
		state, reason := schemas.RunFailed, reasonAgentRestarted
		if !r.CancelRequestedAt.IsZero() {
			state, reason = schemas.RunCancelled, r.StateReason
		}
		if err := EndRun(ctx, tx, res, state, reason); err != nil {
			return err
		}
	}
	return nil
}
