package proof

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/assent/engine"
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
	Shift
	Actions []string
	// Rules are those responsible.
	Rules []Cause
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
	s, err := newSpace(ctx, after, before)
	if err != nil {
		d.Undecided = append(d.Undecided, &Undecided{Cause: err.Error()})
	} else {
		c, causes := s.compare(before, after), editedRules(before, after)
		for t := range s.requestTypes() {
			if !c.untouched(t.action) {
				d.explore(c.contrast(t), causes)
			}
		}
	}
	d.mergeReasons()
	d.compareProperties(s, before, after)
	slices.SortStableFunc(d.Changes, func(a, b *Change) int {
		return cmp.Or(
			cmp.Compare(a.Direction.rank(), b.Direction.rank()),
			compareBools(strings.Contains(a.Actions[0], "::"), strings.Contains(b.Actions[0], "::")),
			compareShifts(a.Shift, b.Shift),
		)
	})
	slices.SortStableFunc(d.Edits, func(a, b Edit) int { return cmp.Compare(a.Direction.rank(), b.Direction.rank()) })
	return d
}

// explore finds every pair of results that a request type can change between. It looks on until it
// has named each edited rule that can bring a pair about, so that one edit cannot hide behind another.
func (d *Diff) explore(k *contrast, edited []Cause) {
	var acts []bit // for each edited rule, whether its edit shows in the request
	for open := k.changes(); ; {
		m, err := k.Solve(open)
		if m == nil {
			if err != nil {
				d.leaveOpen(k.undecided(k.action, open, err))
			}
			return
		}
		if acts == nil {
			acts = k.acts(edited)
		}
		before, after := k.results(m)
		pair := k.And(k.old.is(before), k.new.is(after))
		m, goals := k.Without(k.ctx, m, []bit{open, pair}, acts)

		var causes []Cause
		explained := no
		for i, cause := range edited {
			if m.Holds(acts[i]) {
				causes, explained = append(causes, cause), k.Or(explained, acts[i])
			}
		}
		if len(causes) == 0 {
			// The order of the rules, a group or an entity is the cause. Edits may be one too.
			explained = k.Ors(acts...).Not()
		}
		open = k.And(open, k.And(pair, explained).Not())

		name := engine.ActionName(k.action)
		change := &Change{Shift: ShiftOf(name, before, after), Rules: causes}
		known := d.find(change)
		if known != nil && slices.Contains(known.Actions, name) {
			continue
		}
		if change.Example, err = k.show(m, goals, known != nil); err != nil {
			d.leaveOpen(k.undecided(k.action, pair, err))
			continue
		}
		if len(causes) == 0 {
			change.Rules = k.deciders(change.Example, edited)
			known = d.find(change)
		}
		if known == nil {
			known, d.Changes = change, append(d.Changes, change)
		}
		if !slices.Contains(known.Actions, name) {
			known.Actions = append(known.Actions, name)
		}
	}
}

// mergeReasons joins the changes of reason that differ only in their cause. Those need no example each.
func (d *Diff) mergeReasons() {
	var kept []*Change
	for _, c := range d.Changes {
		i := slices.IndexFunc(kept, func(other *Change) bool { return other.Shift == c.Shift && slices.Equal(other.Actions, c.Actions) })
		if i < 0 || c.Direction != ChangesReason {
			kept = append(kept, c)
			continue
		}
		kept[i].Rules = withCauses(kept[i].Rules, c.Rules...)
	}
	d.Changes = kept
}

// find returns the change that is like c but for its actions.
func (d *Diff) find(c *Change) *Change {
	for _, other := range d.Changes {
		if other.Shift == c.Shift && slices.Equal(other.Rules, c.Rules) {
			return other
		}
	}
	return nil
}

func (d *Diff) leaveOpen(u *Undecided) {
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
