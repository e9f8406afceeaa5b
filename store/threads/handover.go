package threads

import (
	"cmp"
	"context"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// HandOver is the one way out to an agent, by poll and by webhook. It returns nil if it failed the
// delivery instead.
func HandOver(ctx context.Context, auth *authz.Authorizer, res *Resource, d *Delivery, hold time.Duration) (*schemas.Event, error) {
	tx, dir := auth.Tx, auth.Dir
	if d.Opens {
		if ended, err := EndIfOverdue(ctx, tx, res); ended {
			return nil, err
		}
	}
	// The agent may have lost the channel since.
	reads := directory.Question{Caller: directory.ServerCheck(d.AgentID), Action: "agent.config.read", Place: d.Event().Scope.ChannelID}
	if d.Type == schemas.EventAgentConfigChanged && !dir.Allows(reads) {
		return nil, FailDelivery(ctx, tx, res, d, "")
	}
	var token Token
	if d.Request != nil {
		failed, err := failIfDenied(ctx, auth, res, d)
		if failed || err != nil {
			return nil, err
		}
		if token, err = SignToken(tx, dir, res, d); err != nil {
			return nil, err
		}
	}
	if err := HandedOver(ctx, tx, res, d, hold, token.ID, token.ExpiresAt); err != nil {
		return nil, err
	}
	event := d.Event()
	event.InvocationToken = token.JWT
	return &event, nil
}

func failIfDenied(ctx context.Context, auth *authz.Authorizer, res *Resource, d *Delivery) (failed bool, err error) {
	denial, err := Recheck(ctx, auth, res, d)
	if denial == nil || err != nil {
		return false, err
	}
	return true, FailDenied(ctx, auth, res, d, denial)
}

// FailDenied fails a delivery that [Recheck] has denied.
func FailDenied(ctx context.Context, auth *authz.Authorizer, res *Resource, d *Delivery, denial *authz.DeniedError) error {
	return FailDelivery(ctx, auth.Tx, res, d, FailureReason(auth.Dir, deliveryQuestion(auth.Tx, auth.Dir, res, d), denial))
}

// Recheck decides again whether the person behind a delivery may set its agent to work. It returns
// the denial, which it has audited, or nil.
func Recheck(ctx context.Context, auth *authz.Authorizer, res *Resource, d *Delivery) (*authz.DeniedError, error) {
	if auth.Dir.RulesErr != nil {
		return nil, auth.Dir.RulesErr // a fault of the site must not use up a person's request
	}
	q := deliveryQuestion(auth.Tx, auth.Dir, res, d)
	decision := auth.Evaluate(q)
	if decision.Allowed {
		return nil, nil
	}
	denial := auth.Deny(q, decision)
	denial.Entry.Action, denial.Entry.Resource = "agent.invoke", schemas.AuditResource{Kind: "run", ID: d.RunID}
	denial.Entry.Details = schemas.AuditDetails{
		Stage: "delivery", AgentID: d.AgentID, ChannelID: res.Thread.ChannelID, ThreadID: res.Thread.ID, RunID: d.RunID,
		MessageID: d.MessageID, InteractionID: d.InteractionID, Choice: d.Request.Choice, CardDigest: d.Request.CardDigest,
	}
	return denial, auth.AuditDenial(ctx, denial)
}

// FailureReason is what a run, a click or a message shows when the denial of q fails it.
func FailureReason(dir *directory.View, q directory.Question, denial *authz.DeniedError) string {
	return cmp.Or(dir.Decide(q.As(engine.CheckFailure)).Reason, denial.Reason)
}
