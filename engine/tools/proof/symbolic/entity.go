package symbolic

import (
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// Store is what one set of rules knows of entities before any request. A request may add optional
// attributes to a listed entity, but is taken not to contradict it, nor to give it parents.
type Store struct {
	schema  *resolved.Schema
	listed  types.EntityMap
	bySort  map[sort][]types.Entity
	strict  bool
	digests map[sort]string
}

// NewStore returns the store with this schema and these entities. strict says that asking about
// an entity that is missing may be an error, where plain Cedar answers false.
func NewStore(schema *resolved.Schema, strict bool, entities ...types.EntityMap) *Store {
	s := &Store{schema: schema, listed: types.EntityMap{}, bySort: map[sort][]types.Entity{}, strict: strict, digests: map[sort]string{}}
	for _, m := range entities {
		maps.Copy(s.listed, m)
	}
	for _, uid := range slices.SortedFunc(maps.Keys(s.listed), expr.CompareUIDs) {
		s.bySort[sort(uid.Type)] = append(s.bySort[sort(uid.Type)], s.listed[uid])
	}
	return s
}

// candidates returns the listed entities that a may be.
func (s *Store) candidates(a *atom) []types.Entity {
	uid, isLiteral := a.literal.(types.EntityUID)
	if !isLiteral {
		return s.bySort[a.sort]
	}
	if entity, ok := s.listed[uid]; ok {
		return []types.Entity{entity}
	}
	return nil
}

// View is a state as seen with one of its stores.
type View struct {
	*State
	Store *Store
}

func (st *State) is(a *atom, uid types.EntityUID) Bit { return st.sameAtom(a, st.literalAtom(uid)) }

// isListed returns whether any store lists a.
func (st *State) isListed(a *atom) Bit {
	listed := no
	for _, store := range st.stores {
		listed = st.c.Or(listed, st.isAmong(a, store.candidates(a)))
	}
	return listed
}

func (st *State) isAmong(a *atom, candidates []types.Entity) Bit {
	return st.stored(a, candidates, func(types.Entity) Field { return Field{Present: yes} }).Present
}

type attribute struct {
	owner sort
	name  types.String
}

// Select returns an attribute of a record or entity. It reports false for other values.
func (v View) Select(owner Value, name types.String) (Field, bool) {
	if r, ok := owner.(Record); ok {
		return r.Get(name), true
	}
	entity, ok := as(owner, sort.isEntity)
	if !ok {
		return absent, false
	}
	return v.pick(entity, func(a *atom) Field {
		t := types.EntityType(a.sort)
		declared, ok := v.Store.schema.Entities[t].Shape[name]
		if !ok {
			return absent
		}
		f := v.lookup(tableFor(v.attributes, attribute{a.sort, name}), func() Field {
			preferred, _ := v.defaults[t].Get(name)
			return v.fresh(v.schema.Entities[t].Shape[name], preferred, true)
		}, a.value())
		f = Field{v.c.And(f.Present, v.isMissing(a).Not()), Project(f.Value, declared.Type)}
		stored := v.stored(a, v.Store.candidates(a), func(listed types.Entity) Field {
			if value, ok := listed.Attributes.Get(name); ok {
				return Field{yes, v.Literal(value)}
			}
			return absent
		})
		return v.ifField(stored.Present, Field{yes, stored.Value}, f)
	}), true
}

// stored returns what get gives for the candidate that a is, and is absent if a is none. It halves
// the candidates, since adding them one by one would take gates for each pair.
func (st *State) stored(a *atom, candidates []types.Entity, get func(types.Entity) Field) Field {
	switch len(candidates) {
	case 0:
		return absent
	case 1:
		f := get(candidates[0])
		return Field{st.c.And(st.is(a, candidates[0].UID), f.Present), f.Value}
	}
	half := len(candidates) / 2
	left, right := st.stored(a, candidates[:half], get), st.stored(a, candidates[half:], get)
	return Field{st.c.Or(left.Present, right.Present), st.ifValue(left.Present, left.Value, right.Value)}
}

// tag returns an entity's tag. It reports false unless given an entity and a string.
func (v View) tag(owner, key Value) (Field, bool) {
	entity, isEntity := as(owner, sort.isEntity)
	if _, isText := as(key, func(s sort) bool { return s == text }); !isEntity || !isText {
		return absent, false
	}
	return v.pick(entity, func(a *atom) Field {
		t := types.EntityType(a.sort)
		if v.Store.schema.Entities[t].Tags == nil {
			return absent
		}
		f := v.lookup(tableFor(v.tags, a.sort), func() Field {
			return v.fresh(resolved.Attribute{Type: v.schema.Entities[t].Tags, Optional: true}, nil, true)
		}, a.value(), key)
		f = Field{v.c.And(f.Present, v.isMissing(a).Not()), Project(f.Value, v.Store.schema.Entities[t].Tags)}
		candidates := v.Store.candidates(a)
		stored := v.stored(a, candidates, func(listed types.Entity) Field {
			tag := absent
			for _, name := range sorted(listed.Tags.Map()) {
				value, _ := listed.Tags.Get(name)
				tag = v.ifField(v.equal(key, v.Literal(name)), Field{yes, v.Literal(value)}, tag)
			}
			return tag
		})
		return v.ifField(v.isAmong(a, candidates), stored, f)
	}), true
}

// whenAbsent returns whether a is an entity that may be missing from this view, and test says so.
func (v View) whenAbsent(a *atom, test func(*absence) Bit) Bit {
	v.presence.noteInspected(a)
	if a.literal != nil && v.isListed(a) == no {
		return test(v.presence.absenceOf(a))
	}
	result := no
	for _, store := range v.stores {
		for _, entity := range store.candidates(a) {
			if _, here := v.Store.listed[entity.UID]; !here {
				result = v.c.Or(result, v.c.And(v.is(a, entity.UID), test(v.presence.absenceOf(v.literalAtom(entity.UID)))))
			}
		}
	}
	return result
}

func (v View) isMissing(a *atom) Bit {
	return v.whenAbsent(a, func(x *absence) Bit { return x.missing })
}

// FailsOn returns whether any use of owner is an error, because it is a missing entity.
func (v View) FailsOn(owner Value) Bit {
	entity, ok := as(owner, sort.isEntity)
	if !ok || !v.Store.strict {
		return no
	}
	return v.any(entity, func(a *atom) Bit {
		if len(v.Store.schema.Entities[types.EntityType(a.sort)].Shape) == 0 {
			return no
		}
		return v.whenAbsent(a, func(x *absence) Bit { return v.c.And(x.missing, x.tolerated.Not()) })
	})
}

// TypeOf returns the type of v, if it is an entity.
func TypeOf(v Value) (types.EntityType, bool) {
	entity, ok := as(v, sort.isEntity)
	if !ok {
		return "", false
	}
	return types.EntityType(entity[0].atom.sort), true
}
