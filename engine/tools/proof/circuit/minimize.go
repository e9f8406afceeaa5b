package circuit

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-air/gini/z"
)

// A preference is a soft constraint: a group of wires that should all be false.
type preference struct {
	rank  int
	wires []Bit
}

// PreferFalse asks [Circuit.Minimize] to make all the wires false. If it cannot, they may be anything.
// Lower ranks take precedence, and within a rank the earlier call.
func (c *Circuit) PreferFalse(rank int, wires ...Bit) {
	c.preferences = append(c.preferences, preference{rank, wires})
}

// PreferSmall is [Circuit.PreferFalse] for the inputs of a word. If they cannot all be false, they are to
// be the least number that they can.
func (c *Circuit) PreferSmall(rank int, inputs []Bit) {
	c.PreferFalse(rank, inputs...)
	for _, digit := range slices.Backward(inputs) {
		c.digits = append(c.digits, digit)
	}
}

// Minimize improves on m, a model of the goals, until no further preference can be met without
// dropping another. When ctx ends it returns the best so far.
func (c *Circuit) Minimize(ctx context.Context, m *Model, goals ...Bit) *Model {
	slices.SortStableFunc(c.preferences, func(a, b preference) int { return cmp.Compare(a.rank, b.rank) })
	for _, goal := range goals {
		c.load(goal)
	}
	// A new axiom can make more inputs relevant.
	for stated := -1; stated != len(c.axioms); {
		stated = c.stated
		var groups [][]Bit
		for _, p := range c.preferences {
			if wires := c.relevant(p.wires); len(wires) > 0 {
				groups = append(groups, wires)
			}
		}
		better, kept := c.satisfyMost(ctx, goals, groups)
		if better == nil {
			break
		}
		m, _ = c.Falsify(ctx, better, kept, c.relevant(c.digits))
	}
	c.remember(m)
	return m
}

// relevant leaves out the inputs that the solver never saw, which are false already.
func (c *Circuit) relevant(wires []Bit) []Bit {
	return slices.DeleteFunc(slices.Clone(wires), func(b Bit) bool {
		left, _ := c.Ins(b)
		return left == z.LitNull && !c.isLoaded(b)
	})
}

// satisfyMost assumes all groups false, and drops the last one in the unsatisfiable core until the
// rest can be met. It returns a model, and the goals with the preferences that it meets.
func (c *Circuit) satisfyMost(ctx context.Context, goals []Bit, groups [][]Bit) (*Model, []Bit) {
	dropped := make([]bool, len(groups))
	wanted := func() []Bit {
		all := slices.Clip(goals)
		for i, wires := range groups {
			for _, b := range wires {
				if !dropped[i] {
					all = append(all, b.Not())
				}
			}
		}
		return all
	}
	m, err := c.search(ctx, wanted())
	for ; m == nil; m, err = c.search(ctx, wanted()) {
		if err != nil {
			return nil, nil
		}
		core := map[z.Lit]bool{}
		for _, lit := range c.solver.Why(nil) {
			core[lit] = true
		}
		last := len(groups) - 1
		for last >= 0 && (dropped[last] || !slices.ContainsFunc(groups[last], func(b Bit) bool { return core[c.load(b.Not())] })) {
			last--
		}
		if last < 0 {
			return nil, nil
		}
		dropped[last] = true
	}
	// Dropping one group may have made room for another that was dropped before.
	for i, wires := range groups {
		if !dropped[i] {
			continue
		}
		if dropped[i] = false; slices.ContainsFunc(wires, m.Holds) {
			if better, _ := c.search(ctx, wanted()); better != nil {
				m = better
			} else {
				dropped[i] = true
			}
		}
	}
	return m, wanted()
}

// FalsifyMost is [Circuit.Falsify] for many wires of which few must stay true. The order in which it
// makes them false is less strict, and it takes a few calls of the solver, not one for each wire.
func (c *Circuit) FalsifyMost(ctx context.Context, m *Model, goals, wires []Bit) (*Model, []Bit) {
	var groups [][]Bit
	holding := 0
	for i, b := range wires {
		if b != False {
			groups = append(groups, wires[i:i+1])
		}
		if m.Holds(b) {
			holding++
		}
	}
	if holding > 2 {
		if better, kept := c.satisfyMost(ctx, goals, groups); better != nil {
			return better, kept
		}
	}
	return c.Falsify(ctx, m, goals, wires)
}

// Falsify improves on m, a model of the goals, by making each of the wires false, in order, where
// that is still possible. It also returns the goals with what it achieved added to them.
func (c *Circuit) Falsify(ctx context.Context, m *Model, goals, wires []Bit) (*Model, []Bit) {
	goals = slices.Clip(goals)
	for _, b := range wires {
		if m.Holds(b) {
			better, _ := c.Solve(ctx, append(goals, b.Not())...)
			if better == nil {
				continue
			}
			m = better
		}
		goals = append(goals, b.Not())
	}
	return m, goals
}
