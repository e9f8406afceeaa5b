// Package agent makes a Go function an Assent agent. It polls for work, verifies each invocation
// token, starts and finishes the runs, and carries approvals to the function.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/internal/retry"
)

// Agent says how an agent works. Only Client and Handle are required. A run lives in the process that
// started it, so the server lets one process at a time serve an agent.
type Agent struct {
	// Client has the agent's own token.
	Client *client.Client
	// Handle does the work of one run, at the same time as those of other threads. The run completes
	// if it returns nil, and otherwise fails. Its context ends when the run is cancelled.
	Handle func(context.Context, *Run) error
	// Continue takes over a run whose question an earlier process asked, once the answer is there.
	// Without it such a run fails.
	Continue func(context.Context, *Run, Answer) error
	// MaxRuns, if set, is the most runs that are started at a time. Further ones stay queued.
	MaxRuns int

	// BillingMode and ToolClass say what the agent really uses, so that the server can refuse a run
	// that was allowed for something else. By default it uses what it is registered with.
	BillingMode schemas.BillingMode
	ToolClass   schemas.ToolClass
	// Readiness is reported with each heartbeat.
	Readiness []schemas.ProjectReadiness
	// Heartbeat is the time between heartbeats, by default 5 seconds. After a crash, the next process
	// waits for three times as long, and at least 15 seconds.
	Heartbeat time.Duration
	// Started, if set, is called once the server has taken the first heartbeat.
	Started func()
	// Log is by default [slog.Default].
	Log *slog.Logger
}

// loop is an agent at work.
type loop struct {
	Agent
	verifier

	processID schemas.ID
	// slots holds a value for each started run. It is nil without MaxRuns.
	slots chan struct{}

	working sync.WaitGroup
	mu      sync.Mutex
	runs    map[schemas.ID]*Run
}

// Serve works until ctx ends or the server refuses the agent, and waits for the handlers to return.
// While the server is away or busy it keeps trying.
func (a Agent) Serve(ctx context.Context) error {
	a.Heartbeat, a.Log = cmp.Or(a.Heartbeat, defaultHeartbeat), cmp.Or(a.Log, slog.Default())
	l := &loop{Agent: a, processID: schemas.NewID(), runs: map[schemas.ID]*Run{}}
	if a.MaxRuns > 0 {
		l.slots = make(chan struct{}, a.MaxRuns)
	}
	if err := l.serve(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (l *loop) serve(ctx context.Context) error {
	me, err := fetch(ctx, l, l.Client, func(ctx context.Context, c *client.Client) (schemas.Me, error) { return c.GetMe(ctx) })
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	if me.Kind != schemas.PrincipalAgent {
		return fmt.Errorf("the token belongs to the %s %s, and not to an agent", me.Kind, me.Handle)
	}
	l.Log = l.Log.With("agent", me.Handle)
	l.verifier = verifier{audience: me.ID, fetchKeys: func(ctx context.Context) (schemas.JWKS, error) {
		return fetch(ctx, l, l.Client, func(ctx context.Context, c *client.Client) (schemas.JWKS, error) { return c.GetJWKS(ctx) })
	}}
	// The server must know the tool class before it decides the first delivery.
	if err := l.acquireLease(ctx); err != nil {
		return err
	}
	l.Log.Info("waiting for work")
	if l.Started != nil {
		l.Started()
	}
	if err = l.work(ctx); !errors.Is(err, ErrServedElsewhere) {
		l.releaseLease(ctx)
	}
	return err
}

// work returns when ctx has ended or the server has refused a call, and all handlers have returned.
func (l *loop) work(ctx context.Context) error {
	defer l.working.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for retry.Sleep(ctx, l.Heartbeat) {
			if err := l.sendHeartbeat(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		// This takes a call for each run, so it is done less often, and holds up no heartbeat.
		for retry.Sleep(ctx, 4*l.Heartbeat) {
			l.stopEndedRuns(ctx)
		}
		return nil
	})
	group.Go(func() error {
		for {
			if err := l.poll(ctx); err != nil {
				return fmt.Errorf("polling: %w", err)
			}
		}
	})
	return group.Wait()
}

// poll passes one batch of events to their runs. It can acknowledge them at once, because one that
// could still start or resume a run comes again if its token goes unused.
func (l *loop) poll(ctx context.Context) error {
	inbox, err := fetch(ctx, l, l.Client, func(ctx context.Context, c *client.Client) (schemas.Inbox, error) {
		return c.PollInbox(ctx, client.Query("wait", retry.PollSeconds))
	})
	if err != nil || len(inbox.Items) == 0 {
		return err
	}
	var ack schemas.EventAck
	for _, item := range inbox.Items {
		e, err := l.read(ctx, item)
		if err != nil {
			l.Log.Warn("ignoring an event", "event", item.ID, "error", err)
		} else if !e.run.IsZero() {
			l.dispatch(ctx, e)
		}
		ack.EventIDs = append(ack.EventIDs, item.ID)
	}
	return l.retry(ctx, l.Client, func(ctx context.Context, c *client.Client) error { return c.AckEvents(ctx, ack) })
}

func (l *loop) dispatch(ctx context.Context, e event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	run, known := l.runs[e.run]
	if !known {
		run = newRun(ctx, l, e)
		l.runs[e.run] = run
	}
	run.receive(e)
	if !known {
		l.working.Go(func() {
			defer run.stop(nil)
			for e, ok := l.nextOrForget(run); ok; e, ok = l.nextOrForget(run) {
				if err := run.work(ctx, e); err != nil && ctx.Err() == nil {
					l.Log.Warn("could not carry out a run", "run", run.ID, "error", err)
				}
			}
		})
	}
}

// nextOrForget takes a run's next event, or forgets the run in the same step, so that no event is
// left with a run that nobody works on.
func (l *loop) nextOrForget(run *Run) (event, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, ok := run.take()
	if !ok {
		delete(l.runs, run.ID)
	}
	return e, ok
}
