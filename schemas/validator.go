package schemas

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

//go:embed *.v1.json
var schemaFiles embed.FS

// schemaBase makes the embedded files' names absolute, so that they can refer to each other.
const schemaBase = "assent:///"

// named returns the location of one of the document's named schemas.
func named(schema string) string { return "openapi.yaml#/components/schemas/" + schema }

// validator checks JSON against one reading of the document. It compiles a schema on first use.
type validator struct {
	adapt    func(schema map[string]any) // applied to each object of the document
	compiled sync.Map                    // by location

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

// Load implements [jsonschema.URLLoader]. It replaces the library's loader, which reads the disk.
func (v *validator) Load(url string) (tree any, err error) {
	text := documentJSON()
	if name := strings.TrimPrefix(url, schemaBase); name != "openapi.yaml" {
		if text, err = schemaFiles.ReadFile(name); err != nil {
			return nil, err
		}
	}
	err = json.Unmarshal(text, &tree)
	walk(tree, func(node any) {
		if object, ok := node.(map[string]any); ok {
			v.adapt(object)
		}
	})
	return tree, err
}

func (v *validator) schema(location string) *jsonschema.Schema {
	if schema, ok := v.compiled.Load(location); ok {
		return schema.(*jsonschema.Schema)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.compiler == nil {
		v.compiler = jsonschema.NewCompiler()
		v.compiler.UseLoader(v)
		v.compiler.AssertFormat()
		for _, format := range formats {
			v.compiler.RegisterFormat(format)
		}
	}
	schema := v.compiler.MustCompile(schemaBase + location)
	v.compiled.Store(location, schema)
	return schema
}

// check returns what the schema at location finds in value, sorted, with pointers below pointer.
func (v *validator) check(location string, value any, pointer string) Findings {
	return Violations(v.schema(location).Validate(value), pointer)
}

// Violations words the error of a JSON Schema's Validate without quoting any value. They are sorted,
// with pointers below pointer. A nil error has none.
func Violations(err error, pointer string) Findings {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil
	}
	all := explain(nil, failure, pointer)
	slices.SortStableFunc(all, func(a, b FieldError) int { return cmp.Compare(a.Pointer, b.Pointer) })
	var findings Findings
	for _, finding := range all {
		findings.Add(finding.Pointer, finding.Code, finding.Detail)
	}
	return findings
}

// explain appends the findings at the leaves of failure.
func explain(all []FieldError, failure *jsonschema.ValidationError, base string) []FieldError {
	if len(failure.Causes) > 0 {
		for _, cause := range failure.Causes {
			all = explain(all, cause, base)
		}
		return all
	}
	pointer := base
	for _, token := range failure.InstanceLocation {
		pointer = member(pointer, token)
	}
	var names []string
	var rule fault
	switch broken := failure.ErrorKind.(type) {
	case *kind.Required:
		names, rule = broken.Missing, fault{FindingRequired, "is required"}
	case *kind.AdditionalProperties:
		names, rule = broken.Properties, fault{FindingUnknownMember, "is not a known member"}
	default:
		rule = describe(broken)
		return append(all, FieldError{Pointer: pointer, Code: rule.code, Detail: rule.detail})
	}
	for _, name := range names {
		all = append(all, FieldError{Pointer: member(pointer, name), Code: rule.code, Detail: rule.detail})
	}
	return all
}

// patternsInWords has the document's patterns for what people type themselves.
var patternsInWords = map[string]string{
	`^[A-Za-z0-9][A-Za-z0-9._-]*$`: "must start with a letter or a digit, and may have only A to Z, digits, dots, hyphens and underscores",
}

// describe words a broken rule from the schema alone. The library's own messages quote the value.
func describe(broken jsonschema.ErrorKind) fault {
	switch broken := broken.(type) {
	case *kind.Type:
		return fault{FindingInvalid, "must be of type " + strings.Join(broken.Want, " or ")}
	case *kind.Enum:
		return fault{FindingInvalid, fmt.Sprintf("must be one of %v", broken.Want)}
	case *kind.Pattern:
		return fault{FindingInvalidFormat, cmp.Or(patternsInWords[broken.Want], "must match "+broken.Want)}
	case *kind.MinLength:
		return fault{FindingInvalid, fmt.Sprintf("must have at least %d characters", broken.Want)}
	case *kind.MaxLength:
		return tooLong(broken.Want)
	case *kind.MinItems:
		return fault{FindingRequired, fmt.Sprintf("must have %d or more entries", broken.Want)}
	case *kind.MaxItems:
		return tooMany(broken.Want)
	case *kind.UniqueItems:
		return fault{FindingInvalid, "must not hold an entry twice"}
	case *kind.Minimum:
		return fault{FindingInvalid, "must be at least " + decimal(broken.Want)}
	case *kind.Maximum:
		return fault{FindingInvalid, "must be at most " + decimal(broken.Want)}
	case *kind.ExclusiveMinimum:
		return fault{FindingInvalid, "must be more than " + decimal(broken.Want)}
	case *kind.ExclusiveMaximum:
		return fault{FindingInvalid, "must be less than " + decimal(broken.Want)}
	case *kind.MultipleOf:
		return fault{FindingInvalid, "must be a multiple of " + decimal(broken.Want)}
	case *kind.Const:
		return fault{FindingInvalid, fmt.Sprintf("must be %v", broken.Want)}
	case *kind.InvalidJsonValue:
		return fault{FindingInvalid, "is a number out of range"}
	case *kind.Format:
		rule, _ := errors.AsType[formatError](broken.Err)
		return cmp.Or(fault(rule), fault{FindingInvalidFormat, "must have the format " + broken.Want})
	default:
		return fault{FindingInvalid, "is not allowed here"}
	}
}

func decimal(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}
