package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// endAndRequeue ends the active run, and opens a new one for the follow-ups that it did not serve.
// The oldest starts that run as its sender's own, and the others follow up on it. Like every request,
// each is decided again at its hand-over.
func endAndRequeue(ctx context.Context, tx *store.Tx, dir *directory.View, res *Resource, in schemas.RunFinish) error {
	type followUp struct {
		Message *schemas.Message `json:"message"`
		Request *Request         `json:"request"`
	}
	ended := res.ActiveRun
	unserved, err := store.All[followUp](ctx, tx, `
		SELECT json_build_object('message', m, 'request', d.request) FROM deliveries d JOIN message_objects m ON m.id = d.message_id
		WHERE d.run_id = $1 AND d.type = 'agent.followup' AND m.id <> ALL (coalesce($2::uuid[], '{}'))
			AND m.trigger_state IN ('received', 'queued', 'working') AND m.deleted_at IS NULL
		ORDER BY m.thread_seq`, ended.ID, in.ServedMessageIDs)
	if err != nil {
		return err
	}
	if len(unserved) == 0 {
		return EndRun(ctx, tx, res, in.State, in.Reason)
	}

	next := newRun(tx, res, ended.AgentID, schemas.TriggerKindMessage)
	first := unserved[0]
	next.TriggeredBy, next.ActsFor, next.TriggeringMessageID = first.Request.PersonID, []schemas.ID{first.Request.PersonID}, first.Message.ID
	// The messages leave the old run first, or its end would show on them.
	kept := min(len(unserved), tx.Settings.Run.MaxRequeuedMessages)
	for i, f := range unserved {
		m := f.Message
		if i < kept {
			m.TriggerState, m.TriggeredRunID = schemas.TriggerReceived, next.ID
			tx.Exec(`UPDATE messages SET triggered_run_id = $2 WHERE id = $1`, m.ID, next.ID)
		} else {
			m.TriggerState, m.TriggerStateReason = schemas.TriggerFailed, "too_many_waiting"
		}
		saveMessage(tx, res, m)
	}
	if err := EndRun(ctx, tx, res, in.State, in.Reason); err != nil {
		return err
	}
	openRun(tx, res, next)
	invoke(tx, dir, res, schemas.EventAgentInvocation, Delivery{MessageID: first.Message.ID, Request: first.Request}, true)
	for _, f := range unserved[1:kept] {
		invoke(tx, dir, res, schemas.EventAgentFollowup, Delivery{MessageID: f.Message.ID, Request: f.Request}, false)
	}
	return nil
}
