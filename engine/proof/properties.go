package proof

import (
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
)

// propertyEdits lists the properties that say something which the other side's do not. Without a
// space, or without time, any rewritten property is taken to be lost.
func propertyEdits(s *space, before, after *engine.Rules) (edits []Edit) {
	sameGroups := maps.EqualFunc(before.Schema().ActionEntities, after.Schema().ActionEntities, types.Entity.Equal)
	lost := unmatched(before.Properties(), after.Properties())
	for i := range before.Properties() {
		property := &before.Properties()[i]
		// A property that reads as before says less once an action has left a group that it names.
		suspect := slices.Contains(lost, property) || !sameGroups && s != nil && leavesOut(before, after, property)
		waived := waives(after, property.ID) && !waives(before, property.ID) // which is an edit of its own
		if suspect && !waived && (s == nil || !s.implied(after, property, after.Properties())) {
			edits = append(edits, Edit{Direction: Widens, Part: PartProperty, Subjects: []string{property.ID}, Old: property.Text, New: textOf(after, property.ID)})
		}
	}
	for _, property := range unmatched(after.Properties(), before.Properties()) {
		listed := slices.ContainsFunc(edits, func(e Edit) bool { return e.Subjects[0] == property.ID })
		if !listed && (s == nil || !s.implied(before, property, before.Properties())) {
			edits = append(edits, Edit{Direction: Narrows, Part: PartProperty, Subjects: []string{property.ID}, Old: textOf(before, property.ID), New: property.Text})
		}
	}
	return edits
}

func leavesOut(before, after *engine.Rules, property *engine.Rule) bool {
	return slices.ContainsFunc(after.Schema().Leaves, func(action types.EntityUID) bool {
		return before.Schema().Covers(property.Policy, action) && !after.Schema().Covers(property.Policy, action)
	})
}

func textOf(rules *engine.Rules, id string) string {
	for _, property := range rules.Properties() {
		if property.ID == id {
			return property.Text
		}
	}
	return ""
}

func waives(rules *engine.Rules, id string) bool {
	return slices.ContainsFunc(rules.Waivers(), func(w engine.Waiver) bool { return w.ID == id })
}

// implied reports whether it is proven that the others say all that property says.
func (s *space) implied(rules *engine.Rules, property *engine.Rule, others []engine.Rule) bool {
	for t := range s.requestTypes() {
		if !s.covers(property, t.action) {
			continue
		}
		sc := s.scene(t)
		j := sc.judge(rules)
		only := j.concerns(property, t.action)
		for _, other := range others {
			if other.Policy.Effect == property.Policy.Effect && baseline(&other) == baseline(property) && rules.Schema().Covers(other.Policy, t.action) {
				only = sc.And(only, j.concerns(&other, t.action).Not())
			}
		}
		if m, err := sc.Solve(only); m != nil || err != nil {
			return false
		}
	}
	return true
}
