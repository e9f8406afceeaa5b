package store

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
)

// openDecisionLog has every observed decision appended to decision_log.path, if that is set, as one
// [engine.Record] a line. Several processes may share the file, as each line is one write.
func (s *Store) openDecisionLog() (err error) {
	path := s.Settings.DecisionLog.Path
	if path == "" {
		return nil
	}
	if s.decisionLog, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return fmt.Errorf("decision_log.path: %w", err)
	}
	s.Observers = append(slices.Clip(s.Observers), func(o Observation) {
		// The audit log is the record that must be whole, so this one refuses no request.
		if err := writeRecords(s.decisionLog, o); err != nil {
			s.Log.Warn("a decision is missing from decision_log.path", "action", o.Action, "error", err)
		}
	})
	return nil
}

func writeRecords(w io.Writer, o Observation) error {
	// The rules were not asked about an action that they do not know, or that is not for this principal.
	if o.Decision.Reason == engine.ReasonUnknownAction {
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
