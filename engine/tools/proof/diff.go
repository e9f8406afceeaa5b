package proof

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/sets"
)

// Diff is what a change of a policy folder does, over all requests.
type Diff struct {
	// Changes has each kind of changed result, widenings first.
	Changes []*Change
	// Edits are the changes to the rest of the folder, widenings first.
	Edits []Edit
	// Undecided lists what is neither proven unchanged nor shown to change.
	Undecided []*Undecided
}

// Change is one way in which results change, for one cause, with all the actions that change alike.
type Change struct {
	Transition
	Actions []string
	// Rules are those responsible.
	Rules []Cause
	// Unattended says that these are tool calls of which some are now allowed with no approval.
	Unattended bool
	// Example is a minimal request for the first of the actions.
	Example Difference
}

// Changed reports whether anything is shown to change.
func (d *Diff) Changed() bool { return len(d.Changes)+len(d.Edits) > 0 }

// Widens reports whether anything is shown to widen.
func (d *Diff) Widens() bool {
	return len(d.Changes) > 0 && d.Changes[0].Direction == Widens || len(d.Edits) > 0 && d.Edits[0].Direction == Widens
}

// Compare works out what replacing before with after does. If the diff is empty, with nothing
// undecided, the two are proven to decide every request alike.
func Compare(ctx context.Context, before, after *engine.Rules) *Diff {
	d := &Diff{Edits: folderEdits(before, after)}
	s, err := newSpace(after, before)
	if err != nil {
		d.Undecided = append(d.Undecided, &Undecided{Cause: err.Error()})
	} else {
		s.interruptBy(ctx)
		s.preferDefaults()
		c, causes := s.compare(before, after), editedRules(before, after)
		touched := slices.DeleteFunc(slices.Clone(s.requestTypes), func(t requestType) bool { return c.untouched(t.action) })
		for i, t := range touched {
			d.findChanges(ctx, c.forType(t), causes, Progress{Unit: "kinds of request", Done: i, Total: len(touched)})
		}
	}
	if !before.SameTimezone(after) && before.ReadsLocalTime() {
		// The solver gives both sets of rules the same hour, which is then no longer the same instant.
		d.Undecided = append(d.Undecided, &Undecided{Cause: "the time zone changes, so rules on the hour or weekday match at other times"})
	}
	d.mergeReasons()
	d.compareProperties(ctx, s, before, after)
	slices.SortStableFunc(d.Changes, func(a, b *Change) int {
		return cmp.Or(
			cmp.Compare(a.Direction.rank(), b.Direction.rank()),
			compareBools(strings.Contains(a.Actions[0], "::"), strings.Contains(b.Actions[0], "::")),
			compareTransitions(a.Transition, b.Transition),
		)
	})
	slices.SortStableFunc(d.Edits, func(a, b Edit) int { return cmp.Compare(a.Direction.rank(), b.Direction.rank()) })
	return d
}

// findChanges finds every pair of old and new result for a request type. It goes on until it has named
// each edited rule that can cause a pair, so that one edit cannot hide another.
func (d *Diff) findChanges(ctx context.Context, tc *typeComparison, edited []Cause, progress Progress) {
	var editMatters []bit // for each edited rule, whether it matches differently than before
	for open := tc.changes(); ; {
		progress.Changes = len(d.Changes)
		progress.report(ctx)
		m, err := tc.state.Solve(ctx, open)
		if m == nil {
			if err != nil {
				d.addUndecided(tc.undecided(tc.action, open, err))
			}
			return
		}
		if editMatters == nil {
			editMatters = tc.editMatters(edited)
		}
		before, after := tc.results(m)
		pair := tc.c.And(tc.old.is(before), tc.new.is(after))
		// Prefer an example in which the call now runs with no approval, as reviewers must see that case.
		goals, unattended := []bit{open, pair}, tc.unattended(before, after)
		if better, _ := tc.state.Solve(ctx, open, pair, unattended); better != nil {
			m, goals = better, append(goals, unattended)
		}
		m, goals = tc.c.FalsifyMost(ctx, m, goals, editMatters)

		var causes []Cause
		explained := no
		for i, cause := range edited {
			if m.Holds(editMatters[i]) {
				causes, explained = append(causes, cause), tc.c.Or(explained, editMatters[i])
			}
		}
		if len(causes) == 0 {
			// The order of the rules, a group or an entity causes this pair. An edit may cause it too.
			explained = tc.c.Ors(editMatters...).Not()
		}
		open = tc.c.And(open, tc.c.And(pair, explained).Not())

		name := engine.ActionName(tc.action)
		change := &Change{Transition: TransitionOf(name, before, after), Rules: causes, Unattended: m.Holds(unattended)}
		known := d.find(change)
		if known != nil && slices.Contains(known.Actions, name) {
			continue
		}
		if change.Example, err = tc.confirmDifference(ctx, m, goals, known != nil); err != nil {
			d.addUndecided(tc.undecided(tc.action, pair, err))
			continue
		}
		if len(causes) == 0 {
			change.Rules = tc.decidingRules(change.Example, edited)
			known = d.find(change)
		}
		if known == nil {
			known, d.Changes = change, append(d.Changes, change)
		}
		known.Actions = sets.Union(known.Actions, []string{name})
	}
}

// mergeReasons joins the changes of reason that differ only in their cause. Those need no example each.
func (d *Diff) mergeReasons() {
	var kept []*Change
	for _, c := range d.Changes {
		i := slices.IndexFunc(kept, func(other *Change) bool {
			return other.Transition == c.Transition && slices.Equal(other.Actions, c.Actions)
		})
		if i < 0 || c.Direction != ChangesReason {
			kept = append(kept, c)
			continue
		}
		kept[i].Rules = sets.Union(kept[i].Rules, c.Rules)
	}
	d.Changes = kept
}

// find returns the change that is like c but for its actions.
func (d *Diff) find(c *Change) *Change {
	for _, other := range d.Changes {
		if other.Transition == c.Transition && other.Unattended == c.Unattended && slices.Equal(other.Rules, c.Rules) {
			return other
		}
	}
	return nil
}

func (d *Diff) addUndecided(u *Undecided) {
	for _, other := range d.Undecided {
		if other.Cause == u.Cause && slices.Equal(other.Expressions, u.Expressions) {
			other.Actions = append(other.Actions, u.Actions...)
			slices.SortFunc(other.Actions, compareActions)
			other.Actions = slices.Compact(other.Actions)
			return
		}
	}
	d.Undecided = append(d.Undecided, u)
}
