package engine

import (
	"iter"
	"slices"

	"example.com/assent/engine/internal/sets"
)

// Outcome says how a denial is answered. Its values are those of @outcome.
type Outcome string

// The values of [Outcome].
const (
	Unauthenticated  Outcome = "unauthenticated"
	NotFound         Outcome = "not_found"
	Forbidden        Outcome = "forbidden"
	InvocationDenied Outcome = "agent_invocation_denied"
	ChannelReadOnly  Outcome = "channel_read_only"
	ScopeMissing     Outcome = "scope_missing"
	StepUpRequired   Outcome = "step_up_required"
	ComponentUsed    Outcome = "component_used"
	TokenInvalid     Outcome = "invocation_token_invalid"
	Conflict         Outcome = "conflict"
	FeatureDisabled  Outcome = "feature_disabled"
	// ApprovalRequired is only for tool calls, which then wait.
	ApprovalRequired Outcome = "approval_required"
)

// Outcomes returns every [Outcome].
func Outcomes() []Outcome {
	return []Outcome{
		Unauthenticated, NotFound, Forbidden, InvocationDenied, ChannelReadOnly,
		ScopeMissing, StepUpRequired, ComponentUsed, TokenInvalid, Conflict, FeatureDisabled, ApprovalRequired,
	}
}

// The reasons of denials that no forbid names. Their outcome is [Forbidden].
const (
	ReasonNotPermitted    = "not_permitted"    // no permit matches
	ReasonUnknownAction   = "unknown_action"   // or it does not apply to that principal and resource
	ReasonEvaluationError = "evaluation_error" // see [Decision.Err]
)

// The reasons that only tool calls get, and that no forbid names. All but the first are denials.
const (
	ReasonApprovalRequired = "approval_required" // no permit matches, so the call waits
	ReasonUnknownTool      = "unknown_tool"
	ReasonInvalidArguments = "invalid_arguments"
	ReasonAmbiguousPath    = "ambiguous_path"
)

// Decision is the answer to one question. The zero Decision denies.
type Decision struct {
	Allowed bool `json:"allowed"`
	// Audit is set if the use is allowed and a matching permit has @audit.
	Audit bool `json:"audit,omitzero"`
	// Reason and Outcome are those of the first matching forbid in reading order.
	Reason  string  `json:"reason,omitzero"`
	Outcome Outcome `json:"outcome,omitzero"`
	// PolicyIDs names, in reading order, the matching forbids, or the permits that allowed, or the
	// rules that failed.
	PolicyIDs []string `json:"policy_ids,omitempty"`
	// Err is what went wrong in an evaluation error. It never quotes the value of a fact.
	Err error `json:"-"`
}

// Waiting reports whether a tool call is neither allowed nor denied, but needs approval.
func (d Decision) Waiting() bool { return d.Outcome == ApprovalRequired }

// Equal reports whether two decisions have the same effect, whichever rules made them.
func (d Decision) Equal(other Decision) bool {
	return d.Allowed == other.Allowed && d.Audit == other.Audit && d.Reason == other.Reason && d.Outcome == other.Outcome
}

func denial(reason string) Decision { return Decision{Reason: reason, Outcome: Forbidden} }

func failure(err error, ids ...string) Decision {
	return Decision{Reason: ReasonEvaluationError, Outcome: Forbidden, PolicyIDs: ids, Err: err}
}

// and combines two decisions. The first denial wins. Without one the result waits if d does, and
// otherwise allows with the permits of both.
func (d Decision) and(next Decision) Decision {
	if !d.Allowed && (next.Allowed || !d.Waiting()) {
		return d
	}
	if next.Allowed {
		next.Audit, next.PolicyIDs = d.Audit || next.Audit, sets.Union(d.PolicyIDs, next.PolicyIDs)
	}
	return next
}

// Standing is what a principal holds at a place. After an error it holds nothing.
type Standing struct {
	Holds   []string `json:"holds"`    // the names of the allowed standing actions, sorted
	RuleIDs []string `json:"rule_ids"` // the permits behind them
	Err     error    `json:"-"`
}

// Equal reports whether the same is held, whichever rules gave it.
func (s Standing) Equal(other Standing) bool { return slices.Equal(s.Holds, other.Holds) }

// Change is a question whose answer differs.
type Change[Q, A any] struct {
	Question      Q
	Before, After A
}

// Compare asks each question twice, and yields those whose answers differ.
func Compare[Q any, A interface{ Equal(A) bool }](questions iter.Seq[Q], before, after func(Q) A) iter.Seq[Change[Q, A]] {
	return func(yield func(Change[Q, A]) bool) {
		for question := range questions {
			change := Change[Q, A]{question, before(question), after(question)}
			if !change.Before.Equal(change.After) && !yield(change) {
				return
			}
		}
	}
}

// Doc returns the @doc of the rule that names a denial's reason, if it has one.
func (r *Rules) Doc(d Decision) string {
	for _, rule := range r.rules {
		if !d.Allowed && len(d.PolicyIDs) > 0 && rule.ID == d.PolicyIDs[0] {
			doc, _ := rule.annotation("doc")
			return doc
		}
	}
	return ""
}
