package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// compareProperties lists the properties that cover requests which the other side's do not. If s is
// nil, because the schemas conflict, every rewritten property counts as lost.
func (d *Diff) compareProperties(ctx context.Context, s *space, before, after *engine.Rules) {
	coversMore := func(property *engine.Rule, other *engine.Rules) bool {
		if s == nil {
			return true
		}
		more, undecided := s.coversMore(ctx, property, other)
		if undecided != nil {
			d.addUndecided(undecided)
		}
		return more
	}
	add := func(direction Direction, id string) {
		text := func(rules *engine.Rules) string { return cmp.Or(byID(rules.Properties(), id), &engine.Rule{}).Text }
		d.Edits = append(d.Edits, Edit{Direction: direction, Part: PartProperty, Subjects: []string{id}, Old: text(before), New: text(after)})
	}
	rewritten, lost := unmatched(before.Properties(), after.Properties()), map[string]bool{}
	for i := range before.Properties() {
		property := &before.Properties()[i]
		if waives(after, property.ID) && !waives(before, property.ID) {
			continue // which is an edit of its own
		}
		if testsShrunkGroup(before, after, property) ||
			(slices.Contains(rewritten, property) || leavesOut(before, after, property)) && coversMore(property, after) {
			add(Widens, property.ID)
			lost[property.ID] = true
		}
	}
	for _, property := range unmatched(after.Properties(), before.Properties()) {
		if !lost[property.ID] && coversMore(property, before) {
			add(Narrows, property.ID)
		}
	}
}

// leavesOut reports whether an action has left a group that the property names. The property then
// says less, though it reads as before.
func leavesOut(before, after *engine.Rules, property *engine.Rule) bool {
	return slices.ContainsFunc(after.Schema().Leaves, func(action types.EntityUID) bool {
		return before.Schema().Covers(property.Policy, action) && !after.Schema().Covers(property.Policy, action)
	})
}

// testsShrunkGroup is leavesOut for a group that one of the property's conditions names. What the
// property then still says is not worked out, so it is taken to be lost.
func testsShrunkGroup(before, after *engine.Rules, property *engine.Rule) bool {
	return slices.ContainsFunc(expr.Entities(expr.Condition(property.Policy)), func(group types.EntityUID) bool {
		return slices.ContainsFunc(after.Schema().Leaves, func(action types.EntityUID) bool {
			return before.Schema().In(action, group) && !after.Schema().In(action, group)
		})
	})
}

func waives(rules *engine.Rules, id string) bool {
	return slices.ContainsFunc(rules.Manifest().Waived, func(w engine.Waiver) bool { return w.ID == id })
}

// coversMore reports whether property matches a request that none of the rules' properties with the
// same effect matches.
func (s *space) coversMore(ctx context.Context, property *engine.Rule, rules *engine.Rules) (bool, *Undecided) {
	for _, t := range s.requestTypes {
		if !s.covers(property, t.action) {
			continue
		}
		req := s.request(t)
		e := req.encoder(rules)
		only := e.matchesProperty(property, t.action)
		for _, other := range rules.Properties() {
			if other.Policy.Effect == property.Policy.Effect && other.Baseline() == property.Baseline() && rules.Schema().Covers(other.Policy, t.action) {
				only = req.c.And(only, e.matchesProperty(&other, t.action).Not())
			}
		}
		if m, err := req.state.Solve(ctx, only); err != nil {
			return false, req.undecided(t.action, only, err)
		} else if m != nil {
			return true, nil
		}
	}
	return false, nil
}
