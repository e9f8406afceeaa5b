package engine

import (
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"
)

// requestKinds sorts the leaves into those of one type that apply to the same principals, resources
// and context.
func (s *Schema) requestKinds() (kinds [][]types.EntityUID) {
	var tools [][]types.EntityUID
	for _, action := range s.Leaves {
		if s.IsTool(action) { // Each has arguments of its own, and there can be thousands to compare.
			tools = append(tools, []types.EntityUID{action})
			continue
		}
		i := slices.IndexFunc(kinds, func(kind []types.EntityUID) bool {
			return kind[0].Type == action.Type && reflect.DeepEqual(s.Actions[kind[0]].AppliesTo, s.Actions[action].AppliesTo)
		})
		if i < 0 {
			i, kinds = len(kinds), append(kinds, nil)
		}
		kinds[i] = append(kinds[i], action)
	}
	return append(kinds, tools...)
}

// validatorFor returns a validator of one policy for these kinds of request. cedar-go checks a policy
// once for each action, and scans all actions for each `action in` that it meets. So this one knows
// only the actions that the policy names, and one of each set that the policy cannot tell apart.
func (s *Schema) validatorFor(policy *ast.Policy, kinds [][]types.EntityUID) *validate.Validator {
	named := slices.DeleteFunc(namedIn(policy), func(uid types.EntityUID) bool {
		_, isAction := s.Actions[uid]
		return !isAction
	})
	narrowed := *s.Schema
	narrowed.Actions = map[types.EntityUID]resolved.Action{}
	groupsOf := func(action types.EntityUID) []types.EntityUID {
		groups := s.ActionEntities[action].Parents
		return slices.DeleteFunc(slices.Clone(named), func(group types.EntityUID) bool { return !groups.Contains(group) })
	}
	add := func(action types.EntityUID, applies *resolved.AppliesTo) {
		entity := types.Entity{UID: action, Parents: types.NewEntityUIDSet(groupsOf(action)...)}
		narrowed.Actions[action] = resolved.Action{Entity: entity, AppliesTo: applies}
	}
	for _, action := range named {
		add(action, nil)
	}
	for _, kind := range kinds {
		var seen [][]types.EntityUID
		for _, action := range kind {
			if !s.Covers(policy, action) {
				continue
			}
			if !slices.Contains(named, action) {
				groups := groupsOf(action)
				if slices.ContainsFunc(seen, func(other []types.EntityUID) bool { return slices.Equal(groups, other) }) {
					continue
				}
				seen = append(seen, groups)
			}
			add(action, s.Actions[action].AppliesTo)
		}
	}
	// Every type of action stays known, or a mistyped action would be taken for a mistyped type.
	known := map[types.EntityType]bool{}
	for action := range narrowed.Actions {
		known[action.Type] = true
	}
	for _, kind := range kinds {
		if !known[kind[0].Type] {
			known[kind[0].Type] = true
			add(kind[0], nil)
		}
	}
	return validate.New(&narrowed)
}
