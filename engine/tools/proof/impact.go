package proof

import (
	"cmp"
	"iter"
	"slices"

	"example.com/assent/engine"
)

// Impact counts the real decisions that would change. A [Diff] covers all possible ones.
type Impact struct {
	// Compared is the number of decisions compared.
	Compared int
	// Counts has one entry for each action and pair of results, widenings first.
	Counts []*Count
	// Unknown counts, by tool, the calls that may or may not change, as that depends on their arguments.
	// They are not among those compared.
	Unknown map[string]int
	// Torn counts the lines of a log that were cut short, and TornLines numbers the first few.
	Torn      int
	TornLines []int
}

// Count is how often an action's result changes in one way.
type Count struct {
	Transition
	Action  string
	Count   int
	Samples []Sample
}

// Sample is one of the decisions that change.
type Sample struct {
	// Label says which, such as a line of a log, or a person and a channel.
	Label string
	// Example is the request with its new decision, if it is to be shown.
	Example *Example
}

// Add is [Impact.AddMany] for one decision.
func (im *Impact) Add(action string, before, after engine.Decision, sample Sample, keep int) {
	im.AddMany(action, before, after, 1, slices.Values([]Sample{sample}), keep)
}

// AddMany counts n decisions that change alike, and takes samples until the count has keep of them.
func (im *Impact) AddMany(action string, before, after engine.Decision, n int, samples iter.Seq[Sample], keep int) {
	count := &Count{Transition: TransitionOf(action, ResultOf(before), ResultOf(after)), Action: action}
	i, found := slices.BinarySearchFunc(im.Counts, count, func(a, b *Count) int {
		return cmp.Or(cmp.Compare(a.Direction.rank(), b.Direction.rank()), compareActions(a.Action, b.Action), compareTransitions(a.Transition, b.Transition))
	})
	if !found {
		im.Counts = slices.Insert(im.Counts, i, count)
	}
	count = im.Counts[i]
	if count.Count += n; len(count.Samples) >= keep {
		return
	}
	for sample := range samples {
		if count.Samples = append(count.Samples, sample); len(count.Samples) == keep {
			return
		}
	}
}

// AddUnknown counts n calls of a tool of which it cannot be told whether they change.
func (im *Impact) AddUnknown(tool string, n int) {
	if im.Unknown == nil {
		im.Unknown = map[string]int{}
	}
	im.Unknown[tool] += n
}

// Changed reports whether any decision changes.
func (im *Impact) Changed() bool { return len(im.Counts) > 0 }

// Widens reports whether any decision widens.
func (im *Impact) Widens() bool { return im.Changed() && im.Counts[0].Direction == Widens }
