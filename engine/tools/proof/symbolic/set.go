package symbolic

import (
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// setOps has the operations on sets, and the existentials that they have made.
type setOps struct {
	st           *State
	existentials []*existential
}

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
	id           int
	element      func() Value // makes an unknown of the elements' type
	sort         sort         // of the elements, if they are atoms
	members      table
	existentials map[string]Bit
}

// An existential says whether some member of a set, of any size, passes a test. A witness stands for it.
type existential struct {
	set     *unknownSet
	test    func(Value) Bit
	found   Bit
	covered int // rows of the set
}

// Names returns the set of those names whose wire is true.
func (st *State) Names(members map[types.String]Bit) Value {
	var s set
	for _, name := range sorted(members) {
		s.items = append(s.items, Field{members[name], st.Literal(name)})
	}
	return s
}

func (ss *setOps) contains(s set, v Value) Bit {
	found := no
	for _, item := range s.items {
		found = ss.st.c.Or(found, ss.st.c.And(item.Present, ss.st.equal(item.Value, v)))
	}
	for _, p := range s.parts {
		found = ss.st.c.Or(found, ss.st.c.And(p.present, ss.member(p.unknownSet, v)))
	}
	return found
}

func (ss *setOps) member(s *unknownSet, v Value) Bit {
	if c, ok := v.(choice); ok {
		return ss.st.any(c, func(a *atom) Bit {
			if a.sort != s.sort {
				return no
			}
			return ss.st.lookupBit(&s.members, avoidMembers, a.value())
		})
	}
	return ss.st.lookupBit(&s.members, avoidMembers, v)
}

// exists returns whether any member of s passes test. Tests with the same key must be the same.
func (ss *setOps) exists(s set, key string, test func(Value) Bit) Bit {
	found := no
	for _, item := range s.items {
		found = ss.st.c.Or(found, ss.st.c.And(item.Present, test(item.Value)))
	}
	for _, p := range s.parts {
		if _, ok := p.existentials[key]; !ok {
			witness := p.element()
			p.existentials[key] = ss.st.c.And(ss.member(p.unknownSet, witness), test(witness))
			ss.existentials = append(ss.existentials, &existential{set: p.unknownSet, test: test, found: p.existentials[key]})
			ss.st.axiomsDone = false
		}
		found = ss.st.c.Or(found, ss.st.c.And(p.present, p.existentials[key]))
	}
	return found
}

// assertExistentials says that an existential is true if any known member passes its test.
func (ss *setOps) assertExistentials() {
	for _, s := range ss.existentials {
		for ; s.covered < len(s.set.members.rows) && !ss.st.exhausted(); s.covered++ {
			r := s.set.members.rows[s.covered]
			ss.st.c.Assert(ss.st.c.Implies(ss.st.c.And(r.result.Present, s.test(r.args[0])), s.found))
		}
	}
}

func (ss *setOps) subset(a, b set) Bit {
	return ss.exists(a, "outside"+keyOf(b), func(v Value) Bit { return ss.contains(b, v).Not() }).Not()
}

func (ss *setOps) overlap(a, b set) Bit {
	if len(b.parts) == 0 {
		a, b = b, a // a set of single items needs no witness
	}
	return ss.exists(a, "inside"+keyOf(b), func(v Value) Bit { return ss.contains(b, v) })
}

func (ss *setOps) isEmpty(s set) Bit {
	return ss.exists(s, "any", func(Value) Bit { return yes }).Not()
}

func (ss *setOps) choose(cond Bit, a, b set) set {
	var union set
	index := map[string]int{}
	add := func(cond Bit, s set) {
		for _, item := range s.items {
			item.Present = ss.st.c.And(cond, item.Present)
			if i, ok := index[keyOf(item.Value)]; ok {
				union.items[i].Present = ss.st.c.Or(union.items[i].Present, item.Present)
			} else {
				index[keyOf(item.Value)], union.items = len(union.items), append(union.items, item)
			}
		}
		for _, p := range s.parts {
			union.parts = append(union.parts, part{ss.st.c.And(cond, p.present), p.unknownSet})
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
