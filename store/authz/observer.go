package authz

import (
	"io"
	"log/slog"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
)

// Observer sees decisions as they are made.
type Observer func(Observation)

// Observation is a decision that was made.
type Observation struct {
	Time          schemas.Time
	CorrelationID string
	Rules         *engine.Rules
	Action        string
	Decision      engine.Decision

	view     directory.View
	question directory.Question
	request  *engine.Request
	access   *engine.AccessRequest
	call     *Call
}

// Requests returns what the rules were asked: one request, one for each person acted for, or none.
func (o Observation) Requests() ([]engine.Request, error) {
	if o.request != nil {
		return []engine.Request{*o.request}, nil
	}
	if o.call != nil {
		request, err := o.call.Parsed.Request(o.view.Facts(o.question))
		return []engine.Request{request}, err
	}
	if o.question.Action == "" {
		return nil, nil
	}
	facts, _ := o.view.Examine(o.question)
	return o.Rules.Requests(facts)
}

// DecisionLog appends every decision to w, as one [engine.Record] a line. Several processes may share
// a file, as each line is one write.
func DecisionLog(w io.Writer, log *slog.Logger) Observer {
	return func(o Observation) {
		// The audit log is the record that must be whole, so this one refuses no request.
		if err := writeRecords(w, o); err != nil {
			log.Warn("a decision is missing from decision_log.path", "action", o.Action, "error", err)
		}
	}
}

func writeRecords(w io.Writer, o Observation) error {
	// The rules were not asked about an action that they do not know, or that is not for this principal.
	if o.Decision.Reason == engine.ReasonUnknownAction && len(o.Decision.PolicyIDs) == 0 {
		return nil
	}
	requests, err := o.Requests()
	if err != nil {
		return err
	}
	for _, request := range requests {
		record := engine.Record{Time: o.Time, Digest: o.Rules.Digest(), Request: request, Decision: o.Decision}
		if len(requests) > 1 {
			record.Decision = o.Rules.Evaluate(request)
		}
		line, err := json.Marshal(record)
		if err == nil {
			_, err = w.Write(append(line, '\n'))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
