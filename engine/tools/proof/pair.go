package proof

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
)

// A pair is two sets of rules, with what can be told of them without a solver.
type pair struct {
	before, after *engine.Rules
	sameEntities  bool // their types, those that are listed, and the groups of actions
	texts         map[*ast.Policy]string
	same          map[types.EntityUID]bool
}

func newPair(before, after *engine.Rules) *pair {
	a, b := before.Schema(), after.Schema()
	same := maps.EqualFunc(before.Entities().Listed, after.Entities().Listed, types.Entity.Equal)
	if a != b {
		same = same && reflect.DeepEqual(a.Entities, b.Entities) && reflect.DeepEqual(a.Enums, b.Enums) && slices.Equal(a.Standing, b.Standing) && a.Served() == b.Served()
		// A condition can test the groups of any action, so compare them all. One that only one side has is
		// named by no shared rule.
		for uid, action := range a.ActionEntities {
			other, inBoth := b.ActionEntities[uid]
			same = same && (!inBoth || action.Equal(other))
		}
	}
	return &pair{before, after, same, map[*ast.Policy]string{}, map[types.EntityUID]bool{}}
}

// untouched reports whether the same rules decide the action on the same facts, in every stage.
func (p *pair) untouched(action types.EntityUID) bool {
	wiring := p.after.Wiring(action)
	asked := []types.EntityUID{action, wiring.Also}
	if len(wiring.Standing) > 0 {
		asked = append(asked, p.after.Schema().Standing...)
	}
	return p.sameEntities && !slices.ContainsFunc(asked, func(action types.EntityUID) bool {
		if _, known := p.same[action]; !known {
			p.same[action] = p.sameAction(action) && slices.EqualFunc(p.before.For(action), p.after.For(action), p.sameRule)
		}
		return !p.same[action]
	})
}

func (p *pair) sameAction(action types.EntityUID) bool {
	a, b := p.before.Schema(), p.after.Schema()
	return a == b || reflect.DeepEqual(a.Actions[action], b.Actions[action]) &&
		a.IsTool(action) == b.IsTool(action) && (!a.IsTool(action) || p.sameCalls(action))
}

// sameCalls reports whether both sides take the same calls of a tool, and derive the same facts.
func (p *pair) sameCalls(action types.EntityUID) bool {
	if action == engine.AnyTool {
		return slices.EqualFunc(p.before.Totals(), p.after.Totals(), (*engine.Total).Equal)
	}
	return engine.Comparison{Before: p.before, After: p.after}.ReadCallsAlike(string(action.ID))
}

// sameChecks reports whether both sides refuse the same calls of a tool before any rule is asked.
func (p *pair) sameChecks(action types.EntityUID) bool {
	a, b := p.before.Tool(string(action.ID)), p.after.Tool(string(action.ID))
	return (a == b || a != nil && b != nil && slices.Equal(a.InputSchema, b.InputSchema)) &&
		reflect.DeepEqual(p.before.ToolPlan(action).InputChecks(), p.after.ToolPlan(action).InputChecks())
}

func (p *pair) sameRule(a, b *engine.Rule) bool {
	text := func(rule *engine.Rule) string {
		if p.texts[rule.Policy] == "" {
			p.texts[rule.Policy] = canonicalText(rule)
		}
		return p.texts[rule.Policy]
	}
	return sameEffect(a, b) && (a.Policy == b.Policy || text(a) == text(b))
}

func sameEffect(a, b *engine.Rule) bool {
	return a.Policy.Effect == b.Policy.Effect && a.Reason == b.Reason && a.Outcome == b.Outcome && a.Audit == b.Audit
}
