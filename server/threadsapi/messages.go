package threadsapi

import (
	"context"
	"errors"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func createMessage(ctx context.Context, r *api.Request, in schemas.MessageDraft) (*schemas.Message, error) {
	res, earlier, err := threads.LockForPost(ctx, r.Tx, r.Dir, r.ID(), in.ClientMsgID)
	if err != nil {
		return nil, err
	}
	card, invalid := schemas.CheckMessage(in, cardRight(r, res, in), cardLimits(r), r.Tx.Now)
	if earlier != nil {
		// An invalid message is refused before a reused client ID is. An exact repeat is the exception: it was
		// valid when it was first sent, although its expiry may have passed since.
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
	if err := decideTrigger(ctx, r, res, &post); err != nil {
		return nil, err
	}
	return threads.Post(ctx, r.Authz, res, post)
}

func cardRight(r *api.Request, res *threads.Resource, in schemas.MessageDraft) schemas.CardRight {
	if in.Kind != schemas.MessageCard {
		return schemas.CardsDenied
	}
	switch decision := r.Dir.Decide(res.Question(r.Caller, engine.CheckCardAuthor)); {
	case decision.Allowed:
		return schemas.CardsAllowed
	case decision.Outcome == engine.FeatureDisabled:
		return schemas.CardsNotEnabled
	}
	return schemas.CardsDenied
}

// decideTrigger decides whether a message sets an agent to work: the one that it mentions, or else the
// thread's operator. A refusal does not keep the message from being posted.
func decideTrigger(ctx context.Context, r *api.Request, res *threads.Resource, post *threads.NewMessage) error {
	mentioned := slices.DeleteFunc(schemas.Mentions(post.ContentMD), func(id schemas.ID) bool { return !r.Dir.Is(id, schemas.PrincipalAgent) })
	q := res.Question(r.Caller, "agent.invoke")
	if q.Agent, q.Mentioned = r.Dir.ThreadOperator(res.Thread), len(mentioned) > 0; q.Mentioned {
		q.Agent = mentioned[0]
	}
	if q.Agent.IsZero() || post.NoTrigger {
		return nil
	}
	denial, denied := errors.AsType[*authz.DeniedError](r.Authz.Authorize(q))
	switch {
	case denied && !r.Dir.Allows(q.As(engine.CheckAddressed)):
		return nil
	case len(mentioned) > 1:
		denial = r.Authz.Deny(q, engine.Decision{Reason: "multiple_agents_mentioned"})
		post.Refusal = denial.Reason
	case denied:
		post.Refusal = threads.FailureReason(r.Dir, q, denial)
	default:
		post.Agent, post.Request = q.Agent, threads.RequestOf(q)
		return nil
	}
	denial.Entry.Details.AgentID = q.Agent
	return r.Authz.AuditDenial(ctx, denial)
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
	runs = slices.DeleteFunc(runs, func(run schemas.Run) bool { return !r.Dir.Allows(res.WithRun(run).Question(r.Caller, "run.read")) })
	return schemas.ThreadHistory{Items: page.Items, Runs: runs, NextCursor: page.NextCursor}, err
}

// messagePage answers with those of a thread's messages that the caller may read, in the order of query.
func messagePage(ctx context.Context, r *api.Request, res threads.Resource, query api.Query[schemas.ID, int64, schemas.Message]) (schemas.MessageList, error) {
	list := api.Rows(ctx, r, query, r.ID(), func(message schemas.Message) int64 { return message.ThreadSeq })
	return list.PageAllowed(r, func(message schemas.Message) directory.Question {
		res.Message = &message
		return res.Question(r.Caller, r.Op.Action)
	})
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
