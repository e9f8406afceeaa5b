package store

import (
	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// DeniedError is a decision against a request, as an error.
type DeniedError struct {
	engine.Decision
	// Entry is what the audit will say of it.
	Entry schemas.AuditEntry
}

func (d *DeniedError) Error() string { return d.Entry.Action + " denied: " + d.Reason }

// Evaluate decides q for someone who acts on the answer. To filter a list, use Allows.
func (tx *Tx) Evaluate(q world.Question) engine.Decision {
	return tx.observe(Observation{Action: q.Action, Decision: tx.Decide(q), question: q})
}

// EvaluateRequest is Evaluate for a question about a site's own types.
func (tx *Tx) EvaluateRequest(request engine.Request) engine.Decision {
	return tx.observe(Observation{Action: engine.ActionName(request.Action), Decision: tx.Rules.Evaluate(request), request: &request})
}

// Dismiss is Evaluate for a question that cannot be put to the rules, such as one about nobody.
func (tx *Tx) Dismiss(action, reason string) engine.Decision {
	return tx.observe(Observation{Action: action, Decision: engine.Decision{Reason: reason}})
}

// Observation is a decision that was made.
type Observation struct {
	Time     schemas.Time
	Rules    *engine.Rules
	Action   string
	Decision engine.Decision

	view     world.View
	question world.Question
	request  *engine.Request
}

// Requests returns what the rules were asked: one request, one for each person acted for, or none.
func (o Observation) Requests() ([]engine.Request, error) {
	if o.request != nil {
		return []engine.Request{*o.request}, nil
	}
	if o.question.Action == "" {
		return nil, nil
	}
	facts, _ := o.view.Examine(o.question)
	return o.Rules.Requests(facts)
}

func (tx *Tx) observe(o Observation) engine.Decision {
	if o.Decision.Err != nil {
		tx.store.Log.ErrorContext(tx.ctx, "a rule failed, so the request is denied", "action", o.Action, "error", o.Decision.Err)
	}
	o.Time, o.Rules, o.view = tx.Now, tx.Rules, tx.View
	for _, observer := range tx.store.Observers {
		observer(o)
	}
	return o.Decision
}

// Allows reports whether q is allowed, and leaves no trace.
func (tx *Tx) Allows(q world.Question) bool {
	tx.decided = true
	return tx.Decide(q).Allowed
}

// Filters marks the answer as a list that holds only what Allows passed, even if that is nothing.
func (tx *Tx) Filters() { tx.decided = true }

// Decided reports whether the engine has allowed or filtered anything in this transaction.
func (tx *Tx) Decided() bool { return tx.decided }

// Authorize returns a [*DeniedError] unless q is allowed. Where the rules ask for it, the allowed use is
// audited at the commit, with the Resource and Details of that moment.
func (tx *Tx) Authorize(q world.Question) error {
	decision := tx.Evaluate(q)
	if !decision.Allowed {
		return tx.Deny(q, decision)
	}
	tx.decided = true
	if decision.Audit {
		tx.allowed = new(tx.entry(q, decision))
	}
	return nil
}

// Details returns what the audit entry of an allowed use will add, for the caller to fill in.
// They are most of a Tx's size, so one that only decides goes without.
func (tx *Tx) Details() *schemas.AuditDetails {
	if tx.details == nil {
		tx.details = &schemas.AuditDetails{}
	}
	return tx.details
}

// Deny returns the denial of q by decision.
func (tx *Tx) Deny(q world.Question, decision engine.Decision) *DeniedError {
	return &DeniedError{Decision: decision, Entry: tx.entry(q, decision)}
}

func (tx *Tx) entry(q world.Question, decision engine.Decision) schemas.AuditEntry {
	entry := schemas.AuditEntry{
		ActorID: q.Caller.ID, Action: q.Action, Resource: tx.Resource, Decision: schemas.DecisionAllow,
		PolicyIDs: decision.PolicyIDs, PolicyDigest: tx.Rules.Digest(), CorrelationID: tx.CorrelationID,
		OccurredAt: tx.Now, Count: 1,
	}
	if !decision.Allowed {
		entry.Decision, entry.DenyReason = schemas.DecisionDeny, decision.Reason
	}
	return entry
}
