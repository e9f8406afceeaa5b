package server

import (
	"errors"
	"slices"
	"strings"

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
func (c *call) authorizeInquiry(subject schemas.Entity) error {
	return c.authorize(world.Question{About: c.subjectOf(subject)})
}

// subjectOf returns the principal that subject names, or the zero ID.
func (c *call) subjectOf(subject schemas.Entity) schemas.ID {
	if id := idOrNowhere(subject.ID); c.Is(id, schemas.PrincipalKind(subject.Type)) {
		return id
	}
	return schemas.ID{}
}

func (c *call) inquire(in *schemas.EvaluationRequest) (inquiry, error) {
	action, subject := in.Action.Name, c.subjectOf(in.Subject)
	if _, known := slices.BinarySearch(c.Rules.Actions(), action); !known {
		return inquiry{moot: engine.ReasonUnknownAction}, nil
	}
	siteSubject, siteResource := c.Rules.SiteTypes(action, in.Subject.Type, in.Resource.Type)
	switch {
	case siteSubject != "":
		subject = schemas.ID{}
	case subject.IsZero():
		return inquiry{moot: "unknown_subject"}, nil
	}
	var q world.Question
	if siteResource == "" {
		if !appliesTo(action, in.Resource.Type) {
			return inquiry{moot: engine.ReasonUnknownAction}, nil
		}
		var err error
		if q, err = c.locate(in.Resource.Type, idOrNowhere(in.Resource.ID)); err != nil {
			return inquiry{}, err
		}
	}
	if subject != c.caller.ID && c.IsDM(q.Place) {
		q = world.Question{Place: world.Nowhere}
	}
	if q.Action, q.Caller = action, world.ServerCheck(subject); subject == c.caller.ID {
		q.Caller = c.caller
	}
	if in.Resource.Type == kindInstance && slices.Contains(onOneself, action) {
		q.About = subject
	}
	if c.Rules.IsInvocation(action) && q.Component == nil {
		if err := readInvocation(in.Action, &q); err != nil {
			return inquiry{}, err
		}
	}
	if c.Rules.IsForeign(action) {
		return c.inquireForeign(in, q)
	}
	return inquiry{Question: q}, nil
}

func readInvocation(action schemas.Action, q *world.Question) error {
	properties := struct {
		AgentID   string `json:"agent_id"`
		Mentioned bool   `json:"mentioned"`
	}{Mentioned: true}
	if action.Properties != nil && json.Unmarshal(action.Properties, &properties) != nil {
		return schemas.Invalid("/action/properties", schemas.FindingInvalid, "agent_id must be a string, and mentioned a boolean")
	}
	if q.Mentioned = properties.Mentioned; properties.AgentID != "" {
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
		return inquiry{moot: "unknown_entity"}, nil
	case err != nil:
		return inquiry{}, schemas.Invalid("", schemas.FindingInvalid, err.Error())
	}
	return inquiry{Question: q, foreign: &request}, nil
}

// answer decides an inquiry. Searches leave no trace of the candidates that they try.
func (c *call) answer(q inquiry, traced bool) engine.Decision {
	switch {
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

// askedOf gives the kinds of resource on which an operation with a built-in action exists,
// by the action's name or else its first part. The rest are asked of the instance.
var askedOf = map[string][]string{
	"space": {kindSpace}, "space.create": {kindInstance}, "channel.create": {kindSpace},
	"channel": {kindChannel}, "project": {kindChannel}, "agent.config.read": {kindChannel},
	"grant": placeKinds, "access.explain": placeKinds, "access.preview": placeKinds, "labels": placeKinds,
	"thread": talkKinds, "message": talkKinds, "agent.invoke": talkKinds, "interaction.create": talkKinds,
	"run": {"run"}, "run.read": {kindChannel, "thread", "run"}, "run.cancel": {kindChannel, "thread", "run"},
	"component": {"component"}, "interaction": {"component"},
}

// onOneself are the actions that, asked of the instance, are about the subject's own tokens or inbox.
var onOneself = []string{"token.create", "token.list", "token.revoke", "access.evaluate", "agent.heartbeat", "agent.events.consume"}

var (
	placeKinds    = []string{kindInstance, kindSpace, kindChannel}
	talkKinds     = []string{kindChannel, "thread", "message", "component"}
	resourceKinds = []string{kindInstance, kindSpace, kindChannel, "thread", "message", "run", "component"}
)

func appliesTo(action, kind string) bool {
	if !isBuiltin(action) {
		return slices.Contains(resourceKinds, kind)
	}
	kinds, listed := askedOf[action]
	if !listed {
		subject, _, _ := strings.Cut(action, ".")
		kinds, listed = askedOf[subject]
	}
	return slices.Contains(kinds, kind) || !listed && kind == kindInstance
}

func isBuiltin(action string) bool {
	_, found := slices.BinarySearch(engine.Builtin().Actions(), action)
	return found
}
