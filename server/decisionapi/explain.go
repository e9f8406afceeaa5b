package decisionapi

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/explain"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
)

// explainPolicy answers a question rule by rule: as the decision API would, or as the operation would.
func explainPolicy(ctx context.Context, r *api.Request, in schemas.EvaluationRequest) (none explain.Explanation, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params, ask := r.Params(), inquire
	subject := resolve(r, &in.Action, in.Subject, in.Resource)
	if params.Flag("as_operation") && !subject.IsZero() && engine.IsBuiltin(in.Action.Name) {
		ask = inquireAsOperation
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	q, err := ask(ctx, r, &in, subject)
	// An owner may read every place but other people's DMs, and must not learn which of those exist.
	if err == nil && q.denial == "" && r.Dir.IsDM(q.Place) && !canSee(r, q.Place) {
		in.Resource.ID = ""
		q, err = ask(ctx, r, &in, subject)
	}
	switch {
	case err != nil:
		return none, err
	case q.denial != "":
		return explain.Explanation{Decision: answer(r, q, false)}, nil
	case q.foreign != nil:
		return explain.Request(r.Dir.Rules, *q.foreign), nil
	}
	facts, decision := r.Dir.Examine(q.Question)
	rules := r.Dir.Rules.OrBuiltin(q.Action)
	requests, err := rules.Requests(facts)
	if err != nil {
		return explain.Explanation{Decision: decision}, nil //nolint:nilerr // the decision gives the reason
	}
	return explain.Request(rules, requests[0]), nil
}
