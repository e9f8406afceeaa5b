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
	solver *gini.Gini
	loaded []z.Lit // by wire, its name in the solver, which gets only what a question depends on
	axioms []Bit   // not yet in the solver
	wishes []wish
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
	for _, axiom := range c.axioms {
		c.clause(c.load(axiom))
	}
	c.axioms = nil
	assumptions := make([]z.Lit, len(goals))
	for i, goal := range goals {
		assumptions[i] = c.load(goal)
	}
	for ctx.Err() == nil {
		c.solver.Assume(assumptions...)
		switch c.solver.Try(100 * time.Millisecond) {
		case 1:
			return c.model(), nil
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
