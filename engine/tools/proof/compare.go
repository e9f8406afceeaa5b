package proof

import (
	"context"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof/circuit"
)

// A comparison puts the same requests to two sets of rules.
type comparison struct {
	*space
	*pair
}

func (s *space) compare(before, after *engine.Rules) *comparison {
	return &comparison{s, newPair(before, after)}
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
	decide := func(rules *engine.Rules) *decision {
		if c.lacksTool(rules, t.action) {
			return &decision{results: map[Result]bit{denied(engine.ReasonUnknownTool): yes}, elsewhere: yes}
		}
		return req.encoder(rules).decide(t.action)
	}
	return &typeComparison{c, req, t.action, decide(c.before), decide(c.after)}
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
func (tc *typeComparison) confirmDifference(ctx context.Context, m *circuit.Model, goals []bit, skipMinimize bool) (d Difference, err error) {
	err = tc.confirm(ctx, m, goals, skipMinimize, func(m *circuit.Model) bool {
		r := tc.state.Read(ctx, m)
		d.New = tc.example(r, tc.after, tc.action)
		if tc.stores[tc.before] == tc.stores[tc.after] && !tc.isTool(tc.action) { // Variants get the very same request.
			d.Old = Example{d.New.Request, tc.before.Evaluate(d.New.Request)}
		} else {
			d.Old = tc.example(r, tc.before, tc.action)
		}
		before, after := tc.results(m)
		return ResultOf(d.Old.Decision) == before && ResultOf(d.New.Decision) == after
	})
	return d, err
}

// changes returns whether the results differ.
func (tc *typeComparison) changes() bit {
	differs := no
	for _, result := range tc.old.possible() {
		differs = tc.c.Or(differs, tc.c.And(tc.old.is(result), tc.new.is(result).Not()))
	}
	return tc.c.And(differs, tc.deniedAnyway().Not())
}

// deniedAnyway returns whether a call is denied on both sides, on one of them by other than the tool's
// rules. Otherwise a new tool or rule would be listed with every reason for which agent.invoke denies.
func (tc *typeComparison) deniedAnyway() bit {
	if !tc.isTool(tc.action) {
		return no
	}
	bothDeny := yes
	for _, d := range []*decision{tc.old, tc.new} {
		for _, result := range d.possible() {
			if result.Allowed || result.Waiting() {
				bothDeny = tc.c.And(bothDeny, d.is(result).Not())
			}
		}
	}
	return tc.c.And(tc.c.Or(tc.old.elsewhere, tc.new.elsewhere), bothDeny)
}

// flips returns whether only one side allows.
func (tc *typeComparison) flips() bit {
	return tc.c.Xor(tc.encoder(tc.before).allows(tc.action), tc.encoder(tc.after).allows(tc.action))
}

func (c *comparison) distinguish(ctx context.Context, by func(*typeComparison) bit, skipMinimize bool) (*Difference, error) {
	var open error
	for _, t := range c.requestTypes {
		if c.untouched(t.action) {
			continue
		}
		tc := c.forType(t)
		differs := by(tc)
		m, err := tc.state.Solve(ctx, differs)
		if m != nil {
			var d Difference
			if d, err = tc.confirmDifference(ctx, m, []bit{differs}, skipMinimize); err == nil {
				return &d, nil
			}
		}
		if err != nil && open == nil {
			open = tc.undecided(t.action, differs, err)
		}
	}
	return nil, open
}
