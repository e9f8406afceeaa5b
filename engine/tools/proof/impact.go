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

// Impact counts the real decisions that would change. A [Diff] covers all possible ones.
type Impact struct {
	// Compared is the number of decisions compared.
	Compared int
	// Counts has one entry for each action and pair of results, widenings first.
	Counts []*Count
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

// Changed reports whether any decision changes.
func (im *Impact) Changed() bool { return len(im.Counts) > 0 }

// Widens reports whether any decision widens.
func (im *Impact) Widens() bool { return im.Changed() && im.Counts[0].Direction == Widens }

const replaySamples = 3

// Replay decides each [engine.Record] of a decision log by both sets of rules. It holds one line at
// a time, and stops at the first that is no record. An empty log is an error, as it shows nothing.
func Replay(ctx context.Context, before, after *engine.Rules, in io.Reader) (*Impact, error) {
	var (
		log    = engine.NewDecisionLog(in)
		impact Impact
		err    error
	)
	requests := func(yield func(engine.Request) bool) {
		for log.Next() {
			var record engine.Record
			if record, err = log.Record(); err == nil {
				err = context.Cause(ctx)
			}
			Progress{Unit: "decisions", Done: impact.Compared}.report(ctx)
			if impact.Compared++; err != nil || !yield(record.Request) {
				return
			}
		}
		err = log.Err()
	}
	decide := func(rules *engine.Rules) func(engine.Request) engine.Decision {
		if before.SameTimezone(after) {
			return rules.Evaluate
		}
		return func(request engine.Request) engine.Decision {
			request.Context = rules.Localize(request.Context)
			return rules.Evaluate(request)
		}
	}
	for change := range engine.Compare(requests, decide(before), decide(after)) {
		sample := Sample{fmt.Sprint("line ", log.Line()), &Example{change.Question, change.After}}
		impact.Add(engine.ActionName(change.Question.Action), change.Before, change.After, sample, replaySamples)
	}
	if err != nil {
		return nil, err
	}
	if impact.Compared == 0 {
		return nil, errors.New("it holds no decision, so nothing was compared")
	}
	return &impact, nil
}
