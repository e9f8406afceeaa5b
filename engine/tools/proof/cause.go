package proof

import (
	"cmp"
	"slices"

	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/sets"
	"example.com/assent/engine/tools/proof/symbolic"
)

// Cause is a rule that has a part in a change. Old is nil if it was added, and New if it was removed.
type Cause struct {
	Old, New *engine.Rule
	// Edited is false for a rule that reads as before, and acts differently because of its place
	// in the order, an action group or an entity.
	Edited bool
}

// Rule returns the rule as it is now, or as it was if it is gone.
func (c Cause) Rule() *engine.Rule { return cmp.Or(c.New, c.Old) }

// canonicalText returns a text that policies share if they differ only in layout and annotations.
func canonicalText(rule *engine.Rule) string {
	effect := "forbid "
	if rule.Policy.Effect == ast.EffectPermit {
		effect = "permit "
	}
	return effect + symbolic.Text(eval.PolicyToNode(rule.Policy).AsIsNode())
}

// editedRules returns the rules that the other side lacks under any ID. It pairs those with the same
// ID, and then forbids with the same reason, which is how an overlay replaces a built-in rule.
func editedRules(before, after *engine.Rules) []Cause {
	removed, added := unmatched(before.All(), after.All()), unmatched(after.All(), before.All())
	edited := make([]Cause, len(added))
	for _, pairs := range []func(old, rule *engine.Rule) bool{
		func(old, rule *engine.Rule) bool { return old.ID == rule.ID },
		func(old, rule *engine.Rule) bool { return old.Reason != "" && sameEffect(old, rule) },
	} {
		for i, rule := range added {
			edited[i].New, edited[i].Edited = rule, true
			if at := slices.IndexFunc(removed, func(old *engine.Rule) bool { return pairs(old, rule) }); at >= 0 && edited[i].Old == nil {
				edited[i].Old = removed[at]
				removed = slices.Delete(removed, at, at+1)
			}
		}
	}
	for _, rule := range removed {
		edited = append(edited, Cause{Old: rule, Edited: true})
	}
	return edited
}

// unmatched returns those of rules that have no equal among others.
func unmatched(rules, others []engine.Rule) (lone []*engine.Rule) {
	twins := map[string][]*engine.Rule{}
	for i := range others {
		key := canonicalText(&others[i])
		twins[key] = append(twins[key], &others[i])
	}
	for i := range rules {
		rule := &rules[i]
		if !slices.ContainsFunc(twins[canonicalText(rule)], func(twin *engine.Rule) bool {
			return sameEffect(rule, twin) && rule.Baseline() == twin.Baseline()
		}) {
			lone = append(lone, rule)
		}
	}
	return lone
}

// editMatters returns, for each edited rule, whether it matches differently than before in any step.
func (tc *typeComparison) editMatters(edited []Cause) []bit {
	editMatters := make([]bit, len(edited))
	for i, cause := range edited {
		alike := cause.Old != nil && cause.New != nil && sameEffect(cause.Old, cause.New)
		before, after := matchesOf(tc.old, cause.Old), matchesOf(tc.new, cause.New)
		shows := no
		for _, pair := range [][2][]ruleMatch{{before, after}, {after, before}} {
			for _, t := range pair[0] {
				other := match{no, no}
				if at := slices.IndexFunc(pair[1], func(o ruleMatch) bool { return o.step == t.step }); at >= 0 && alike {
					other = pair[1][at].match
				}
				shows = tc.c.Ors(shows, tc.c.And(t.holds, other.holds.Not()), tc.c.And(t.fails, other.fails.Not()))
			}
		}
		editMatters[i] = shows
	}
	return editMatters
}

func matchesOf(v *decision, rule *engine.Rule) (ruleMatches []ruleMatch) {
	for _, t := range v.ruleMatches {
		if t.rule == rule {
			ruleMatches = append(ruleMatches, t)
		}
	}
	return ruleMatches
}

// decidingRules returns the rules that decided an example: on each side the one that named the reason,
// or else the permits that the other side does not have.
func (c *comparison) decidingRules(d Difference, edited []Cause) (causes []Cause) {
	for _, pair := range [][2]engine.Decision{{d.Old.Decision, d.New.Decision}, {d.New.Decision, d.Old.Decision}} {
		ids := pair[0].PolicyIDs
		switch {
		case !pair[0].Allowed:
			ids = ids[:min(len(ids), 1)]
		case pair[1].Reason == engine.ReasonUnknownTool || pair[1].Waiting() && len(pair[1].PolicyIDs) == 0:
			// The permits of a tool's @also are beside the point.
			ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
				rule := cmp.Or(byID(c.after.All(), id), byID(c.before.All(), id))
				return !c.covers(rule, d.New.Request.Action)
			})
		case pair[1].Allowed:
			ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(pair[1].PolicyIDs, id) })
		case len(pair[1].PolicyIDs) > 0 || pair[1].Err != nil:
			ids = nil
		}
		for _, id := range ids {
			cause := Cause{Old: byID(c.before.All(), id), New: byID(c.after.All(), id)}
			if i := slices.IndexFunc(edited, func(e Cause) bool { return e.Old == cause.Rule() || e.New == cause.Rule() }); i >= 0 {
				cause = edited[i]
			}
			causes = sets.Union(causes, []Cause{cause})
		}
	}
	return causes
}

func byID(rules []engine.Rule, id string) *engine.Rule {
	if i := slices.IndexFunc(rules, func(rule engine.Rule) bool { return rule.ID == id }); i >= 0 {
		return &rules[i]
	}
	return nil
}
