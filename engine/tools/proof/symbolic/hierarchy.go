package symbolic

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/internal/sets"
	"example.com/assent/engine/tools/proof/circuit"
)

// hierarchy is what the request's own entities say about who is in whom. It is transitive and has
// no cycles. Each view adds the parents that its store lists.
type hierarchy struct {
	st    *State
	known map[[2]*atom]Bit
	edges []edge
	lower []*atom         // each atom that is the child of an edge
	done  []int           // for each of those, how many edges its axioms cover
	above map[sort][]sort // the sorts that can be ancestors
}

// An edge says whether ancestor is strictly above child.
type edge struct {
	child, ancestor *atom
	holds           Bit
}

func (h *hierarchy) sortsAbove(s sort) []sort {
	above, known := h.above[s]
	if !known {
		parents := func(t types.EntityType) []types.EntityType { return h.st.schema.Entities[t].ParentTypes }
		for _, ancestor := range sets.Ancestors(types.EntityType(s), parents) {
			above = append(above, sort(ancestor))
		}
		h.above[s] = above
	}
	return above
}

// reaches returns whether the parents that the request gives lead from child to ancestor.
func (h *hierarchy) reaches(child, ancestor *atom) Bit {
	if child == ancestor || !slices.Contains(h.sortsAbove(child.sort), ancestor.sort) {
		return no
	}
	if holds, ok := h.known[[2]*atom{child, ancestor}]; ok {
		return holds
	}
	holds := h.st.c.Or(h.st.isListed(child), h.st.sameAtom(child, ancestor)).Not()
	if holds != no {
		if child.literal != nil {
			h.st.presence.noteInspected(child)
			holds = h.st.c.And(holds, h.st.presence.absenceOf(child).missing.Not())
		}
		holds = h.st.c.And(holds, h.st.flag(avoidAncestors))
		h.st.axiomsDone = false
		h.edges = append(h.edges, edge{child, ancestor, holds})
		if !slices.Contains(h.lower, child) {
			h.lower, h.done = append(h.lower, child), append(h.done, 0)
		}
	}
	h.known[[2]*atom{child, ancestor}] = holds
	return holds
}

// assertTransitivity says that whatever is in the child of an edge is in its ancestor. Since nothing
// reaches itself, that also rules out cycles.
func (h *hierarchy) assertTransitivity() {
	for i, a := range h.lower {
		for ; h.done[i] < len(h.edges) && !h.st.exhausted(); h.done[i]++ {
			e := h.edges[h.done[i]]
			if via := h.st.c.And(h.atOrReaches(a, e.child), e.holds); via != no && a != e.child {
				h.st.c.Assert(h.st.c.Implies(via, h.reaches(a, e.ancestor)))
			}
		}
	}
}

// refine asserts that edges between the same entities agree, where a model has them differ.
// Asserted for all pairs beforehand, that would be most of the circuit.
func (h *hierarchy) refine(m *circuit.Model) {
	first := map[[2]code]edge{}
	for _, e := range h.edges {
		ends := [2]code{codeOf(m, e.child), codeOf(m, e.ancestor)}
		if twin, ok := first[ends]; !ok {
			first[ends] = e
		} else if m.Holds(e.holds) != m.Holds(twin.holds) {
			h.st.c.Assert(h.st.c.Ands(h.st.sameAtom(e.child, twin.child), h.st.sameAtom(e.ancestor, twin.ancestor), h.st.c.Xor(e.holds, twin.holds)).Not())
		}
	}
}

func (h *hierarchy) atOrReaches(child, ancestor *atom) Bit {
	return h.st.c.Or(h.st.sameAtom(child, ancestor), h.reaches(child, ancestor))
}

// in returns whether an entity is in another, or in any of a set.
func (v View) in(left, right Value) Field {
	child, ok := as(left, sort.isEntity)
	if !ok {
		return absent
	}
	inOne := func(value Value) Bit {
		ancestor, ok := as(value, sort.isEntity)
		if !ok && value != nil {
			v.err = errMixedTypes
		}
		return v.any(child, func(a *atom) Bit {
			return v.any(ancestor, func(b *atom) Bit { return v.within(a, b, nil) })
		})
	}
	var holds, itself Bit
	if s, ok := right.(set); ok {
		holds, itself = v.sets.exists(s, "above"+v.parentsKey(child)+keyOf(child), inOne), no
		if v.FailsOn(child) != no {
			itself = v.sets.contains(s, child)
		}
	} else if _, ok := as(right, sort.isEntity); ok {
		holds, itself = inOne(right), v.equal(child, right)
	} else {
		return absent
	}
	return Field{v.c.Or(itself, v.FailsOn(child).Not()), boolean(holds)}
}

// within returns whether child is ancestor or below it, by any mix of the request's parents and the
// store's. path has the entities at which the way so far left the store.
func (v View) within(child, ancestor *atom, path []*atom) Bit {
	holds := v.hierarchy.atOrReaches(child, ancestor)
	through := v.Store.candidates(child)
	if v.isListed(child) != yes {
		for _, s := range v.hierarchy.sortsAbove(child.sort) {
			through = slices.Concat(through, v.Store.bySort[s])
		}
	}
	for _, listed := range through {
		above := no
		for _, uid := range v.Store.ancestors(listed) {
			a := v.literalAtom(uid)
			above = v.c.Or(above, v.sameAtom(a, ancestor))
			if len(v.hierarchy.sortsAbove(a.sort)) > 0 && v.isListed(a) == no && !slices.Contains(path, a) {
				above = v.c.Or(above, v.within(a, ancestor, append(slices.Clip(path), a)))
			}
		}
		if above != no {
			holds = v.c.Or(holds, v.c.And(v.hierarchy.atOrReaches(child, v.literalAtom(listed.UID)), above))
		}
		if v.exhausted() {
			break
		}
	}
	return holds
}

// ancestors returns what the store's own parents lead to.
func (s *Store) ancestors(entity types.Entity) []types.EntityUID {
	return sets.Ancestors(entity.UID, func(uid types.EntityUID) []types.EntityUID {
		return slices.SortedFunc(s.listed[uid].Parents.All(), expr.CompareUIDs)
	})
}

// parentsKey returns a text that views share if they give child the same ancestors. Those then share
// their existentials, and with them the gates of all unchanged rules.
func (v View) parentsKey(child choice) string {
	var key strings.Builder
	for _, o := range child {
		for _, s := range append([]sort{o.atom.sort}, v.hierarchy.sortsAbove(o.atom.sort)...) {
			key.WriteString(v.Store.digestOfParents(s))
		}
	}
	return key.String()
}

func (s *Store) digestOfParents(of sort) string {
	if s.digests[of] == "" {
		digest := sha256.New()
		for _, entity := range s.bySort[of] {
			digest.Write(fmt.Appendln(nil, entity.UID, s.ancestors(entity)))
		}
		s.digests[of] = string(digest.Sum(nil))
	}
	return s.digests[of]
}

// stepToward returns the one of first from which the fewest parents lead to goal. One of them must.
func (h *hierarchy) stepToward(first []types.EntityType, goal types.EntityType) types.EntityType {
	type way struct{ first, last types.EntityType }
	var queue []way
	for _, t := range first {
		queue = append(queue, way{t, t})
	}
	for i := 0; ; i++ {
		if queue[i].last == goal {
			return queue[i].first
		}
		for _, parent := range h.st.schema.Entities[queue[i].last].ParentTypes {
			if next := (way{queue[i].first, parent}); !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
}
