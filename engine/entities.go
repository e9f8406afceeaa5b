package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	exptypes "github.com/cedar-policy/cedar-go/x/exp/types"
	"github.com/go-json-experiment/json/jsontext"
)

// readEntities reads entities.json one entity at a time, so that each fault has its line.
func (l *loader) readEntities(s *Schema) types.EntityMap {
	entities := types.EntityMap{}
	text, ok := l.folder[EntitiesFile]
	if !ok {
		return entities
	}
	report := func(offset int64, err error) {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = max(offset, syntax.ByteOffset), syntax.Err
		}
		l.findings = append(l.findings, l.folder.findingAt(EntitiesFile, min(int(offset), len(text)), err.Error()))
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != '[' {
		report(0, errors.New("expected a JSON array of entities"))
		return entities
	}
	for decoder.PeekKind() != ']' {
		if l.findings.full() {
			return entities
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			report(decoder.InputOffset(), err)
			return entities
		}
		entity, err := s.parseEntity(raw)
		_, twice := entities[entity.UID]
		switch offset := decoder.InputOffset() - int64(len(raw)); {
		case err != nil:
			report(offset, err)
		case twice:
			report(offset, fmt.Errorf("%s is listed twice", entity.UID))
		case s.Served() && factTypes[entity.UID.Type] != nil:
			report(offset, fmt.Errorf("the facts of a %s are stored in the database, and cannot be given here", entity.UID.Type))
		case s.ActionEntities[entity.UID].UID.IsZero(): // The schema alone says what is true of actions.
			entities[entity.UID] = entity
		}
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); rest != "]" {
		report(decoder.InputOffset(), errors.New("unexpected text after the array of entities"))
	}
	return entities
}

func (s *Schema) parseEntity(raw jsontext.Value) (types.Entity, error) {
	var plain types.Entity
	if err := plain.UnmarshalJSON(raw); err != nil {
		return plain, err
	}
	if _, isAction := s.Actions[plain.UID]; isAction {
		return plain, nil
	}
	declared, known := s.Entities[plain.UID.Type]
	if _, isEnum := s.Enums[plain.UID.Type]; !known && !isEnum {
		return plain, fmt.Errorf("unknown entity type %q%s", plain.UID.Type, Hint(plain.UID.Type, maps.Keys(s.Entities)))
	}
	if err := s.checkRecord(plain.Attributes, declared.Shape); err != nil {
		return plain, fmt.Errorf("%s: %w", plain.UID, err)
	}
	// With the actions left in, cedar-go would prepare every kind of request for each entity.
	var typed exptypes.Entity
	if err := typed.UnmarshalJSONWithSchema(raw, &resolved.Schema{Entities: s.Entities, Enums: s.Enums}); err != nil {
		return plain, fmt.Errorf("%s: %w", plain.UID, err)
	}
	return types.Entity(typed), nil
}

// checkRecord finds what cedar-go's validator does not: the name that was meant, and strings outside @values.
func (s *Schema) checkRecord(record types.Record, shape resolved.RecordType) error {
	for _, name := range slices.Sorted(record.Keys()) {
		attribute, ok := shape[name]
		if !ok {
			return fmt.Errorf("unknown attribute %q%s", string(name), Hint(name, maps.Keys(shape)))
		}
		value, _ := record.Get(name)
		if err := s.checkValue(value, attribute.Type, s.Values(attribute)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (s *Schema) checkValue(value types.Value, t resolved.IsType, values []string) error {
	switch value := value.(type) {
	case types.String:
		if values != nil && !slices.Contains(values, string(value)) {
			return errNotAmong(values)
		}
	case types.Set:
		set, _ := t.(resolved.SetType)
		for element := range value.All() {
			if err := s.checkValue(element, set.Element, values); err != nil {
				return err
			}
		}
	case types.Record:
		if shape, ok := t.(resolved.RecordType); ok {
			return s.checkRecord(value, shape)
		}
	}
	return nil
}

func errNotAmong(values []string) error {
	return errors.New("must be one of " + strings.Join(values, ", "))
}
