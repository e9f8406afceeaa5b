package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/assent/schemas"
	"example.com/assent/server/gateway/upstream"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
)

// notRunError ends a call without a decision, with a text for the model.
type notRunError struct{ end, text string }

func (e *notRunError) Error() string { return e.text }

// callTool decides a call, holds it while it waits for people, and sends it on if it is allowed.
func (x *exchange) callTool(ctx context.Context, definition jsontext.Value) error {
	params := &x.request.Params
	if params.Arguments == nil || params.Arguments.Kind() == jsontext.KindNull {
		params.Arguments = jsontext.Value("{}")
	}
	if params.Name == "" || params.Arguments.Kind() != jsontext.KindBeginObject {
		return refuse(http.StatusBadRequest, jsonrpc.CodeInvalidParams, "A call needs the name of a tool, and its arguments are an object.")
	}
	if !x.modern() {
		var done func()
		ctx, done = x.cancellations.register(ctx, x.requestKey(x.request.ID))
		defer done()
	}

	result, err := x.decideAndHold(ctx)
	return x.conclude(ctx, definition, result, err)
}

// conclude acts on what came of deciding a call.
func (x *exchange) conclude(ctx context.Context, definition jsontext.Value, result *calls.Result, err error) error {
	ended, hasEnded := errors.AsType[*notRunError](err)
	switch {
	case hasEnded:
		x.fail(ended.end, ended.text)
	case err != nil && errors.Is(context.Cause(ctx), errCancelled):
		x.fail(endCancelled, textCancelled)
	case err != nil:
		return err
	case result.State == schemas.CallAllowed:
		x.send(ctx, upstream.Call{Name: x.request.Params.Name, Definition: definition, Arguments: result.Arguments}, result.ID)
	case result.State == schemas.CallWaiting:
		x.fail(endWaiting, textWaiting(result.CallDecision, x.link(result)))
	default:
		x.fail(endDenied, textDenied(result.CallDecision))
	}
	return nil
}

func (x *exchange) link(result *calls.Result) string { return calls.URL(x.PublicURL, result.ID) }

func (x *exchange) decide(ctx context.Context, keepApproval bool) (*calls.Result, error) {
	var result calls.Result
	err := x.withToken(ctx, func(ctx context.Context, u backend.Unit, token calls.Token) (err error) {
		result, err = calls.Make(ctx, u.Authz, token, calls.Input{
			Quota: x.Store.StoredCalls,
			Tool:  x.toolName(), Arguments: x.request.Params.Arguments, Forwarded: true, KeepApproval: keepApproval,
			Admit: func() error { return x.countRate(ctx) },
		})
		return err
	})
	return &result, err
}

// countRate counts a request once, however often its call is decided. It shares its count with POST /calls.
func (x *exchange) countRate(ctx context.Context) error {
	if !x.rateCounted {
		x.rateCounted = true
		if wait := x.limiter.Take(ctx, "rl.call", x.caller.CredentialID.String()); wait > 0 {
			return &notRunError{endDenied, textTooFast(wait)}
		}
	}
	return nil
}

// send sends an allowed call, once, and passes on what comes of it.
func (x *exchange) send(ctx context.Context, call upstream.Call, id schemas.ID) {
	if x.wantsProgress() {
		call.Progress = x.passProgress
	}
	limited, cancel := context.WithTimeout(ctx, x.settings.CallTimeout)
	defer cancel()
	response, err := x.server.pool.Call(limited, x.caller.CredentialID, call)
	if err != nil {
		if ctx.Err() == nil {
			x.Store.Log.WarnContext(ctx, "a server gave no result", "server", x.server.name, "call_id", id, "error", err)
		}
		if !errors.Is(err, upstream.ErrNotSent) {
			x.fail(endUnknown, textUnknown(err)) // as it is stored already
			return
		}
		x.report(id, schemas.CallFailed)
		x.fail(endNotSent, textNotSent(err))
		return
	}
	defer response.Close()
	outcome := schemas.CallSucceeded
	if response.Failed || response.Incomplete {
		outcome = schemas.CallFailed
	}
	if x.report(id, outcome); response.Incomplete {
		x.fail(string(outcome), textIncomplete)
		return
	}
	x.count(string(outcome))
	x.reply.forward(response, x.modern())
}

// report has the outcome stored, if the call was.
func (x *exchange) report(id schemas.ID, outcome schemas.CallOutcome) {
	if !id.IsZero() {
		x.outcomes.Ask(calls.Outcome{Call: id, Outcome: outcome})
	}
}

func (x *exchange) wantsProgress() bool {
	if x.request.Params.Meta.ProgressToken == nil {
		return false
	}
	accept := cmp.Or(strings.Join(x.http.Header.Values("Accept"), ","), "*/*")
	return strings.Contains(accept, wire.EventStream) || strings.Contains(accept, "*/*")
}

// passProgress puts the client's token back, since clients that share a server may choose the same one.
func (x *exchange) passProgress(params jsontext.Value) {
	var members map[string]jsontext.Value
	if json.Unmarshal(params, &members) == nil && members != nil {
		members["progressToken"] = x.request.Params.Meta.ProgressToken
		x.reply.progress(members)
	}
}

const complete = "complete"

// fail ends a call with a result that a model reads, which a JSON-RPC error often is not.
func (x *exchange) fail(end, text string) {
	type content struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	result := struct {
		Type    string    `json:"resultType,omitzero"`
		Content []content `json:"content"`
		IsError bool      `json:"isError"`
	}{Content: []content{{"text", text}}, IsError: true}
	if x.modern() {
		result.Type = complete
	}
	x.count(end)
	x.reply.respond(http.StatusOK, wire.Response{Result: result})
}
