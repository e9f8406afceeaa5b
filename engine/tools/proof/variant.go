package proof

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
)

// variantsPerEncoding is how many variants a [Distinguisher] compares before it encodes the rules
// anew. Each variant leaves gates behind that slow the solver down.
const variantsPerEncoding = 32

// A Distinguisher compares one set of rules with many variants, and encodes what they share once. It
// is not safe for concurrent use.
type Distinguisher struct {
	Rules *engine.Rules
	// Minimal asks for the simplest example, and for one that only one side allows if there is any.
	// That takes several times as long.
	Minimal bool

	space *space
	uses  int
}

// Distinguish returns a request that the rules and the variant decide differently, or nil if it is
// proven that there is none. Its error is an [*Undecided].
func (d *Distinguisher) Distinguish(ctx context.Context, variant *engine.Rules) (*Difference, error) {
	if !onlyRulesDiffer(d.Rules, variant) {
		s, err := d.newSpace(d.Rules, variant)
		if err != nil {
			return nil, &Undecided{Cause: err.Error()}
		}
		return d.compare(ctx, s, variant)
	}
	if d.uses%variantsPerEncoding == 0 {
		d.space, _ = d.newSpace(d.Rules) // One schema cannot conflict with itself.
	}
	d.uses++
	d.space.stores[variant] = d.space.stores[d.Rules]
	difference, err := d.compare(ctx, d.space, variant)
	for _, req := range d.space.requests {
		if delete(req.encoders, variant); req.state.Err() != nil {
			d.uses = 0 // An encoding that was cut short cannot be used again.
		}
	}
	return difference, err
}

func (d *Distinguisher) newSpace(all ...*engine.Rules) (*space, error) {
	s, err := newSpace(all...)
	if err == nil && d.Minimal {
		s.preferDefaults()
	}
	return s, err
}

func (d *Distinguisher) compare(ctx context.Context, s *space, variant *engine.Rules) (*Difference, error) {
	s.interruptBy(ctx)
	c := s.compare(d.Rules, variant)
	if difference, _ := c.distinguish(ctx, (*typeComparison).flips, !d.Minimal); difference != nil {
		return difference, nil
	}
	return c.distinguish(ctx, (*typeComparison).changes, !d.Minimal)
}

func onlyRulesDiffer(a, b *engine.Rules) bool {
	return a.Schema() == b.Schema() && maps.EqualFunc(a.Entities().Listed, b.Entities().Listed, types.Entity.Equal)
}

// Idle is a rule whose removal alone changes no result, or for which that could not be decided.
type Idle struct {
	Rule      engine.Rule
	Undecided *Undecided
}

// IdleRules returns the rules that can never decide anything. For an overlay it looks only at the
// overlay's own.
func IdleRules(ctx context.Context, rules *engine.Rules) (idle []Idle) {
	d := Distinguisher{Rules: rules}
	for i, rule := range rules.All() {
		if rule.Builtin && rules.Manifest().Overlay {
			continue
		}
		Progress{Unit: "rules", Done: i, Total: len(rules.All())}.report(ctx)
		without := rules.WithRules(slices.Concat(rules.All()[:i], rules.All()[i+1:]))
		if difference, err := d.Distinguish(ctx, without); difference == nil {
			undecided, _ := errors.AsType[*Undecided](err)
			idle = append(idle, Idle{rule, undecided})
		}
	}
	return idle
}
