package engine

import (
	"iter"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/sets"
)

// declared returns what the schema says of a path, which is a variable or attributes of one. It has
// an entry for each type of principal or resource that has the path, and none for other expressions.
func (s *Schema) declared(applies *resolved.AppliesTo, node ast.IsNode) (found []resolved.Attribute) {
	switch node := node.(type) {
	case ast.NodeTypeVariable:
		var entities []types.EntityType
		switch node.Name {
		case "context":
			return []resolved.Attribute{{Type: applies.Context}}
		case "principal":
			entities = applies.Principals
		case "resource":
			entities = applies.Resources
		}
		for _, entity := range entities {
			found = append(found, resolved.Attribute{Type: resolved.EntityType(entity)})
		}
	case ast.NodeTypeAccess:
		for _, owner := range s.declared(applies, node.Arg) {
			if attribute, ok := s.shape(owner.Type)[node.Value]; ok {
				found = append(found, attribute)
			}
		}
	}
	return found
}

// declaredFor returns [Schema.declared] over all the actions that a policy covers.
func (s *Schema) declaredFor(policy *ast.Policy) func(ast.IsNode) []resolved.Attribute {
	covered := slices.DeleteFunc(slices.Clone(s.Leaves), func(action types.EntityUID) bool { return !s.Covers(policy, action) })
	return func(node ast.IsNode) (found []resolved.Attribute) {
		for _, action := range covered {
			found = append(found, s.declared(s.Actions[action].AppliesTo, node)...)
		}
		return found
	}
}

// commonValues returns the strings that any of the attributes can be, or nil if one can be any.
func (s *Schema) commonValues(attributes []resolved.Attribute) (all []string) {
	for _, attribute := range attributes {
		values := s.Values(attribute)
		if values == nil {
			return nil
		}
		all = sets.Union(all, values)
	}
	return all
}

// shape returns the attributes of a record or entity type.
func (s *Schema) shape(t resolved.IsType) resolved.RecordType {
	if entity, ok := t.(resolved.EntityType); ok {
		return s.Entities[types.EntityType(entity)].Shape
	}
	record, _ := t.(resolved.RecordType)
	return record
}

func (s *Schema) actionIDs(namespace types.EntityType) iter.Seq[types.String] {
	return func(yield func(types.String) bool) {
		for uid := range s.Actions {
			if uid.Type == namespace && !yield(uid.ID) {
				return
			}
		}
	}
}

// follow returns the value of a path in a request, or nil if it is absent.
func follow(node ast.IsNode, request types.Request, entities types.EntityGetter) types.Value {
	switch node := node.(type) {
	case ast.NodeTypeVariable:
		switch node.Name {
		case "context":
			return request.Context
		case "principal":
			return request.Principal
		case "resource":
			return request.Resource
		}
	case ast.NodeTypeAccess:
		owner := follow(node.Arg, request, entities)
		record, _ := owner.(types.Record)
		if uid, ok := owner.(types.EntityUID); ok {
			entity, _ := entities.Get(uid)
			record = entity.Attributes
		}
		value, _ := record.Get(node.Value)
		return value
	}
	return nil
}
