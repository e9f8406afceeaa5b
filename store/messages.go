package store

import (
	"cmp"
	"encoding/hex"
	"math"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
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
func (tx *Tx) LockForPost(thread, clientID schemas.ID) (scene *Scene, earlier *Posted, err error) {
	scene = tx.queueLockedScene(InThread, thread)
	each(tx, func(posted *Posted) { earlier = posted },
		`SELECT to_json(m) FROM message_objects m WHERE author_id = $1 AND client_msg_id = $2`, tx.ActorID, clientID)
	err = tx.acquire()
	return scene, earlier, err
}

// Post is a message that passed every check, with what came of addressing an agent.
type Post struct {
	schemas.MessageCreate
	Author world.Caller
	Card   []schemas.Component
	// Either the person may set Agent to work, as Request records, or Refusal says why not.
	Agent   schemas.ID
	Request *Request
	Refusal string
}

// Post adds the actor's message to a thread. If it addresses an agent, it opens a run or follows up
// on the active one.
func (tx *Tx) Post(s *Scene, post Post) (*schemas.Message, error) {
	author := tx.Principal(tx.ActorID)
	s.LastSeq++
	m := &schemas.Message{
		ID: schemas.NewID(), ThreadID: s.Thread.ID, ThreadSeq: s.LastSeq, ClientMsgID: post.ClientMsgID,
		Author: author.PrincipalRef, Origin: origins[author.Kind], Kind: schemas.MessageText,
		ContentMD: post.ContentMD, Components: post.Card, CreatedAt: tx.Now, Version: 1,
	}
	run, followsUp := s.ActiveRun, s.ActiveRun != nil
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
			run = tx.newRun(s, post.Agent, schemas.TriggerKindMessage)
			run.TriggeringMessageID = m.ID
		}
		m.TriggerState, m.TriggeredRunID = schemas.TriggerReceived, run.ID
	}
	tx.exec(`UPDATE threads SET last_seq = $2 WHERE id = $1`, m.ThreadID, m.ThreadSeq)
	tx.exec(`
		INSERT INTO messages (id, thread_id, thread_seq, author_id, client_msg_id, request_hash, origin, kind, content_md,
			trigger_state, trigger_state_reason, triggered_run_id, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		m.ID, m.ThreadID, m.ThreadSeq, author.ID, m.ClientMsgID, hex.EncodeToString(schemas.HashMessage(post.MessageCreate)),
		m.Origin, m.Kind, m.ContentMD, m.TriggerState, m.TriggerStateReason, m.TriggeredRunID, m.CreatedAt)
	if len(post.Card) > 0 {
		if err := tx.attachCard(s, m, post.RunID); err != nil {
			return nil, err
		}
	}
	tx.announceMessage(s.Thread, schemas.EventMessageCreated, m)

	if m.TriggeredRunID.IsZero() {
		return m, nil
	}
	cause := Delivery{MessageID: m.ID, Request: post.Request}
	if followsUp {
		return m, tx.followUp(s, cause, post.Author)
	}
	tx.openRun(s, run)
	tx.invoke(s, schemas.EventAgentInvocation, cause, true)
	return m, nil
}

var origins = map[schemas.PrincipalKind]schemas.Origin{
	schemas.PrincipalUser: schemas.OriginHuman, schemas.PrincipalAgent: schemas.OriginAgent, schemas.PrincipalApp: schemas.OriginApp,
}

// followUp passes a message on to the active run. If that waits for something that the author could
// answer, the message is the answer, and the cards that they could have used are out of date.
func (tx *Tx) followUp(s *Scene, cause Delivery, author world.Caller) error {
	run := s.ActiveRun
	if !run.Waits() {
		tx.invoke(s, schemas.EventAgentFollowup, cause, false)
		return nil
	}
	cards, err := tx.scenes(`
		SELECT thread_id, id, $1::uuid, NULL::uuid FROM messages
		WHERE id = ANY (array(SELECT message_id FROM components WHERE run_id = $1 AND state = 'active') || $2::uuid)`,
		run.ID, run.WaitingOnMessageID)
	if err != nil {
		return err
	}
	answers := !slices.ContainsFunc(cards, func(card *Scene) bool {
		return card.Message.ID == run.WaitingOnMessageID && !tx.repliesTo(card, author)
	})
	tx.invoke(s, schemas.EventAgentFollowup, cause, answers)
	slices.SortFunc(cards, func(a, b *Scene) int { return cmp.Compare(a.Message.ThreadSeq, b.Message.ThreadSeq) })
	for _, card := range cards {
		if answers && tx.repliesTo(card, author) {
			tx.disableCard(s.Thread, card.Message)
		}
	}
	return nil
}

// Messages lists a thread's messages in their order, with tombstones for deleted ones.
func (tx *Tx) Messages(thread schemas.ID, span Span[int64]) ([]schemas.Message, error) {
	return all[schemas.Message](tx, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq > $2 ORDER BY thread_seq LIMIT $3`,
		thread, span.After, span.Limit)
}

// MessagesBackwards is [Tx.Messages] from the newest one on.
func (tx *Tx) MessagesBackwards(thread schemas.ID, span Span[int64]) ([]schemas.Message, error) {
	return all[schemas.Message](tx, `
		SELECT to_json(m) FROM message_objects m WHERE thread_id = $1 AND thread_seq < $2 ORDER BY thread_seq DESC LIMIT $3`,
		thread, cmp.Or(span.After, math.MaxInt64), span.Limit)
}

// RunsAround returns a thread's newest run and those that the cards among messages are bound to, newest first.
func (tx *Tx) RunsAround(thread schemas.ID, messages []schemas.Message) ([]schemas.Run, error) {
	var bound []schemas.ID
	for _, m := range messages {
		if len(m.Components) > 0 && !m.Components[0].RunID.IsZero() {
			bound = append(bound, m.Components[0].RunID)
		}
	}
	return all[schemas.Run](tx, `
		SELECT to_json(r) FROM runs r
		WHERE id = ANY ($2::uuid[] || (SELECT id FROM runs WHERE thread_id = $1 ORDER BY id DESC LIMIT 1))
		ORDER BY id DESC`, thread, bound)
}

// saveMessage stores the next version of a message, and tells its readers.
func (tx *Tx) saveMessage(thread *schemas.Thread, m *schemas.Message) {
	m.Version++
	tx.exec(`UPDATE messages SET trigger_state = $2, trigger_state_reason = $3, version = $4 WHERE id = $1`,
		m.ID, m.TriggerState, m.TriggerStateReason, m.Version)
	tx.announceMessage(thread, schemas.EventMessageUpdated, m)
}

// EditMessage replaces a message's text. What someone has answered stays as they saw it.
func (tx *Tx) EditMessage(s *Scene, text string) error {
	m := s.Message
	if m.ContentMD == text {
		return nil
	}
	if s.Card != nil && s.Card.Answered {
		return errCardAnswered()
	}
	m.ContentMD, m.EditedAt = text, tx.Now
	tx.exec(`UPDATE messages SET content_md = $2, edited_at = $3, revised = true WHERE id = $1`, m.ID, text, tx.Now)
	tx.saveMessage(s.Thread, m)
	return nil
}

// DeleteMessage leaves a tombstone, and erases the text, the card and its form values wherever
// they are stored.
func (tx *Tx) DeleteMessage(s *Scene) error {
	m := s.Message
	if !m.DeletedAt.IsZero() {
		return nil
	}
	m.ContentMD, m.Components, m.DeletedAt = "", nil, tx.Now
	m.Version++
	pending := m.TriggerState == schemas.TriggerReceived || m.TriggerState == schemas.TriggerQueued
	if pending {
		m.TriggerState, m.TriggerStateReason = schemas.TriggerCancelled, reasonMessageDeleted
	}
	tx.exec(`UPDATE messages SET content_md = '', deleted_at = $2, version = $3, trigger_state = $4, trigger_state_reason = $5 WHERE id = $1`,
		m.ID, tx.Now, m.Version, m.TriggerState, m.TriggerStateReason)
	tx.exec(`DELETE FROM components WHERE message_id = $1`, m.ID)
	tx.exec(`DELETE FROM idempotency_keys WHERE message_id = $1`, m.ID)
	tx.exec(`
		UPDATE events SET payload = CASE WHEN inbox_of IS NULL THEN $2::json ELSE json_build_object('interaction', (
			SELECT json_object_agg(key, value) FROM json_each(payload -> 'interaction') WHERE key <> 'values')) END
		WHERE message_id = $1`, m.ID, jsonOf(schemas.MessagePayload{Message: *m}))
	tx.announceMessage(s.Thread, schemas.EventMessageDeleted, m)
	switch {
	case m.Kind == schemas.MessageCard:
		return tx.withdrawCard(s)
	case pending && s.ActiveRun != nil:
		return tx.withdrawTrigger(s)
	}
	return nil
}

const reasonMessageDeleted = "message_deleted"

// withdrawTrigger keeps a deleted message from starting or resuming the active run.
func (tx *Tx) withdrawTrigger(s *Scene) error {
	run := s.ActiveRun
	if run.State == schemas.RunQueued && run.TriggeringMessageID == s.Message.ID {
		return tx.EndRun(s, schemas.RunCancelled, reasonMessageDeleted)
	}
	if err := tx.dropDeliveries(s, `message_id = $2 AND state <> 'used'`, s.Message.ID); err != nil {
		return err
	}
	return tx.closeInputIfUnanswerable(s, run.WaitingOnMessageID, reasonMessageDeleted)
}

// moveTriggers changes the trigger_state of those messages of a run for which next gives a new one.
func (tx *Tx) moveTriggers(s *Scene, run schemas.ID, next func(*schemas.Message) (schemas.TriggerState, string)) error {
	open, err := all[*schemas.Message](tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE triggered_run_id = $1 AND trigger_state IN ('received', 'queued', 'working') AND deleted_at IS NULL
		ORDER BY thread_seq`, run)
	for _, m := range open {
		if state, reason := next(m); state != m.TriggerState {
			m.TriggerState, m.TriggerStateReason = state, reason
			tx.saveMessage(s.Thread, m)
		}
	}
	return err
}
