package symbolic

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/tools/proof/circuit"
)

// An atom is a string, an IP address or an entity: something that matters only by what it equals.
// Each atom of a sort has a code of its own. A literal always has that code, and an unknown may
// take any, so there are enough codes for all to differ.
type atom struct {
	id      int
	sort    sort
	literal types.Value // nil for an unknown
	code    circuit.Word
	// given says that the request names this entity, and so brings its attributes.
	given bool
	// first and last are the bytes at the ends of an unknown string, from the outside in, as far as
	// patterns look. Past the string's other end they are a byte that no pattern has.
	first, last []circuit.Word
}

const codeWidth = 16

// A sort is an entity type or one of the two below, which no entity type can be called.
type sort string

const (
	text    sort = "a string"
	address sort = "an address"
)

func (s sort) isEntity() bool { return s != text && s != address }

func (st *State) newAtom(s sort, literal types.Value) *atom {
	code := int64(len(st.atoms[s]))
	if code >= 1<<codeWidth {
		st.err = errTooManyNames
	}
	st.serial++
	a := &atom{id: st.serial, sort: s, literal: literal}
	if literal != nil {
		a.code = circuit.ConstWord(code, codeWidth)
	} else {
		var inputs []Bit
		a.code, inputs = st.c.InputWord(code, codeWidth)
		st.c.PreferFalse(avoidAliases, inputs...)
	}
	st.atoms[s] = append(st.atoms[s], a)
	st.axiomsDone = false
	return a
}

func (st *State) literalAtom(v types.Value) *atom {
	if st.literals[v] == nil {
		s := text
		switch v := v.(type) {
		case types.EntityUID:
			s = sort(v.Type)
		case types.IPAddr:
			s = address
		}
		st.literals[v] = st.newAtom(s, v)
	}
	return st.literals[v]
}

func (st *State) sameAtom(a, b *atom) Bit {
	if a == b || a.sort != b.sort || a.literal != nil && b.literal != nil {
		return circuit.Const(a == b)
	}
	if a.id > b.id {
		a, b = b, a
	}
	same, ok := st.same[[2]*atom{a, b}]
	if !ok {
		same = st.c.Equal(a.code, b.code)
		st.same[[2]*atom{a, b}] = same
	}
	return same
}

// A choice is one of several atoms. Exactly one option applies.
type choice []option

type option struct {
	when Bit
	atom *atom
}

func (a *atom) value() choice { return choice{{yes, a}} }

// any returns whether the chosen atom passes test.
func (st *State) any(c choice, test func(*atom) Bit) Bit {
	result := no
	for _, o := range c {
		result = st.c.Or(result, st.c.And(o.when, test(o.atom)))
	}
	return result
}

// sameChoice returns whether a and b are the same atom. A literal is compared with no other literal,
// as both may have thousands.
func (st *State) sameChoice(a, b choice) Bit {
	if len(a) == 1 && len(b) == 1 {
		return st.sameAtom(a[0].atom, b[0].atom)
	}
	literals, unknowns := map[*atom]Bit{}, choice{}
	for _, o := range b {
		if o.atom.literal != nil {
			literals[o.atom] = o.when
		} else {
			unknowns = append(unknowns, o)
		}
	}
	return st.any(a, func(x *atom) Bit {
		others, same := b, no
		if x.literal != nil {
			others = unknowns
		}
		if when, ok := literals[x]; ok {
			same = when
		}
		return st.c.Or(same, st.any(others, func(y *atom) Bit { return st.sameAtom(x, y) }))
	})
}

// pick returns what get gives for the chosen atom.
func (st *State) pick(c choice, get func(*atom) Field) Field {
	result := get(c[0].atom)
	for _, o := range c[1:] {
		result = st.ifField(o.when, get(o.atom), result)
	}
	return result
}

func (st *State) ifChoice(cond Bit, a, b choice) choice {
	var merged choice
	index := map[*atom]int{}
	add := func(cond Bit, c choice) {
		for _, o := range c {
			o.when = st.c.And(cond, o.when)
			if i, ok := index[o.atom]; ok {
				merged[i].when = st.c.Or(merged[i].when, o.when)
			} else {
				index[o.atom], merged = len(merged), append(merged, o)
			}
		}
	}
	add(cond, a)
	add(cond.Not(), b)
	return merged
}

func (c choice) writeKey(key *strings.Builder) {
	key.WriteByte('<')
	for _, o := range c {
		writeInts(key, int(o.when), o.atom.id)
	}
}

// as returns v if its atoms are all of the wanted kind.
func as(v Value, wanted func(sort) bool) (choice, bool) {
	c, ok := v.(choice)
	return c, ok && !slices.ContainsFunc(c, func(o option) bool { return !wanted(o.atom.sort) })
}
