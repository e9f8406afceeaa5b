package cases

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// assignment is one "path: value" of a file, with the scope in which its names are looked up.
type assignment struct {
	scope      *scope
	key, value node
}

// assign returns record with a value at a dotted path. A mapping is merged into what is there, so the
// record may lack required facts until [reader.complete]. owner names the record in messages.
func (r *reader) assign(record types.Record, shape resolved.RecordType, owner, path string, a assignment) types.Record {
	if path != "" {
		return r.assignOne(record, shape, owner, path, a)
	}
	for key, value := range r.pairs(a.value) {
		record = r.assignOne(record, shape, owner, key.Value, assignment{a.scope, key, value})
	}
	return record
}

// splitPath splits off the first name of a path. An attribute may have dots in its own name.
func splitPath(shape resolved.RecordType, path string) (name types.String, rest string) {
	if _, whole := shape[types.String(path)]; whole {
		return types.String(path), ""
	}
	first, rest, _ := strings.Cut(path, ".")
	return types.String(first), rest
}

func (r *reader) assignOne(record types.Record, shape resolved.RecordType, owner, path string, a assignment) types.Record {
	name, rest := splitPath(shape, path)
	attribute, known := shape[name]
	inner, isRecord := attribute.Type.(resolved.RecordType)
	_, isEntity := attribute.Type.(resolved.EntityType)
	full := owner + "." + string(name)
	switch {
	case !known:
		r.report(a.key, "%s has no fact %q%s", owner, string(name), hint(name, maps.Keys(shape)))
	case engine.IsStanding(attribute):
		r.report(a.key, "%s is derived by the standing rules and cannot be given; give the facts that they read", full)
	case rest == "" && a.value.isAbsent() && !attribute.Optional:
		r.report(a.value, "%s is required, so it cannot be absent", full)
	case rest == "" && a.value.isAbsent():
		return expr.With(record, nil, name)
	case isRecord:
		return expr.With(record, r.assign(expr.RecordAt(record, string(name)), inner, full, rest, a), name)
	case rest != "" && isEntity:
		r.report(a.key, "%s names an entity; give its facts under its own name, as NAME.%s", full, rest)
	case rest != "":
		r.report(a.key, "%s has no parts", full)
	default:
		return expr.With(record, r.value(a.scope, a.value, attribute.Type, r.schema.Values(attribute)), name)
	}
	return record
}

// value reads a whole value. After a fault it returns a placeholder.
func (r *reader) value(s *scope, n node, kind resolved.IsType, allowed []string) types.Value {
	switch kind := kind.(type) {
	case resolved.BoolType:
		return types.Boolean(r.flag(n))
	case resolved.SetType:
		var elements []types.Value
		for _, item := range r.list(n, "a list, such as [a, b] or []") {
			elements = append(elements, r.value(s, item, kind.Element, allowed))
		}
		return types.NewSet(elements...)
	case resolved.RecordType:
		return r.complete(n, r.assign(types.Record{}, kind, "this record", "", assignment{s, n, n}), kind, types.Record{}, "this record")
	case resolved.EntityType:
		if r.is(n, yaml.ScalarNode, "the name of a "+string(kind)) {
			return r.resolve(s, n, types.EntityType(kind))
		}
	case resolved.LongType:
		// YAML would read 010 as eight.
		if number, err := strconv.ParseInt(n.Value, 10, 64); err == nil && n.Kind == yaml.ScalarNode && n.Tag != "!!str" {
			return types.Long(number)
		}
		r.report(n, "expected a whole number")
	case resolved.StringType:
		switch {
		case !r.is(n, yaml.ScalarNode, "text"):
		case n.Tag != "!!str" && n.Tag != "!!timestamp" || n.isAbsent():
			r.report(n, "expected text; write %q", n.Value)
		case allowed != nil && !slices.Contains(allowed, n.Value):
			r.report(n, "this fact is never %q%s", n.Value, hint(n.Value, slices.Values(allowed)))
		}
		return types.String(n.Value)
	case resolved.ExtensionType:
		value, err := engine.ParseExtension(kind, n.Value)
		if r.is(n, yaml.ScalarNode, "a "+string(kind)) && err != nil {
			r.report(n, "expected %s", strings.TrimPrefix(err.Error(), "must be "))
		}
		return value
	}
	return types.False
}

// complete fills the required facts that record lacks from the defaults, and reports those that are
// still missing. It never makes an optional fact present.
func (r *reader) complete(at node, record types.Record, shape resolved.RecordType, defaults types.Record, owner string) types.Record {
	facts := make(types.RecordMap, len(shape))
	for name, attribute := range shape {
		value, given := record.Get(name)
		if engine.IsStanding(attribute) || !given && attribute.Optional {
			continue
		}
		fallback, hasDefault := defaults.Get(name)
		switch inner, isRecord := attribute.Type.(resolved.RecordType); {
		case isRecord:
			facts[name] = r.complete(at, expr.RecordAt(value), inner, expr.RecordAt(fallback), owner+"."+string(name))
		case given:
			facts[name] = value
		case hasDefault:
			facts[name] = fallback
		default:
			r.report(at, "%s.%s is required; give it here, or under defaults in tests/world.yaml", owner, string(name))
		}
	}
	return types.NewRecord(facts)
}

func (r *reader) readDefaults(s *scope, n node) {
	for kind, facts := range r.pairs(n) {
		if kind.Value != "context" && !r.isEntityType(kind) {
			continue
		}
		given := map[types.EntityUID]types.Record{}
		for key, value := range r.pairs(facts) {
			a, faults := assignment{s, key, value}, r.faults
			var used bool
			if kind.Value == "context" {
				used = r.readContextDefault(a, given)
			} else {
				name := types.EntityType(kind.Value)
				r.entityDefaults[name], used = r.assignDefault(r.entityDefaults[name], r.schema.Entities[name].Shape, kind.Value, a)
			}
			if !used && r.faults == faults {
				r.report(key, "a default never makes an optional fact present; give it under facts")
			}
		}
		for action, context := range given {
			r.contextDefaults[action] = r.followNow(r.contextDefaults[action], context)
		}
	}
}

// readContextDefault gives a default to every action whose context has that fact. It adds one
// about the time to given as well.
func (r *reader) readContextDefault(a assignment, given map[types.EntityUID]types.Record) (used bool) {
	known := false
	for _, action := range r.schema.Leaves {
		shape := r.schema.Actions[action].AppliesTo.Context
		if name, _ := splitPath(shape, a.key.Value); shape[name].Type != nil {
			defaults, usable := r.assignDefault(r.contextDefaults[action], shape, "context", a)
			r.contextDefaults[action], known, used = defaults, true, used || usable
			if name == "time" {
				given[action] = r.assignOne(given[action], shape, "context", a.key.Value, a)
			}
		}
	}
	if !known {
		all := resolved.RecordType{}
		for _, action := range r.schema.Leaves {
			maps.Copy(all, r.schema.Actions[action].AppliesTo.Context)
		}
		name, _ := splitPath(all, a.key.Value)
		r.report(a.key, "no context has a fact %q%s", string(name), hint(name, maps.Keys(all)))
	}
	return used
}

func (r *reader) assignDefault(defaults types.Record, shape resolved.RecordType, owner string, a assignment) (_ types.Record, usable bool) {
	alone := r.assignOne(types.Record{}, shape, owner, a.key.Value, a)
	return r.assignOne(defaults, shape, owner, a.key.Value, a), allRequired(alone, shape)
}

// allRequired reports whether record holds only facts that [reader.complete] would take from it.
func allRequired(record types.Record, shape resolved.RecordType) bool {
	for name, value := range record.All() {
		inner, isRecord := shape[name].Type.(resolved.RecordType)
		if isRecord && !allRequired(value.(types.Record), inner) || !isRecord && shape[name].Optional {
			return false
		}
	}
	return true
}
