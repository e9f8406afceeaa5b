package symbolic

import (
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// Source is what one set of rules knows of entities before any request. A request may add optional
// attributes to a listed entity, but is taken not to contradict it, nor to give it parents.
type Source struct {
	schema  *resolved.Schema
	listed  types.EntityMap
	bySort  map[sort][]types.Entity
	strict  bool
	digests map[sort]string
}

// NewSource returns the source with this schema and these entities. strict says that asking about
// an entity that is missing may be an error, where plain Cedar answers false.
func NewSource(schema *resolved.Schema, strict bool, entities ...types.EntityMap) *Source {
	s := &Source{schema: schema, listed: types.EntityMap{}, bySort: map[sort][]types.Entity{}, strict: strict, digests: map[sort]string{}}
	for _, m := range entities {
		maps.Copy(s.listed, m)
	}
	for _, uid := range slices.SortedFunc(maps.Keys(s.listed), byID) {
		s.bySort[sort(uid.Type)] = append(s.bySort[sort(uid.Type)], s.listed[uid])
	}
	return s
}

func byID(a, b types.EntityUID) int {
	if a.Type != b.Type {
		return strings.Compare(string(a.Type), string(b.Type))
	}
	return strings.Compare(string(a.ID), string(b.ID))
}

// candidates returns the listed entities that a may be.
func (s *Source) candidates(a *atom) []types.Entity {
	uid, isLiteral := a.literal.(types.EntityUID)
	if !isLiteral {
		return s.bySort[a.sort]
	}
	if entity, ok := s.listed[uid]; ok {
		return []types.Entity{entity}
	}
	return nil
}

// View is a world as seen with one of its sources.
type View struct {
	*World
	Source *Source
}

func (w *World) is(a *atom, uid types.EntityUID) Bit { return w.sameAtom(a, w.literalAtom(uid)) }

// isListed returns whether any source lists a.
func (w *World) isListed(a *atom) Bit {
	listed := no
	for _, source := range w.sources {
		listed = w.Or(listed, w.isAmong(a, source.candidates(a)))
	}
	return listed
}

func (w *World) isAmong(a *atom, candidates []types.Entity) Bit {
	return w.stored(a, candidates, func(types.Entity) Field { return Field{Present: yes} }).Present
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
		declared, ok := v.Source.schema.Entities[t].Shape[name]
		if !ok {
			return absent
		}
		f := v.lookup(tableFor(v.attributes, attribute{a.sort, name}), func() Field {
			usual, _ := v.usual[t].Get(name)
			return v.fresh(v.schema.Entities[t].Shape[name], usual, true)
		}, a.value())
		f = Field{v.And(f.Present, v.isMissing(a).Not()), Narrow(f.Value, declared.Type)}
		stored := v.stored(a, v.Source.candidates(a), func(listed types.Entity) Field {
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
func (w *World) stored(a *atom, candidates []types.Entity, get func(types.Entity) Field) Field {
	switch len(candidates) {
	case 0:
		return absent
	case 1:
		f := get(candidates[0])
		return Field{w.And(w.is(a, candidates[0].UID), f.Present), f.Value}
	}
	half := len(candidates) / 2
	left, right := w.stored(a, candidates[:half], get), w.stored(a, candidates[half:], get)
	return Field{w.Or(left.Present, right.Present), w.ifValue(left.Present, left.Value, right.Value)}
}

// tag returns an entity's tag. It reports false unless given an entity and a string.
func (v View) tag(owner, key Value) (Field, bool) {
	entity, isEntity := as(owner, sort.isEntity)
	if _, isText := as(key, func(s sort) bool { return s == text }); !isEntity || !isText {
		return absent, false
	}
	return v.pick(entity, func(a *atom) Field {
		t := types.EntityType(a.sort)
		if v.Source.schema.Entities[t].Tags == nil {
			return absent
		}
		f := v.lookup(tableFor(v.tags, a.sort), func() Field {
			return v.fresh(resolved.Attribute{Type: v.schema.Entities[t].Tags, Optional: true}, nil, true)
		}, a.value(), key)
		f = Field{v.And(f.Present, v.isMissing(a).Not()), Narrow(f.Value, v.Source.schema.Entities[t].Tags)}
		candidates := v.Source.candidates(a)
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

// An absence is about an entity that a rule or another source names, and that a request therefore
// need not bring.
type absence struct {
	entity  *atom
	missing Bit
	excused Bit // whether a strict source lets that pass, as it does for the parent of another entity
	settled int // atoms of the entity's sort
}

func (w *World) absenceOf(entity *atom) *absence {
	for _, a := range w.absences {
		if a.entity == entity {
			return a
		}
	}
	a := &absence{entity: entity, missing: w.flag(avoidMissing), excused: no}
	for _, declared := range w.schema.Entities {
		if a.excused == no && slices.Contains(declared.ParentTypes, types.EntityType(entity.sort)) {
			a.excused = w.flag(avoidGuesses)
		}
	}
	w.absences, w.settled = append(w.absences, a), false
	return a
}

// settleAbsences says that an entity which the request itself names is there, unless a source is
// supposed to have it.
func (w *World) settleAbsences() {
	for _, a := range w.absences {
		if w.isListed(a.entity) == yes {
			continue
		}
		for atoms := w.atoms[a.entity.sort]; a.settled < len(atoms); a.settled++ {
			if other := atoms[a.settled]; other.given {
				w.Assert(w.And(a.missing, w.sameAtom(a.entity, other)).Not())
			}
		}
	}
}

// whenAbsent returns whether a is an entity that may be missing from this view, and test says so.
func (v View) whenAbsent(a *atom, test func(*absence) Bit) Bit {
	v.noteInspected(a)
	if a.literal != nil && v.isListed(a) == no {
		return test(v.absenceOf(a))
	}
	result := no
	for _, source := range v.sources {
		for _, entity := range source.candidates(a) {
			if _, here := v.Source.listed[entity.UID]; !here {
				result = v.Or(result, v.And(v.is(a, entity.UID), test(v.absenceOf(v.literalAtom(entity.UID)))))
			}
		}
	}
	return result
}

func (w *World) noteInspected(a *atom) {
	if a.literal != nil && !slices.Contains(w.inspected, a) {
		w.inspected = append(w.inspected, a)
	}
}

func (v View) isMissing(a *atom) Bit {
	return v.whenAbsent(a, func(x *absence) Bit { return x.missing })
}

// Refuses returns whether merely looking at owner is an error, because it is a missing entity.
func (v View) Refuses(owner Value) Bit {
	entity, ok := as(owner, sort.isEntity)
	if !ok || !v.Source.strict {
		return no
	}
	return v.any(entity, func(a *atom) Bit {
		if len(v.Source.schema.Entities[types.EntityType(a.sort)].Shape) == 0 {
			return no
		}
		return v.whenAbsent(a, func(x *absence) Bit { return v.And(x.missing, x.excused.Not()) })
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
