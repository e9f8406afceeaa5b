package engine

import (
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
)

// This file compares what two sets of rules make of a call whose arguments are not known.

// Replay decides a recorded request. A call is recorded without its arguments, so known is false
// where they could matter. If recorder, which may be nil, are the rules that made the record, then
// the record tells of most of their rules whether they matched, and only changed ones are in doubt.
func (r *Rules) Replay(record Record, recorder *Rules) (d Decision, known bool) {
	request := record.Request
	if _, hasInput := request.Context.Get(inputAttribute); hasInput || request.Invalid == "" && !r.schema.IsTool(request.Action) {
		return r.Evaluate(request), true
	}
	c, hasRecorder := Comparison{recorder, r}, recorder != nil && recorder.digest == record.Digest
	var matches map[string]bool
	switch {
	case request.Invalid != "" && hasRecorder:
		return denial(request.Invalid), c.refuseAlike(request.Action)
	case request.Invalid != "":
		return denial(request.Invalid), r.digest == record.Digest
	case hasRecorder:
		matches = c.recordedMatches(record)
	}
	e := evaluation{rules: r, given: request.Entities}
	best, worst := e.partial(request).bounds(r, matches)
	return worst, best.Equal(worst)
}

// refuseAlike reports whether a call that Before denied without asking a rule is denied so by After too.
func (c Comparison) refuseAlike(action types.EntityUID) bool {
	if action == AnyTool {
		return !slices.ContainsFunc(c.After.tools, func(tool *Tool) bool { return c.Before.Tool(tool.Name) == nil })
	}
	if !c.ReadCallsAlike(string(action.ID)) {
		return false
	}
	a, b := c.Before.ToolPlan(action), c.After.ToolPlan(action)
	return reflect.DeepEqual(a.selected, b.selected) && reflect.DeepEqual(a.matched, b.matched)
}

// recordedMatches returns, for the rules that are as they were, whether a record of Before shows a match.
func (c Comparison) recordedMatches(record Record) map[string]bool {
	action, d := record.Request.Action, record.Decision
	if d.Reason == ReasonEvaluationError || !c.ReadCallsAlike(string(action.ID)) {
		return nil
	}
	if c.Before != c.After && !c.sameStanding(record.Request) {
		return nil
	}
	matches := map[string]bool{}
	for _, old := range c.Before.For(action) {
		if !slices.ContainsFunc(c.After.For(action), func(rule *Rule) bool { return rule.ID == old.ID && rule.readsAs(old) }) {
			continue
		}
		// A decision lists all matching rules of the kind that decided, and shows that no stricter one matched.
		listed := slices.Contains(d.PolicyIDs, old.ID)
		if listed || d.Allowed || d.Waiting() && (!old.permits() || len(d.PolicyIDs) == 0) {
			matches[old.ID] = listed
		}
	}
	return matches
}

// ReadCallsAlike reports whether both sets of rules pin a tool, and make the same input, totals and
// shell of its calls.
func (c Comparison) ReadCallsAlike(name string) bool {
	a, b := c.Before.Tool(name), c.After.Tool(name)
	return a != nil && b != nil && a.Shell == b.Shell && slices.Equal(a.InputSchema, b.InputSchema) &&
		slices.EqualFunc(c.Before.totals, c.After.totals, (*Total).Equal)
}

// DecideCalls returns the decisions of both sides on the calls of a tool with these facts. If both
// decide all of them alike, or deny all, the two are equal. Where one side denies all, and on the other
// they wait or run by their arguments, they count as waiting. In any other case in which arguments or
// totals matter, known is false.
func (c Comparison) DecideCalls(name string, facts *Facts) (old, current Decision, known bool) {
	type side struct {
		*partial
		best, worst Decision
	}
	var sides [2]side
	for i, rules := range []*Rules{c.Before, c.After} {
		sides[i].partial = &partial{decision: denial(ReasonUnknownTool)}
		if tool := rules.Tool(name); tool != nil {
			local := *facts
			local.Time = rules.MomentAt(facts.Time.Now)
			sides[i].partial = rules.typed().partial(tool, &local)
		}
		sides[i].best, sides[i].worst = sides[i].bounds(rules, nil)
	}
	a, b := sides[0], sides[1]
	switch {
	case a.best.Denied() && b.best.Denied():
		return a.best, a.best, true
	case a.best.Denied() || b.best.Denied():
		return a.worst, b.worst, a.worst.Denied() != b.worst.Denied()
	case !c.ReadCallsAlike(name):
		return old, current, false
	case a.sameAs(b.partial) && c.sameEntities():
		return a.worst, a.worst, true
	}
	return a.worst, b.worst, a.best.Equal(a.worst) && b.best.Equal(b.worst)
}

// sameAs reports whether the same rules are left to decide on the same facts.
func (p *partial) sameAs(other *partial) bool {
	return p.open != nil && (p.also == nil) == (other.also == nil) && (p.also == nil || p.also.Equal(*other.also)) &&
		types.NewRecord(p.context).Equal(types.NewRecord(other.context)) &&
		slices.EqualFunc(p.open, other.open, (*Rule).readsAs)
}

func (r *Rule) readsAs(other *Rule) bool { return r.Text == other.Text && r.Link == other.Link }

// sameStanding reports whether the rules of both sides see a request alike.
func (c Comparison) sameStanding(request Request) bool {
	a, aDenied := (&evaluation{rules: c.Before, given: request.Entities}).prepare(request.plain())
	b, bDenied := (&evaluation{rules: c.After, given: request.Entities}).prepare(request.plain())
	return aDenied == nil && bDenied == nil && c.Before.SameTimezone(c.After) && a.Context.Equal(b.Context) && c.sameEntities()
}
