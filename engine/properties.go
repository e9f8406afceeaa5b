package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// addProperties adds the members of a JSON object that shape declares and attributes lacks. The schema
// alone says what a value means: cedar-go's own decoder would let `__entity` forge a reference.
func (s *Schema) addProperties(attributes types.RecordMap, shape resolved.RecordType, object jsontext.Value) error {
	if len(object) == 0 {
		return nil
	}
	members, err := decodeAs[jsonObject](object, "an object")
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(shape)) {
		raw, given := members[name]
		if !given || raw.Kind() == 'n' || attributes[name] != nil {
			continue
		}
		if attributes[name], err = s.property(raw, shape[name].Type, s.Values(shape[name])); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// complete returns an error if a required attribute is missing, apart from standing ones.
func complete(attributes types.RecordMap, shape resolved.RecordType) error {
	var missing []types.String
	for name, declared := range shape {
		if !declared.Optional && attributes[name] == nil && !IsStanding(declared) {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return fmt.Errorf("%s: is missing", slices.Min(missing))
	}
	return nil
}

func (s *Schema) property(raw jsontext.Value, t resolved.IsType, values []string) (types.Value, error) {
	if raw.Kind() == 'n' {
		return nil, errors.New("must not be null")
	}
	switch t := t.(type) {
	case resolved.BoolType:
		return decodeAs[types.Boolean](raw, "true or false")
	case resolved.LongType:
		return decodeAs[types.Long](raw, "a whole number")
	case resolved.RecordType:
		attributes := types.RecordMap{}
		if err := s.addProperties(attributes, t, raw); err != nil {
			return nil, err
		}
		return types.NewRecord(attributes), complete(attributes, t)
	case resolved.SetType:
		list, err := decodeAs[[]jsontext.Value](raw, "an array")
		elements := make([]types.Value, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			elements[i], err = s.property(list[i], t.Element, values)
		}
		if err != nil {
			return nil, err
		}
		return types.NewSet(elements...), nil
	}
	if t == resolved.ExtensionType("decimal") && raw.Kind() == '0' {
		return ParseExtension("decimal", string(raw))
	}
	text, err := decodeAs[string](raw, "a string")
	if err != nil {
		return nil, err
	}
	switch t := t.(type) {
	case resolved.EntityType:
		return s.reference(types.EntityType(t), text)
	case resolved.ExtensionType:
		return ParseExtension(t, text)
	}
	if values != nil && !slices.Contains(values, text) {
		return nil, errors.New("must be one of " + strings.Join(values, ", "))
	}
	return types.String(text), nil
}

// reference returns the entity that a property names by its ID.
func (s *Schema) reference(t types.EntityType, id string) (types.EntityUID, error) {
	uid := types.NewEntityUID(t, types.String(id))
	if enum, ok := s.Enums[t]; ok && !slices.Contains(enum.Values, uid) {
		return uid, fmt.Errorf("must be a value of %s", t)
	}
	if factTypes[t] == nil || t == placeType && id == "instance" {
		return uid, nil
	}
	// In capitals it would be the same entity to the database, and another to the rules.
	parsed, err := schemas.ParseID(id)
	return entityUID(t, parsed), err
}
