package proof

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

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
	count := &Count{Shift: ShiftOf(action, ResultOf(before), ResultOf(after)), Action: action}
	i, found := slices.BinarySearchFunc(t.Counts, count, func(a, b *Count) int {
		return cmp.Or(cmp.Compare(a.Direction.rank(), b.Direction.rank()), compareActions(a.Action, b.Action), compareShifts(a.Shift, b.Shift))
	})
	if !found {
		t.Counts = slices.Insert(t.Counts, i, count)
	}
	count = t.Counts[i]
	if count.Count++; len(count.Samples) < keep {
		count.Samples = append(count.Samples, sample)
	}
}

// Changed reports whether any decision changes.
func (t *Tally) Changed() bool { return len(t.Counts) > 0 }

// Widens reports whether any decision widens.
func (t *Tally) Widens() bool { return t.Changed() && t.Counts[0].Direction == Widens }

const (
	// MaxRecordBytes is the longest line that [Replay] reads.
	MaxRecordBytes = 1 << 20

	replaySamples = 3
)

// Replay decides each [engine.Record] of a decision log by both sets of rules. It holds one line at
// a time, and stops at the first that is no record.
func Replay(ctx context.Context, before, after *engine.Rules, log io.Reader) (*Tally, error) {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, MaxRecordBytes)
	var (
		tally Tally
		line  int
		err   error
	)
	requests := func(yield func(engine.Request) bool) {
		for line = 1; lines.Scan(); line++ {
			text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
			if len(text) == 0 {
				continue
			}
			var request engine.Request
			if request, err = readRecord(text); err == nil {
				err = context.Cause(ctx)
			}
			if tally.Asked++; err != nil || !yield(request) {
				return
			}
		}
		if err = lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("longer than %d MiB", MaxRecordBytes>>20)
		}
	}
	for change := range engine.Compare(requests, before.Evaluate, after.Evaluate) {
		sample := Sample{fmt.Sprint("line ", line), &Example{change.Question, change.After}}
		tally.Add(engine.ActionName(change.Question.Action), change.Before, change.After, sample, replaySamples)
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return &tally, nil
}

func readRecord(text []byte) (engine.Request, error) {
	var record engine.Record
	if err := json.Unmarshal(text, &record); err != nil {
		return engine.Request{}, fmt.Errorf("not a decision record: %w", err)
	}
	r := record.Request
	if r.Principal.IsZero() || r.Action.IsZero() || r.Resource.IsZero() {
		return r, errors.New("not a decision record: it needs a request with a principal, an action and a resource")
	}
	return r, nil
}
