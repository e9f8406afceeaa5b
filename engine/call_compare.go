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
	same := r.digest == record.Digest
	if recorder != nil && recorder.digest == record.Digest {
		same = r.refusesAs(recorder, request.Action)
	}
	if request.Invalid != "" {
		return denial(request.Invalid), same
	}
	best, worst := r.bounds(r.partial(request), r.recordedMatches(record, recorder))
	return worst, best.Equal(worst)
}

// refusesAs reports whether a call that other denied before any rule is denied so here too.
func (r *Rules) refusesAs(other *Rules, action types.EntityUID) bool {
	if action == AnyTool {
		return !slices.ContainsFunc(r.tools, func(tool *Tool) bool { return other.Tool(tool.Name) == nil })
	}
	if !r.ReadsCallsAs(other, string(action.ID)) {
		return false
	}
	a, b := r.toolPlan(action), other.toolPlan(action)
	return reflect.DeepEqual(a.selected, b.selected) && reflect.DeepEqual(a.matched, b.matched)
}

// recordedMatches returns, for the rules that are as they were, whether the record shows a match.
func (r *Rules) recordedMatches(record Record, recorder *Rules) map[string]bool {
	action, d := record.Request.Action, record.Decision
	if recorder == nil || recorder.digest != record.Digest || d.Reason == ReasonEvaluationError || !r.ReadsCallsAs(recorder, string(action.ID)) {
		return nil
	}
	if r != recorder && !r.sameStanding(recorder, record.Request) {
		return nil
	}
	matches := map[string]bool{}
	for _, old := range recorder.For(action) {
		if !slices.ContainsFunc(r.For(action), func(rule *Rule) bool { return rule.ID == old.ID && rule.readsAs(old) }) {
			continue
		}
		// A decision lists all matching rules of the kind that decided, and shows that no graver one matched.
		listed := slices.Contains(d.PolicyIDs, old.ID)
		if listed || d.Allowed || d.Waiting() && (!old.permits() || len(d.PolicyIDs) == 0) {
			matches[old.ID] = listed
		}
	}
	return matches
}

// ReadsCallsAs reports whether both sets of rules pin a tool, and make the same input, totals and
// shell of its calls.
func (r *Rules) ReadsCallsAs(other *Rules, name string) bool {
	a, b := r.Tool(name), other.Tool(name)
	return a != nil && b != nil && a.Shell == b.Shell && slices.Equal(a.InputSchema, b.InputSchema) &&
		slices.EqualFunc(r.totals, other.totals, (*Total).Equal)
}

// CompareCall returns the decisions of r and of after on the calls of a tool with these facts. If both
// decide all of them alike, or deny all, the two are equal. Where one side denies all, and on the other
// they wait or run by their arguments, they count as waiting. In any other case in which arguments or
// totals matter, known is false.
func (r *Rules) CompareCall(after *Rules, name string, facts *Facts) (old, current Decision, known bool) {
	type side struct {
		*partial
		best, worst Decision
	}
	var sides [2]side
	for i, rules := range []*Rules{r, after} {
		sides[i].partial = &partial{decision: denial(ReasonUnknownTool)}
		if tool := rules.Tool(name); tool != nil {
			local := *facts
			local.Time = rules.MomentAt(facts.Time.Now)
			sides[i].partial = rules.cachedPartial(tool, &local)
		}
		sides[i].best, sides[i].worst = rules.bounds(sides[i].partial, nil)
	}
	a, b := sides[0], sides[1]
	switch {
	case a.best.Denied() && b.best.Denied():
		return a.best, a.best, true
	case a.best.Denied() || b.best.Denied():
		return a.worst, b.worst, a.worst.Denied() != b.worst.Denied()
	case !r.ReadsCallsAs(after, name):
		return old, current, false
	case a.sameAs(b.partial) && reflect.DeepEqual(r.entities, after.entities):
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

// sameStanding reports whether the rules that read a request see it as those of other do.
func (r *Rules) sameStanding(other *Rules, request Request) bool {
	a, aDenied := (&evaluation{rules: r, given: request.Entities}).prepare(request.plain())
	b, bDenied := (&evaluation{rules: other, given: request.Entities}).prepare(request.plain())
	return aDenied == nil && bDenied == nil && r.SameTimezone(other) && a.Context.Equal(b.Context) && reflect.DeepEqual(r.entities, other.entities)
}
