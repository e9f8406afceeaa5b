package arguments

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

type kind uint8

const (
	noKind kind = iota
	stringKind
	boolKind
	longKind
	decimalKind
	setKind
	recordKind
)

var kinds = map[string]kind{
	"string": stringKind, "boolean": boolKind, "integer": longKind, "number": decimalKind, "array": setKind, "object": recordKind,
}

// Type is how rules see a JSON value.
type Type struct {
	kind     kind
	untyped  string // why it has no kind
	nullable bool   // A null is absent to the rules.
	doc      string
	values   []string // the only strings that it can be
	bounds   []Bound  // of a number, without paths
	element  *Type
	members  map[string]*Type

	// Of a member:
	required bool
	fallback any // its default, or nil
}

// maxParts bounds the types of one schema, where references can double their number again and again.
const maxParts = 5000

type typer struct {
	parts int
	open  map[*jsonschema.Schema]bool // the schemas on the way to the current one
}

func newTyper() *typer { return &typer{open: map[*jsonschema.Schema]bool{}} }

func (ty *typer) typeOf(given []*jsonschema.Schema) *Type {
	t := &Type{}
	applied := t.unwrap(given)
	for _, s := range applied {
		t.doc = cmp.Or(t.doc, s.Description)
		if s.Default != nil && t.fallback == nil && validates(given, *s.Default) {
			t.fallback = *s.Default
		}
	}
	names := typeNames(applied)
	t.nullable = t.nullable || slices.Contains(names, "null")
	names = slices.DeleteFunc(names, func(name string) bool { return name == "null" })
	switch ty.parts++; {
	case ty.parts > maxParts:
		t.untyped = "is part of too large a schema"
	case slices.ContainsFunc(applied, func(s *jsonschema.Schema) bool { return ty.open[s] }):
		t.untyped = "contains itself"
	case len(names) != 1:
		t.untyped = "does not have exactly one type"
	default:
		t.kind = kinds[names[0]]
		ty.fill(t, applied)
	}
	return t
}

func validates(schemas []*jsonschema.Schema, value any) bool {
	return !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.Validate(value) != nil })
}

// unwrap returns the schemas that every value but null must fit. It sees through "this or null",
// which is how many generators write an optional member.
func (t *Type) unwrap(given []*jsonschema.Schema) []*jsonschema.Schema {
	applied := closure(given, false)
	for i := 0; i < len(applied); i++ {
		for _, alternatives := range [][]*jsonschema.Schema{applied[i].AnyOf, applied[i].OneOf} {
			others := slices.DeleteFunc(slices.Clone(alternatives), func(s *jsonschema.Schema) bool {
				return s.Types != nil && slices.Equal(s.Types.ToStrings(), []string{"null"})
			})
			if len(others) == 1 && !slices.Contains(applied, others[0]) {
				t.nullable = t.nullable || len(alternatives) > 1
				applied = closure(append(applied, others[0]), false)
			}
		}
	}
	return applied
}

// typeNames returns the JSON types that all of the schemas allow, or nil if they allow any.
func typeNames(applied []*jsonschema.Schema) (names []string) {
	for _, s := range applied {
		var own []string
		if s.Types != nil {
			own = s.Types.ToStrings()
		} else {
			for _, value := range constants(s) {
				own = append(own, typeName(value))
			}
		}
		if slices.Contains(own, "number") {
			own = append(own, "integer")
		}
		if names == nil {
			names = own
		} else if own != nil {
			names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(own, name) })
		}
	}
	if slices.Contains(names, "number") {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "integer" })
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func constants(s *jsonschema.Schema) []any {
	switch {
	case s.Const != nil:
		return []any{*s.Const}
	case s.Enum != nil:
		return s.Enum.Values
	}
	return nil
}

func typeName(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if _, exact := scale(value, 0); exact {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case Object:
		return "object"
	}
	return "null"
}

func (ty *typer) fill(t *Type, applied []*jsonschema.Schema) {
	for _, s := range applied {
		ty.open[s] = true
		defer delete(ty.open, s)
	}
	switch t.kind {
	case stringKind:
		t.values = stringValues(applied)
	case longKind, decimalKind:
		t.readBounds(applied)
	case setKind:
		t.element = ty.typeOf(elementSchemas(applied, 0))
		tuple := slices.ContainsFunc(applied, func(s *jsonschema.Schema) bool { return len(prefixOf(s)) > 0 })
		if tuple || t.element.kind == noKind || t.element.nullable {
			t.kind, t.untyped = noKind, "is an array whose elements do not have exactly one type"
		}
	case recordKind:
		t.members = map[string]*Type{}
		for _, s := range closure(applied, true) {
			for name := range s.Properties {
				t.members[name] = &Type{untyped: "is declared only in some of the schema's alternatives"}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(t.members)) {
			if own := memberSchemas(applied, name); own != nil {
				t.members[name] = ty.typeOf(own)
				t.members[name].required = slices.ContainsFunc(applied, func(s *jsonschema.Schema) bool { return slices.Contains(s.Required, name) })
			}
		}
	}
}

// stringValues returns the strings of an enum, if @values can hold them: it parts them by spaces.
func stringValues(applied []*jsonschema.Schema) (values []string) {
	for _, s := range applied {
		for _, value := range constants(s) {
			if text, ok := value.(string); ok && !slices.Contains(values, text) {
				values = append(values, text)
			}
		}
	}
	if slices.ContainsFunc(values, func(text string) bool { return text == "" || strings.ContainsFunc(text, unicode.IsSpace) }) {
		return nil
	}
	return values
}

// Cedar returns the type as a Cedar schema has it, or nil if it has none.
func (t *Type) Cedar() resolved.IsType {
	switch t.kind {
	case stringKind:
		return resolved.StringType{}
	case boolKind:
		return resolved.BoolType{}
	case longKind:
		return resolved.LongType{}
	case decimalKind:
		return resolved.ExtensionType("decimal")
	case setKind:
		return resolved.SetType{Element: t.element.Cedar()}
	case recordKind:
		record := resolved.RecordType{}
		for name, member := range t.members {
			if member.kind != noKind {
				record[types.String(name)] = member.attribute()
			}
		}
		return record
	}
	return nil
}

func (t *Type) attribute() resolved.Attribute {
	notes := resolved.Annotations{}
	if t.doc != "" {
		notes["doc"] = types.String(t.doc)
	}
	if values := cmp.Or(t.element, t).values; values != nil {
		notes["values"] = types.String(strings.Join(values, " "))
	}
	return resolved.Attribute{Type: t.Cedar(), Optional: t.nullable || !t.required && t.fallback == nil, Annotations: notes}
}

// Size returns the number of parts of the type.
func (t *Type) Size() int {
	size := 1
	if t.element != nil {
		size += t.element.Size()
	}
	for _, member := range t.members {
		size += member.Size()
	}
	return size
}

// Member returns the type of the member at a path, or nil if the schema does not name it.
func (t *Type) Member(path []string) *Type {
	for ; t != nil && len(path) > 0; path = path[1:] {
		t = t.members[path[0]]
	}
	return t
}

// Untyped returns why the value has no Cedar type, or "" if it has one.
func (t *Type) Untyped() string { return t.untyped }
