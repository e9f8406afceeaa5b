package engine

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
)

// Fault is one small change to the rules, under which requests can be evaluated. Unlike a variant it
// copies nothing that stays the same, so that trying a fault in every rule takes linear time.
type Fault struct {
	rules *Rules

	old, changed *Rule           // a rule, and what stands in its place
	moved        types.EntityMap // actions with fewer groups than the schema gives them
}

// Replacing returns the fault of another rule in the place of All()[index], or of none if its Policy is
// nil. It must not speak of more actions than the rule that it replaces.
func (r *Rules) Replacing(index int, rule Rule) *Fault {
	if rule.Policy != nil {
		rule.compile()
	}
	return &Fault{rules: r, old: &r.rules[index], changed: &rule}
}

// Leaving returns the fault of an action that is no longer directly in a group. Nothing may be in the
// action, and it must not be a standing action: either would change other actions too.
func (r *Rules) Leaving(action, group types.EntityUID) *Fault {
	var groups []types.EntityUID
	for parent := range r.schema.Actions[action].Entity.Parents.All() {
		if parent != group {
			groups = slices.AppendSeq(append(groups, parent), r.schema.ActionEntities[parent].Parents.All())
		}
	}
	return &Fault{rules: r, moved: types.EntityMap{action: {UID: action, Parents: types.NewEntityUIDSet(groups...)}}}
}

// Evaluate is [Rules.Evaluate] with the fault.
func (f *Fault) Evaluate(request Request) Decision {
	e := evaluation{rules: f.rules, given: request.Entities, fault: f}
	return e.decide(request.plain())
}

// apply returns what the fault leaves of the rules for an action.
func (f *Fault) apply(list []*Rule, action types.EntityUID) []*Rule {
	schema := f.rules.schema
	if _, moved := f.moved[action]; moved {
		schema = &Schema{ActionEntities: f.moved}
		list = slices.Clone(list)
	} else if i := slices.Index(list, f.old); i >= 0 {
		list = slices.Clone(list)
		list[i] = f.changed
	} else {
		return list
	}
	return slices.DeleteFunc(list, func(rule *Rule) bool { return rule.Policy == nil || !schema.Covers(rule.Policy, action) })
}
