package threadsapi

import (
	"context"
	"errors"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// presented is an invocation token that an agent has shown for its own run.
type presented struct {
	*threads.Resource
	tokenID schemas.ID
	// objection is what the rules have against the token, or nil. It waits, because a run in the
	// wrong state is the more useful answer.
	objection *authz.DeniedError
}

// mismatched reports whether the agent says that it is not what the token names.
func (p presented) mismatched() bool {
	return p.objection != nil && p.objection.Outcome == engine.Conflict
}

func startRun(ctx context.Context, r *api.Request, in schemas.RunStart) (*schemas.Run, error) {
	p, err := present(ctx, r, in)
	if err != nil {
		return nil, err
	}
	switch run := p.Run; {
	case run.State == schemas.RunQueued:
		return proceed(ctx, r, p)
	case run.State == schemas.RunRunning && run.StartTokenID == p.tokenID && !p.mismatched():
		// A repeat starts nothing, so its token may have expired or been renewed since.
		threads.KeepAlive(r.Tx, r.Caller.ID, []schemas.ID{run.ID})
		return &run.Run, replay(r, p.Resource, threads.KindRun, true)
	}
	return nil, schemas.NewProblem(schemas.CodeAlreadyStarted, "")
}

func resumeRun(ctx context.Context, r *api.Request, in schemas.RunStart) (*schemas.Run, error) {
	p, err := present(ctx, r, in)
	if err != nil {
		return nil, err
	}
	if !p.Run.Waits() {
		return nil, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run is not waiting for input, or was asked to cancel")
	}
	return proceed(ctx, r, p)
}

func renewInvocationToken(ctx context.Context, r *api.Request, in schemas.TokenRenewal) (none schemas.InvocationToken, err error) {
	p, err := present(ctx, r, schemas.RunStart{InvocationToken: in.InvocationToken})
	if err != nil {
		return none, err
	}
	if p.objection != nil {
		return none, p.objection
	}
	delivery, err := recheck(ctx, r, p)
	if err != nil {
		return none, err
	}
	token, err := threads.SignToken(r.Tx, r.Dir, p.Resource, delivery)
	threads.RenewToken(r.Tx, p.Resource, token.ID, token.ExpiresAt)
	return schemas.InvocationToken{InvocationToken: token.JWT, ExpiresAt: token.ExpiresAt}, err
}

// present locks a run, and has the rules judge the agent and its token.
func present(ctx context.Context, r *api.Request, in schemas.RunStart) (p presented, err error) {
	directory.Hold(r.Tx)
	if p.Resource, err = threads.Lock(ctx, r.Tx, r.Dir, threads.KindRun, r.ID()); err != nil {
		return p, err
	}
	q := p.Question(r.Caller, r.Op.Action)
	claims := threads.VerifyToken(*r.Dir, r.Caller.ID, in.InvocationToken)
	if run := p.Run; claims != nil && run != nil && claims.RunID == run.ID {
		p.tokenID = claims.ID
		q.Token = &engine.Token{
			Current:     claims.ID == run.TokenID,
			ExpiresAt:   schemas.At(time.Unix(claims.ExpiresAt, 0).Add(r.Settings.Auth.ClockLeeway)),
			BillingMode: string(claims.BillingMode), BillingModeUsed: string(in.BillingModeUsed),
			ToolClass: string(claims.ToolClass), ToolClassUsed: string(in.ToolClassUsed),
		}
	}
	r.AuditAs(string(threads.KindRun), r.ID())
	err = r.AuthorizeIf(p.Run != nil, q)
	if denial, ok := errors.AsType[*authz.DeniedError](err); ok && q.Token != nil && (denial.Outcome == engine.TokenInvalid || denial.Outcome == engine.Conflict) {
		p.objection, err = denial, nil
	}
	return p, err
}

// proceed sets a queued or waiting run running.
func proceed(ctx context.Context, r *api.Request, p presented) (*schemas.Run, error) {
	if ended, err := threads.EndIfOverdue(ctx, r.Tx, p.Resource); ended {
		return nil, api.CommitAndRefuse(err, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run has timed out"))
	}
	if denial := p.objection; denial != nil {
		if !p.mismatched() {
			return nil, denial
		}
		// The agent is not what the person was allowed, and a second try would not change that.
		if err := r.Authz.AuditDenial(ctx, denial); err != nil {
			return nil, err
		}
		return nil, api.CommitAndRefuse(threads.EndRun(ctx, r.Tx, p.Resource, schemas.RunFailed, denial.Reason), denial)
	}
	if _, err := recheck(ctx, r, p); err != nil {
		return nil, err
	}
	return &p.Run.Run, threads.Proceed(ctx, r.Tx, p.Resource)
}

// recheck decides once more whether the person behind the run's current token has the right.
func recheck(ctx context.Context, r *api.Request, p presented) (*threads.Delivery, error) {
	delivery, err := threads.TokenDelivery(ctx, r.Tx, p.Run)
	if err != nil {
		return nil, err
	}
	if delivery == nil {
		return nil, schemas.NewProblem(schemas.CodeInvocationTokenInvalid, "the event that the token came with is gone")
	}
	denial, err := threads.Recheck(ctx, r.Authz, p.Resource, delivery)
	if denial == nil || err != nil {
		return delivery, err
	}
	if delivery.Opens {
		err = threads.FailDenied(ctx, r.Authz, p.Resource, delivery, denial)
	}
	refusal := schemas.NewProblem(schemas.CodeAgentInvocationDenied, "")
	refusal.Reason = denial.Reason
	return nil, api.CommitAndRefuse(err, refusal)
}
