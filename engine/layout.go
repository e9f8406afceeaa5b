package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/schemas"
)

// The entity types whose attributes come from [Facts].
const (
	anonymousType types.EntityType = "Anonymous"
	placeType     types.EntityType = "Place"
)

var factTypes = map[types.EntityType]reflect.Type{
	"User":        reflect.TypeFor[Principal](),
	"Agent":       reflect.TypeFor[Principal](),
	"App":         reflect.TypeFor[Principal](),
	anonymousType: reflect.TypeFor[Principal](),
	placeType:     reflect.TypeFor[Place](),
	"Thread":      reflect.TypeFor[Thread](),
}

// principalKinds holds each [Principal.Kind], at the index of its type in principalTypes.
var (
	principalKinds = [...]string{"user", "agent", "app", ""}
	principalTypes = [...]types.EntityType{"User", "Agent", "App", anonymousType}
)

// kind is how a fact is stored in Go.
type kind uint8

const (
	derivedKind  kind = iota // not at all: the standing stage supplies it
	boolKind                 // bool
	stringKind               // string
	longKind                 // int
	durationKind             // time.Duration
	timeKind                 // schemas.Time
	stringsKind              // []string
	idsKind                  // []schemas.ID
	recordKind               // a struct
	entityKind               // one of factTypes
)

// field says where an attribute of the schema lies within a Go struct.
type field struct {
	name      types.String
	kind      kind
	offset    uintptr
	pointer   bool // the struct holds a pointer to it
	perPerson bool // the struct holds a slice of them, and each decision sees one
	optional  bool
	values    []string // from @values
	*layout            // of a record, an entity, or the elements of a set of IDs
}

// layout says how a Go struct fills a record or an entity of the schema.
type layout struct {
	fields   []*field
	fallible []*field // those that can be invalid

	entity    types.EntityType
	idOffset  uintptr
	parent    *field  // of a Place
	principal *string // the Kind that a Principal must have
}

func (l *layout) field(name types.String) *field {
	if i := slices.IndexFunc(l.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return l.fields[i]
	}
	return nil
}

func (l *layout) add(f *field) {
	l.fields = append(l.fields, f)
	if f.values != nil || f.kind == recordKind && (f.pointer || f.fallible != nil) || f.kind == entityKind ||
		!f.optional && (f.pointer || f.perPerson || f.kind == timeKind) {
		l.fallible = append(l.fallible, f)
	}
}

// layouts matches a schema to the structs of [Facts]. It is the only source of offsets, and gives a
// field a kind only after reflection has shown that the Go type fits.
type layouts struct {
	schema   *Schema
	entities map[types.EntityType]*layout
}

func newLayouts(s *Schema) (layouts, error) {
	ls := layouts{s, map[types.EntityType]*layout{}}
	for entity, goType := range factTypes {
		id, _ := goType.FieldByName("ID")
		ls.entities[entity] = &layout{entity: entity, idOffset: id.Offset}
	}
	for i, entity := range principalTypes {
		ls.entities[entity].principal = &principalKinds[i]
	}
	place := ls.entities[placeType]
	place.parent = ls.untagged(reflect.TypeFor[Place](), "Parent", placeType)
	place.parent.optional = true
	place.fallible = append(place.fallible, place.parent)

	for _, entity := range slices.Sorted(maps.Keys(factTypes)) {
		declared, ok := s.Entities[entity]
		if !ok {
			return ls, fmt.Errorf("the schema has no entity type %s", entity)
		}
		if err := ls.fill(ls.entities[entity], declared.Shape, factTypes[entity]); err != nil {
			return ls, fmt.Errorf("%s: %w", entity, err)
		}
	}
	return ls, nil
}

// untagged returns a field that points to an entity and is no attribute.
func (ls layouts) untagged(owner reflect.Type, name types.String, entity types.EntityType) *field {
	goField, _ := owner.FieldByName(string(name))
	return &field{name: name, kind: entityKind, offset: goField.Offset, pointer: true, layout: ls.entities[entity]}
}

func (ls layouts) fill(l *layout, record resolved.RecordType, goType reflect.Type) error {
	for _, name := range slices.Sorted(maps.Keys(record)) {
		f, err := ls.match(name, record[name], goType)
		if err != nil {
			return err
		}
		l.add(f)
	}
	return nil
}

// match finds the field of a struct that has the attribute's name as its tag, and a fitting type.
func (ls layouts) match(name types.String, attribute resolved.Attribute, owner reflect.Type) (*field, error) {
	f := &field{name: name, optional: attribute.Optional}
	if isStanding(attribute) {
		return f, nil
	}
	for goField := range owner.Fields() {
		if tag, ok := goField.Tag.Lookup("cedar"); !ok || tag != string(name) {
			continue
		}
		goType := goField.Type
		f.offset, f.pointer, f.perPerson = goField.Offset, goType.Kind() == reflect.Pointer, goType == reflect.TypeFor[[]ActingFor]()
		if f.pointer || f.perPerson {
			goType = goType.Elem()
		}
		if f.kind, f.layout = ls.kindOf(attribute.Type, goType); f.kind == derivedKind {
			return nil, fmt.Errorf("the server supplies %q with another type", string(name))
		}
		if f.kind == stringKind || f.kind == stringsKind {
			f.values = ls.schema.Values(attribute)
		}
		if f.kind == recordKind {
			return f, ls.fill(f.layout, ls.schema.shape(attribute.Type), goType)
		}
		return f, nil
	}
	return nil, fmt.Errorf("the server has no fact %q", string(name))
}

// kindOf returns derivedKind if the types do not fit.
func (ls layouts) kindOf(t resolved.IsType, goType reflect.Type) (kind, *layout) {
	set, _ := t.(resolved.SetType)
	element, _ := set.Element.(resolved.EntityType)
	entity, _ := t.(resolved.EntityType)
	_, isRecord := t.(resolved.RecordType)
	switch {
	case isRecord && goType.Kind() == reflect.Struct:
		return recordKind, &layout{}
	case goType == factTypes[types.EntityType(entity)]:
		return entityKind, ls.entities[types.EntityType(entity)]
	case goType == reflect.TypeFor[[]schemas.ID]() && factTypes[types.EntityType(element)] != nil:
		return idsKind, ls.entities[types.EntityType(element)]
	case goType == reflect.TypeFor[[]string]() && set.Element == resolved.StringType{}:
		return stringsKind, nil
	case goType.Kind() == reflect.Bool && t == resolved.BoolType{}:
		return boolKind, nil
	case goType.Kind() == reflect.String && t == resolved.StringType{}:
		return stringKind, nil
	case goType.Kind() == reflect.Int && t == resolved.LongType{}:
		return longKind, nil
	case goType == reflect.TypeFor[time.Duration]() && t == resolved.ExtensionType("duration"):
		return durationKind, nil
	case goType == reflect.TypeFor[schemas.Time]() && t == resolved.ExtensionType("datetime"):
		return timeKind, nil
	}
	return derivedKind, nil
}

// context returns the field of [Facts] that fills a context, and the attributes that it cannot fill.
// With timeOnly it leaves all but the time and the standing attributes.
func (ls layouts) context(record resolved.RecordType, timeOnly bool) (context *field, rest resolved.RecordType) {
	goField, _ := reflect.TypeFor[Facts]().FieldByName("Context")
	context = &field{name: "context", kind: recordKind, offset: goField.Offset, layout: &layout{}}
	rest = resolved.RecordType{}
	for _, name := range slices.Sorted(maps.Keys(record)) {
		if f, err := ls.match(name, record[name], goField.Type); err == nil && (!timeOnly || name == "time" || f.kind == derivedKind) {
			context.add(f)
		} else {
			rest[name] = record[name]
		}
	}
	return context, rest
}
