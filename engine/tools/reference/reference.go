// Package reference lists what a rule can speak of and what it can answer, from the schema's
// annotations and the rules themselves.
package reference

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
)

// Reference describes one set of rules.
type Reference struct {
	Entities []Record `json:"entities"`
	// Contexts are named after the first action that has them.
	Contexts []Record `json:"contexts"`
	Actions  []Action `json:"actions"`
	Groups   []Action `json:"groups"`
	// Tools are the pinned ones. Each has the context of tool.call.
	Tools []Tool `json:"tools,omitempty"`
	Rules []Rule `json:"rules"`
}

// Tool is a pinned tool, with the facts that only it has.
type Tool struct {
	Record
	In []string `json:"in"`
}

// Record is an entity type or a context.
type Record struct {
	Name  string `json:"name"`
	Doc   string `json:"doc"`
	Facts []Fact `json:"facts"`
}

// Fact is an attribute, by its path from the record.
type Fact struct {
	Path     string   `json:"path"`
	Type     string   `json:"type"`
	Optional bool     `json:"optional"`
	Derived  bool     `json:"derived"` // by the standing rules
	Values   []string `json:"values,omitempty"`
	Doc      string   `json:"doc"`
}

// Action is an action or a group of them.
type Action struct {
	Name       string   `json:"name"`
	Doc        string   `json:"doc"`
	In         []string `json:"in"`
	Principals []string `json:"principals,omitempty"`
	Context    string   `json:"context,omitzero"`
	Also       string   `json:"also,omitzero"`
}

// Rule is a rule, with what it answers if it is a forbid.
type Rule struct {
	ID      string         `json:"id"`
	File    string         `json:"file"`
	Actions []string       `json:"actions"` // as its scope names them; none for all
	Reason  string         `json:"reason,omitzero"`
	Outcome engine.Outcome `json:"outcome,omitzero"`
}

// Of describes rules.
func Of(rules *engine.Rules) (r Reference) {
	schema := rules.Schema()
	for _, name := range slices.Sorted(maps.Keys(schema.Entities)) {
		entity := schema.Entities[name]
		r.Entities = append(r.Entities, Record{string(name), string(entity.Annotations["doc"]), facts(schema, "", entity.Shape)})
	}
	var contexts []resolved.RecordType
	for _, uid := range slices.SortedFunc(maps.Keys(schema.Actions), byTypeAndID) {
		declared := schema.Actions[uid]
		a := Action{Name: engine.ActionName(uid), Doc: string(declared.Annotations["doc"]), In: names(declared.Entity.Parents.Slice())}
		if declared.AppliesTo == nil {
			r.Groups = append(r.Groups, a)
			continue
		}
		context := declared.AppliesTo.Context
		if schema.IsTool(uid) && uid != engine.AnyTool {
			input, _ := context["input"].Type.(resolved.RecordType)
			shell, _ := context["shell"].Type.(resolved.RecordType)
			own := append(facts(schema, "input.", input), facts(schema, "shell.", shell)...)
			r.Tools = append(r.Tools, Tool{Record{a.Name, a.Doc, own}, a.In})
			continue
		}
		i := slices.IndexFunc(contexts, func(known resolved.RecordType) bool { return reflect.DeepEqual(known, context) })
		if i < 0 {
			i, contexts = len(contexts), append(contexts, context)
			r.Contexts = append(r.Contexts, Record{Name: a.Name, Facts: facts(schema, "", context)})
		}
		for _, principal := range declared.AppliesTo.Principals {
			a.Principals = append(a.Principals, string(principal))
		}
		a.Context, a.Also = r.Contexts[i].Name, engine.ActionName(rules.Wiring(uid).Also)
		r.Actions = append(r.Actions, a)
	}
	for _, rule := range rules.All() {
		r.Rules = append(r.Rules, Rule{rule.ID, rule.File, names(scope(rule.Policy)), rule.Reason, rule.Outcome})
	}
	return r
}

func byTypeAndID(a, b types.EntityUID) int { return strings.Compare(a.String(), b.String()) }

func names(actions []types.EntityUID) (names []string) {
	for _, action := range actions {
		names = append(names, engine.ActionName(action))
	}
	slices.Sort(names)
	return names
}

func scope(policy *ast.Policy) []types.EntityUID {
	switch scope := policy.Action.(type) {
	case ast.ScopeTypeEq:
		return []types.EntityUID{scope.Entity}
	case ast.ScopeTypeIn:
		return []types.EntityUID{scope.Entity}
	case ast.ScopeTypeInSet:
		return scope.Entities
	}
	return nil
}

func facts(schema *engine.Schema, prefix string, shape resolved.RecordType) (all []Fact) {
	for _, name := range slices.Sorted(maps.Keys(shape)) {
		attribute, path := shape[name], prefix+string(name)
		all = append(all, Fact{path, typeName(attribute.Type), attribute.Optional, engine.IsStanding(attribute), schema.Values(attribute), string(attribute.Annotations["doc"])})
		if inner, ok := attribute.Type.(resolved.RecordType); ok {
			all = append(all, facts(schema, path+".", inner)...)
		}
	}
	return all
}

func typeName(kind resolved.IsType) string {
	return engine.TypeText(kind, func(resolved.RecordType) string { return "record" })
}
