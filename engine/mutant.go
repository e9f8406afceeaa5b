package engine

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
)

// Mutant is the rules with one small change, under which requests can be evaluated. Unlike a variant it
// copies nothing that stays the same, so that mutating every rule takes linear time.
type Mutant struct {
	rules *Rules

	old, changed *Rule           // a rule, and what stands in its place
	moved        types.EntityMap // actions with fewer groups than the schema gives them
}

// Replacing returns a mutant with another rule in the place of All()[index], or with none if its Policy is
// nil. It must not cover more actions than the rule that it replaces.
func (r *Rules) Replacing(index int, rule Rule) *Mutant {
	if rule.Policy != nil {
		rule.compile()
	}
	return &Mutant{rules: r, old: &r.rules[index], changed: &rule}
}

// Leaving returns a mutant in which an action is no longer directly in a group. The action must be neither a
// group nor a standing action, since the change would then affect other actions too.
func (r *Rules) Leaving(action, group types.EntityUID) *Mutant {
	var groups []types.EntityUID
	for parent := range r.schema.Actions[action].Entity.Parents.All() {
		if parent != group {
			groups = slices.AppendSeq(append(groups, parent), r.schema.ActionEntities[parent].Parents.All())
		}
	}
	return &Mutant{rules: r, moved: types.EntityMap{action: {UID: action, Parents: types.NewEntityUIDSet(groups...)}}}
}

// Evaluate is [Rules.Evaluate] with the change.
func (m *Mutant) Evaluate(request Request) Decision {
	e := evaluation{rules: m.rules, given: request.Entities, mutant: m}
	return e.decide(request)
}

// apply returns the mutant's rules for an action.
func (m *Mutant) apply(list []*Rule, action types.EntityUID) []*Rule {
	schema := m.rules.schema
	if _, moved := m.moved[action]; moved {
		schema = &Schema{ActionEntities: m.moved}
		list = slices.Clone(list)
	} else if i := slices.Index(list, m.old); i >= 0 {
		list = slices.Clone(list)
		list[i] = m.changed
	} else {
		return list
	}
	return slices.DeleteFunc(list, func(rule *Rule) bool { return rule.Policy == nil || !schema.Covers(rule.Policy, action) })
}
