package threads

import (
	"cmp"
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// followUp passes a message on to the active run. If that waits for something that the author could
// answer, the message is the answer, and the cards that they could have used are out of date.
func followUp(ctx context.Context, tx *store.Tx, dir *directory.View, res *Resource, cause Delivery, author directory.Caller) error {
	run := res.ActiveRun
	if !run.Waits() {
		invoke(tx, dir, res, schemas.EventAgentFollowup, cause, false)
		return nil
	}
	cards, err := findAll(ctx, tx, `
		SELECT thread_id, id, $1::uuid, NULL::uuid FROM messages
		WHERE id = ANY (array(SELECT message_id FROM components WHERE run_id = $1 AND state = 'active') || $2::uuid)`,
		run.ID, run.WaitingOnMessageID)
	if err != nil {
		return err
	}
	answers := !slices.ContainsFunc(cards, func(card *Resource) bool {
		return card.Message.ID == run.WaitingOnMessageID && !repliesTo(tx, dir, card, author)
	})
	invoke(tx, dir, res, schemas.EventAgentFollowup, cause, answers)
	slices.SortFunc(cards, func(a, b *Resource) int { return cmp.Compare(a.Message.ThreadSeq, b.Message.ThreadSeq) })
	for _, card := range cards {
		if answers && repliesTo(tx, dir, card, author) {
			disableCard(tx, res, card.Message)
		}
	}
	return nil
}

const reasonMessageDeleted = "message_deleted"

// withdrawTrigger keeps a deleted message from starting or resuming the active run.
func withdrawTrigger(ctx context.Context, tx *store.Tx, res *Resource) error {
	run := res.ActiveRun
	if run.State == schemas.RunQueued && run.TriggeringMessageID == res.Message.ID {
		return EndRun(ctx, tx, res, schemas.RunCancelled, reasonMessageDeleted)
	}
	if err := dropDeliveries(ctx, tx, res, `message_id = $2 AND state <> 'used'`, res.Message.ID); err != nil {
		return err
	}
	return closeInputIfUnanswerable(ctx, tx, res, run.WaitingOnMessageID, reasonMessageDeleted)
}

// moveTriggers changes the trigger_state of those messages of a run for which next gives a new one.
func moveTriggers(ctx context.Context, tx *store.Tx, res *Resource, run schemas.ID, next func(*schemas.Message) (schemas.TriggerState, string)) error {
	open, err := store.All[*schemas.Message](ctx, tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE triggered_run_id = $1 AND trigger_state IN ('received', 'queued', 'working') AND deleted_at IS NULL
		ORDER BY thread_seq`, run)
	for _, m := range open {
		if state, reason := next(m); state != m.TriggerState {
			m.TriggerState, m.TriggerStateReason = state, reason
			saveMessage(tx, res, m)
		}
	}
	return err
}

// endAndRequeue ends the active run, and opens a new one for the follow-ups that it did not serve.
// The oldest starts that run as its sender's own, and the others follow up on it. Like every request,
// each is decided again at its hand-over.
func endAndRequeue(ctx context.Context, tx *store.Tx, dir *directory.View, res *Resource, in schemas.RunFinish) error {
	type waiting struct {
		Message *schemas.Message `json:"message"`
		Request *Request         `json:"request"`
	}
	ended := res.ActiveRun
	unserved, err := store.All[waiting](ctx, tx, `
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
			m.TriggerState, m.TriggeredRunID, f.Request.SentAt = schemas.TriggerReceived, next.ID, m.CreatedAt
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
