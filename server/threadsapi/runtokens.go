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
	"example.com/assent/store/signin"
	"example.com/assent/store/threads"
)

// tokenUse is an agent's use of an invocation token for its own run.
type tokenUse struct {
	res     *threads.Resource
	tokenID schemas.ID
	// denial is the token's, or nil. It is held back, because a run in the
	// wrong state is the more useful answer.
	denial *authz.DeniedError
}

// mismatched reports whether the agent says that it is not what the token names.
func (use tokenUse) mismatched() bool {
	return use.denial != nil && use.denial.Outcome == engine.Conflict
}

func startRun(ctx context.Context, r *api.Request, in schemas.RunStart) (*schemas.Run, error) {
	use, err := checkToken(ctx, r, in)
	if err != nil {
		return nil, err
	}
	switch run := use.res.Run; {
	case run.State == schemas.RunQueued:
		return proceed(ctx, r, use)
	case run.State == schemas.RunRunning && run.StartTokenID == use.tokenID && !use.mismatched():
		// A repeat starts nothing, so its token may have expired or been renewed since.
		threads.KeepAlive(r.Tx, r.Caller.ID, []schemas.ID{run.ID})
		return &run.Run, replay(r, use.res, threads.KindRun, true)
	}
	return nil, schemas.NewProblem(schemas.CodeAlreadyStarted, "")
}

func resumeRun(ctx context.Context, r *api.Request, in schemas.RunStart) (*schemas.Run, error) {
	use, err := checkToken(ctx, r, in)
	if err != nil {
		return nil, err
	}
	if !use.res.Run.Waits() {
		return nil, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run is not waiting for input, or was asked to cancel")
	}
	return proceed(ctx, r, use)
}

func renewInvocationToken(ctx context.Context, r *api.Request, in schemas.TokenRenewal) (none schemas.InvocationToken, err error) {
	use, err := requireToken(ctx, r, in.InvocationToken)
	if err != nil {
		return none, err
	}
	delivery, err := recheck(ctx, r, use)
	if err != nil {
		return none, err
	}
	token, err := threads.SignToken(r.Tx, r.Dir, use.res, delivery)
	threads.RenewToken(r.Tx, use.res, token.ID, token.ExpiresAt)
	return schemas.InvocationToken{InvocationToken: token.JWT, ExpiresAt: token.ExpiresAt}, err
}

// createRunCallToken gives a run's agent the token with which it makes tool calls for the run's starter.
func createRunCallToken(ctx context.Context, r *api.Request, in schemas.TokenRenewal) (none schemas.Token, err error) {
	use, err := requireToken(ctx, r, in.InvocationToken)
	if err != nil {
		return none, err
	}
	run := use.res.Run
	if run.State == schemas.RunQueued || !run.EndedAt.IsZero() || !run.CancelRequestedAt.IsZero() {
		return none, schemas.NewProblem(schemas.CodeInvalidStateTransition, "only a started run that was not asked to cancel makes calls")
	}
	started, err := threads.StartRequest(ctx, r.Tx, run)
	if err != nil {
		return none, err
	}
	token, err := signin.IssueRunToken(ctx, r.Change, run.TriggeredBy, directory.CallScope{
		AgentID: run.AgentID, ChannelID: use.res.Thread.ChannelID, RunID: run.ID, Credential: started.Credential, StepUpMillis: started.StepUpMillis,
	})
	*r.Authz.Details() = signin.TokenDetails(token)
	return token, err
}

// checkToken locks a run, and has the rules judge the agent and its token.
func checkToken(ctx context.Context, r *api.Request, in schemas.RunStart) (use tokenUse, err error) {
	directory.Hold(r.Tx)
	if use.res, err = threads.Lock(ctx, r.Tx, r.Dir, threads.KindRun, r.ID()); err != nil {
		return use, err
	}
	q := use.res.Question(r.Caller, r.Op.Action)
	claims := threads.VerifyToken(*r.Dir, r.Caller.ID, in.InvocationToken)
	if run := use.res.Run; claims != nil && run != nil && claims.RunID == run.ID {
		use.tokenID = claims.ID
		q.Token = &engine.Token{
			Current:     claims.ID == run.TokenID,
			ExpiresAt:   schemas.At(time.Unix(claims.ExpiresAt, 0).Add(r.Settings.Auth.ClockLeeway)),
			BillingMode: string(claims.BillingMode), BillingModeUsed: string(in.BillingModeUsed),
			ToolClass: string(claims.ToolClass), ToolClassUsed: string(in.ToolClassUsed),
		}
	}
	r.AuditAs(string(threads.KindRun), r.ID())
	err = r.AuthorizeIf(use.res.Run != nil, q)
	denial, denied := errors.AsType[*authz.DeniedError](err)
	if denied && q.Token != nil && (denial.Outcome == engine.TokenInvalid || denial.Outcome == engine.Conflict) {
		use.denial, err = denial, nil
	}
	return use, err
}

// requireToken is checkToken that refuses a bad token at once.
func requireToken(ctx context.Context, r *api.Request, token string) (tokenUse, error) {
	use, err := checkToken(ctx, r, schemas.RunStart{InvocationToken: token})
	if use.denial != nil {
		return use, use.denial
	}
	return use, err
}

// proceed sets a queued or waiting run running.
func proceed(ctx context.Context, r *api.Request, use tokenUse) (*schemas.Run, error) {
	if ended, err := threads.EndIfOverdue(ctx, r.Tx, use.res); ended {
		return nil, api.CommitAndRefuse(err, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run has timed out"))
	}
	if denial := use.denial; denial != nil {
		if !use.mismatched() {
			return nil, denial
		}
		// The agent's billing mode or tool class is not what the person was allowed, and a retry would not change that.
		if err := r.Authz.AuditDenial(ctx, denial); err != nil {
			return nil, err
		}
		return nil, api.CommitAndRefuse(threads.EndRun(ctx, r.Tx, use.res, schemas.RunFailed, denial.Reason), denial)
	}
	if _, err := recheck(ctx, r, use); err != nil {
		return nil, err
	}
	return &use.res.Run.Run, threads.Proceed(ctx, r.Tx, use.res)
}

// recheck decides once more whether the person behind the run's current token has the right.
func recheck(ctx context.Context, r *api.Request, use tokenUse) (*threads.Delivery, error) {
	delivery, err := threads.TokenDelivery(ctx, r.Tx, use.res.Run)
	if err != nil {
		return nil, err
	}
	if delivery == nil {
		return nil, schemas.NewProblem(schemas.CodeInvocationTokenInvalid, "the event that the token came with is gone")
	}
	denial, err := threads.Recheck(ctx, r.Authz, use.res, delivery)
	if denial == nil || err != nil {
		return delivery, err
	}
	if delivery.Opens {
		err = threads.FailDenied(ctx, r.Authz, use.res, delivery, denial)
	}
	refusal := schemas.NewProblem(schemas.CodeAgentInvocationDenied, "")
	refusal.Reason = denial.Reason
	return nil, api.CommitAndRefuse(err, refusal)
}
