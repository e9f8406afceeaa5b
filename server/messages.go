package server

import (
	"errors"
	"net/http"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

func createMessage(c *call, in schemas.MessageDraft) (*schemas.Message, error) {
	scene, earlier, err := c.LockForPost(c.id(), in.ClientMsgID)
	if err != nil {
		return nil, err
	}
	card, invalid := schemas.CheckMessage(in, c.Principal(c.caller.ID).Kind, c.cardLimits(), c.Now)
	if earlier != nil {
		// The checks come before the client ID, but a true repeat passed them once, and its expiry may be over by now.
		if same := in.Lossless() && earlier.Repeats(c.id(), in.MessageCreate); same || invalid == nil {
			return &earlier.Message, c.replay(scene, store.InThread, same)
		}
	}
	if err := c.authorizeIn(scene, store.InThread, c.op.Action); err != nil {
		return nil, err
	}
	if invalid != nil {
		return nil, invalid
	}
	post := store.Post{MessageCreate: in.MessageCreate, Author: c.caller, Card: card}
	if err := c.address(scene, &post); err != nil {
		return nil, err
	}
	return c.Post(scene, post)
}

// replay ends a request whose client ID or token was used before. It needs only the right to read.
func (c *call) replay(scene *store.Scene, in store.Locator, sameRequest bool) error {
	action := "message.read"
	if in == store.InRun {
		action = "run.read"
	}
	if err := c.authorizeIn(scene, in, action); err != nil {
		return err
	}
	if !sameRequest {
		return keyReused()
	}
	c.status, c.replayed = http.StatusOK, true
	return nil
}

// address decides whether a message sets an agent to work: the one that it mentions, or else the
// thread's operator. A refusal does not keep the message from being posted.
func (c *call) address(scene *store.Scene, post *store.Post) error {
	mentioned := slices.DeleteFunc(schemas.Mentions(post.ContentMD), func(id schemas.ID) bool { return !c.Is(id, schemas.PrincipalAgent) })
	q := scene.Question(c.caller, "agent.invoke")
	if q.Agent, q.Mentioned = c.ThreadOperator(scene.Thread), len(mentioned) > 0; q.Mentioned {
		q.Agent = mentioned[0]
	}
	if q.Agent.IsZero() {
		return nil
	}
	denial, denied := errors.AsType[*store.DeniedError](c.Authorize(q))
	switch {
	case denied && isOrdinaryTalk(denial.Reason, q.Mentioned):
		return nil
	case len(mentioned) > 1:
		denial = c.Deny(q, engine.Decision{Reason: "multiple_agents_mentioned"})
	case !denied:
		post.Agent, post.Request = q.Agent, store.RequestOf(q)
		return nil
	}
	if post.Refusal = denial.Reason; denial.Reason == "level_insufficient" {
		post.Refusal = "no_trigger_right"
	}
	denial.Entry.Details.AgentID = q.Agent
	return c.AuditDenial(denial)
}

// isOrdinaryTalk reports whether a denial only says that the message was not meant for an agent.
func isOrdinaryTalk(reason string, mentioned bool) bool {
	return reason == "origin_not_human" || reason == "not_addressed" || reason == "level_insufficient" && !mentioned
}

func (c *call) cardLimits() schemas.CardLimits {
	component := c.Settings().Component
	return schemas.CardLimits{
		MaxContentBytes: c.Settings().Message.MaxContentBytes, MaxComponents: component.MaxPerMessage,
		CustomIDMaxChars: component.CustomIDMaxChars, FormMaxFields: component.FormMaxFields, DefaultTTL: component.DefaultTTL,
	}
}

func listThreadMessages(c *call) (none schemas.MessageList, err error) {
	scene, err := c.find(store.InThread)
	if err != nil {
		return none, err
	}
	return c.messagePage(*scene, c.Messages)
}

func getThreadHistory(c *call) (none schemas.ThreadHistory, err error) {
	scene, err := c.find(store.InThread)
	if err != nil {
		return none, err
	}
	page, err := c.messagePage(*scene, c.MessagesBackwards)
	if err != nil {
		return none, err
	}
	runs, err := c.RunsAround(c.id(), page.Items)
	runs = slices.DeleteFunc(runs, func(run schemas.Run) bool {
		scene.Run = &store.Run{Run: run}
		return !c.Allows(scene.Question(c.caller, "run.read"))
	})
	return schemas.ThreadHistory{Items: page.Items, Runs: runs, NextCursor: page.NextCursor}, err
}

// messagePage answers with those of a thread's messages that the caller may read, in the order of fetch.
func (c *call) messagePage(scene store.Scene, fetch func(schemas.ID, store.Span[int64]) ([]schemas.Message, error)) (schemas.MessageList, error) {
	return listing[int64, schemas.Message, schemas.Message]{
		fetch: func(span store.Span[int64]) ([]schemas.Message, error) { return fetch(c.id(), span) },
		key:   func(message schemas.Message) int64 { return message.ThreadSeq },
		show: func(message schemas.Message) (schemas.Message, bool) {
			scene.Message = &message
			return message, c.Allows(scene.Question(c.caller, c.op.Action))
		},
	}.page(c)
}

func getMessage(c *call) (*schemas.Message, error) {
	scene, err := c.find(store.InMessage)
	if err != nil {
		return nil, err
	}
	return scene.Message, nil
}

func updateMessage(c *call, in schemas.MessageUpdate) (*schemas.Message, error) {
	scene, err := c.lock(store.InMessage)
	if err != nil {
		return nil, err
	}
	if err := schemas.CheckContent("/content_md", in.ContentMD, c.Settings().Message.MaxContentBytes); err != nil {
		return nil, err
	}
	if err := c.ifMatch(scene.Message); err != nil {
		return nil, err
	}
	return scene.Message, c.auditIfApproval(scene, c.EditMessage(scene, in.ContentMD))
}

func deleteMessage(c *call) (nothing, error) {
	scene, err := c.lock(store.InMessage)
	if err != nil {
		return nothing{}, err
	}
	if err := c.ifMatch(scene.Message); err != nil {
		return nothing{}, err
	}
	*c.Details() = scene.AuditDetails()
	return nothing{}, c.DeleteMessage(scene)
}
