package decisionapi

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// inquireAsOperation gathers the facts that a request of the subject's own would have. Unlike the
// decision API, it takes every kind of resource that the audit names.
func inquireAsOperation(ctx context.Context, r *api.Request, in *schemas.EvaluationRequest, subject schemas.ID) (q inquiry, err error) {
	action, kind, id := in.Action.Name, in.Resource.Type, api.IDOrNowhere(in.Resource.ID)
	caller := r.Dir.BestCaller(subject)
	switch kind {
	case calls.Kind:
		return inquireAboutCall(ctx, r, caller, action, id)
	case "remembered_approval":
		approval, err := calls.FindRemembered(ctx, r.Tx, id)
		if approval == nil {
			return inquiry{denial: reasonHidden}, err
		}
		return inquiry{Question: calls.SubjectOf(*approval).Question(r.Dir, caller, action)}, nil
	case string(threads.KindMessage):
		// A click on a card is one on its first control.
		res, err := threads.Find(ctx, r.Tx, threads.KindMessage, id)
		if err != nil {
			return q, err
		}
		if action == "interaction.create" && res.Message != nil && len(res.Message.Components) > 0 {
			kind, id = string(threads.KindComponent), res.Message.Components[0].ID
		}
	case "principal":
		kind = api.KindUser // any principal is located alike
	}
	if q.Question, err = r.Locate(ctx, action, kind, id); err != nil {
		return q, err
	}
	if q.Place == directory.Nowhere || subject != r.Caller.ID && r.Dir.IsDM(q.Place) {
		return inquiry{denial: reasonHidden}, nil
	}
	q.Caller, q.Action = caller, action
	if token := r.Dir.Credential(id); kind == api.KindToken && token != nil && token.CallScope != nil && strings.HasPrefix(action, "call_token.") {
		q.Place, q.Agent, q.About = token.CallScope.ChannelID, token.CallScope.AgentID, schemas.ID{}
	}
	if kind == api.KindInstance && slices.Contains(selfActions, action) {
		q.About = subject
	}
	assumeDefaults(r, &q.Question, kind)
	return q, nil
}

// assumeDefaults adds what the operation takes from its request, or from a card or call that the question does not name.
func assumeDefaults(r *api.Request, q *directory.Question, kind string) {
	later := r.Tx.Now.Plus(time.Minute)
	switch q.Action {
	case "space.create":
		q.Place = directory.Instance
	case "channel.create":
		if channel := r.Dir.Channel(q.Place); channel != nil {
			q.Place = channel.SpaceID
		}
	case "agent.invoke", "call_token.create":
		q.Mentioned = true
	case "call.answer":
		q.Mentioned, q.Call = true, &directory.Call{Choice: schemas.CallOnce}
	case "interaction.create":
		if q.Component == nil {
			allow := schemas.ApprovalButtons()[0]
			q.Card, q.Component = &engine.Card{Approval: true}, &schemas.Component{
				Type: allow.Type, CustomID: allow.CustomID, Definition: allow.Definition, State: schemas.ComponentActive, ExpiresAt: later,
				RequiredCapability: schemas.CapabilityApproveActions, RestrictedTo: schemas.RestrictedAny,
			}
		}
	case "grant.create", "grant.revoke":
		q.Grant = cmp.Or(q.Grant, &directory.Grant{TargetID: q.Place, Level: schemas.LevelRead, ExpiresAt: r.Tx.Now})
	case "run.start", "run.token.renew", "run.call_token.create":
		if agent := r.Dir.Principal(q.Agent); agent != nil && kind == "run" {
			q.Token = &engine.Token{Current: true, ExpiresAt: later, BillingMode: string(agent.BillingMode), ToolClass: string(agent.ToolClass)}
		}
	}
}

// inquireAboutCall takes call.create to ask how the rules decide the call itself.
func inquireAboutCall(ctx context.Context, r *api.Request, caller directory.Caller, action string, id schemas.ID) (q inquiry, err error) {
	call, err := calls.Find(ctx, r.Tx, id)
	if call == nil || !r.Allows(call.Subject().Question(r.Dir, r.Caller, "call.read")) {
		return inquiry{denial: reasonHidden}, err
	}
	switch action {
	case "call.create":
		if q.foreign, err = call.Request(ctx, r.Authz); q.foreign == nil {
			q.denial = reasonHidden
		}
	case "call.answer":
		q.Question = call.Subject().AnswerQuestion(caller, schemas.CallOnce)
		if call.StateAt(r.Tx.Now) != schemas.CallWaiting {
			q.denial = "call_closed"
		}
	default:
		q.Question = call.Subject().Question(r.Dir, caller, action)
	}
	return q, err
}
