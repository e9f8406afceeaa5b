package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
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
				findings = append(findings, r.texts.findingAt(rule.File, offset,
					fmt.Sprintf("%s matches nothing on a server, where IDs are UUIDs in lower case; use its ID, or a handle, group or label", uid)))
			}
		}
	}
	return findings
}

// BoundByGrants reports whether nobody can see or hold anything that the built-in rules would not
// give, so that a search may skip the places where those give nothing.
func (r *Rules) BoundByGrants() bool { return r.boundByGrants() }

// IsBuiltin reports whether an action is one of Assent's own, and not a site's.
func IsBuiltin(action string) bool { return Builtin().Actions().Has(action) }
