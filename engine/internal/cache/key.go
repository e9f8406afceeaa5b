package cache

import (
	"encoding/binary"
)

// keyPlan says what some rules can read of the facts. Facts with equal keys get equal results.
type keyPlan struct {
	slots []slot // the facts that are read, each after the one that holds it; the first is the root struct
	tests []test // the comparisons made of them
	whole []int  // the slots that are read in some other way, and so count with their whole value
}

type slot struct {
	owner int
	*field
}

// test is one comparison between the facts in two slots. An operand that is a literal has slot 0.
type test struct {
	left, right int
	holds       func(left, right address) bool
}

// appendKey appends which optional facts are present, how each test comes out, and the whole values.
func (p *keyPlan) appendKey(key []byte, facts address, element int) []byte {
	var room [96]address
	at := append(room[:0], facts)
	bits := bitWriter{bytes: key}
	for _, s := range p.slots[1:] {
		fact := s.in(at[s.owner], element)
		if at = append(at, fact); s.optional {
			bits = bits.write(fact != nil)
		}
	}
	for _, t := range p.tests {
		left, right := at[t.left], at[t.right]
		bits = bits.write(left != nil && right != nil && t.holds(left, right))
	}
	key = bits.bytes
	for _, i := range p.whole {
		if at[i] != nil {
			key = p.slots[i].appendValue(key, at[i])
		}
	}
	return key
}

func (f *field) appendValue(key []byte, at address) []byte {
	switch f.kind {
	case stringKind, stringsKind:
		key = binary.AppendUvarint(key, uint64(len(f.strings(at))))
		for _, s := range f.strings(at) {
			key = append(binary.AppendUvarint(key, uint64(len(s))), s...)
		}
	case entityKind, idsKind:
		key = binary.AppendUvarint(key, uint64(len(f.ids(at))))
		for _, id := range f.ids(at) {
			key = append(key, id[:]...)
		}
	default:
		key = binary.AppendVarint(key, f.number(at))
	}
	return key
}

type bitWriter struct {
	bytes []byte
	next  byte // the bit of the last byte to write next, or 0 if it is full
}

func (w bitWriter) write(bit bool) bitWriter {
	if w.next == 0 {
		w.bytes, w.next = append(w.bytes, 0), 1
	}
	if bit {
		w.bytes[len(w.bytes)-1] |= w.next
	}
	w.next <<= 1
	return w
}
