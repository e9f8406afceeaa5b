package authz

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
)

// Call is a tool call as it was decided.
type Call struct {
	Name   string // as the caller gave it
	Parsed *engine.ToolCall
	Totals []engine.Amount // before the call, one for each of Parsed.Totals
}

// Shadow returns the ID of the rules that ran as a shadow at the time, or the zero ID.
func (o *Observation) Shadow() schemas.ID { return o.view.Version.Shadow }

// Rerun is an observation that outlasts its request, so that other rules can decide it later.
type Rerun struct{ Observation }

// Detach returns nil if the rules were not asked. It copies what the request may still change.
func (o *Observation) Detach() *Rerun {
	if o.access == nil && o.question.Action == "" && o.call == nil {
		return nil
	}
	r := &Rerun{*o}
	r.question, r.request = o.question.Clone(), nil
	return r
}

// Size returns how many bytes of the caller's own it keeps alive, roughly.
func (r *Rerun) Size() int {
	switch q := r.access; {
	case r.call != nil:
		return len(r.call.Name) + len(r.call.Parsed.Arguments)
	case q != nil:
		return len(q.Subject.ID) + len(q.Subject.Properties) + len(q.Resource.ID) + len(q.Resource.Properties) + len(q.ActionProperties) + len(q.Context)
	}
	return 0
}

// Parties are whom and what a decision was about. They hold no argument, property or text.
type Parties struct {
	PrincipalID schemas.ID `json:"principal_id,omitzero"`
	AgentID     schemas.ID `json:"agent_id,omitzero"`
	PlaceID     schemas.ID `json:"place_id,omitzero"`
	ThreadID    schemas.ID `json:"thread_id,omitzero"`
	// These are set in place of the principal or the place if they are of the site's own types.
	SiteSubject  string `json:"site_subject,omitzero"`
	SiteResource string `json:"site_resource,omitzero"`
}

// Parties returns whom and what the decision was about.
func (r *Rerun) Parties() Parties {
	q := r.question
	p := Parties{PrincipalID: q.Caller.ID, AgentID: q.Agent, PlaceID: q.Place}
	if q.Thread != nil {
		p.ThreadID = q.Thread.ID
	}
	if a := r.access; a != nil {
		subject, resource := r.Rules.Actions().SiteTypes(a.Action, a.Subject.Type, a.Resource.Type)
		p.SiteSubject, p.SiteResource = SiteEntity(subject, a.Subject.ID), SiteEntity(resource, a.Resource.ID)
	}
	return p
}

// Decide returns the decision of other rules on the same facts, and what they call the action. It
// reports false for a tool call whose rules need a total that was not kept.
func (r *Rerun) Decide(rules *engine.Rules, limits engine.CallLimits) (action string, _ engine.Decision, known bool) {
	view := r.view.WithRules(rules)
	switch {
	case r.call != nil:
		return r.decideCall(view, limits)
	case r.access == nil:
		return r.Action, view.Decide(r.question), true
	case !rules.Actions().Has(r.Action):
		return r.Action, engine.Decision{Reason: engine.ReasonUnknownAction}, true
	}
	access := *r.access
	access.Facts = *view.Facts(r.question)
	request, err := rules.Actions().Request(&access)
	if err != nil {
		return r.Action, engine.Decision{Reason: refusalOf(err)}, true
	}
	return r.Action, rules.Evaluate(request), true
}

func (r *Rerun) decideCall(view directory.View, limits engine.CallLimits) (action string, _ engine.Decision, known bool) {
	call := view.Rules.ParseCall(r.call.Name, r.call.Parsed.Arguments, limits)
	if action = r.Action; call.Tool != nil {
		action = call.Tool.Name
	}
	totals := make([]engine.Amount, len(call.Totals))
	for i, total := range call.Totals {
		kept := slices.IndexFunc(r.call.Parsed.Totals, func(other engine.CallTotal) bool { return total.Equal(other.Total) })
		if kept < 0 || kept >= len(r.call.Totals) {
			return action, engine.Decision{}, false
		}
		totals[i] = r.call.Totals[kept]
	}
	return action, view.DecideCall(r.question, call, totals), true
}

// ReasonUnknownEntity is given for an entity of a site's own type that the rules cannot take.
const ReasonUnknownEntity = "unknown_entity"

func refusalOf(err error) string {
	if errors.Is(err, engine.ErrUnknown) {
		return ReasonUnknownEntity
	}
	return string(schemas.CodeValidationFailed)
}

// maxRecordedIDChars keeps a batch that repeats one huge ID from filling the audit log.
const maxRecordedIDChars = 256

// SiteEntity writes an entity of a site's own type for the record. Without a type it returns "".
func SiteEntity(t types.EntityType, id string) string {
	if t == "" {
		return ""
	}
	return fmt.Sprintf("%s::%.*q", t, maxRecordedIDChars, id)
}
