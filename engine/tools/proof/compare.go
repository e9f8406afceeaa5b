package proof

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof/circuit"
)

// A comparison puts the same requests to two sets of rules.
type comparison struct {
	*space
	before, after *engine.Rules
	// sameGround says that the two differ in nothing but their rules.
	sameGround bool
}

func (s *space) compare(before, after *engine.Rules) *comparison {
	same := before.Schema() == after.Schema() && maps.EqualFunc(before.Entities(), after.Entities(), types.Entity.Equal)
	return &comparison{s, before, after, same}
}

// untouched reports whether the very same rules decide the action on both sides, in every stage.
func (c *comparison) untouched(action types.EntityUID) bool {
	if !c.sameGround {
		return false
	}
	wiring := c.after.Wiring(action)
	asked := []types.EntityUID{action, wiring.Also}
	if len(wiring.Standing) > 0 {
		asked = append(asked, c.after.Schema().Standing...)
	}
	return !slices.ContainsFunc(asked, func(action types.EntityUID) bool {
		return !slices.EqualFunc(c.before.For(action), c.after.For(action), func(a, b *engine.Rule) bool {
			return a.Policy == b.Policy && sameEffect(a, b)
		})
	})
}

func sameEffect(a, b *engine.Rule) bool {
	return a.Policy.Effect == b.Policy.Effect && a.Reason == b.Reason && a.Outcome == b.Outcome && a.Audit == b.Audit
}

// A contrast is a comparison for one request type.
type contrast struct {
	*comparison
	*scene
	action   types.EntityUID
	old, new *verdict
}

func (c *comparison) contrast(t requestType) *contrast {
	sc := c.scene(t)
	return &contrast{c, sc, t.action, sc.judge(c.before).decide(t.action), sc.judge(c.after).decide(t.action)}
}

// results returns the two results in a model.
func (k *contrast) results(m *circuit.Model) (before, after Result) {
	in := func(v *verdict) (found Result) {
		for result, when := range v.results {
			if m.Holds(when) {
				found = result
			}
		}
		return found
	}
	return in(k.old), in(k.new)
}

// Difference is a request that two sets of rules decide differently. Each side has the request as
// its own schema and entities.json shape it.
type Difference struct{ Old, New Example }

// show confirms that the goals, of which m is a model, are met by a real request.
func (k *contrast) show(m *circuit.Model, goals []bit, anyWillDo bool) (d Difference, err error) {
	err = k.confirm(m, goals, anyWillDo, func(m *circuit.Model) bool {
		r := k.Read(m)
		d.New, d.Old = k.example(r, k.after, k.action), k.example(r, k.before, k.action)
		before, after := k.results(m)
		return ResultOf(d.Old.Decision) == before && ResultOf(d.New.Decision) == after
	})
	return d, err
}

// Distinguish returns a minimal request that a and b decide differently, or nil if it is proven that
// there is none. It prefers one that only one of them allows. Its error is an [*Undecided].
func Distinguish(ctx context.Context, a, b *engine.Rules) (*Difference, error) {
	s, err := newSpace(ctx, a, b)
	if err != nil {
		return nil, &Undecided{Cause: err.Error()}
	}
	c := s.compare(a, b)
	if d, _ := c.distinguish((*contrast).flips, false); d != nil {
		return d, nil
	}
	return c.distinguish((*contrast).changes, false)
}

// changes returns whether the results differ.
func (k *contrast) changes() bit {
	differs := no
	for _, result := range k.old.possible() {
		differs = k.Or(differs, k.And(k.old.is(result), k.new.is(result).Not()))
	}
	return differs
}

// flips returns whether only one side allows.
func (k *contrast) flips() bit {
	return k.Xor(k.judge(k.before).allows(k.action), k.judge(k.after).allows(k.action))
}

func (c *comparison) distinguish(by func(*contrast) bit, anyWillDo bool) (*Difference, error) {
	var open error
	for t := range c.requestTypes() {
		if c.untouched(t.action) {
			continue
		}
		k := c.contrast(t)
		differs := by(k)
		m, err := k.Solve(differs)
		if m != nil {
			var d Difference
			if d, err = k.show(m, []bit{differs}, anyWillDo); err == nil {
				return &d, nil
			}
		}
		if err != nil && open == nil {
			open = k.undecided(t.action, differs, err)
		}
	}
	return nil, open
}

// Idle is a rule whose removal alone changes no result, or for which that could not be decided.
type Idle struct {
	Rule      engine.Rule
	Undecided *Undecided
}

// IdleRules returns the rules that can never decide anything. For an overlay it looks only at the
// overlay's own.
func IdleRules(ctx context.Context, rules *engine.Rules) []Idle {
	s, _ := newSpace(ctx, rules) // One schema cannot conflict with itself.
	var idle []Idle
	for i, rule := range rules.All() {
		if rule.Builtin && rules.IsOverlay() {
			continue
		}
		without := rules.WithRules(slices.Delete(slices.Clone(rules.All()), i, i+1))
		s.sources[without] = s.sources[rules]
		if d, err := s.compare(rules, without).distinguish((*contrast).changes, true); d == nil {
			undecided, _ := errors.AsType[*Undecided](err)
			idle = append(idle, Idle{rule, undecided})
		}
		for _, sc := range s.scenes {
			delete(sc.judges, without)
		}
	}
	return idle
}
