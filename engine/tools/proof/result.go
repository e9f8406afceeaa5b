package proof

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/assent/engine"
)

// Result is the part of a decision that has an effect, whichever rules made it.
type Result struct {
	Allowed bool           `json:"allowed"`
	Audit   bool           `json:"audit,omitzero"`
	Reason  string         `json:"reason,omitzero"`
	Outcome engine.Outcome `json:"outcome,omitzero"`
}

// ResultOf returns the effect of a decision.
func ResultOf(d engine.Decision) Result { return Result{d.Allowed, d.Audit, d.Reason, d.Outcome} }

func denied(reason string) Result { return Result{Reason: reason, Outcome: engine.Forbidden} }

// Waiting reports whether a tool call needs approval.
func (r Result) Waiting() bool { return r.Outcome == engine.ApprovalRequired }

// String returns the result in a few words.
func (r Result) String() string {
	switch {
	case r.Audit:
		return "allowed and audited"
	case r.Allowed:
		return "allowed"
	case r.Waiting() && (r.Reason == "" || r.Reason == engine.ReasonApprovalRequired):
		return "waiting for approval"
	case r.Waiting():
		return fmt.Sprintf("waiting for approval (%s)", r.Reason)
	case r.Reason == "":
		return fmt.Sprintf("denied (%s)", r.Outcome)
	}
	return fmt.Sprintf("denied (%s, %s)", r.Reason, r.Outcome)
}

func compareResults(a, b Result) int {
	return cmp.Or(-compareBools(a.Allowed, b.Allowed), compareBools(a.Audit, b.Audit), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Outcome, b.Outcome))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Direction says which way a change goes.
type Direction string

// The values of [Direction].
const (
	Widens        Direction = "widens"
	Narrows       Direction = "narrows"
	ChangesReason Direction = "changes the reason"
	Changes       Direction = "changes" // of a part of the folder that has no direction of its own
)

// rank orders directions by how much a reviewer should care.
func (d Direction) rank() int {
	switch d {
	case Widens:
		return 0
	case Narrows:
		return 1
	}
	return 2
}

// Transition is a change from one result to another.
type Transition struct {
	Direction Direction `json:"direction"`
	Old       Result    `json:"old"`
	New       Result    `json:"new"`
}

// TransitionOf classifies two different results of the named action.
func TransitionOf(action string, before, after Result) Transition {
	direction := ChangesReason
	if by := after.openness(action) - before.openness(action); by > 0 {
		direction = Widens
	} else if by < 0 {
		direction = Narrows
	}
	return Transition{direction, before, after}
}

// openness ranks a result by what it gives the caller: nothing, the knowledge that a thing exists,
// a wait for approval, its audited use, or its use without an audit entry.
func (r Result) openness(action string) int {
	switch {
	case r.Audit:
		return 3
	case r.Allowed:
		return 4
	case r.Waiting():
		return 2
	case r.Outcome == engine.NotFound, strings.HasPrefix(action, "Check::"): // every denial of a check counts alike
		return 0
	}
	return 1
}

func compareTransitions(a, b Transition) int {
	return cmp.Or(
		cmp.Compare(a.Direction.rank(), b.Direction.rank()),
		-compareBools(a.Old.Allowed != a.New.Allowed, b.Old.Allowed != b.New.Allowed),
		compareResults(a.New, b.New),
		compareResults(a.Old, b.Old),
	)
}

// Undecided is a question that was neither proven nor shown by a confirmed example.
type Undecided struct { //nolint:errname // It is an answer first, and an error only to callers that need one.
	Actions []string `json:"actions,omitempty"`
	Cause   string   `json:"cause"`
	// Expressions are those in the question that are not modelled exactly.
	Expressions []string `json:"expressions,omitempty"`
}

// Error implements error.
func (u *Undecided) Error() string {
	text := "could not decide: " + u.Cause
	if len(u.Expressions) > 0 {
		text += "; not modelled exactly: " + strings.Join(u.Expressions, ", ")
	}
	return text
}
