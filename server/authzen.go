package server

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/explain"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func getAuthZENConfiguration(c *call) (schemas.AuthZENConfiguration, error) {
	scheme := "http://"
	if c.gin.Request.TLS != nil {
		scheme = "https://"
	}
	base := strings.TrimRight(cmp.Or(c.Settings().PublicURL, scheme+c.gin.Request.Host), "/")
	return schemas.AuthZENConfiguration{
		PolicyDecisionPoint:       base,
		AccessEvaluationEndpoint:  base + "/access/v1/evaluation",
		AccessEvaluationsEndpoint: base + "/access/v1/evaluations",
		SearchSubjectEndpoint:     base + "/access/v1/search/subject",
		SearchResourceEndpoint:    base + "/access/v1/search/resource",
		SearchActionEndpoint:      base + "/access/v1/search/action",
	}, c.authorizeAtInstance()
}

func evaluate(c *call, in schemas.EvaluationRequest) (schemas.Evaluation, error) {
	return c.evaluation(&in, true)
}

func (c *call) evaluation(in *schemas.EvaluationRequest, withReason bool) (none schemas.Evaluation, err error) {
	subject := c.subjectOf(in.Subject)
	if err := c.authorizeInquiry(subject); err != nil {
		return none, err
	}
	q, err := c.inquire(in, subject)
	if err != nil {
		return none, err
	}
	decision := c.answer(q, true)
	// Assent's own actions are audited when they are done. Of a site's own, this is all that it sees.
	if decision.Audit && !engine.IsBuiltin(in.Action.Name) {
		c.auditEvaluation(in, subject, decision)
	}
	if decision.Allowed || !withReason {
		return schemas.Evaluation{Decision: decision.Allowed}, nil
	}
	why := &schemas.EvaluationContext{Reason: decision.Reason, PolicyIDs: decision.PolicyIDs}
	// About oneself the answer says no more than the operation would.
	switch {
	case subject != c.caller.ID:
	case decision.Outcome == engine.NotFound || !engine.IsBuiltin(in.Action.Name) && !c.sees(q.Place):
		why = &schemas.EvaluationContext{Reason: reasonHidden}
	case !c.allows(world.Question{Action: "policy.explain"}):
		why.PolicyIDs = nil
	}
	return schemas.Evaluation{Context: why}, nil
}

// auditEvaluation records in the caller's name that an action of the site's was allowed.
func (c *call) auditEvaluation(in *schemas.EvaluationRequest, subject schemas.ID, decision engine.Decision) {
	resource, details := schemas.AuditResource{Kind: kindInstance}, schemas.AuditDetails{SubjectID: subject}
	siteSubject, siteResource := c.Rules.SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type)
	if siteSubject != "" {
		details = schemas.AuditDetails{SiteSubject: siteEntity(string(siteSubject), in.Subject.ID)}
	}
	if siteResource != "" {
		details.SiteResource = siteEntity(string(siteResource), in.Resource.ID)
	} else if in.Resource.Type != kindInstance {
		resource = schemas.AuditResource{Kind: in.Resource.Type, ID: idOrNowhere(in.Resource.ID)}
	}
	c.AuditAllowed(world.Question{Caller: c.caller, Action: in.Action.Name}, decision, resource, details)
}

// maxAuditedIDChars keeps a batch that repeats one huge ID from filling the audit log.
const maxAuditedIDChars = 256

func siteEntity(entityType, id string) string {
	return fmt.Sprintf("%s::%.*q", entityType, maxAuditedIDChars, id)
}

// sees reports whether the caller may know of a place.
func (c *call) sees(place schemas.ID) bool {
	return place == world.Instance || c.allows(world.Question{Action: string(c.Target(place).Kind) + ".read", Place: place})
}

func evaluateBatch(c *call, in schemas.BatchRequest) (none schemas.BatchEvaluation, err error) {
	defaults := schemas.BatchItem{Subject: in.Subject, Action: in.Action, Resource: in.Resource, Context: in.Context}
	if len(in.Evaluations) == 0 {
		question, err := defaults.Question(jsontext.Value(`{}`))
		if err != nil {
			return none, err
		}
		only, err := c.evaluation(&question, true)
		return schemas.BatchEvaluation{Decision: &only.Decision, Context: only.Context}, err
	}
	items, err := c.readBatch(defaults, in.Evaluations)
	if err != nil {
		return none, err
	}
	c.Filters() // every item may be a bad one
	results := make([]schemas.Evaluation, 0, len(items))
	for i := range items {
		var result schemas.Evaluation
		if err = items[i].err; err == nil {
			result, err = c.evaluation(&items[i].question, in.Options.Reasons)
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
	return schemas.BatchEvaluation{Evaluations: results}, nil
}

type batchItem struct {
	question schemas.EvaluationRequest
	err      error
}

// readBatch returns the questions of a batch, having surveyed what they ask about in threads.
func (c *call) readBatch(defaults schemas.BatchItem, raw []jsontext.Value) ([]batchItem, error) {
	items, wanted := make([]batchItem, len(raw)), map[store.Locator][]schemas.ID{}
	for i := range items {
		item := &items[i]
		item.question, item.err = defaults.Question(raw[i])
		if in := store.Locator(item.question.Resource.Type); item.err == nil && in.Valid() {
			wanted[in] = append(wanted[in], idOrNowhere(item.question.Resource.ID))
		}
	}
	for in, ids := range wanted {
		if err := c.survey(in, schemas.SortIDs(ids)...); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// explainPolicy answers a question of the decision API rule by rule.
func explainPolicy(c *call, in schemas.EvaluationRequest) (none explain.Explanation, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	subject := c.subjectOf(in.Subject)
	q, err := c.inquire(&in, subject)
	if err != nil {
		return none, err
	}
	// An owner may read every place but other people's DMs, and must not learn which of those exist.
	if q.moot == "" && c.IsDM(q.Place) && !c.sees(q.Place) {
		in.Resource.ID = ""
		if q, err = c.inquire(&in, subject); err != nil {
			return none, err
		}
	}
	if q.moot != "" {
		return explain.Explanation{Decision: c.answer(q, false)}, nil
	}
	if q.foreign == nil {
		facts, _ := c.Examine(q.Question)
		requests, err := c.Rules.Requests(facts)
		if err != nil {
			return explain.Explanation{Decision: c.answer(q, false)}, nil //nolint:nilerr // the decision gives the reason
		}
		q.foreign = &requests[0]
	}
	return explain.Request(c.Rules, *q.foreign), nil
}
