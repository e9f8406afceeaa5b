package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// shutdownTimeout is how long a stopping agent tries to tell the server of its runs.
const shutdownTimeout = 2 * time.Second

// ReasonError is an error whose text becomes the failed run's reason, which the thread's readers see.
// Any other error is only logged, and the reason is agent_error.
type ReasonError string

// Error implements error.
func (e ReasonError) Error() string { return string(e) }

// errRestarted is the result of a run whose handler died with an earlier process.
const errRestarted ReasonError = "agent_restarted"

// work acts on an event of a run that no handler is working on.
func (r *Run) work(serving context.Context, e event) error {
	if e.kind == schemas.EventAgentInvocation {
		return r.inSlot(serving, func() error { return r.start(serving, r.newestInvocation(e)) })
	}
	stored, err := r.stored(serving)
	if err != nil || stored.State == schemas.RunQueued {
		return err
	}
	if !stored.EndedAt.IsZero() {
		r.failUnusedClicks(serving)
		return nil
	}
	// Another process started this run. It is abandoned only if this one still has the lease.
	if err := r.loop.sendHeartbeat(serving); err != nil {
		return err
	}
	if !stored.CancelRequestedAt.IsZero() {
		r.stop(ErrCancelled)
		return r.finish(serving, ErrCancelled)
	}
	if stored.State != schemas.RunWaitingInput || r.loop.Continue == nil {
		return r.finish(serving, errRestarted)
	}
	return r.inSlot(serving, func() error { return r.takeOver(serving, e, stored) })
}

// inSlot waits until fewer than MaxRuns are under way, and then does the work.
func (r *Run) inSlot(serving context.Context, work func() error) error {
	if slots := r.loop.slots; slots != nil {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-serving.Done():
			return nil
		}
	}
	return work()
}

func (r *Run) start(serving context.Context, invocation event) error {
	if err := r.proceed(serving, invocation, (*client.Client).StartRun); err != nil {
		return err
	}
	return r.finish(serving, r.call(invocation.claims.MessageID, r.loop.Handle))
}

// takeOver continues a run that waits for the answer to an earlier process's question, if e is that.
func (r *Run) takeOver(serving context.Context, e event, stored schemas.Run) error {
	r.waiting.Store(true)
	answer, err := r.resumeIfAnswer(e, stored.WaitingOnMessageID)
	switch {
	case err != nil || answer.Outcome == Closed:
		return r.finish(serving, err)
	case answer.Outcome == "":
		return nil
	}
	return r.finish(serving, r.call(stored.TriggeringMessageID, func(ctx context.Context, r *Run) error { return r.loop.Continue(ctx, r, answer) }))
}

// proceed starts or resumes the run with an event's token, and binds the run's calls to that.
func (r *Run) proceed(
	ctx context.Context, e event, operation func(*client.Client, context.Context, schemas.ID, schemas.RunStart, ...client.Option) (schemas.Run, error),
) error {
	body := schemas.RunStart{InvocationToken: e.token, BillingModeUsed: cmp.Or(r.loop.BillingMode, e.claims.BillingMode), ToolClassUsed: r.loop.ToolClass}
	// A token works once, so only the key makes it safe to repeat a call whose answer was lost.
	once := client.IdempotencyKey(schemas.NewID().String())
	run, err := fetch(ctx, r.loop, r.loop.Client, func(ctx context.Context, c *client.Client) (schemas.Run, error) {
		return operation(c, ctx, r.ID, body, once)
	})
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.token, r.starter = e.token, run.TriggeredBy
		r.waiting.Store(false)
		delete(r.unusedClicks, e.claims.InteractionID)
	}
	return err
}

// call runs a handler. One that panics fails its own run, and no other.
func (r *Run) call(message schemas.ID, handler func(context.Context, *Run) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the handler panicked: %v\n%s", value, debug.Stack())
		}
	}()
	if !message.IsZero() {
		if r.Message, err = r.message(r.ctx, message); err != nil {
			return err
		}
	}
	return handler(r.ctx, r)
}

// finish ends the run, given what its handler returned.
func (r *Run) finish(serving context.Context, result error) error {
	r.mu.Lock()
	// Nobody knows which follow-ups a crashed handler had served, so those fail with its run.
	end := schemas.RunFinish{State: schemas.RunFailed, RequeueFollowups: !errors.Is(result, errRestarted), ServedMessageIDs: r.served}
	r.mu.Unlock()
	reason, named := errors.AsType[ReasonError](result)
	switch stopping := serving.Err() != nil; {
	case errors.Is(context.Cause(r.ctx), ErrCancelled):
		end.State = schemas.RunCancelled
	case stopping && r.waiting.Load() && r.loop.Continue != nil:
		return nil
	case result == nil && !r.waiting.Load():
		end.State = schemas.RunCompleted
	case stopping:
		end.Reason = "agent_stopped"
	case r.waiting.Load():
		// The run still waits for input, and a waiting run cannot complete.
		end.Reason = "input_closed"
	case named:
		end.Reason = string(reason)
	default:
		end.Reason = "agent_error"
	}
	if result != nil && !named && r.ctx.Err() == nil {
		r.loop.Log.Error("a handler failed", "run", r.ID, "error", result)
	}
	ctx, giveUp := context.WithCancel(context.WithoutCancel(serving))
	defer giveUp()
	defer context.AfterFunc(serving, func() { time.AfterFunc(shutdownTimeout, giveUp) })()
	err := r.loop.retry(ctx, r.loop.Client, func(ctx context.Context, c *client.Client) error {
		_, err := c.FinishRun(ctx, r.ID, end)
		return err
	})
	if err == nil {
		r.loop.Log.Info("finished a run", "run", r.ID, "state", end.State, "reason", end.Reason)
	}
	r.failUnusedClicks(ctx)
	return err
}

// failUnusedClicks marks as failed the clicks that reached the run but never resumed it.
func (r *Run) failUnusedClicks(ctx context.Context) {
	r.mu.Lock()
	clicks := maps.Clone(r.unusedClicks)
	clear(r.unusedClicks)
	r.mu.Unlock()
	for click := range clicks {
		_ = r.respond(ctx, click, schemas.InteractionFailed) // it is refused if the click has its final state
	}
}
