package arguments

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/assent/schemas"
)

// Schema is a tool's inputSchema. It is safe for concurrent use.
type Schema struct {
	// Type is the Cedar type of the arguments, which is a record.
	*Type
	compiled []*jsonschema.Schema // one
}

const location = "pinned:///inputSchema"

// Compile reads a JSON Schema, of draft 2020-12 unless it names another. It may refer only to itself.
func Compile(text []byte) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if root, _ := document.(Object); err != nil || root["type"] != "object" {
		return nil, errors.New(`must be a JSON Schema with "type": "object"`)
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default one reads the disk.
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, describe(err)
	}
	s := &Schema{compiled: []*jsonschema.Schema{compiled}}
	if s.Type = newTyper().typeOf(s.compiled); s.kind != recordKind {
		return nil, errors.New(s.untyped)
	}
	return s, nil
}

func describe(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return errors.New("refers to " + strings.TrimPrefix(load.URL, "pinned:///") + ", but may refer only to its own parts")
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if found := schemas.Violations(invalid.Err, ""); len(found) > 0 {
			return errors.New("is no valid JSON Schema: " + found[0].Pointer + " " + found[0].Detail)
		}
	}
	return errors.New(strings.ReplaceAll(err.Error(), location, ""))
}

// maxMatchTime ends the match of a pattern that needs backtracking. The text then does not match.
const maxMatchTime = 100 * time.Millisecond

// compilePattern prefers Go's engine, which takes linear time. JSON Schema's patterns are those of
// ECMAScript, and common ones, such as for an email address, look ahead.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = maxMatchTime
	return backtracking{compiled}, nil
}

type backtracking struct{ *regexp2.Regexp }

func (b backtracking) MatchString(text string) bool {
	matched, err := b.Regexp.MatchString(text)
	return matched && err == nil
}

// Validate returns the first fault of the arguments, or nil.
func (s *Schema) Validate(arguments Object) *Fault {
	if fault := checkMembers(arguments, s.compiled, true); fault != nil {
		return fault
	}
	if found := schemas.Violations(s.compiled[0].Validate(arguments), ""); len(found) > 0 {
		return &Fault{found[0].Pointer, found[0].Detail}
	}
	return nil
}

// closure adds the schemas that apply to the same value as these: always, and with alternatives also
// those that apply only to some values.
func closure(all []*jsonschema.Schema, alternatives bool) []*jsonschema.Schema {
	all = slices.Clip(all)
	add := func(schemas ...*jsonschema.Schema) {
		for _, s := range schemas {
			if s != nil && !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	for i := 0; i < len(all); i++ { //nolint:intrange // The list grows.
		s := all[i]
		add(s.Ref, s.RecursiveRef)
		add(s.AllOf...)
		if s.DynamicRef != nil {
			add(s.DynamicRef.Ref)
		}
		if !alternatives {
			continue
		}
		add(s.Then, s.Else)
		add(s.AnyOf...)
		add(s.OneOf...)
		for _, dependent := range s.DependentSchemas {
			add(dependent)
		}
		for _, dependency := range s.Dependencies {
			add(asSchema(dependency))
		}
	}
	return all
}

func asSchema(keyword any) *jsonschema.Schema {
	s, _ := keyword.(*jsonschema.Schema)
	return s
}

// checkMembers refuses members that a tool might read and no rule could: JSON Schema allows those
// by default. An inner object whose schema names no member at all is free-form.
func checkMembers(value any, applied []*jsonschema.Schema, top bool) *Fault {
	if len(applied) == 0 {
		return nil
	}
	switch value := value.(type) {
	case []any:
		applied = closure(applied, true)
		for i, element := range value {
			if isComposite(element) {
				if fault := checkMembers(element, elementSchemas(applied, i), false); fault != nil {
					return fault.under(strconv.Itoa(i))
				}
			}
		}
	case Object:
		applied = closure(applied, true)
		var first *Fault
		for name, member := range value {
			if fault := checkMember(name, member, applied, top).under(name); fault != nil && (first == nil || fault.Pointer < first.Pointer) {
				first = fault
			}
		}
		return first
	}
	return nil
}

func isComposite(value any) bool {
	switch value.(type) {
	case Object, []any:
		return true
	}
	return false
}

func checkMember(name string, value any, applied []*jsonschema.Schema, top bool) *Fault {
	if slices.ContainsFunc(applied, func(s *jsonschema.Schema) bool { return s.Properties[name] != nil }) {
		if !isComposite(value) {
			return nil
		}
		return checkMembers(value, memberSchemas(applied, name), false)
	}
	var others []*jsonschema.Schema
	closed, open := top, false
	for _, s := range applied {
		for known := range s.Properties {
			// Go's encoding/json, among others, would take it for the named one.
			if closed = true; strings.EqualFold(name, known) {
				return &Fault{Detail: "differs from " + strconv.Quote(known) + " only in letter case"}
			}
		}
		for pattern, inner := range s.PatternProperties {
			if closed = true; pattern.MatchString(name) {
				others = append(others, inner)
			}
		}
		for _, inner := range []*jsonschema.Schema{asSchema(s.AdditionalProperties), s.UnevaluatedProperties} {
			if inner != nil {
				others = append(others, inner)
			}
		}
		open = open || s.AdditionalProperties == true
	}
	if closed && !open && len(others) == 0 {
		return &Fault{Detail: "is not a known member"}
	}
	return checkMembers(value, others, false)
}

func memberSchemas(applied []*jsonschema.Schema, name string) (found []*jsonschema.Schema) {
	for _, s := range applied {
		if inner := s.Properties[name]; inner != nil {
			found = append(found, inner)
		}
	}
	return found
}

// elementSchemas returns the schemas of an array's element.
func elementSchemas(applied []*jsonschema.Schema, index int) (found []*jsonschema.Schema) {
	for _, s := range applied {
		if prefix := prefixOf(s); index < len(prefix) {
			found = append(found, prefix[index])
			continue
		}
		found = append(found, s.Items2020, asSchema(s.Items), asSchema(s.AdditionalItems))
	}
	return slices.DeleteFunc(found, func(s *jsonschema.Schema) bool { return s == nil })
}

func prefixOf(s *jsonschema.Schema) []*jsonschema.Schema {
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		return tuple
	}
	return s.PrefixItems
}
