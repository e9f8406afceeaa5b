// Package circuit builds Boolean circuits and asks a SAT solver about them.
//
// Gates are structurally hashed: building the same expression twice gives the same wire. So what
// two sets of rules have in common is built once, and often compares equal without the solver.
package circuit

import (
	"context"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

// Bit is a wire of a circuit.
type Bit = z.Lit

// The constant wires, which are the same in every circuit.
const (
	True  Bit = 2
	False Bit = 3
)

// Const returns the wire that is always b.
func Const(b bool) Bit {
	if b {
		return True
	}
	return False
}

// Circuit is a growing circuit with its solver. It is not safe for concurrent use.
type Circuit struct {
	*logic.C
	solver      *gini.Gini
	loaded      []z.Lit // by wire, its name in the solver, which gets only what a question depends on
	axioms      []Bit
	stated      int // how many of the axioms the solver has
	preferences []preference
	digits      []Bit // of all numbers, most significant first
	// recent are the latest models. Similar questions follow each other, and often one answers both.
	recent []*Model

	// Refine, if set, sees each model first, and may reject it by asserting an axiom that it breaks.
	// That is for axioms which are too many to state and seldom needed.
	Refine func(context.Context, *Model)
}

// New returns an empty circuit.
func New() *Circuit {
	return &Circuit{C: logic.NewCCap(1 << 10), solver: gini.New(), axioms: []Bit{True}}
}

// Input returns a new wire that the solver may set as it likes.
func (c *Circuit) Input() Bit { return c.Lit() }

// If returns a wire that follows then when cond is true, and otherwise follows els.
func (c *Circuit) If(cond, then, els Bit) Bit {
	if then == els {
		return then
	}
	return c.Choice(cond, then, els)
}

// Assert makes axiom true in every model from now on.
func (c *Circuit) Assert(axiom Bit) {
	if axiom != True {
		c.axioms = append(c.axioms, axiom)
	}
}

// Solve returns a model in which all goals are true, or nil if there is none. Its only error is
// that of ctx.
func (c *Circuit) Solve(ctx context.Context, goals ...Bit) (*Model, error) {
	if slices.Contains(goals, False) {
		return nil, nil
	}
	for _, m := range slices.Backward(c.recent) {
		if m.satisfies(goals) && c.accepts(ctx, m) {
			return m, nil
		}
	}
	m, err := c.search(ctx, goals)
	if m != nil {
		c.remember(m)
	} else if err == nil && len(goals) == 1 {
		c.clause(c.load(goals[0]).Not())
	}
	return m, err
}

func (c *Circuit) remember(m *Model) {
	const keep = 64
	c.recent = append(c.recent[max(0, len(c.recent)-keep):], m)
}

// accepts reports whether m fits the axioms, some of which may be younger than it is.
func (c *Circuit) accepts(ctx context.Context, m *Model) bool {
	if c.Refine != nil {
		c.Refine(ctx, m)
	}
	return m.satisfies(c.axioms[m.axioms:])
}

// search is Solve by the solver alone.
func (c *Circuit) search(ctx context.Context, goals []Bit) (*Model, error) {
	assumptions := make([]z.Lit, len(goals))
	for i, goal := range goals {
		assumptions[i] = c.load(goal)
	}
	for ctx.Err() == nil {
		for ; c.stated < len(c.axioms); c.stated++ {
			c.clause(c.load(c.axioms[c.stated]))
		}
		c.solver.Assume(assumptions...)
		switch c.solver.Try(100 * time.Millisecond) {
		case 1:
			if m := c.model(); c.accepts(ctx, m) {
				return m, nil
			}
		case -1:
			return nil, nil
		}
	}
	return nil, context.Cause(ctx)
}

// load gives the solver the gates behind b, and returns the solver's name for it.
func (c *Circuit) load(b Bit) z.Lit {
	if missing := c.Len() - len(c.loaded); missing > 0 {
		c.loaded = append(c.loaded, make([]z.Lit, missing)...)
	}
	if !c.isLoaded(b) {
		out := c.solver.Lit()
		c.loaded[b.Var()] = out
		if left, right := c.Ins(b); left != z.LitNull {
			l, r := c.load(left), c.load(right)
			c.clause(out.Not(), l)
			c.clause(out.Not(), r)
			c.clause(out, l.Not(), r.Not())
		}
	}
	if b.IsPos() {
		return c.loaded[b.Var()]
	}
	return c.loaded[b.Var()].Not()
}

func (c *Circuit) isLoaded(b Bit) bool {
	return int(b.Var()) < len(c.loaded) && c.loaded[b.Var()] != z.LitNull
}

func (c *Circuit) clause(lits ...z.Lit) {
	for _, lit := range lits {
		c.solver.Add(lit)
	}
	c.solver.Add(z.LitNull)
}
