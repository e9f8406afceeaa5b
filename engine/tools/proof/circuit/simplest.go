package circuit

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-air/gini/z"
)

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

// AvoidNumber is [Circuit.Avoid] for the inputs of a word. If they cannot all be false, they are to
// be the least number that they can.
func (c *Circuit) AvoidNumber(rank int, inputs []Bit) {
	c.Avoid(rank, inputs...)
	for _, digit := range slices.Backward(inputs) {
		c.digits = append(c.digits, digit)
	}
}

// Simplest improves on m, a model of the goals, until no further wish of [Circuit.Avoid] can be
// granted without giving up another. When ctx ends it returns the best so far.
func (c *Circuit) Simplest(ctx context.Context, m *Model, goals ...Bit) *Model {
	slices.SortStableFunc(c.wishes, func(a, b wish) int { return cmp.Compare(a.rank, b.rank) })
	for _, goal := range goals {
		c.load(goal)
	}
	// A new axiom can bring inputs into play that were not there to be wished on.
	for stated := -1; stated != len(c.axioms); {
		stated = c.stated
		var groups [][]Bit
		for _, w := range c.wishes {
			if wires := c.inPlay(w.wires); len(wires) > 0 {
				groups = append(groups, wires)
			}
		}
		better, granted := c.grantMost(ctx, goals, groups)
		if better == nil {
			break
		}
		m, _ = c.Without(ctx, better, granted, c.inPlay(c.digits))
	}
	c.remember(m)
	return m
}

// inPlay leaves out the inputs that the solver never saw, which are false already.
func (c *Circuit) inPlay(wires []Bit) []Bit {
	return slices.DeleteFunc(slices.Clone(wires), func(b Bit) bool {
		left, _ := c.Ins(b)
		return left == z.LitNull && !c.isLoaded(b)
	})
}

// grantMost starts from all wishes, and gives up the last that the solver blames until the rest can
// be had. Few conflict with the goals, so that takes few questions, and mostly easy ones. It
// returns a model, and the goals with the granted wishes added.
func (c *Circuit) grantMost(ctx context.Context, goals []Bit, groups [][]Bit) (*Model, []Bit) {
	refused := make([]bool, len(groups))
	wanted := func() []Bit {
		all := slices.Clip(goals)
		for i, wires := range groups {
			for _, b := range wires {
				if !refused[i] {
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
		blamed := map[z.Lit]bool{}
		for _, lit := range c.solver.Why(nil) {
			blamed[lit] = true
		}
		last := len(groups) - 1
		for last >= 0 && (refused[last] || !slices.ContainsFunc(groups[last], func(b Bit) bool { return blamed[c.load(b.Not())] })) {
			last--
		}
		if last < 0 {
			return nil, nil
		}
		refused[last] = true
	}
	// Giving up one wish may have made room for another that was given up before.
	for i, wires := range groups {
		if !refused[i] {
			continue
		}
		if refused[i] = false; slices.ContainsFunc(wires, m.Holds) {
			if better, _ := c.search(ctx, wanted()); better != nil {
				m = better
			} else {
				refused[i] = true
			}
		}
	}
	return m, wanted()
}

// Without improves on m, a model of the goals, by making each of the wires false, in order, where
// that is still possible. It also returns the goals with what it achieved added to them.
func (c *Circuit) Without(ctx context.Context, m *Model, goals, wires []Bit) (*Model, []Bit) {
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
