package proof

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof/circuit"
)

// A comparison puts the same requests to two sets of rules.
type comparison struct {
	*space
	before, after *engine.Rules
	// onlyRulesDiffer says that the schema and entities.json are the same.
	onlyRulesDiffer bool
}

func (s *space) compare(before, after *engine.Rules) *comparison {
	return &comparison{s, before, after, onlyRulesDiffer(before, after)}
}

// untouched reports whether the very same rules decide the action on both sides, in every stage.
func (c *comparison) untouched(action types.EntityUID) bool {
	if !c.onlyRulesDiffer {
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

// A typeComparison is a comparison for one request type.
type typeComparison struct {
	*comparison
	*unknownRequest
	action   types.EntityUID
	old, new *decision
}

func (c *comparison) forType(t requestType) *typeComparison {
	req := c.request(t)
	return &typeComparison{c, req, t.action, req.encoder(c.before).decide(t.action), req.encoder(c.after).decide(t.action)}
}

// results returns the two results in a model.
func (tc *typeComparison) results(m *circuit.Model) (before, after Result) {
	in := func(v *decision) (found Result) {
		for result, when := range v.results {
			if m.Holds(when) {
				found = result
			}
		}
		return found
	}
	return in(tc.old), in(tc.new)
}

// Difference is a request that two sets of rules decide differently. Each side has the request as
// its own schema and entities.json shape it.
type Difference struct{ Old, New Example }

// confirmDifference returns a real request that meets the goals, of which m is a model.
func (tc *typeComparison) confirmDifference(m *circuit.Model, goals []bit, skipMinimize bool) (d Difference, err error) {
	err = tc.confirm(m, goals, skipMinimize, func(m *circuit.Model) bool {
		r := tc.Read(m)
		d.New, d.Old = tc.example(r, tc.after, tc.action), tc.example(r, tc.before, tc.action)
		before, after := tc.results(m)
		return ResultOf(d.Old.Decision) == before && ResultOf(d.New.Decision) == after
	})
	return d, err
}

// changes returns whether the results differ.
func (tc *typeComparison) changes() bit {
	differs := no
	for _, result := range tc.old.possible() {
		differs = tc.Or(differs, tc.And(tc.old.is(result), tc.new.is(result).Not()))
	}
	return differs
}

// flips returns whether only one side allows.
func (tc *typeComparison) flips() bit {
	return tc.Xor(tc.encoder(tc.before).allows(tc.action), tc.encoder(tc.after).allows(tc.action))
}

func (c *comparison) distinguish(by func(*typeComparison) bit, skipMinimize bool) (*Difference, error) {
	var open error
	for t := range c.requestTypes() {
		if c.untouched(t.action) {
			continue
		}
		tc := c.forType(t)
		differs := by(tc)
		m, err := tc.Solve(differs)
		if m != nil {
			var d Difference
			if d, err = tc.confirmDifference(m, []bit{differs}, skipMinimize); err == nil {
				return &d, nil
			}
		}
		if err != nil && open == nil {
			open = tc.undecided(t.action, differs, err)
		}
	}
	return nil, open
}
