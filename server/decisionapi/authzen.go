package decisionapi

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func getAuthZENConfiguration(_ context.Context, r *api.Request) (schemas.AuthZENConfiguration, error) {
	base := r.BaseURL()
	return schemas.AuthZENConfiguration{
		PolicyDecisionPoint:       base,
		AccessEvaluationEndpoint:  base + "/access/v1/evaluation",
		AccessEvaluationsEndpoint: base + "/access/v1/evaluations",
		SearchSubjectEndpoint:     base + "/access/v1/search/subject",
		SearchResourceEndpoint:    base + "/access/v1/search/resource",
		SearchActionEndpoint:      base + "/access/v1/search/action",
	}, r.AuthorizeAtInstance()
}

func evaluate(ctx context.Context, r *api.Request, in schemas.EvaluationRequest) (schemas.Evaluation, error) {
	return evaluation(ctx, r, &in, true)
}

func evaluation(ctx context.Context, r *api.Request, in *schemas.EvaluationRequest, withReason bool) (none schemas.Evaluation, err error) {
	subject := resolve(r, &in.Action, in.Subject, in.Resource)
	if err := r.Authorize(directory.Question{About: subject}); err != nil {
		return none, err
	}
	q, err := inquire(ctx, r, in, subject)
	if err != nil {
		return none, err
	}
	decision := answer(r, q, true)
	// Built-in actions are audited when they are carried out. Assent never sees a site's action carried
	// out, so it audits the decision.
	if decision.Audit && !engine.IsBuiltin(in.Action.Name) {
		auditEvaluation(r, in, subject, decision)
	}
	if decision.Allowed || !withReason {
		return schemas.Evaluation{Decision: decision.Allowed}, nil
	}
	why := &schemas.EvaluationContext{Reason: decision.Reason, PolicyIDs: decision.PolicyIDs, StepUpRequired: decision.Outcome == engine.StepUpRequired}
	// About oneself the answer says no more than the operation would.
	switch {
	case subject != r.Caller.ID:
	case decision.Outcome == engine.NotFound || !engine.IsBuiltin(in.Action.Name) && !canSee(r, q.Place):
		why = &schemas.EvaluationContext{Reason: reasonHidden}
	case !r.Allows(directory.Question{Action: "policy.explain"}):
		why.PolicyIDs = nil
	}
	return schemas.Evaluation{Context: why}, nil
}

// auditEvaluation records in the caller's name that an action of the site's was allowed.
func auditEvaluation(r *api.Request, in *schemas.EvaluationRequest, subject schemas.ID, decision engine.Decision) {
	resource, details := schemas.AuditResource{Kind: api.KindInstance}, schemas.AuditDetails{SubjectID: subject}
	siteSubject, siteResource := r.Dir.Rules.Actions().SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type)
	if siteSubject != "" {
		details = schemas.AuditDetails{SiteSubject: authz.SiteEntity(siteSubject, in.Subject.ID)}
	}
	if siteResource != "" {
		details.SiteResource = authz.SiteEntity(siteResource, in.Resource.ID)
	} else if in.Resource.Type != api.KindInstance {
		resource = schemas.AuditResource{Kind: in.Resource.Type, ID: api.IDOrNowhere(in.Resource.ID)}
	}
	r.Authz.AuditAllowed(directory.Question{Caller: r.Caller, Action: in.Action.Name}, decision, resource, details)
}

// canSee reports whether the caller may know of a place.
func canSee(r *api.Request, place schemas.ID) bool {
	return place == directory.Instance || r.Allows(directory.Question{Action: string(r.Dir.Target(place).Kind) + ".read", Place: place})
}

func evaluateBatch(ctx context.Context, r *api.Request, in schemas.BatchRequest) (none schemas.BatchEvaluation, err error) {
	defaults := schemas.BatchItem{Subject: in.Subject, Action: in.Action, Resource: in.Resource, Context: in.Context}
	if len(in.Evaluations) == 0 {
		question, err := defaults.Question(jsontext.Value(`{}`))
		if err != nil {
			return none, err
		}
		only, err := evaluation(ctx, r, &question, true)
		return schemas.BatchEvaluation{Decision: &only.Decision, Context: only.Context}, err
	}
	items, err := readBatch(ctx, r, defaults, in.Evaluations)
	if err != nil {
		return none, err
	}
	results := make([]schemas.Evaluation, 0, len(items))
	for i := range items {
		var result schemas.Evaluation
		if err = items[i].err; err == nil {
			result, err = evaluation(ctx, r, &items[i].question, in.Options.Reasons)
		}
		if problem, bad := errors.AsType[*schemas.Problem](err); bad {
			result.Context = &schemas.EvaluationContext{Error: &schemas.EvaluationError{Status: problem.Status, Message: problem.Error()}}
		} else if err != nil {
			return none, err
		}
		results = append(results, result)
		if semantic := in.Options.EvaluationsSemantic; semantic == schemas.BatchDenyOnFirstDeny && !result.Decision ||
			semantic == schemas.BatchPermitOnFirstPermit && result.Decision {
			break
		}
	}
	if !r.Authz.Authorized() { // every item was a bad one
		return schemas.BatchEvaluation{Evaluations: results}, r.Authorize(directory.Question{About: r.Caller.ID})
	}
	return schemas.BatchEvaluation{Evaluations: results}, nil
}

type batchItem struct {
	question schemas.EvaluationRequest
	err      error
}

// readBatch returns the questions of a batch, having prefetched what they ask about in threads.
func readBatch(ctx context.Context, r *api.Request, defaults schemas.BatchItem, raw []jsontext.Value) ([]batchItem, error) {
	items, wanted := make([]batchItem, len(raw)), map[threads.Kind][]schemas.ID{}
	for i := range items {
		item := &items[i]
		item.question, item.err = defaults.Question(raw[i])
		if in := threads.Kind(item.question.Resource.Type); item.err == nil && in.Valid() {
			wanted[in] = append(wanted[in], api.IDOrNowhere(item.question.Resource.ID))
		}
	}
	for in, ids := range wanted {
		if err := r.Prefetch(ctx, in, schemas.SortIDs(ids)...); err != nil {
			return nil, err
		}
	}
	return items, nil
}
