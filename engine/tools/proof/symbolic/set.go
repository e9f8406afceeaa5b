package symbolic

import (
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// A set is a union of single items and of unknown sets, each of which counts only while present.
type set struct {
	items []Field
	parts []part
}

type part struct {
	present Bit
	*unknownSet
}

// An unknownSet may have any size. Its table says what it answered about the values that were asked.
type unknownSet struct {
	id       int
	element  func() Value // makes an unknown of the elements' type
	sort     sort         // of the elements, if they are atoms
	members  table
	searches map[string]Bit
}

// A search says whether some member of a set passes a test. If one does, the witness is such a
// member, and that is all that it takes to speak of sets of any size.
type search struct {
	set     *unknownSet
	test    func(Value) Bit
	found   Bit
	settled int // rows of the set
}

// Names returns the set of those names whose wire is true.
func (w *World) Names(members map[types.String]Bit) Value {
	var s set
	for _, name := range sorted(members) {
		s.items = append(s.items, Field{members[name], w.Literal(name)})
	}
	return s
}

func (w *World) contains(s set, v Value) Bit {
	found := no
	for _, item := range s.items {
		found = w.Or(found, w.And(item.Present, w.equal(item.Value, v)))
	}
	for _, p := range s.parts {
		found = w.Or(found, w.And(p.present, w.member(p.unknownSet, v)))
	}
	return found
}

func (w *World) member(s *unknownSet, v Value) Bit {
	if c, ok := v.(choice); ok {
		return w.any(c, func(a *atom) Bit {
			if a.sort != s.sort {
				return no
			}
			return w.relate(&s.members, avoidMembers, a.value())
		})
	}
	return w.relate(&s.members, avoidMembers, v)
}

// some returns whether any member of s passes test. Tests with the same key must be the same.
func (w *World) some(s set, key string, test func(Value) Bit) Bit {
	found := no
	for _, item := range s.items {
		found = w.Or(found, w.And(item.Present, test(item.Value)))
	}
	for _, p := range s.parts {
		if _, ok := p.searches[key]; !ok {
			witness := p.element()
			p.searches[key] = w.And(w.member(p.unknownSet, witness), test(witness))
			w.searches = append(w.searches, &search{set: p.unknownSet, test: test, found: p.searches[key]})
			w.settled = false
		}
		found = w.Or(found, w.And(p.present, p.searches[key]))
	}
	return found
}

// settleSearches says that a search overlooks no member.
func (w *World) settleSearches() {
	for _, s := range w.searches {
		for ; s.settled < len(s.set.members.rows) && !w.exhausted(); s.settled++ {
			r := s.set.members.rows[s.settled]
			w.Assert(w.Implies(w.And(r.result.Present, s.test(r.args[0])), s.found))
		}
	}
}

func (w *World) subset(a, b set) Bit {
	return w.some(a, "outside"+keyOf(b), func(v Value) Bit { return w.contains(b, v).Not() }).Not()
}

func (w *World) overlap(a, b set) Bit {
	if len(b.parts) == 0 {
		a, b = b, a // a set of single items needs no witness
	}
	return w.some(a, "inside"+keyOf(b), func(v Value) Bit { return w.contains(b, v) })
}

func (w *World) isEmpty(s set) Bit {
	return w.some(s, "any", func(Value) Bit { return yes }).Not()
}

func (w *World) ifSet(cond Bit, a, b set) set {
	var union set
	index := map[string]int{}
	add := func(cond Bit, s set) {
		for _, item := range s.items {
			item.Present = w.And(cond, item.Present)
			if i, ok := index[keyOf(item.Value)]; ok {
				union.items[i].Present = w.Or(union.items[i].Present, item.Present)
			} else {
				index[keyOf(item.Value)], union.items = len(union.items), append(union.items, item)
			}
		}
		for _, p := range s.parts {
			union.parts = append(union.parts, part{w.And(cond, p.present), p.unknownSet})
		}
	}
	add(cond, a)
	add(cond.Not(), b)
	return union
}

func (s set) writeKey(key *strings.Builder) {
	key.WriteByte('[')
	for _, item := range s.items {
		item.writeKey(key)
	}
	for _, p := range s.parts {
		writeInts(key, int(p.present), p.id)
	}
}
