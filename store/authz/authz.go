// Package authz makes the decisions that are enforced, and sees to it that they are observed and audited.
package authz

import (
	"cmp"
	"context"
	"log/slog"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/audit"
	"example.com/assent/store/directory"
)

// Authorizer decides within one transaction.
type Authorizer struct {
	Tx        *store.Tx
	Dir       *directory.View
	Audit     *audit.Log
	Log       *slog.Logger
	Observers []Observer
	// Resource goes into the audit entry, if there is one.
	Resource schemas.AuditResource

	authorized bool
	entry      *schemas.AuditEntry // of the allowed use
	details    *schemas.AuditDetails
}

// DeniedError is a decision against a request, as an error.
type DeniedError struct {
	engine.Decision
	// Entry is what the audit will say of it.
	Entry schemas.AuditEntry
}

func (d *DeniedError) Error() string { return d.Entry.Action + " denied: " + d.Reason }

// Authorize returns a [*DeniedError] unless q is allowed. Where the rules ask for it, the allowed use is
// audited at the commit, with the Resource and Details of that moment.
func (a *Authorizer) Authorize(q directory.Question) error {
	decision := a.Evaluate(q)
	if !decision.Allowed {
		return a.Deny(q, decision)
	}
	a.authorized = true
	if decision.Audit {
		if a.entry == nil {
			a.Tx.BeforeCommit(a.auditUse)
		}
		a.entry = new(a.newEntry(q, decision))
	}
	return nil
}

// Reauthorize is Authorize for a request whose use is in the audit already, such as a poll that has waited.
func (a *Authorizer) Reauthorize(q directory.Question) error {
	if decision := a.Evaluate(q); !decision.Allowed {
		return a.Deny(q, decision)
	}
	a.authorized = true
	return nil
}

func (a *Authorizer) auditUse(context.Context) error {
	describe(a.entry, a.Resource, *a.Details())
	a.Audit.Append(a.Tx, *a.entry)
	return nil
}

// Authorized reports whether [Authorizer.Authorize] has allowed anything.
func (a *Authorizer) Authorized() bool { return a.authorized }

// Details returns what the audit entry of an allowed use will add, for the caller to fill in.
// They are large, and so are allocated only on first use.
func (a *Authorizer) Details() *schemas.AuditDetails {
	if a.details == nil {
		a.details = &schemas.AuditDetails{}
	}
	return a.details
}

// Another returns an authorizer for a further use in the same transaction, with an audit entry of its own.
func (a *Authorizer) Another(resource schemas.AuditResource) *Authorizer {
	other := *a
	other.Resource, other.authorized, other.entry, other.details = resource, false, nil, nil
	return &other
}

// Evaluate decides q for someone who acts on the answer. Lists are filtered by [directory.View.Allows].
func (a *Authorizer) Evaluate(q directory.Question) engine.Decision {
	return a.observe(Observation{Action: q.Action, Decision: a.Dir.Decide(q), question: q})
}

// EvaluateRequest is Evaluate for a question about a site's own types, which access has made into request.
func (a *Authorizer) EvaluateRequest(q directory.Question, access *engine.AccessRequest, request engine.Request) engine.Decision {
	decision := a.Dir.Rules.Evaluate(request)
	return a.observe(Observation{Action: access.Action, Decision: decision, question: q, access: access, request: &request})
}

// ObserveCall shows the observers the decision on a tool call, whose facts q has.
func (a *Authorizer) ObserveCall(q directory.Question, call *Call, decision engine.Decision) {
	action := engine.ActionName(engine.AnyTool) // the name of a tool that is not pinned is the caller's own text
	if tool := call.Parsed.Tool; tool != nil {
		action = tool.Name
	}
	a.observe(Observation{Action: action, Decision: decision, question: q, call: call})
}

// Dismiss is Evaluate for a question that cannot be put to the rules, such as one about nobody.
func (a *Authorizer) Dismiss(action, reason string) engine.Decision {
	return a.observe(Observation{Action: action, Decision: engine.Decision{Reason: reason}})
}

func (a *Authorizer) observe(o Observation) engine.Decision {
	if o.Decision.Err != nil {
		a.Log.Error("a rule failed, so the request is denied", "action", o.Action, "error", o.Decision.Err)
	}
	o.Time, o.CorrelationID, o.Rules, o.view = a.Tx.Now, a.Tx.CorrelationID, a.Dir.Rules, *a.Dir
	for _, observer := range a.Observers {
		observer(o)
	}
	return o.Decision
}

// Deny returns the denial of q by decision.
func (a *Authorizer) Deny(q directory.Question, decision engine.Decision) *DeniedError {
	return &DeniedError{Decision: decision, Entry: a.newEntry(q, decision)}
}

// DenyChange returns the denial of a change that was allowed, but would break an invariant.
func (a *Authorizer) DenyChange(decision engine.Decision) *DeniedError {
	q := directory.Question{Caller: directory.Caller{ID: a.Tx.Actor.ID}, Action: "invariant.check"}
	if a.entry != nil {
		q.Action = a.entry.Action
	}
	return a.Deny(q, decision)
}

// AuditDenial records a denial that does not end the transaction.
func (a *Authorizer) AuditDenial(ctx context.Context, denial *DeniedError) error {
	return a.Audit.AppendDenial(ctx, a.Tx, denial.Entry)
}

// AuditAllowed records an allowed use other than the one that [Authorizer.Authorize] decided.
func (a *Authorizer) AuditAllowed(q directory.Question, decision engine.Decision, resource schemas.AuditResource, details schemas.AuditDetails) {
	entry := a.newEntry(q, decision)
	describe(&entry, resource, details)
	a.Audit.Append(a.Tx, entry)
}

// describe completes an entry, which keeps the channel where it was decided.
func describe(entry *schemas.AuditEntry, resource schemas.AuditResource, details schemas.AuditDetails) {
	details.ChannelID = cmp.Or(details.ChannelID, entry.Details.ChannelID)
	entry.Resource, entry.Details = resource, details
}

func (a *Authorizer) newEntry(q directory.Question, decision engine.Decision) schemas.AuditEntry {
	entry := audit.NewEntry(a.Tx, a.Dir.Rules, q.Action, a.Resource)
	entry.ActorID, entry.PolicyIDs = q.Caller.ID, decision.PolicyIDs
	if a.Dir.Channel(q.Place) != nil {
		entry.Details.ChannelID = q.Place
	}
	if !decision.Allowed {
		entry.Decision, entry.DenyReason = schemas.DecisionDeny, decision.Reason
	}
	return entry
}
