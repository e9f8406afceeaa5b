package expr

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// At returns the value at a path through records, or nil if there is none.
func At[S ~string](value types.Value, path ...S) types.Value {
	for _, name := range path {
		record, _ := value.(types.Record)
		value, _ = record.Get(types.String(name))
	}
	return value
}

// RecordAt is [At] for a record. It returns the empty one if there is none.
func RecordAt(value types.Value, path ...string) types.Record {
	record, _ := At(value, path...).(types.Record)
	return record
}

// With returns the record with a value at a path, or with nothing there if the value is nil.
func With[S ~string](record types.Record, value types.Value, path ...S) types.Record {
	if value == nil && At(record, path...) == nil {
		return record
	}
	name := types.String(path[0])
	if len(path) > 1 {
		value = With(RecordAt(record, string(name)), value, path[1:]...)
	}
	attributes := make(types.RecordMap, record.Len()+1)
	maps.Insert(attributes, record.All())
	if attributes[name] = value; value == nil {
		delete(attributes, name)
	}
	return types.NewRecord(attributes)
}

// Elements returns the elements of a set, or any other value as the only one.
func Elements(value types.Value) []types.Value {
	if set, ok := value.(types.Set); ok {
		return set.Slice()
	}
	return []types.Value{value}
}

// AppendEntities appends the entities that a value names, at any depth.
func AppendEntities(uids []types.EntityUID, value types.Value) []types.EntityUID {
	switch value := value.(type) {
	case types.EntityUID:
		uids = append(uids, value)
	case types.Set:
		for element := range value.All() {
			uids = AppendEntities(uids, element)
		}
	case types.Record:
		for member := range value.Values() {
			uids = AppendEntities(uids, member)
		}
	}
	return uids
}

// CompareUIDs orders entities by type, and then by ID.
func CompareUIDs(a, b types.EntityUID) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
}

// Text writes a value in Cedar's notation. Unlike cedar-go it sorts sets, so equal values read alike.
func Text(value types.Value) string {
	return Format(value, func(scalar types.Value) string { return string(scalar.MarshalCedar()) })
}

// Format is [Text] with another notation for names and for values that have no parts.
func Format(value types.Value, scalar func(types.Value) string) string {
	var parts []string
	switch value := value.(type) {
	case types.Set:
		for element := range value.All() {
			parts = append(parts, Format(element, scalar))
		}
		slices.Sort(parts)
		return "[" + strings.Join(parts, ", ") + "]"
	case types.Record:
		for name, member := range value.All() {
			parts = append(parts, scalar(name)+": "+Format(member, scalar))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return scalar(value)
}
