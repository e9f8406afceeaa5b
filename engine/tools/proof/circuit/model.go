package circuit

import (
	"slices"

	"github.com/go-air/gini/z"
)

// Model gives every wire a value. An input that no question has depended on is false.
type Model struct {
	circuit *Circuit
	values  []int8 // by wire: 1, -1, or 0 until it is worked out
	axioms  int    // how many there were when it was found
}

func (c *Circuit) model() *Model {
	m := &Model{circuit: c, values: make([]int8, c.Len()), axioms: c.stated}
	for wire, lit := range c.loaded {
		if lit != z.LitNull {
			m.set(z.Var(wire), c.solver.Value(lit))
		}
	}
	return m
}

func (m *Model) set(wire z.Var, value bool) {
	m.values[wire] = -1
	if value {
		m.values[wire] = 1
	}
}

// Holds reports whether b is true.
func (m *Model) Holds(b Bit) bool {
	if missing := m.circuit.Len() - len(m.values); missing > 0 {
		m.values = append(m.values, make([]int8, missing)...)
	}
	if m.values[b.Var()] == 0 {
		left, right := m.circuit.Ins(b)
		m.set(b.Var(), left != z.LitNull && m.Holds(left) && m.Holds(right))
	}
	return (m.values[b.Var()] == 1) == b.IsPos()
}

func (m *Model) satisfies(goals []Bit) bool {
	return !slices.ContainsFunc(goals, func(b Bit) bool { return !m.Holds(b) })
}

// Int returns the value of w, read as a signed number of 64 bits or an unsigned one of fewer.
func (m *Model) Int(w Word) int64 {
	var n int64
	for i, b := range w {
		if m.Holds(b) {
			n |= 1 << i
		}
	}
	return n
}
