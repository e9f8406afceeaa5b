package engine

import (
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// Comparison is two sets of rules, with what can be told of their difference without a solver.
type Comparison struct{ Before, After *Rules }

// DecidesAlike reports whether both sets have the same schema, entities and rules for an action, so
// that their decisions on it cannot differ.
func (c Comparison) DecidesAlike(name string) bool {
	a := c.Before.typed().actions[name]
	if a == nil || !c.Before.SameTimezone(c.After) || !reflect.DeepEqual(c.Before.schema.Schema, c.After.schema.Schema) || !c.sameEntities() {
		return false
	}
	if c.Before.Tool(name) != nil && !c.ReadCallsAlike(name) {
		return false
	}
	return !slices.ContainsFunc(append([]types.EntityUID{a.uid, c.Before.wiring[a.uid].Also}, c.Before.schema.Standing...), func(action types.EntityUID) bool {
		return !slices.EqualFunc(c.Before.For(action), c.After.For(action), func(a, b *Rule) bool { return a.canonical() == b.canonical() })
	})
}

func (c Comparison) sameEntities() bool {
	return reflect.DeepEqual(c.Before.entities.Listed, c.After.entities.Listed)
}

// onlyNarrows reports whether After lets nobody see or hold more than Before, the built-in rules, do.
func (c Comparison) onlyNarrows() bool {
	if !c.After.schema.Served() || !slices.Equal(c.After.schema.Standing, c.Before.schema.Standing) {
		return false
	}
	for _, action := range c.Before.schema.Leaves {
		if !c.After.schema.ActionEntities[action].Equal(c.Before.schema.ActionEntities[action]) ||
			!reflect.DeepEqual(c.After.wiring[action], c.Before.wiring[action]) {
			return false
		}
	}
	unseen := map[string]bool{}
	for _, rule := range c.Before.rules {
		unseen[rule.canonical()] = true
	}
	var added []*ast.Policy
	for _, rule := range c.After.rules {
		if text := rule.canonical(); unseen[text] {
			delete(unseen, text)
		} else if rule.Policy.Effect == ast.EffectPermit {
			added = append(added, rule.Policy)
		}
	}
	return len(unseen) == 0 && !slices.ContainsFunc(c.After.schema.Leaves, func(action types.EntityUID) bool {
		return c.mayWiden(action, added)
	})
}

// mayWiden reports whether an action on places could be allowed without the built-in check of grants:
// it is outside the group "catalogued" and an added permit covers it, or its standing is derived differently.
func (c Comparison) mayWiden(action types.EntityUID, added []*ast.Policy) bool {
	if c.After.schema.IsTool(action) || action.Type == checkType || !slices.Contains(c.After.schema.Actions[action].AppliesTo.Resources, placeType) {
		return false
	}
	if !c.After.schema.In(action, types.NewEntityUID("Action", "catalogued")) {
		return slices.ContainsFunc(added, func(permit *ast.Policy) bool { return c.After.schema.Covers(permit, action) })
	}
	return !slices.ContainsFunc(c.Before.schema.Leaves, func(known types.EntityUID) bool {
		return c.Before.wiring[known].Standing != nil && reflect.DeepEqual(c.Before.wiring[known].Standing, c.After.wiring[action].Standing)
	})
}
