package server

import (
	"errors"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/workers"
)

// presented is an invocation token that an agent has shown for its own run.
type presented struct {
	*store.Scene
	tokenID schemas.ID
	// objection is what the rules have against the token, or nil. It waits, because a run in the
	// wrong state is the more useful answer.
	objection *store.DeniedError
}

// mismatched reports whether the agent says that it is not what the token names.
func (p presented) mismatched() bool {
	return p.objection != nil && p.objection.Outcome == engine.Conflict
}

func startRun(c *call, in schemas.RunStart) (*schemas.Run, error) {
	p, err := c.present(in)
	if err != nil {
		return nil, err
	}
	switch run := p.Run; {
	case run.State == schemas.RunQueued:
		return c.proceed(p)
	case run.State == schemas.RunRunning && run.StartTokenID == p.tokenID && !p.mismatched():
		// A repeat starts nothing, so its token may have expired or been renewed since.
		c.KeepAlive(c.caller.ID, []schemas.ID{run.ID})
		return &run.Run, c.replay(p.Scene, store.InRun, true)
	}
	return nil, schemas.NewProblem(schemas.CodeAlreadyStarted, "")
}

func resumeRun(c *call, in schemas.RunStart) (*schemas.Run, error) {
	p, err := c.present(in)
	if err != nil {
		return nil, err
	}
	if !p.Run.Waits() {
		return nil, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run is not waiting for input, or was asked to cancel")
	}
	return c.proceed(p)
}

func renewInvocationToken(c *call, in schemas.TokenRenewal) (none schemas.InvocationToken, err error) {
	p, err := c.present(schemas.RunStart{InvocationToken: in.InvocationToken})
	if err != nil {
		return none, err
	}
	if p.objection != nil {
		return none, p.objection
	}
	delivery, err := c.recheck(p)
	if err != nil {
		return none, err
	}
	token, err := workers.Sign(c.Tx, p.Scene, delivery)
	c.RenewToken(p.Scene, token.ID, token.ExpiresAt)
	return schemas.InvocationToken{InvocationToken: token.JWT, ExpiresAt: token.ExpiresAt}, err
}

// present locks a run, and has the rules judge the agent and its token.
func (c *call) present(in schemas.RunStart) (p presented, err error) {
	c.HoldRights()
	if p.Scene, err = c.Lock(store.InRun, c.id()); err != nil {
		return p, err
	}
	q := p.Question(c.caller, c.op.Action)
	claims := workers.Verify(c.View, c.caller.ID, in.InvocationToken)
	if run := p.Run; claims != nil && run != nil && claims.RunID == run.ID {
		p.tokenID = claims.ID
		q.Token = &engine.Token{
			Current:     claims.ID == run.TokenID,
			ExpiresAt:   schemas.At(time.Unix(claims.ExpiresAt, 0).Add(c.Settings().Auth.ClockLeeway)),
			BillingMode: string(claims.BillingMode), BillingModeUsed: string(in.BillingModeUsed),
			ToolClass: string(claims.ToolClass), ToolClassUsed: string(in.ToolClassUsed),
		}
	}
	c.concerns(string(store.InRun), c.id())
	err = c.authorizeIf(p.Run != nil, q)
	if denial, ok := errors.AsType[*store.DeniedError](err); ok && q.Token != nil && (denial.Outcome == engine.TokenInvalid || denial.Outcome == engine.Conflict) {
		p.objection, err = denial, nil
	}
	return p, err
}

// proceed sets a queued or waiting run running.
func (c *call) proceed(p presented) (*schemas.Run, error) {
	if ended, err := c.EndIfOverdue(p.Scene); ended {
		return nil, keep(err, schemas.NewProblem(schemas.CodeInvalidStateTransition, "the run has timed out"))
	}
	if denial := p.objection; denial != nil {
		if !p.mismatched() {
			return nil, denial
		}
		// The agent is not what the person was allowed, and a second try would not change that.
		if err := c.AuditDenial(denial); err != nil {
			return nil, err
		}
		return nil, keep(c.EndRun(p.Scene, schemas.RunFailed, denial.Reason), denial)
	}
	if _, err := c.recheck(p); err != nil {
		return nil, err
	}
	return &p.Run.Run, c.Proceed(p.Scene)
}

// recheck decides once more whether the person behind the run's current token has the right.
func (c *call) recheck(p presented) (*store.Delivery, error) {
	delivery, err := c.TokenDelivery(p.Run)
	if err != nil {
		return nil, err
	}
	if delivery == nil {
		return nil, schemas.NewProblem(schemas.CodeInvocationTokenInvalid, "the event that the token came with is gone")
	}
	denial, err := workers.Recheck(c.Tx, p.Scene, delivery)
	if denial == nil || err != nil {
		return delivery, err
	}
	if delivery.Opens {
		err = c.FailDelivery(p.Scene, delivery, workers.FailureReason(denial))
	}
	refusal := schemas.NewProblem(schemas.CodeAgentInvocationDenied, "")
	refusal.Reason = denial.Reason
	return nil, keep(err, refusal)
}

// keep answers with refusal and commits all the same, unless err says that the change failed.
func keep(err, refusal error) error {
	if err != nil {
		return err
	}
	return committed{refusal}
}
