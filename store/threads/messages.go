package threads

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"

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

// ListMessages lists a thread's messages in their order, with tombstones for deleted ones.
func ListMessages(ctx context.Context, tx *store.Tx, thread schemas.ID, span store.Span[int64]) ([]schemas.Message, error) {
	return store.AllWithin[schemas.Message](ctx, tx, span.Budget, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq > $2 ORDER BY thread_seq LIMIT $3`,
		thread, span.After, span.Limit)
}

// ListMessagesBackwards is [ListMessages] from the newest one on.
func ListMessagesBackwards(ctx context.Context, tx *store.Tx, thread schemas.ID, span store.Span[int64]) ([]schemas.Message, error) {
	return store.AllWithin[schemas.Message](ctx, tx, span.Budget, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq < $2 ORDER BY thread_seq DESC LIMIT $3`,
		thread, cmp.Or(span.After, math.MaxInt64), span.Limit)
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
