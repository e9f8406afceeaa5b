package server

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// inquiry is a question of the decision API, with the same facts that the real operation would gather.
type inquiry struct {
	world.Question
	// foreign is set instead for an action on a site's own types.
	foreign *engine.Request
	// moot is the reason why there is nothing to ask, and so the answer is no.
	moot string
}

// authorizeInquiry decides whether the caller may ask about subject.
func (c *call) authorizeInquiry(subject schemas.ID) error {
	return c.authorize(world.Question{About: subject})
}

// subjectOf returns the principal that subject names, or the zero ID.
func (c *call) subjectOf(subject schemas.Entity) schemas.ID {
	if id := idOrNowhere(subject.ID); c.Is(id, schemas.PrincipalKind(subject.Type)) {
		return id
	}
	return schemas.ID{}
}

// reasonHidden is given alike for what does not exist and for what the caller may not know of.
const reasonHidden = "no_grant"

// inquire takes a question, and the principal that its subject names.
func (c *call) inquire(in *schemas.EvaluationRequest, subject schemas.ID) (q inquiry, err error) {
	action := in.Action.Name
	if !c.Rules.Has(action) {
		return inquiry{moot: engine.ReasonUnknownAction}, nil
	}
	siteSubject, siteResource := c.Rules.SiteTypes(action, in.Subject.Type, in.Resource.Type)
	switch {
	case siteSubject != "":
		subject = schemas.ID{}
	case subject.IsZero():
		return inquiry{Question: world.Question{Action: action}, moot: "unknown_subject"}, nil
	}
	if siteResource == "" {
		if !appliesTo(action, in.Resource.Type) {
			return inquiry{moot: engine.ReasonUnknownAction}, nil
		}
		if q.Question, err = c.locate(action, in.Resource.Type, idOrNowhere(in.Resource.ID)); err != nil {
			return inquiry{}, err
		}
	}
	if subject != c.caller.ID && c.IsDM(q.Place) {
		q.Question = world.Question{Place: world.Nowhere}
	}
	if q.Action, q.Caller = action, world.ServerCheck(subject); subject == c.caller.ID {
		q.Caller = c.caller
	}
	if in.Resource.Type == kindInstance && slices.Contains(onOneself, action) {
		q.About = subject
	}
	if c.Rules.IsInvocation(action) && q.Component == nil {
		err = readInvocation(in.Action, &q.Question)
	}
	if err == nil && c.Rules.IsForeign(action) {
		q, err = c.inquireForeign(in, q.Question)
	}
	// A site's rule may allow its action anywhere, but not where nothing is. This comes last, so that
	// a bad request fares the same whether or not its resource exists.
	if err == nil && q.Place == world.Nowhere {
		q.moot = reasonHidden
	}
	return q, err
}

func readInvocation(action schemas.Action, q *world.Question) error {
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
		q.Agent = idOrNowhere(properties.AgentID)
	}
	return nil
}

func (c *call) inquireForeign(in *schemas.EvaluationRequest, q world.Question) (inquiry, error) {
	request, err := c.Rules.Request(&engine.Question{
		Subject:  engine.Party{Type: in.Subject.Type, ID: in.Subject.ID, Properties: in.Subject.Properties},
		Resource: engine.Party{Type: in.Resource.Type, ID: in.Resource.ID, Properties: in.Resource.Properties},
		Action:   in.Action.Name, ActionProperties: in.Action.Properties, Context: in.Context, Facts: *c.Facts(q),
	})
	switch {
	case errors.Is(err, engine.ErrUnknown):
		return inquiry{Question: q, moot: "unknown_entity"}, nil
	case err != nil:
		return inquiry{}, schemas.Invalid("", schemas.FindingInvalid, err.Error())
	}
	return inquiry{Question: q, foreign: &request}, nil
}

// answer decides an inquiry. Searches leave no trace of the candidates that they try.
func (c *call) answer(q inquiry, traced bool) engine.Decision {
	switch {
	case q.moot != "" && traced:
		return c.Dismiss(q.Action, q.moot)
	case q.moot != "":
		return engine.Decision{Reason: q.moot}
	case q.foreign != nil && traced:
		return c.EvaluateRequest(*q.foreign)
	case q.foreign != nil:
		return c.Rules.Evaluate(*q.foreign)
	case traced:
		return c.Evaluate(q.Question)
	}
	return c.Decide(q.Question)
}
