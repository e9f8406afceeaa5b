package cases

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// The keys of an entity that are no attributes.
const (
	parentsKey = "in"
	tagsKey    = "$tags"
)

// scope holds the entities that one "world:" key declares. As with Go's scopes, a name that is not
// found here is looked up in the outer one.
type scope struct {
	outer    *scope
	names    map[string][]types.EntityUID
	entities types.EntityMap // without those that are declared absent
	declared []declaration
}

type declaration struct {
	uid        types.EntityUID
	key, facts node
}

func rootScope(rules *engine.Rules) *scope {
	s := &scope{names: map[string][]types.EntityUID{}, entities: rules.Entities().Listed}
	uids := slices.Collect(maps.Keys(s.entities))
	for _, enum := range rules.Schema().Enums {
		uids = append(uids, enum.Values...)
	}
	for _, uid := range uids {
		s.names[string(uid.ID)] = append(s.names[string(uid.ID)], uid)
	}
	return s
}

// Get implements [types.EntityGetter].
func (s *scope) Get(uid types.EntityUID) (types.Entity, bool) {
	for ; s != nil; s = s.outer {
		if entity, ok := s.entities[uid]; ok {
			return entity, true
		}
	}
	return types.Entity{}, false
}

// lookup returns the entities with a name, which may also be written as Type::"name".
func (s *scope) lookup(name string) (uids []types.EntityUID) {
	var exact types.EntityUID
	if strings.HasSuffix(name, `"`) && exact.UnmarshalCedar([]byte(name)) == nil {
		name = string(exact.ID)
	}
	for ; s != nil; s = s.outer {
		for _, uid := range s.names[name] {
			if (exact.IsZero() || uid == exact) && !slices.Contains(uids, uid) {
				uids = append(uids, uid)
			}
		}
	}
	return uids
}

// known yields the names of the entities of these types, or of all if none is given.
func (s *scope) known(kinds ...types.EntityType) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s := s; s != nil; s = s.outer {
			for name, uids := range s.names {
				fits := slices.ContainsFunc(uids, func(uid types.EntityUID) bool { return slices.Contains(kinds, uid.Type) })
				if (fits || kinds == nil) && !yield(name) {
					return
				}
			}
		}
	}
}

// resolve returns the entity of one of these types that a node names.
func (r *reader) resolve(s *scope, n node, kinds ...types.EntityType) types.EntityUID {
	all := s.lookup(n.Value)
	fitting := slices.DeleteFunc(slices.Clone(all), func(uid types.EntityUID) bool { return !slices.Contains(kinds, uid.Type) })
	switch {
	case len(fitting) == 1:
		return fitting[0]
	case len(fitting) > 1:
		r.report(n, "%q is ambiguous; write %s or %s", n.Value, fitting[0], fitting[1])
	case len(all) > 0:
		r.report(n, "%q has the type %s, and this needs one of %v", n.Value, all[0].Type, kinds)
	default:
		r.report(n, "nothing in the world is named %q%s", n.Value, hint(n.Value, s.known(kinds...)))
	}
	return types.EntityUID{}
}

// subject returns the entity that the path of a fact starts with.
func (r *reader) subject(s *scope, key node, name string, context resolved.RecordType) (types.EntityUID, bool) {
	uids := s.lookup(name)
	_, inContext := context[types.String(name)]
	switch {
	case len(uids) == 1:
		return uids[0], true
	case len(uids) > 1:
		r.report(key, "%q is ambiguous; write %s or %s", name, uids[0], uids[1])
	case inContext:
		r.report(key, "nothing in the world is named %q; did you mean %q?", name, "context."+key.Value)
	default:
		valid := slices.AppendSeq([]string{"context", "principal", "resource"}, s.known())
		r.report(key, "a fact starts with context, principal, resource or a name from the world, not %q%s", name, engine.Hint(name, slices.Values(valid)))
	}
	return types.EntityUID{}, false
}

// declare returns a scope with the names that the nodes add. They may refer to each other in any
// order, so their facts wait for [reader.readDeclared].
func (r *reader) declare(outer *scope, nodes ...node) *scope {
	s := &scope{outer: outer, names: map[string][]types.EntityUID{}, entities: types.EntityMap{}}
	for _, n := range nodes {
		for kind, entities := range r.pairs(n) {
			if !r.isEntityType(kind) {
				continue
			}
			for key, facts := range r.pairs(entities) {
				uid := types.NewEntityUID(types.EntityType(kind.Value), types.String(key.Value))
				if slices.Contains(s.lookup(key.Value), uid) && !slices.Contains(r.root.names[key.Value], uid) {
					r.report(key, "%s is already in the world; change it under facts", uid)
					continue
				}
				s.names[key.Value] = append(s.names[key.Value], uid)
				s.declared = append(s.declared, declaration{uid, key, facts})
			}
		}
	}
	return s
}

func (r *reader) isEntityType(n node) bool {
	name := types.EntityType(n.Value)
	_, ok := r.schema.Entities[name]
	if !ok {
		r.report(n, "unknown entity type %q%s", name, hint(name, maps.Keys(r.schema.Entities)))
	}
	return ok
}

func (r *reader) readDeclared(s *scope) {
	for _, d := range s.declared {
		if d.facts.isAbsent() {
			continue
		}
		faults := r.faults
		s.entities[d.uid] = types.Entity{UID: d.uid}
		if r.change(d.uid, "", assignment{s, d.key, d.facts}); r.faults == faults {
			r.completeEntity(d.key, s, d.uid)
		}
	}
}

// change sets one fact of an entity, or with an empty path each of a mapping of them.
func (r *reader) change(uid types.EntityUID, path string, a assignment) {
	if path == "" {
		for key, value := range r.pairs(a.value) {
			r.changeOne(uid, key.Value, assignment{a.scope, key, value})
		}
		return
	}
	r.changeOne(uid, path, a)
}

func (r *reader) changeOne(uid types.EntityUID, path string, a assignment) {
	entity, ok := a.scope.Get(uid)
	if !ok {
		r.report(a.key, "%s has no facts to change", uid)
		return
	}
	switch declared := r.schema.Entities[uid.Type]; {
	case path == parentsKey && len(declared.ParentTypes) > 0:
		var parents []types.EntityUID
		for _, name := range r.names(a.value) {
			parents = append(parents, r.resolve(a.scope, name, r.schema.AncestorTypes(uid.Type)...))
		}
		entity.Parents = types.NewEntityUIDSet(parents...)
	case path == tagsKey && declared.Tags != nil:
		tags := types.RecordMap{}
		for key, value := range r.pairs(a.value) {
			tags[types.String(key.Value)] = r.value(a.scope, value, declared.Tags, nil)
		}
		entity.Tags = types.NewRecord(tags)
	default:
		entity.Attributes = r.assignOne(entity.Attributes, declared.Shape, string(uid.ID), path, a)
	}
	a.scope.entities[uid] = entity
}

func (r *reader) completeEntity(at node, s *scope, uid types.EntityUID) {
	entity := s.entities[uid]
	entity.Attributes = r.complete(at, entity.Attributes, r.schema.Entities[uid.Type].Shape, r.entityDefaults[uid.Type], string(uid.ID))
	s.entities[uid] = entity
}

// namedEntities returns the entities, other than actions, that rules mention.
func namedEntities(rules *engine.Rules) (named []types.EntityUID) {
	for _, rule := range rules.All() {
		named = append(named, expr.Entities(expr.Condition(rule.Policy))...)
	}
	slices.SortFunc(named, expr.CompareUIDs)
	return slices.DeleteFunc(slices.Compact(named), func(uid types.EntityUID) bool {
		_, action := rules.Schema().Actions[uid]
		return action
	})
}

// reachable returns the entities that rules could read in a request, and the missing ones that
// its facts refer to.
func reachable(request engine.Request, named []types.EntityUID, all types.EntityGetter) (types.EntityMap, map[types.EntityUID]bool) {
	found, missing := types.EntityMap{}, map[types.EntityUID]bool{}
	queue := expr.AppendEntities([]types.EntityUID{request.Principal, request.Resource}, request.Context)
	for _, uid := range named {
		if _, ok := all.Get(uid); ok {
			queue = append(queue, uid)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if _, done := found[queue[0]]; done {
			continue
		}
		entity, ok := all.Get(queue[0])
		if !ok {
			missing[queue[0]] = true
			continue
		}
		found[queue[0]] = entity
		queue = slices.AppendSeq(queue, entity.Parents.All())
		queue = expr.AppendEntities(queue, entity.Attributes)
		queue = expr.AppendEntities(queue, entity.Tags)
	}
	return found, missing
}
