package callsapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
)

func createCall(ctx context.Context, r *api.Request, in schemas.CallCreate) (none schemas.CallDecision, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	token, err := calls.TokenOf(ctx, r.Authz, r.Caller)
	if err != nil {
		return none, err
	}
	if in.Arguments == nil {
		in.Arguments = jsontext.Value(`{}`)
	}
	result, err := calls.Make(ctx, r.Authz, token, calls.Input{
		Tool: in.Tool, Arguments: in.Arguments, Note: in.Note, Quota: r.Store.StoredCalls, Admit: func() error { return r.CountRate(ctx) },
	})
	if err != nil || result.ID.IsZero() {
		return result.CallDecision, err
	}
	answer := result.CallDecision
	answer.URL = calls.URL(r.BaseURL(), result.ID)
	answer.Receipt, err = result.Receipt(r.Tx, r.Dir)
	return answer, err
}

func getCall(ctx context.Context, r *api.Request) (none schemas.Call, err error) {
	params, topic := r.Params(), calls.Topic(r.ID())
	wait := params.Wait(r.Settings.HTTP.MaxWait)
	if err := params.Err(); err != nil {
		return none, err
	}
	news := r.Store.DB.Watch(topic)
	call, err := calls.Find(ctx, r.Tx, r.ID())
	if call == nil || call.StateAt(r.Tx.Now) != schemas.CallWaiting {
		r.Store.DB.Signal(topic) // no other signal may ever come and clear the topic
	} else {
		r.Poll = api.Poll{News: news, Wait: wait, RetryIn: call.ExpiresAt.Sub(r.Tx.Now.Time)}
	}
	if err != nil {
		return none, err
	}
	if err := authorize(ctx, r, call, r.Op.Action); err != nil {
		return none, err
	}
	return show(r, call), nil
}

func answerCall(ctx context.Context, r *api.Request, in schemas.CallAnswerCreate) (none schemas.Call, err error) {
	call, err := lock(ctx, r, "call.read")
	if err != nil {
		return none, err
	}
	details := r.Authz.Details()
	details.Choice = string(in.Choice)
	if err := r.Authorize(call.Subject().AnswerQuestion(r.Caller, in.Choice)); err != nil {
		if denial, denied := errors.AsType[*authz.DeniedError](err); denied {
			denial.Entry.Details = *details
		}
		return none, err
	}
	if in.Digest != call.Digest {
		return none, r.AuditRefusal(schemas.NewProblem(schemas.CodeVersionConflict, "the digest is not that of this call"), *details)
	}
	added, err := calls.Answer(ctx, r.Authz, call, r.Caller, in)
	if !added {
		r.Status = http.StatusOK
	}
	return show(r, call), r.AuditRefusal(err, *details)
}

func withdrawCall(ctx context.Context, r *api.Request) (none schemas.Call, err error) {
	call, err := lock(ctx, r, r.Op.Action)
	if err != nil {
		return none, err
	}
	err = calls.Withdraw(r.Tx, r.Dir, call)
	return show(r, call), err
}

func reportCall(ctx context.Context, r *api.Request, in schemas.CallResult) (none schemas.Call, err error) {
	call, err := lock(ctx, r, r.Op.Action)
	if err != nil {
		return none, err
	}
	if call.Outcome == schemas.CallUnknown {
		// The agent has the same token, and must not say what came of a call that it did not run.
		return none, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the gateway that sent this call on reports its outcome")
	}
	call.Outcome = in.Outcome
	return show(r, call), calls.Report(ctx, r.Tx, call.ID, call.Outcome)
}

func listCalls(ctx context.Context, r *api.Request) (none schemas.CallList, err error) {
	if err := cmp.Or(checkToken(ctx, r), r.AuthorizeAtInstance()); err != nil {
		return none, err
	}
	params := r.Filters("ids", "state", "answerable", "tool", "requester_id", "agent_id", "channel_id", "thread_id", "since", "until")
	filter := calls.Filter{
		IDs: params.IDs("ids"), State: schemas.CallState(params.Text("state")), Tool: params.Text("tool"), Since: params.Time("since"), Until: params.Time("until"),
		RequesterID: params.ID("requester_id"), AgentID: params.ID("agent_id"), ChannelID: params.ID("channel_id"), ThreadID: params.ID("thread_id"),
	}
	if filter.State != "" && !filter.State.Valid() {
		params.Invalid("state", "must be waiting, approved, allowed, denied, expired or withdrawn")
	}
	answerable := params.Flag("answerable")
	if answerable {
		filter.State = cmp.Or(filter.State, schemas.CallWaiting)
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	return api.List[schemas.ID, *calls.Call, schemas.Call]{
		Fetch: func(span store.Span[schemas.ID]) ([]*calls.Call, error) {
			return calls.List(ctx, r.Tx, r.Dir, r.Caller, filter, span)
		},
		Key: func(call *calls.Call) schemas.ID { return call.ID },
		Show: func(call *calls.Call) (schemas.Call, bool) {
			object := show(r, call)
			return object, !answerable || len(object.Choices) > 0
		},
	}.PageAllowed(r, func(call *calls.Call) directory.Question {
		return call.Subject().Question(r.Dir, r.Caller, "call.read")
	})
}

func show(r *api.Request, call *calls.Call) schemas.Call {
	return call.Object(r.Dir, r.Caller, r.BaseURL())
}

// lock locks the call that the path names, and decides action on it.
func lock(ctx context.Context, r *api.Request, action string) (*calls.Call, error) {
	call, err := calls.Lock(ctx, r.Tx, r.Dir, r.ID())
	if err != nil {
		return nil, err
	}
	return call, authorize(ctx, r, call, action)
}

// authorize decides action on a call, which may be nil.
func authorize(ctx context.Context, r *api.Request, call *calls.Call, action string) error {
	if err := checkToken(ctx, r); err != nil {
		return err
	}
	r.AuditAs(calls.Kind, r.ID())
	if call == nil {
		return r.AuthorizeIf(false, directory.Question{Action: action})
	}
	*r.Authz.Details() = call.AuditDetails()
	return r.Authorize(call.Subject().Question(r.Dir, r.Caller, action))
}

// checkToken refuses the call token of a run that is over.
func checkToken(ctx context.Context, r *api.Request) (err error) {
	if r.Caller.Credential == engine.CallToken {
		_, err = calls.TokenOf(ctx, r.Authz, r.Caller)
	}
	return err
}
