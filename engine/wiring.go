package engine

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// Wiring is what the schema's annotations add to the decision of an action.
type Wiring struct {
	// Standing lists the attributes of the context that the standing stage fills, sorted by path.
	Standing []StandingAttribute
	// Also is the action that must be allowed too, or zero. It has no Also, and is asked with the
	// context of the first, which has all that its own requires.
	Also types.EntityUID

	alsoFor types.EntityType // the only type of principal for which Also is asked, if any
}

// AlsoFor returns the action that must be allowed too for a type of principal, or zero.
func (w Wiring) AlsoFor(principal types.EntityType) types.EntityUID {
	if w.alsoFor != "" && w.alsoFor != principal {
		return types.EntityUID{}
	}
	return w.Also
}

// StandingAttribute is an attribute marked @standing_of. It is absent when its record, Of or At is.
type StandingAttribute struct {
	Path   []types.String // from the context down: acting_for, holds
	Of, At ast.IsNode     // whose standing and where: each a variable, or attributes of one
	With   types.Record   // laid over the context of the standing requests
}

// readWiring returns the wiring of every leaf action.
func (l *loader) readWiring(s *Schema) map[types.EntityUID]Wiring {
	all := map[types.EntityUID]Wiring{}
	parsed := map[[3]types.String]StandingAttribute{} // Most actions share one context.
	for _, uid := range s.Leaves {
		action := s.Actions[uid]
		context := action.AppliesTo.Context
		var wiring Wiring
		eachStanding(context, nil, func(path []types.String, declared resolved.Attribute) {
			notes := declared.Annotations
			key := [3]types.String{notes["standing_of"], notes["standing_at"], notes["standing_with"]}
			attribute, known := parsed[key]
			var err error
			if !known {
				attribute, err = parseStanding(notes)
			}
			if err == nil {
				parsed[key], err = attribute, s.checkStanding(action.AppliesTo, declared, attribute)
			}
			if err != nil {
				l.reportInSchema(err.Error(), string(key[0]), string(uid.ID))
			}
			attribute.Path = path
			wiring.Standing = append(wiring.Standing, attribute)
		})
		if slices.Contains(s.Standing, uid) && (wiring.Standing != nil || !reflect.DeepEqual(context, s.StandingContext)) {
			l.reportInSchema("all standing actions must have the same context, without @standing_of", string(uid.ID))
		}
		if name, ok := action.Annotations["also"]; ok {
			wiring.Also = types.NewEntityUID(uid.Type, name)
			if err := s.checkAlso(uid, wiring.Also); err != nil {
				l.reportInSchema(err.Error(), "also", string(name))
			}
		}
		if name, ok := action.Annotations["also_for"]; ok {
			if wiring.alsoFor = types.EntityType(name); wiring.Also.IsZero() || !slices.Contains(action.AppliesTo.Principals, wiring.alsoFor) {
				l.reportInSchema("@also_for goes with @also, and names one of the action's types of principal", "also_for")
			}
		}
		all[uid] = wiring
	}
	return all
}

func eachStanding(record resolved.RecordType, path []types.String, visit func([]types.String, resolved.Attribute)) {
	for _, name := range slices.Sorted(maps.Keys(record)) {
		attribute := record[name]
		if IsStanding(attribute) {
			visit(append(slices.Clip(path), name), attribute)
		} else if inner, ok := attribute.Type.(resolved.RecordType); ok {
			eachStanding(inner, append(slices.Clip(path), name), visit)
		}
	}
}

func parseStanding(notes resolved.Annotations) (StandingAttribute, error) {
	attribute := StandingAttribute{Of: parseExpression(notes["standing_of"]), At: ast.Resource().AsIsNode()}
	if at, ok := notes["standing_at"]; ok {
		attribute.At = parseExpression(at)
	}
	with, ok := notes["standing_with"]
	if !ok {
		return attribute, nil
	}
	if literal, ok := parseExpression(with).(ast.NodeTypeRecord); ok {
		if attribute.With, ok = expr.Constant(literal).(types.Record); ok {
			return attribute, nil
		}
	}
	return attribute, errors.New("@standing_with needs a record of constants")
}

// parseExpression returns nil unless text is one Cedar expression.
func parseExpression(text types.String) ast.IsNode {
	source := "permit (principal, action, resource) when {" + string(text) + "\n};"
	if _, problem := checkNesting(source, ruleFile); problem != "" {
		return nil
	}
	list, err := cedar.NewPolicyListFromBytes("", []byte(source))
	if err != nil || len(list) != 1 || len(list[0].AST().Conditions) != 1 {
		return nil
	}
	return list[0].AST().Conditions[0].Body
}

func (s *Schema) checkStanding(applies *resolved.AppliesTo, declared resolved.Attribute, attribute StandingAttribute) error {
	if len(s.Standing) == 0 {
		return errors.New("@standing_of needs actions in a group that is marked @standing")
	}
	if set, ok := declared.Type.(resolved.SetType); !ok || set.Element != (resolved.StringType{}) {
		return errors.New("an attribute with @standing_of must be a Set<String>")
	}
	for _, node := range []ast.IsNode{attribute.Of, attribute.At} {
		if !slices.ContainsFunc(s.declared(applies, node), func(a resolved.Attribute) bool {
			_, ok := a.Type.(resolved.EntityType)
			return ok
		}) {
			return errors.New("@standing_of and @standing_at must name an entity of the request, such as principal or context.agent")
		}
	}
	for name := range attribute.With.Keys() {
		if _, ok := s.StandingContext[name]; !ok {
			return fmt.Errorf("@standing_with sets %q, which standing actions do not have%s", string(name), Hint(name, maps.Keys(s.StandingContext)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.StandingContext)) {
		needed := s.StandingContext[name]
		given, has := applies.Context[name]
		if _, set := attribute.With.Get(name); set || !has && needed.Optional {
			continue
		}
		if !has || given.Optional && !needed.Optional || !reflect.DeepEqual(given.Type, needed.Type) {
			return fmt.Errorf("a context with @standing_of needs %q, with the type that the standing actions give it", string(name))
		}
	}
	return nil
}

func (s *Schema) checkAlso(action, also types.EntityUID) error {
	second, ok := s.Actions[also]
	if !ok || second.AppliesTo == nil {
		return fmt.Errorf("@also names %q, which is no action%s", string(also.ID), Hint(also.ID, s.actionIDs(also.Type)))
	}
	_, chained := second.Annotations["also"]
	if chained || slices.Contains(s.Standing, action) || !provides(s.Actions[action].AppliesTo.Context, second.AppliesTo.Context) {
		return errors.New("@also must name an action with the same context, or a part of it, and no @also of its own, and is not for standing actions")
	}
	return nil
}

// provides reports whether a context has all that another requires, and gives it the same meaning.
func provides(context, other resolved.RecordType) bool {
	for name, wanted := range other {
		given, has := context[name]
		if !has && wanted.Optional {
			continue
		}
		if !has || given.Optional && !wanted.Optional || !reflect.DeepEqual(given.Type, wanted.Type) {
			return false
		}
		for _, note := range []types.AnnotationKey{"values", "standing_of", "standing_at", "standing_with"} {
			if given.Annotations[note] != wanted.Annotations[note] {
				return false
			}
		}
	}
	return true
}
