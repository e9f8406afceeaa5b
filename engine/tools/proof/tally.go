package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"example.com/assent/engine"
)

// Tally counts how real decisions would change, where a [Diff] says how any could.
type Tally struct {
	// Asked is the number of decisions compared.
	Asked int
	// Counts has one entry for each action and pair of results, widenings first.
	Counts []*Count
}

// Count is how often an action's result changes in one way.
type Count struct {
	Shift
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

// Add counts a changed decision, and keeps its sample unless the count has keep of them.
func (t *Tally) Add(action string, before, after engine.Decision, sample Sample, keep int) {
	t.AddMany(action, before, after, 1, slices.Values([]Sample{sample}), keep)
}

// AddMany counts n decisions that change alike. It draws on their samples only while the count has
// fewer than keep.
func (t *Tally) AddMany(action string, before, after engine.Decision, n int, samples iter.Seq[Sample], keep int) {
	count := &Count{Shift: ShiftOf(action, ResultOf(before), ResultOf(after)), Action: action}
	i, found := slices.BinarySearchFunc(t.Counts, count, func(a, b *Count) int {
		return cmp.Or(cmp.Compare(a.Direction.rank(), b.Direction.rank()), compareActions(a.Action, b.Action), compareShifts(a.Shift, b.Shift))
	})
	if !found {
		t.Counts = slices.Insert(t.Counts, i, count)
	}
	count = t.Counts[i]
	if count.Count += n; len(count.Samples) >= keep {
		return
	}
	for sample := range samples {
		if count.Samples = append(count.Samples, sample); len(count.Samples) == keep {
			return
		}
	}
}

// Changed reports whether any decision changes.
func (t *Tally) Changed() bool { return len(t.Counts) > 0 }

// Widens reports whether any decision widens.
func (t *Tally) Widens() bool { return t.Changed() && t.Counts[0].Direction == Widens }

const replaySamples = 3

// Replay decides each [engine.Record] of a decision log by both sets of rules. It holds one line at
// a time, and stops at the first that is no record. An empty log is an error, as it shows nothing.
func Replay(ctx context.Context, before, after *engine.Rules, in io.Reader) (*Tally, error) {
	var (
		log   = engine.NewDecisionLog(in)
		tally Tally
		err   error
	)
	requests := func(yield func(engine.Request) bool) {
		for log.Next() {
			var record engine.Record
			if record, err = log.Record(); err == nil {
				err = context.Cause(ctx)
			}
			if tally.Asked++; err != nil || !yield(record.Request) {
				return
			}
		}
		err = log.Err()
	}
	for change := range engine.Compare(requests, before.Evaluate, after.Evaluate) {
		sample := Sample{fmt.Sprint("line ", log.Line()), &Example{change.Question, change.After}}
		tally.Add(engine.ActionName(change.Question.Action), change.Before, change.After, sample, replaySamples)
	}
	if err != nil {
		return nil, err
	}
	if tally.Asked == 0 {
		return nil, errors.New("it holds no decision, so nothing was compared")
	}
	return &tally, nil
}
