package engine

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/schemas"
)

// Served reports whether the schema has Assent's wiring, and is not that of any Cedar project.
func (s *Schema) Served() bool {
	return s.Entities[placeType].Name != "" &&
		slices.ContainsFunc(s.Standing, func(action types.EntityUID) bool { return action.Type == "Standing::Action" })
}

// Servable returns why the server could not decide by these rules, or nil. [Load] has already
// checked that each has its @id and @reason.
func (r *Rules) Servable() error {
	if !r.schema.Served() {
		return errors.New(`these are not rules for Assent: the folder needs "extends: builtin" in policy.yaml, or the built-in schema`)
	}
	t := r.typed()
	if t.err != nil {
		return t.err
	}
	if len(t.actions) < len(r.schema.Leaves) {
		return errors.New(`two actions go by one name, since the name of one contains "::"`)
	}
	for _, uid := range Builtin().schema.Leaves {
		switch a := t.actions[ActionName(uid)]; {
		case a == nil && isOptional(Builtin().schema.Actions[uid]):
		case a == nil || a.uid != uid:
			return fmt.Errorf("the schema lacks the action %s, which the server asks", uid)
		case len(a.supplied) > 0:
			return fmt.Errorf("the server cannot supply %q, as the context of %s declares it", string(slices.Min(slices.Collect(maps.Keys(a.supplied)))), uid)
		case a.foreign:
			return fmt.Errorf("the built-in action %s must apply to built-in types only", uid)
		}
	}
	return r.invalidIDs().Err()
}

// isOptional reports whether a folder that stands alone may lack a built-in action, which is then
// denied. So a folder that was exported before the action existed can still be served.
func isOptional(action resolved.Action) bool {
	_, marked := action.Annotations["optional"]
	return marked
}

// invalidIDs reports entity IDs in the rules that no server can have. Cases can make such a rule seem
// to work, since they choose their own IDs.
func (r *Rules) invalidIDs() (findings Findings) {
	for _, rule := range slices.Concat(r.rules, r.properties) {
		for _, uid := range namedIn(rule.Policy) {
			if factTypes[uid.Type] == nil || uid.Type == anonymousType || uid == types.NewEntityUID(placeType, "instance") || findings.full() {
				continue
			}
			if id, err := schemas.ParseID(string(uid.ID)); err != nil || id.String() != string(uid.ID) {
				offset := rule.Policy.Position.Offset + max(0, locate(rule.Text, string(uid.ID)))
				findings = append(findings, r.folder.findingAt(rule.File, offset,
					fmt.Sprintf("%s matches nothing on a server, where IDs are UUIDs in lower case; use its ID, or a handle, group or label", uid)))
			}
		}
	}
	return findings
}

// Actions returns the names of the actions that can be asked about, sorted: no groups, no tools, and
// none of Standing or Check.
func (r *Rules) Actions() []string { return r.actionNames() }

func (r *Rules) listActions() (names []string) {
	for _, uid := range r.schema.Leaves {
		if r.askable(uid) {
			names = append(names, ActionName(uid))
		}
	}
	slices.Sort(names)
	return slices.Clip(names)
}

func (r *Rules) askable(leaf types.EntityUID) bool {
	return leaf.Type != "Check::Action" && !slices.Contains(r.schema.Standing, leaf) && !r.schema.IsTool(leaf)
}

// Has reports whether name is one of [Rules.Actions].
func (r *Rules) Has(name string) bool {
	a := r.typed().actions[name]
	return a != nil && a.askable
}

// IsInvocation reports whether an action sets an agent to work: its context has a stage.
func (r *Rules) IsInvocation(name string) bool {
	a := r.typed().actions[name]
	return a != nil && a.invocation
}

// BoundByGrants reports whether nobody can see or hold anything that the built-in rules would not
// give, so that a search may skip the places where those give nothing.
func (r *Rules) BoundByGrants() bool { return r.boundByGrants() }

func (r *Rules) narrowsBuiltin() bool {
	base := Builtin()
	if !r.schema.Served() || !slices.Equal(r.schema.Standing, base.schema.Standing) {
		return false
	}
	for _, action := range base.schema.Leaves {
		if !r.schema.ActionEntities[action].Equal(base.schema.ActionEntities[action]) ||
			!reflect.DeepEqual(r.wiring[action], base.wiring[action]) {
			return false
		}
	}
	unseen := map[string]bool{}
	for _, rule := range base.rules {
		unseen[rule.canonical()] = true
	}
	var added []*ast.Policy
	for _, rule := range r.rules {
		if text := rule.canonical(); unseen[text] {
			delete(unseen, text)
		} else if rule.Policy.Effect == ast.EffectPermit {
			added = append(added, rule.Policy)
		}
	}
	return len(unseen) == 0 && !slices.ContainsFunc(r.schema.Leaves, func(action types.EntityUID) bool {
		return r.opens(action, added)
	})
}

// opens reports whether an action on places can be allowed outside the built-in guard: by a further
// permit of a standing action or of one outside the catalogue, or on a standing wired otherwise.
func (r *Rules) opens(action types.EntityUID, added []*ast.Policy) bool {
	if r.schema.IsTool(action) || action.Type == "Check::Action" || !slices.Contains(r.schema.Actions[action].AppliesTo.Resources, placeType) {
		return false
	}
	if !r.schema.In(action, types.NewEntityUID("Action", "catalogued")) {
		return slices.ContainsFunc(added, func(permit *ast.Policy) bool { return r.schema.Covers(permit, action) })
	}
	base := Builtin()
	return !slices.ContainsFunc(base.schema.Leaves, func(known types.EntityUID) bool {
		return base.wiring[known].Standing != nil && reflect.DeepEqual(base.wiring[known].Standing, r.wiring[action].Standing)
	})
}

// DecidesAlike reports whether both sets have the same schema, entities and rules for an action, so
// that their decisions on it cannot differ.
func (r *Rules) DecidesAlike(other *Rules, name string) bool {
	a := r.typed().actions[name]
	if a == nil || !r.SameTimezone(other) || !reflect.DeepEqual(r.schema.Schema, other.schema.Schema) || !reflect.DeepEqual(r.entities, other.entities) {
		return false
	}
	if r.Tool(name) != nil && !r.ReadsCallsAs(other, name) {
		return false
	}
	return !slices.ContainsFunc(append([]types.EntityUID{a.uid, r.wiring[a.uid].Also}, r.schema.Standing...), func(action types.EntityUID) bool {
		return !slices.EqualFunc(r.For(action), other.For(action), func(a, b *Rule) bool { return a.canonical() == b.canonical() })
	})
}

// IsBuiltin reports whether an action is one of Assent's own, and not a site's.
func IsBuiltin(action string) bool { return Builtin().Has(action) }
