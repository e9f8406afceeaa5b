package threads

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// Posted is a message that a client sent before.
type Posted struct {
	schemas.Message
	RequestHash string `json:"request_hash"`
}

// Repeats reports whether in, sent to thread, is the request that made the message.
func (p *Posted) Repeats(thread schemas.ID, in schemas.MessageCreate) bool {
	return p.ThreadID == thread && p.RequestHash == hex.EncodeToString(schemas.HashMessage(in))
}

// LockForPost locks a thread, and finds what the actor has posted under a client ID, if anything.
func LockForPost(ctx context.Context, tx *store.Tx, dir *directory.View, thread, clientID schemas.ID) (res *Resource, earlier *Posted, err error) {
	res = queueLock(tx, KindThread, thread)
	store.Each(tx, func(posted *Posted) { earlier = posted },
		`SELECT to_json(m) FROM message_objects m WHERE author_id = $1 AND client_msg_id = $2`, tx.Actor.ID, clientID)
	err = dir.Sync(ctx, tx)
	return res, earlier, err
}

// NewMessage is a message that passed every check, with what came of addressing an agent.
type NewMessage struct {
	schemas.MessageCreate
	Author directory.Caller
	Card   []schemas.Component
	// Either the person may set Agent to work, as Request records, or Refusal says why not.
	Agent   schemas.ID
	Request *Request
	Refusal string
}

// Post adds the actor's message to a thread. If it addresses an agent, it opens a run or follows up
// on the active one.
func Post(ctx context.Context, auth *authz.Authorizer, res *Resource, post NewMessage) (*schemas.Message, error) {
	tx, dir, author := auth.Tx, auth.Dir, auth.Tx.Actor
	res.LastSeq++
	m := &schemas.Message{
		ID: schemas.NewID(), ThreadID: res.Thread.ID, ThreadSeq: res.LastSeq, ClientMsgID: post.ClientMsgID,
		Author: author, Origin: origins[author.Kind], Kind: schemas.MessageText,
		ContentMD: post.ContentMD, Components: post.Card, CreatedAt: tx.Now, Version: 1,
	}
	run, followsUp := res.ActiveRun, res.ActiveRun != nil
	switch {
	case len(post.Card) > 0:
		m.Kind = schemas.MessageCard
	case post.Refusal != "":
		m.TriggerState, m.TriggerStateReason = schemas.TriggerFailed, post.Refusal
	case post.Request != nil && followsUp && run.AgentID != post.Agent:
		// The rules refuse this already, but a site can disable a rule, and the wrong agent must not hear it.
		m.TriggerState, m.TriggerStateReason = schemas.TriggerFailed, "run_active_other_agent"
	case post.Request != nil:
		if !followsUp {
			run = newRun(tx, res, post.Agent, schemas.TriggerKindMessage)
			run.TriggeringMessageID = m.ID
		}
		m.TriggerState, m.TriggeredRunID = schemas.TriggerReceived, run.ID
	}
	tx.Exec(`UPDATE threads SET last_seq = $2 WHERE id = $1`, m.ThreadID, m.ThreadSeq)
	tx.Exec(`
		INSERT INTO messages (id, thread_id, thread_seq, author_id, client_msg_id, request_hash, origin, kind, content_md,
			trigger_state, trigger_state_reason, triggered_run_id, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		m.ID, m.ThreadID, m.ThreadSeq, author.ID, m.ClientMsgID, hex.EncodeToString(schemas.HashMessage(post.MessageCreate)),
		m.Origin, m.Kind, m.ContentMD, m.TriggerState, m.TriggerStateReason, m.TriggeredRunID, m.CreatedAt)
	if len(post.Card) > 0 {
		if err := attachCard(auth, res, m, post); err != nil {
			return nil, err
		}
	}
	announceMessage(tx, res, schemas.EventMessageCreated, m)

	if m.TriggeredRunID.IsZero() {
		return m, nil
	}
	cause := Delivery{MessageID: m.ID, Request: post.Request}
	if followsUp {
		return m, followUp(ctx, tx, dir, res, cause, post.Author)
	}
	openRun(tx, res, run)
	invoke(tx, dir, res, schemas.EventAgentInvocation, cause, true)
	return m, nil
}

var origins = map[schemas.PrincipalKind]schemas.Origin{
	schemas.PrincipalUser: schemas.OriginHuman, schemas.PrincipalAgent: schemas.OriginAgent, schemas.PrincipalApp: schemas.OriginApp,
}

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

// ListMessages lists a thread's messages in their order, with tombstones for deleted ones.
func ListMessages(ctx context.Context, tx *store.Tx, thread schemas.ID, span store.Span[int64]) ([]schemas.Message, error) {
	return store.All[schemas.Message](ctx, tx, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq > $2 ORDER BY thread_seq LIMIT $3`,
		thread, span.After, span.Limit)
}

// ListMessagesBackwards is [ListMessages] from the newest one on.
func ListMessagesBackwards(ctx context.Context, tx *store.Tx, thread schemas.ID, span store.Span[int64]) ([]schemas.Message, error) {
	return store.All[schemas.Message](ctx, tx, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq < $2 ORDER BY thread_seq DESC LIMIT $3`,
		thread, cmp.Or(span.After, math.MaxInt64), span.Limit)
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

// saveMessage stores the next version of a message, and tells its readers.
func saveMessage(tx *store.Tx, res *Resource, m *schemas.Message) {
	m.Version++
	tx.Exec(`UPDATE messages SET trigger_state = $2, trigger_state_reason = $3, version = $4 WHERE id = $1`,
		m.ID, m.TriggerState, m.TriggerStateReason, m.Version)
	announceMessage(tx, res, schemas.EventMessageUpdated, m)
}

// EditMessage replaces a message's text. What someone has answered stays as they saw it.
func EditMessage(tx *store.Tx, res *Resource, text string) error {
	m := res.Message
	if m.ContentMD == text {
		return nil
	}
	if res.Card != nil && res.Card.Answered {
		return errCardAnswered()
	}
	m.ContentMD, m.EditedAt = text, tx.Now
	tx.Exec(`UPDATE messages SET content_md = $2, edited_at = $3, revised = true WHERE id = $1`, m.ID, text, tx.Now)
	saveMessage(tx, res, m)
	return nil
}

// DeleteMessage leaves a tombstone, and erases the text, the card and its form values wherever
// they are stored.
func DeleteMessage(ctx context.Context, tx *store.Tx, res *Resource) error {
	m := res.Message
	if !m.DeletedAt.IsZero() {
		return nil
	}
	m.ContentMD, m.Components, m.DeletedAt = "", nil, tx.Now
	m.Version++
	pending := m.TriggerState == schemas.TriggerReceived || m.TriggerState == schemas.TriggerQueued
	if pending {
		m.TriggerState, m.TriggerStateReason = schemas.TriggerCancelled, reasonMessageDeleted
	}
	tx.Exec(`UPDATE messages SET content_md = '', deleted_at = $2, version = $3, trigger_state = $4, trigger_state_reason = $5 WHERE id = $1`,
		m.ID, tx.Now, m.Version, m.TriggerState, m.TriggerStateReason)
	tx.Exec(`DELETE FROM components WHERE message_id = $1`, m.ID)
	tx.Exec(`DELETE FROM idempotency_keys WHERE message_id = $1`, m.ID)
	tx.Exec(`
		UPDATE events SET payload = CASE WHEN inbox_of IS NULL THEN $2::json ELSE json_build_object('interaction', (
			SELECT json_object_agg(key, value) FROM json_each(payload -> 'interaction') WHERE key <> 'values')) END
		WHERE message_id = $1`, m.ID, store.JSON(schemas.MessagePayload{Message: *m}))
	announceMessage(tx, res, schemas.EventMessageDeleted, m)
	switch {
	case m.Kind == schemas.MessageCard:
		return withdrawCard(ctx, tx, res)
	case pending && res.ActiveRun != nil:
		return withdrawTrigger(ctx, tx, res)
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
