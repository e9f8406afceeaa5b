package cache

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

// kind is how a fact is stored in Go.
type kind uint8

const (
	derivedKind  kind = iota // not at all: it is derived or external
	boolKind                 // bool
	stringKind               // string
	longKind                 // int
	durationKind             // time.Duration
	timeKind                 // schemas.Time
	stringsKind              // []string
	idsKind                  // []schemas.ID
	recordKind               // a struct
	entityKind               // one of [Schema.Structs]
)

// field says where an attribute of the schema lies within a Go struct.
type field struct {
	name     types.String
	kind     kind
	offset   uintptr
	pointer  bool    // the struct holds a pointer to it
	stride   uintptr // if the struct holds a slice of them, the size of one; each request sees one
	optional bool
	values   []string // from @values
	*layout           // of a record, an entity, or the elements of a set of IDs
}

// layout says how a Go struct fills a record or an entity of the schema.
type layout struct {
	fields   []*field
	fallible []*field // those that can be invalid

	entity     types.EntityType
	uid        func(schemas.ID) types.EntityUID
	idOffset   uintptr
	parent     *field
	wantKind   *string // see [Struct.Kind]
	kindOffset uintptr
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
		!f.optional && (f.pointer || f.stride > 0 || f.kind == timeKind) {
		l.fallible = append(l.fallible, f)
	}
}

// Schema is a Cedar schema, with the Go structs that fill it. A field fills the attribute that its
// cedar tag names.
type Schema struct {
	*resolved.Schema
	Structs map[types.EntityType]Struct
	UID     func(types.EntityType, schemas.ID) types.EntityUID
	Values  func(resolved.Attribute) []string // the only strings that an attribute can be, or nil
	Derived func(resolved.Attribute) bool     // whether other rules compute it, so that no field does
}

// Struct holds the entities of one type. It has a field ID, and may have a field Parent.
type Struct struct {
	Type reflect.Type
	Kind *string // what its field Kind must be, where types share a struct
}

// Mapping matches a schema to F, a struct with the fields Principal, Resource and Context. It is the
// only source of offsets, and gives a field a kind only after reflection has shown that its type fits.
type Mapping[F any] struct {
	schema   Schema
	entities map[types.EntityType]*layout
}

// NewMapping returns an error if the structs cannot fill the schema's entities.
func NewMapping[F any](s Schema) (*Mapping[F], error) {
	m := &Mapping[F]{s, map[types.EntityType]*layout{}}
	for entity, holder := range s.Structs {
		l := &layout{entity: entity, idOffset: offsetOf(holder.Type, "ID", reflect.TypeFor[schemas.ID]())}
		l.uid = func(id schemas.ID) types.EntityUID { return s.UID(entity, id) }
		if l.wantKind = holder.Kind; l.wantKind != nil {
			l.kindOffset = offsetOf(holder.Type, "Kind", reflect.TypeFor[string]())
		}
		m.entities[entity] = l
		if _, ok := holder.Type.FieldByName("Parent"); ok {
			l.parent = m.pointer(holder.Type, "Parent", entity)
			l.parent.optional, l.fallible = true, []*field{l.parent}
		}
	}
	for _, entity := range slices.Sorted(maps.Keys(s.Structs)) {
		declared, ok := s.Entities[entity]
		if !ok {
			return nil, fmt.Errorf("the schema has no entity type %s", entity)
		}
		if err := m.fill(m.entities[entity], declared.Shape, s.Structs[entity].Type); err != nil {
			return nil, fmt.Errorf("%s: %w", entity, err)
		}
	}
	return m, nil
}

// offsetOf panics unless the struct itself has such a field, since a wrong offset would read anything.
func offsetOf(owner reflect.Type, name string, want reflect.Type) uintptr {
	f, _ := owner.FieldByName(name)
	if f.Type != want || len(f.Index) != 1 {
		panic(fmt.Sprintf("cache: %s has no field %s of type %s", owner, name, want))
	}
	return f.Offset
}

// pointer returns a field that points to an entity and is no attribute.
func (m *Mapping[F]) pointer(owner reflect.Type, name string, entity types.EntityType) *field {
	offset := offsetOf(owner, name, reflect.PointerTo(m.schema.Structs[entity].Type))
	return &field{name: types.String(name), kind: entityKind, offset: offset, pointer: true, layout: m.entities[entity]}
}

func (m *Mapping[F]) party(name string, entity types.EntityType) *field {
	return m.pointer(reflect.TypeFor[F](), name, entity)
}

func (m *Mapping[F]) fill(l *layout, record resolved.RecordType, goType reflect.Type) error {
	for _, name := range slices.Sorted(maps.Keys(record)) {
		f, err := m.match(name, record[name], goType)
		if err != nil {
			return err
		}
		l.add(f)
	}
	return nil
}

// match finds the field of a struct that has the attribute's name as its tag, and a fitting type.
func (m *Mapping[F]) match(name types.String, attribute resolved.Attribute, owner reflect.Type) (*field, error) {
	f := &field{name: name, optional: attribute.Optional}
	if m.schema.Derived(attribute) {
		return f, nil
	}
	for goField := range owner.Fields() {
		if tag, ok := goField.Tag.Lookup("cedar"); !ok || tag != string(name) {
			continue
		}
		goType := goField.Type
		f.offset, f.pointer = goField.Offset, goType.Kind() == reflect.Pointer
		if goType.Kind() == reflect.Slice && goType.Elem().Kind() == reflect.Struct {
			f.stride = goType.Elem().Size()
		}
		if f.pointer || f.stride > 0 {
			goType = goType.Elem()
		}
		if f.kind, f.layout = m.kindOf(attribute.Type, goType); f.kind == derivedKind {
			return nil, fmt.Errorf("the server supplies %q with another type", string(name))
		}
		if f.kind == stringKind || f.kind == stringsKind {
			f.values = m.schema.Values(attribute)
		}
		if f.kind == recordKind {
			return f, m.fill(f.layout, attribute.Type.(resolved.RecordType), goType)
		}
		return f, nil
	}
	return nil, fmt.Errorf("the server has no fact %q", string(name))
}

// kindOf returns derivedKind if the types do not fit.
func (m *Mapping[F]) kindOf(t resolved.IsType, goType reflect.Type) (kind, *layout) {
	set, _ := t.(resolved.SetType)
	element, _ := set.Element.(resolved.EntityType)
	entity, _ := t.(resolved.EntityType)
	_, isRecord := t.(resolved.RecordType)
	switch {
	case isRecord && goType.Kind() == reflect.Struct:
		return recordKind, &layout{}
	case goType == m.schema.Structs[types.EntityType(entity)].Type:
		return entityKind, m.entities[types.EntityType(entity)]
	case goType == reflect.TypeFor[[]schemas.ID]() && m.entities[types.EntityType(element)] != nil:
		return idsKind, m.entities[types.EntityType(element)]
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

// Context is the part of an action's context that F fills.
type Context[F any] struct{ root *field }

// Has reports whether the context has an attribute.
func (c Context[F]) Has(name types.String) bool { return c.root.field(name) != nil }

// Context matches the attributes that are derived or that use accepts. It returns the others as rest,
// with those that F cannot fill. The external ones are in no key, so that a cached result must not
// depend on them. They must hold no entity.
func (m *Mapping[F]) Context(record resolved.RecordType, use func(types.String) bool, external ...types.String) (c Context[F], rest resolved.RecordType) {
	goField, _ := reflect.TypeFor[F]().FieldByName("Context")
	c.root = &field{name: "context", kind: recordKind, offset: goField.Offset, layout: &layout{}}
	rest = resolved.RecordType{}
	for _, name := range slices.Sorted(maps.Keys(record)) {
		if slices.Contains(external, name) {
			c.root.add(&field{name: name})
		} else if f, err := m.match(name, record[name], goField.Type); err == nil && (use(name) || f.kind == derivedKind) {
			c.root.add(f)
		} else {
			rest[name] = record[name]
		}
	}
	return c, rest
}
