package threadsapi

import (
	"context"
	"errors"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/threads"
)

func createMessage(ctx context.Context, r *api.Request, in schemas.MessageDraft) (*schemas.Message, error) {
	res, earlier, err := threads.LockForPost(ctx, r.Tx, r.Dir, r.ID(), in.ClientMsgID)
	if err != nil {
		return nil, err
	}
	card, invalid := schemas.CheckMessage(in, r.Dir.Principal(r.Caller.ID).Kind, cardLimits(r), r.Tx.Now)
	if earlier != nil {
		// The checks come before the client ID, but a true repeat passed them once, and its expiry may be over by now.
		if same := in.Lossless() && earlier.Repeats(r.ID(), in.MessageCreate); same || invalid == nil {
			return &earlier.Message, replay(r, res, threads.KindThread, same)
		}
	}
	if err := authorizeIn(r, res, threads.KindThread, r.Op.Action); err != nil {
		return nil, err
	}
	if invalid != nil {
		return nil, invalid
	}
	post := threads.NewMessage{MessageCreate: in.MessageCreate, Author: r.Caller, Card: card}
	if err := address(ctx, r, res, &post); err != nil {
		return nil, err
	}
	return threads.Post(ctx, r.Tx, r.Dir, res, post)
}

// address decides whether a message sets an agent to work: the one that it mentions, or else the
// thread's operator. A refusal does not keep the message from being posted.
func address(ctx context.Context, r *api.Request, res *threads.Resource, post *threads.NewMessage) error {
	mentioned := slices.DeleteFunc(schemas.Mentions(post.ContentMD), func(id schemas.ID) bool { return !r.Dir.Is(id, schemas.PrincipalAgent) })
	q := res.Question(r.Caller, "agent.invoke")
	if q.Agent, q.Mentioned = r.Dir.ThreadOperator(res.Thread), len(mentioned) > 0; q.Mentioned {
		q.Agent = mentioned[0]
	}
	if q.Agent.IsZero() {
		return nil
	}
	denial, denied := errors.AsType[*authz.DeniedError](r.Authz.Authorize(q))
	switch {
	case denied && isOrdinaryTalk(denial.Reason, q.Mentioned):
		return nil
	case len(mentioned) > 1:
		denial = r.Authz.Deny(q, engine.Decision{Reason: "multiple_agents_mentioned"})
	case !denied:
		post.Agent, post.Request = q.Agent, threads.RequestOf(q)
		return nil
	}
	if post.Refusal = denial.Reason; denial.Reason == "level_insufficient" {
		post.Refusal = "no_trigger_right"
	}
	denial.Entry.Details.AgentID = q.Agent
	return r.Authz.AuditDenial(ctx, denial)
}

// isOrdinaryTalk reports whether a denial only says that the message was not meant for an agent.
func isOrdinaryTalk(reason string, mentioned bool) bool {
	return reason == "origin_not_human" || reason == "not_addressed" || reason == "level_insufficient" && !mentioned
}

func cardLimits(r *api.Request) schemas.CardLimits {
	component := r.Settings.Component
	return schemas.CardLimits{
		MaxContentBytes: r.Settings.Message.MaxContentBytes, MaxComponents: component.MaxPerMessage,
		CustomIDMaxChars: component.CustomIDMaxChars, FormMaxFields: component.FormMaxFields, DefaultTTL: component.DefaultTTL,
	}
}

func listThreadMessages(ctx context.Context, r *api.Request) (none schemas.MessageList, err error) {
	res, err := find(ctx, r, threads.KindThread)
	if err != nil {
		return none, err
	}
	return messagePage(ctx, r, *res, threads.ListMessages)
}

func getThreadHistory(ctx context.Context, r *api.Request) (none schemas.ThreadHistory, err error) {
	res, err := find(ctx, r, threads.KindThread)
	if err != nil {
		return none, err
	}
	page, err := messagePage(ctx, r, *res, threads.ListMessagesBackwards)
	if err != nil {
		return none, err
	}
	runs, err := threads.RunsAround(ctx, r.Tx, r.ID(), page.Items)
	runs = slices.DeleteFunc(runs, func(run schemas.Run) bool {
		res.Run = &threads.Run{Run: run}
		return !r.Dir.Allows(res.Question(r.Caller, "run.read"))
	})
	return schemas.ThreadHistory{Items: page.Items, Runs: runs, NextCursor: page.NextCursor}, err
}

// messagePage answers with those of a thread's messages that the caller may read, in the order of fetch.
func messagePage(ctx context.Context, r *api.Request, res threads.Resource, fetch func(context.Context, *store.Tx, schemas.ID, store.Span[int64]) ([]schemas.Message, error)) (schemas.MessageList, error) {
	return api.List[int64, schemas.Message, schemas.Message]{
		Fetch: func(span store.Span[int64]) ([]schemas.Message, error) { return fetch(ctx, r.Tx, r.ID(), span) },
		Key:   func(message schemas.Message) int64 { return message.ThreadSeq },
		Show: func(message schemas.Message) (schemas.Message, bool) {
			res.Message = &message
			return message, r.Dir.Allows(res.Question(r.Caller, r.Op.Action))
		},
	}.Page(r)
}

func getMessage(ctx context.Context, r *api.Request) (*schemas.Message, error) {
	res, err := find(ctx, r, threads.KindMessage)
	if err != nil {
		return nil, err
	}
	return res.Message, nil
}

func updateMessage(ctx context.Context, r *api.Request, in schemas.MessageUpdate) (*schemas.Message, error) {
	res, err := lock(ctx, r, threads.KindMessage)
	if err != nil {
		return nil, err
	}
	if err := schemas.CheckContent("/content_md", in.ContentMD, r.Settings.Message.MaxContentBytes); err != nil {
		return nil, err
	}
	if err := r.IfMatch(res.Message); err != nil {
		return nil, err
	}
	return res.Message, auditIfApproval(r, res, threads.EditMessage(r.Tx, res, in.ContentMD))
}

func deleteMessage(ctx context.Context, r *api.Request) (api.Nothing, error) {
	res, err := lock(ctx, r, threads.KindMessage)
	if err != nil {
		return api.Nothing{}, err
	}
	if err := r.IfMatch(res.Message); err != nil {
		return api.Nothing{}, err
	}
	*r.Authz.Details() = res.AuditDetails()
	return api.Nothing{}, threads.DeleteMessage(ctx, r.Tx, res)
}
