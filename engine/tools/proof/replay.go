package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/assent/engine"
)

const replaySamples, tornSamples = 3, 10

// Replay decides each [engine.Record] of a decision log by both sets of rules. It holds one line at
// a time, skips what is torn, and stops at any other that is no record. An empty log is an error, as it shows nothing.
func Replay(ctx context.Context, before, after *engine.Rules, in io.Reader) (*Impact, error) {
	var impact Impact
	log, p := engine.NewDecisionLog(in), newPair(before, after)
	for log.Next() {
		record, err := log.Record()
		whole := true
		if errors.Is(err, engine.ErrTorn) {
			if impact.Torn++; impact.Torn <= tornSamples {
				impact.TornLines = append(impact.TornLines, log.Line())
			}
			record, whole = log.Salvage()
			err = nil
		}
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		if !whole {
			continue
		}
		Progress{Unit: "decisions", Done: impact.Compared}.report(ctx)
		action := engine.ActionName(record.Request.Action)
		old, current, known := p.replay(record)
		if !known {
			impact.AddUnknown(action, 1)
			continue
		}
		if impact.Compared++; !old.Equal(current) {
			sample := Sample{Label: fmt.Sprint("line ", log.Line())}
			if !p.isCall(record) { // Without its arguments, a call makes no case.
				sample.Example = &Example{record.Request, current}
			}
			impact.Add(action, old, current, sample, replaySamples)
		}
	}
	if err := log.Err(); err != nil {
		return nil, err
	}
	switch {
	case impact.Compared+len(impact.Unknown) > 0:
		return &impact, nil
	case impact.Torn > 0:
		return nil, fmt.Errorf("line %d: not a decision record, and neither is any other line", impact.TornLines[0])
	}
	return nil, errors.New("it holds no decision, so nothing was compared")
}

func (p *pair) isCall(record engine.Record) bool {
	return p.before.Schema().IsTool(record.Request.Action) || p.after.Schema().IsTool(record.Request.Action)
}

// replay returns the old and new decision of a record, unless they depend on the arguments of a call.
func (p *pair) replay(record engine.Record) (old, current engine.Decision, known bool) {
	action, isCall, sameZone := record.Request.Action, p.isCall(record), p.before.SameTimezone(p.after)
	if isCall && sameZone && record.Request.Invalid == "" && p.untouched(action) {
		return old, current, true
	}
	decide := func(rules *engine.Rules) (engine.Decision, bool) {
		local := record
		if !sameZone {
			local.Request.Context = rules.Localize(record.Request.Context)
		}
		if isCall && !rules.Schema().IsTool(action) {
			return rules.Evaluate(engine.Request{Invalid: engine.ReasonUnknownTool}), true
		}
		return rules.Replay(local, p.before)
	}
	old, oldKnown := decide(p.before)
	current, known = decide(p.after)
	switch known = known && oldKnown; {
	case !isCall:
		return old, current, known
	case old.Denied() && current.Denied():
		return old, old, known
	}
	return old, current, known && (current.Denied() || p.sameChecks(action))
}
