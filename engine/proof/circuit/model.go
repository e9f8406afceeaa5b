package circuit

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-air/gini/z"
)

// Model gives every wire a value. An input that no question has depended on is false.
type Model struct {
	circuit *Circuit
	values  []int8 // by wire: 1, -1, or 0 until it is worked out
}

func (c *Circuit) model() *Model {
	m := &Model{circuit: c, values: make([]int8, c.Len())}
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

// A wish is a group of wires that the simplest model has all false.
type wish struct {
	rank  int
	wires []Bit
}

// Avoid asks [Circuit.Simplest] to keep the wires false, all of them or else never mind which.
// Lower ranks are served first, and within a rank the earlier call.
func (c *Circuit) Avoid(rank int, wires ...Bit) {
	c.wishes = append(c.wishes, wish{rank, wires})
}

// Simplest improves on m, a model of the goals, until it grants every wish of [Circuit.Avoid]
// that it can. When ctx ends it returns the best so far.
func (c *Circuit) Simplest(ctx context.Context, m *Model, goals ...Bit) *Model {
	slices.SortStableFunc(c.wishes, func(a, b wish) int { return cmp.Compare(a.rank, b.rank) })
	var groups [][]Bit
	for _, w := range c.wishes {
		// An input that the solver never saw is false already.
		wires := slices.DeleteFunc(slices.Clone(w.wires), func(b Bit) bool {
			left, _ := c.Ins(b)
			return left == z.LitNull && !c.isLoaded(b)
		})
		if len(wires) > 0 {
			groups = append(groups, wires)
		}
	}
	m, _ = c.Without(ctx, m, goals, groups)
	return m
}

// Without improves on m, a model of the goals, by making each group of wires false, in order, where
// that is still possible. It also returns the goals with what it achieved added to them.
func (c *Circuit) Without(ctx context.Context, m *Model, goals []Bit, groups [][]Bit) (*Model, []Bit) {
	wanted, granted := slices.Clip(goals), true
	for _, wires := range groups {
		for _, b := range wires {
			wanted = append(wanted, b.Not())
			granted = granted && !m.Holds(b)
		}
	}
	if granted {
		return m, wanted
	}
	better, err := c.Solve(ctx, wanted...)
	switch {
	case better != nil:
		return better, wanted
	case err != nil || len(groups) == 1:
		return m, goals
	}
	// Few wishes conflict with the goals, and halving finds them in few questions.
	half := len(groups) / 2
	m, goals = c.Without(ctx, m, goals, groups[:half])
	return c.Without(ctx, m, goals, groups[half:])
}
