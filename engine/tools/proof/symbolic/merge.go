package symbolic

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/sets"
)

// MergeSchemas returns a schema whose entities and requests include those of both a and b. It fails
// if they give one fact two types, since then no request can be put to both.
func MergeSchemas(a, b *resolved.Schema) (*resolved.Schema, error) {
	if a == b {
		return a, nil
	}
	var m merger
	merged := &resolved.Schema{
		Entities: mergeMaps(a.Entities, b.Entities, func(name types.EntityType, x, y resolved.Entity) resolved.Entity {
			x.ParentTypes = sets.Union(x.ParentTypes, y.ParentTypes)
			x.Shape = m.records(string(name), x.Shape, y.Shape)
			if x.Tags == nil {
				x.Tags = y.Tags
			} else if y.Tags != nil {
				x.Tags = m.types("the tags of "+string(name), x.Tags, y.Tags)
			}
			return x
		}),
		Enums: mergeMaps(a.Enums, b.Enums, func(_ types.EntityType, x, y resolved.Enum) resolved.Enum {
			x.Values = sets.Union(x.Values, y.Values)
			return x
		}),
		Actions: mergeMaps(a.Actions, b.Actions, func(_ types.EntityUID, x, y resolved.Action) resolved.Action {
			if x.AppliesTo == nil {
				return y
			}
			if y.AppliesTo != nil {
				x.AppliesTo = &resolved.AppliesTo{
					Principals: sets.Union(x.AppliesTo.Principals, y.AppliesTo.Principals),
					Resources:  sets.Union(x.AppliesTo.Resources, y.AppliesTo.Resources),
					Context:    m.records("context", x.AppliesTo.Context, y.AppliesTo.Context),
				}
			}
			return x
		}),
	}
	// A type that only one schema enumerates can have any ID.
	maps.DeleteFunc(merged.Enums, func(name types.EntityType, _ resolved.Enum) bool {
		_, open := merged.Entities[name]
		return open
	})
	if len(m.conflicts) > 0 {
		return nil, fmt.Errorf("%s has another type in each schema", slices.Min(m.conflicts))
	}
	return merged, nil
}

type merger struct{ conflicts []string }

func (m *merger) records(path string, a, b resolved.RecordType) resolved.RecordType {
	return mergeMaps(a, b, func(name types.String, x, y resolved.Attribute) resolved.Attribute {
		merged := resolved.Attribute{Type: m.types(path+"."+string(name), x.Type, y.Type), Optional: x.Optional || y.Optional}
		if len(valuesOf(x)) > 0 && len(valuesOf(y)) > 0 {
			var values types.String
			for _, value := range sets.Union(valuesOf(x), valuesOf(y)) {
				values += " " + value.(types.String)
			}
			merged.Annotations = resolved.Annotations{"values": values}
		}
		return merged
	})
}

func (m *merger) types(path string, a, b resolved.IsType) resolved.IsType {
	switch a := a.(type) {
	case resolved.RecordType:
		if b, ok := b.(resolved.RecordType); ok {
			return m.records(path, a, b)
		}
	case resolved.SetType:
		// Members are compared whole, so a set cannot be narrowed to what one schema declares.
		if b, ok := b.(resolved.SetType); ok && reflect.DeepEqual(m.types(path, a.Element, a.Element), m.types(path, b.Element, b.Element)) {
			return a
		}
	default:
		if a == b {
			return a
		}
	}
	m.conflicts = append(m.conflicts, path)
	return a
}

func mergeMaps[M ~map[K]V, K comparable, V any](a, b M, merge func(K, V, V) V) M {
	merged := make(M, len(a))
	maps.Copy(merged, a)
	for key, y := range b {
		if x, ok := a[key]; ok {
			y = merge(key, x, y)
		}
		merged[key] = y
	}
	return merged
}

// WithoutConflicts returns a copy of a without the members that [MergeSchemas] could not merge with
// those of b. It reports false if a itself is such.
func WithoutConflicts(a, b resolved.Attribute) (resolved.Attribute, bool) {
	record, isRecord := a.Type.(resolved.RecordType)
	other, isOtherRecord := b.Type.(resolved.RecordType)
	if !isRecord || !isOtherRecord {
		var m merger
		m.types("", a.Type, b.Type)
		return a, b.Type == nil || len(m.conflicts) == 0
	}
	kept := resolved.RecordType{}
	for name, member := range record {
		if member, ok := WithoutConflicts(member, other[name]); ok {
			kept[name] = member
		}
	}
	a.Type = kept
	return a, true
}
