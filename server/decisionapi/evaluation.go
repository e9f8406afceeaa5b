package decisionapi

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// inquiry is a question of the decision API, with the same facts that the real operation would gather.
type inquiry struct {
	directory.Question
	// foreign is set instead for an action on a site's own types.
	foreign *engine.Request
	access  *engine.AccessRequest // what foreign was made of
	// denial is the reason why there is nothing to ask, and so the answer is no.
	denial string
}

// namesOf returns what a question calls its action and types.
func namesOf(action schemas.Action, subject, resource schemas.Entity) engine.Names {
	return engine.Names{Action: action.Name, Subject: subject.Type, Resource: resource.Type, AtPlace: slices.Contains(resourceKinds, resource.Type)}
}

// resolve replaces the name of a question's action by its full name, or by "". It returns the principal
// that the subject names, or the zero ID. One of a site's own type is no principal, whatever its ID.
func resolve(r *api.Request, action *schemas.Action, subject, resource schemas.Entity) schemas.ID {
	action.Name = r.Dir.Rules.Actions().Resolve(namesOf(*action, subject, resource))
	if site, _ := r.Dir.Rules.Actions().SiteTypes(action.Name, subject.Type, resource.Type); site != "" {
		return schemas.ID{}
	}
	return r.Dir.Named(schemas.PrincipalKind(subject.Type), subject.ID)
}

// reasonHidden is given alike for what does not exist and for what the caller may not know of.
const reasonHidden = "no_grant"

// inquire takes a question that has been through [resolve], and the principal that its subject names.
func inquire(ctx context.Context, r *api.Request, in *schemas.EvaluationRequest, subject schemas.ID) (q inquiry, err error) {
	action := in.Action.Name
	if !r.Dir.Rules.Actions().Has(action) {
		return inquiry{denial: engine.ReasonUnknownAction}, nil
	}
	siteSubject, siteResource := r.Dir.Rules.Actions().SiteTypes(action, in.Subject.Type, in.Resource.Type)
	if siteSubject == "" && subject.IsZero() {
		return inquiry{Question: directory.Question{Action: action}, denial: "unknown_subject"}, nil
	}
	if siteResource == "" {
		if !appliesTo(action, in.Resource.Type) {
			return inquiry{denial: engine.ReasonUnknownAction}, nil
		}
		if q.Question, err = r.Locate(ctx, action, in.Resource.Type, api.IDOrNowhere(in.Resource.ID)); err != nil {
			return inquiry{}, err
		}
	}
	if subject != r.Caller.ID && r.Dir.IsDM(q.Place) {
		q.Question = directory.Question{Place: directory.Nowhere}
	}
	if q.Action, q.Caller = action, directory.ServerCheck(subject); subject == r.Caller.ID {
		q.Caller = r.Caller
	}
	if in.Resource.Type == api.KindInstance && slices.Contains(selfActions, action) {
		q.About = subject
	}
	if r.Dir.Rules.Actions().IsInvocation(action) && q.Component == nil {
		err = readInvocation(in.Action, &q.Question)
	}
	if err == nil && r.Dir.Rules.Actions().IsForeign(action) {
		q, err = inquireForeign(r, in, q.Question)
	}
	// A site's rule may allow its action anywhere, but not where nothing is. This comes last, so that
	// a bad request fares the same whether or not its resource exists.
	if err == nil && q.Place == directory.Nowhere {
		q.denial = reasonHidden
	}
	return q, err
}

func readInvocation(action schemas.Action, q *directory.Question) error {
	if q.Mentioned = true; action.Properties == nil {
		return nil
	}
	var properties struct {
		AgentID   string `json:"agent_id"`
		Mentioned *bool  `json:"mentioned"`
	}
	if json.Unmarshal(action.Properties, &properties) != nil {
		return schemas.Invalid("/action/properties", schemas.FindingInvalid, "agent_id must be a string, and mentioned a boolean")
	}
	if q.Mentioned = properties.Mentioned == nil || *properties.Mentioned; properties.AgentID != "" {
		q.Agent = api.IDOrNowhere(properties.AgentID)
	}
	return nil
}

func inquireForeign(r *api.Request, in *schemas.EvaluationRequest, q directory.Question) (inquiry, error) {
	access := &engine.AccessRequest{
		Subject: in.Subject, Resource: in.Resource, Action: in.Action.Name, ActionProperties: in.Action.Properties,
		Context: in.Context, Facts: *r.Dir.Facts(q), Stored: &r.Dir.Entities,
	}
	request, err := r.Dir.Rules.Actions().Request(access)
	switch {
	case errors.Is(err, engine.ErrUnknown):
		return inquiry{Question: q, denial: authz.ReasonUnknownEntity}, nil
	case err != nil:
		return inquiry{}, schemas.Invalid("", schemas.FindingInvalid, err.Error())
	}
	return inquiry{Question: q, foreign: &request, access: access}, nil
}

// answer decides an inquiry. Searches leave no trace of the candidates that they try.
func answer(r *api.Request, q inquiry, traced bool) engine.Decision {
	switch {
	case q.denial != "" && traced:
		return r.Authz.Dismiss(q.Action, q.denial)
	case q.denial != "":
		return engine.Decision{Reason: q.denial}
	case q.foreign != nil && traced:
		return r.Authz.EvaluateRequest(q.Question, q.access, *q.foreign)
	case q.foreign != nil:
		return r.Dir.Rules.Evaluate(*q.foreign)
	case traced:
		return r.Authz.Evaluate(q.Question)
	}
	return r.Dir.Decide(q.Question)
}
