package cases

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
)

// schema is a JSON Schema with the few keywords that editors need.
type schema struct {
	Dialect     string     `json:"$schema,omitzero"`
	Ref         string     `json:"$ref,omitzero"`
	Description string     `json:"description,omitzero"`
	Type        string     `json:"type,omitzero"`
	Enum        []string   `json:"enum,omitempty"`
	Examples    []string   `json:"examples,omitempty"`
	AnyOf       []*schema  `json:"anyOf,omitzero"`
	Items       *schema    `json:"items,omitzero"`
	Required    []string   `json:"required,omitzero"`
	Properties  properties `json:"properties,omitzero"`
	Others      *schema    `json:"additionalProperties,omitzero"`
	Not         *schema    `json:"not,omitzero"`
	Definitions properties `json:"definitions,omitzero"`
}

type properties map[string]*schema

func closed(p properties) *schema {
	return &schema{Type: "object", Properties: p, Others: &schema{Not: &schema{}}}
}

func ref(name string) *schema { return &schema{Ref: "#/definitions/" + name} }

func oneOrMore(doc string, item *schema) *schema {
	return &schema{Description: doc, AnyOf: []*schema{item, {Type: "array", Items: item}}}
}

// JSONSchema describes the files under tests/ to an editor, with the folder's own actions, facts,
// reasons and names. It is looser than [Load], which decides what is valid.
func JSONSchema(rules *engine.Rules) ([]byte, error) {
	r, shared := newReader(rules)
	var expectable, held []string
	for _, outcome := range outcomes() {
		expectable = append(expectable, string(outcome))
	}
	for _, action := range r.schema.Standing {
		held = append(held, string(action.ID))
	}
	context := resolved.RecordType{}
	for _, action := range r.schema.Leaves {
		for name, attribute := range r.schema.Actions[action].AppliesTo.Context {
			attribute.Optional = attribute.Optional || context[name].Optional
			context[name] = attribute
		}
	}
	if input, ok := context["input"]; ok && len(rules.Tools()) > 0 {
		context["input"] = resolved.Attribute{Type: r.allArguments(), Annotations: input.Annotations}
	}
	facts := r.paths("context.", context)
	facts["context"] = &schema{Type: "object", Properties: r.paths("", context)}
	defaults, world := properties{"context": facts["context"]}, properties{}
	for kind, entity := range r.schema.Entities {
		defaults[string(kind)] = &schema{Properties: r.paths("", entity.Shape)}
		world[string(kind)] = &schema{Type: "object", Others: defaults[string(kind)]}
	}

	name := &schema{Examples: slices.Compact(slices.Sorted(shared.scope.known()))}
	definitions := properties{
		"who":      oneOrMore("The principal, or several to try.", name),
		"action":   oneOrMore("The action, or several to try.", &schema{Enum: slices.Sorted(maps.Keys(r.actions))}),
		"resource": oneOrMore("The resource, or several to try.", name),
		"world":    closed(world),
		"facts":    {Description: "What differs, by paths such as context.via or resource.labels.", Type: "object", Properties: facts},
		"cases":    {Type: "array", Items: ref("case")},
	}
	file := properties{"defaults": closed(defaults)}
	item := properties{
		"name":     {Description: "What the case shows."},
		"isolated": {Description: "Start from an empty world, with only the defaults.", Type: "boolean"},
		"expect":   {Enum: expectable},
		"reason":   {Description: "The @reason of the first matching forbid.", Type: "string", Examples: Reasons(rules)},
		"audit":    {Description: "Whether the allowed use is audited.", Type: "boolean"},
		"holds":    oneOrMore("All that the principal holds at the resource.", &schema{Enum: held}),
	}
	for key := range definitions {
		file[key], item[key] = ref(key), ref(key)
	}
	definitions["case"] = closed(item)
	definitions["case"].Required = []string{"name"}
	root := schema{Dialect: "http://json-schema.org/draft-07/schema#", AnyOf: []*schema{closed(file), ref("cases")}, Definitions: definitions}
	data, err := json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// allArguments returns those of all tools. One that tools declare differently has no type.
func (r *reader) allArguments() resolved.RecordType {
	all := resolved.RecordType{}
	for _, tool := range r.rules.Tools() {
		input, _ := r.schema.Actions[tool.Action].AppliesTo.Context["input"].Type.(resolved.RecordType)
		for name, attribute := range input {
			if other, seen := all[name]; seen && !reflect.DeepEqual(other, attribute) {
				attribute = resolved.Attribute{}
			}
			all[name] = attribute
		}
	}
	return all
}

// paths returns every dotted path into a record.
func (r *reader) paths(prefix string, shape resolved.RecordType) properties {
	all := properties{}
	for name, attribute := range shape {
		if engine.IsStanding(attribute) {
			continue
		}
		path, s := prefix+string(name), &schema{}
		switch kind := attribute.Type.(type) {
		case resolved.BoolType:
			s.Type = "boolean"
		case resolved.LongType:
			s.Type = "integer"
		case resolved.StringType:
			s.Type, s.Enum = "string", r.schema.Values(attribute)
		case resolved.SetType:
			s.Type, s.Items = "array", &schema{Enum: r.schema.Values(attribute)}
		case resolved.RecordType:
			s.Type = "object"
			maps.Copy(all, r.paths(path+".", kind))
		}
		if attribute.Optional {
			s = &schema{AnyOf: []*schema{s, {Enum: []string{absent}}}}
		}
		s.Description, all[path] = string(attribute.Annotations["doc"]), s
	}
	return all
}
