package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// Schema is a resolved Cedar schema, in which an attribute also has the annotations of the common
// type that it was declared with. It must not be modified.
type Schema struct {
	*resolved.Schema

	// Leaves are the actions that apply to something, sorted. The others are only groups.
	Leaves []types.EntityUID
	// Standing are the leaves under a group marked @standing, sorted. Their IDs are what one can hold.
	Standing []types.EntityUID
	// StandingContext is the context that all standing actions share.
	StandingContext resolved.RecordType
	// ActionEntities has every action, with all the groups that it is in, directly or not, as parents.
	ActionEntities types.EntityMap
}

func newSchema(base *resolved.Schema) *Schema {
	s := &Schema{Schema: base, ActionEntities: make(types.EntityMap, len(base.Actions))}
	for _, uid := range slices.SortedFunc(maps.Keys(base.Actions), compareUIDs) {
		groups := s.groupsOf(uid)
		applies := base.Actions[uid].AppliesTo
		if applies == nil {
			continue
		}
		s.Leaves = append(s.Leaves, uid)
		if slices.ContainsFunc(groups, func(group types.EntityUID) bool {
			_, marked := base.Actions[group].Annotations["standing"]
			return marked
		}) {
			s.Standing, s.StandingContext = append(s.Standing, uid), applies.Context
		}
	}
	return s
}

// groupsOf fills in the action's entity, and returns its parents.
func (s *Schema) groupsOf(action types.EntityUID) []types.EntityUID {
	if _, done := s.ActionEntities[action]; !done {
		var groups []types.EntityUID
		for parent := range s.Actions[action].Entity.Parents.All() {
			groups = append(append(groups, parent), s.groupsOf(parent)...)
		}
		s.ActionEntities[action] = types.Entity{UID: action, Parents: types.NewEntityUIDSet(groups...)}
	}
	return s.ActionEntities[action].Parents.Slice()
}

func compareUIDs(a, b types.EntityUID) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
}

// In reports whether action is group, or is in it.
func (s *Schema) In(action, group types.EntityUID) bool {
	return action == group || s.ActionEntities[action].Parents.Contains(group)
}

// Covers reports whether the action scope of a policy matches the action.
func (s *Schema) Covers(policy *ast.Policy, action types.EntityUID) bool {
	switch scope := policy.Action.(type) {
	case ast.ScopeTypeEq:
		return action == scope.Entity
	case ast.ScopeTypeIn:
		return s.In(action, scope.Entity)
	case ast.ScopeTypeInSet:
		return slices.ContainsFunc(scope.Entities, func(group types.EntityUID) bool { return s.In(action, group) })
	}
	return true
}

// Applies reports whether the action may be asked with a principal and a resource of these types.
func (s *Schema) Applies(action types.EntityUID, principal, resource types.EntityType) bool {
	applies := s.Actions[action].AppliesTo
	return applies != nil && slices.Contains(applies.Principals, principal) && slices.Contains(applies.Resources, resource)
}

// Values returns the only strings that an attribute, or an element of it, can be: those of its
// @values, or the names of the standing actions. It returns nil if the attribute can be any.
func (s *Schema) Values(attribute resolved.Attribute) (values []string) {
	if isStanding(attribute) {
		for _, action := range s.Standing {
			values = append(values, string(action.ID))
		}
		return values
	}
	return slices.Collect(strings.FieldsSeq(string(attribute.Annotations["values"])))
}

func isStanding(attribute resolved.Attribute) bool {
	_, marked := attribute.Annotations["standing_of"]
	return marked
}

// only returns the schema with every other action as a mere group.
func (s *Schema) only(action types.EntityUID) *resolved.Schema {
	narrowed := *s.Schema
	narrowed.Actions = maps.Clone(s.Actions)
	for uid, other := range narrowed.Actions {
		if uid != action {
			other.AppliesTo = nil
			narrowed.Actions[uid] = other
		}
	}
	return &narrowed
}

// ActionName returns the name by which an action is asked: "agent.invoke" for
// Action::"agent.invoke", and "Check::run" for Check::Action::"run".
func ActionName(action types.EntityUID) string {
	return strings.TrimSuffix(string(action.Type), "Action") + string(action.ID)
}
