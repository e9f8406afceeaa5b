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
			// An input that the solver never saw is false already.
			wires := slices.DeleteFunc(slices.Clone(w.wires), func(b Bit) bool {
				left, _ := c.Ins(b)
				return left == z.LitNull && !c.isLoaded(b)
			})
			if len(wires) > 0 {
				groups = append(groups, wires)
			}
		}
		better := c.grantMost(ctx, goals, groups)
		if better == nil {
			break
		}
		m = better
	}
	c.remember(m)
	return m
}

// grantMost starts from all wishes, and gives up the last that the solver blames until the rest can
// be had. Few conflict with the goals, so that takes few questions, and mostly easy ones.
func (c *Circuit) grantMost(ctx context.Context, goals []Bit, groups [][]Bit) *Model {
	refused := make([]bool, len(groups))
	attempt := func() (*Model, error) {
		wanted := slices.Clip(goals)
		for i, wires := range groups {
			for _, b := range wires {
				if !refused[i] {
					wanted = append(wanted, b.Not())
				}
			}
		}
		return c.search(ctx, wanted)
	}
	m, err := attempt()
	for ; m == nil; m, err = attempt() {
		if err != nil {
			return nil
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
			return nil
		}
		refused[last] = true
	}
	// Giving up one wish may have made room for another that was given up before.
	for i, wires := range groups {
		if !refused[i] {
			continue
		}
		if refused[i] = false; slices.ContainsFunc(wires, m.Holds) {
			if better, _ := attempt(); better != nil {
				m = better
			} else {
				refused[i] = true
			}
		}
	}
	return m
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
