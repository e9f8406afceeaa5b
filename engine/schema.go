package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/internal/sets"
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

	leafIndex map[types.EntityUID]int
	tools     map[types.EntityUID]bool
	derived   map[types.EntityUID]bool
}

func newSchema(base *resolved.Schema) *Schema {
	s := &Schema{Schema: base, ActionEntities: make(types.EntityMap, len(base.Actions)), leafIndex: map[types.EntityUID]int{}}
	marksStanding := func(group types.EntityUID) bool {
		_, marked := base.Actions[group].Annotations["standing"]
		return marked
	}
	for _, uid := range slices.SortedFunc(maps.Keys(base.Actions), expr.CompareUIDs) {
		groups, applies := s.groupsOf(uid), base.Actions[uid].AppliesTo
		if applies == nil {
			continue
		}
		s.leafIndex[uid], s.Leaves = len(s.Leaves), append(s.Leaves, uid)
		if slices.ContainsFunc(groups, marksStanding) {
			s.Standing, s.StandingContext = append(s.Standing, uid), applies.Context
		}
	}
	s.tools = map[types.EntityUID]bool{AnyTool: s.Served() && s.Actions[AnyTool].AppliesTo != nil}
	return s
}

// withGroups returns a copy in which an action is directly in these groups and no others.
func (s *Schema) withGroups(action types.EntityUID, groups []types.EntityUID) *Schema {
	base, changed := *s.Schema, s.Actions[action]
	changed.Entity.Parents = types.NewEntityUIDSet(groups...)
	base.Actions = maps.Clone(s.Actions)
	base.Actions[action] = changed
	c := newSchema(&base)
	c.tools, c.derived = s.tools, s.derived
	return c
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

// In reports whether action is group, or is in it.
func (s *Schema) In(action, group types.EntityUID) bool {
	return action == group || s.ActionEntities[action].Parents.Contains(group)
}

// Covers reports whether the action scope of a policy matches the action. A forbid without an action
// scope reaches one of the server's checks only if it is meant for checks.
func (s *Schema) Covers(policy *ast.Policy, action types.EntityUID) bool {
	switch scope := policy.Action.(type) {
	case ast.ScopeTypeEq:
		return action == scope.Entity
	case ast.ScopeTypeIn:
		return s.In(action, scope.Entity)
	case ast.ScopeTypeInSet:
		return slices.ContainsFunc(scope.Entities, func(group types.EntityUID) bool { return s.In(action, group) })
	}
	return action.Type != checkType || policy.Effect == ast.EffectPermit || meantForCheck(policy, action)
}

// Applies reports whether the action may be asked with a principal and a resource of these types.
func (s *Schema) Applies(action types.EntityUID, principal, resource types.EntityType) bool {
	applies := s.Actions[action].AppliesTo
	return applies != nil && slices.Contains(applies.Principals, principal) && slices.Contains(applies.Resources, resource)
}

// Values returns the only strings that an attribute, or an element of it, can be: those of its
// @values, or the names of the standing actions. It returns nil if the attribute can be any.
func (s *Schema) Values(attribute resolved.Attribute) (values []string) {
	if IsStanding(attribute) {
		for _, action := range s.Standing {
			values = append(values, string(action.ID))
		}
		return values
	}
	if values = strings.Fields(string(attribute.Annotations["values"])); len(values) == 0 {
		return nil
	}
	return values
}

// IsStanding reports whether the standing rules derive an attribute, so that nobody gives it.
func IsStanding(attribute resolved.Attribute) bool {
	_, marked := attribute.Annotations["standing_of"]
	return marked
}

// TypeText writes a type as a schema does, and leaves its records to record.
func TypeText(t resolved.IsType, record func(resolved.RecordType) string) string {
	switch t := t.(type) {
	case resolved.BoolType:
		return "Bool"
	case resolved.LongType:
		return "Long"
	case resolved.StringType:
		return "String"
	case resolved.SetType:
		return "Set<" + TypeText(t.Element, record) + ">"
	case resolved.RecordType:
		return record(t)
	}
	return fmt.Sprint(t) // the name of an entity type or of an extension
}

// ActionName returns the name by which an action is asked: "agent.invoke" for
// Action::"agent.invoke", and "Check::run" for Check::Action::"run".
func ActionName(action types.EntityUID) string {
	return strings.TrimSuffix(string(action.Type), "Action") + string(action.ID)
}

func (s *Schema) checkDeclared(t types.EntityType) error {
	if s.Entities[t].Name == "" && s.Enums[t].Name == "" {
		return fmt.Errorf("unknown entity type %q%s", t, Hint(t, maps.Keys(s.Entities)))
	}
	return nil
}

// AncestorTypes returns the types of the entities that one of type t can be in, directly or not. Cedar
// allows any of them among its parents.
func (s *Schema) AncestorTypes(t types.EntityType) []types.EntityType {
	return sets.Ancestors(t, func(t types.EntityType) []types.EntityType { return s.Entities[t].ParentTypes })
}

// askable reports whether a leaf is one of the [Actions].
func (s *Schema) askable(leaf types.EntityUID) bool {
	return leaf.Type != checkType && !slices.Contains(s.Standing, leaf) && !s.IsTool(leaf)
}
