// Package agent makes a Go function an Assent agent. It polls for work, verifies each invocation
// token, starts and finishes the runs, and carries approvals to the function.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Agent says how an agent works. Only Client and Handle are required. A run lives in the process that
// started it, so each agent is served by one process at a time.
type Agent struct {
	// Client has the agent's own token.
	Client *client.Client
	// Handle does the work of one run, at the same time as those of other threads. The run completes
	// if it returns nil, and otherwise fails. Its context ends when the run is cancelled.
	Handle func(context.Context, *Run) error
	// Continue takes over a run whose question an earlier process asked, once the answer is there.
	// Without it such a run fails.
	Continue func(context.Context, *Run, Answer) error

	// BillingMode and ToolClass say what the agent really uses, so that the server can refuse a run
	// that was allowed for something else. By default it uses what it is registered with.
	BillingMode schemas.BillingMode
	ToolClass   schemas.ToolClass
	// Readiness is reported with each heartbeat.
	Readiness []schemas.ProjectReadiness
	// Heartbeat is the time between heartbeats, by default 20 seconds.
	Heartbeat time.Duration
	// Started, if set, is called once the server has taken the first heartbeat.
	Started func()
	// Log is by default [slog.Default].
	Log *slog.Logger
}

// server is an agent at work.
type server struct {
	Agent
	verifier

	working sync.WaitGroup
	mu      sync.Mutex
	runs    map[schemas.ID]*Run
}

// Serve works until ctx ends or the server refuses the agent, and waits for the handlers to return.
// While the server is away or busy it keeps trying.
func (a Agent) Serve(ctx context.Context) error {
	a.Heartbeat, a.Log = cmp.Or(a.Heartbeat, 20*time.Second), cmp.Or(a.Log, slog.Default())
	s := &server{Agent: a, runs: map[schemas.ID]*Run{}}
	if err := s.serve(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *server) serve(ctx context.Context) error {
	me, err := fetch(ctx, s, s.Client, func(ctx context.Context, c *client.Client) (schemas.Me, error) { return c.GetMe(ctx) })
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	if me.Kind != schemas.PrincipalAgent {
		return fmt.Errorf("the token belongs to the %s %s, and not to an agent", me.Kind, me.Handle)
	}
	s.Log = s.Log.With("agent", me.Handle)
	s.verifier = verifier{audience: me.ID, fetchKeys: func(ctx context.Context) (schemas.JWKS, error) {
		return fetch(ctx, s, s.Client, func(ctx context.Context, c *client.Client) (schemas.JWKS, error) { return c.GetJWKS(ctx) })
	}}
	// The server must know the tool class before it decides the first delivery.
	if err := s.beat(ctx); err != nil {
		return err
	}
	s.Log.Info("waiting for work")
	if s.Started != nil {
		s.Started()
	}

	defer s.working.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for sleep(ctx, s.Heartbeat) {
			if err := s.beat(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for {
			if err := s.poll(ctx); err != nil {
				return fmt.Errorf("polling: %w", err)
			}
		}
	})
	return group.Wait()
}

// beat sends a heartbeat, and stops the runs that the server has ended, of which no event tells.
func (s *server) beat(ctx context.Context) error {
	s.mu.Lock()
	runs := maps.Clone(s.runs)
	s.mu.Unlock()
	const mostListed = 1000
	ids := slices.Collect(maps.Keys(runs))
	beat := schemas.Heartbeat{RunIDs: ids[:min(len(ids), mostListed)], ReportedToolClass: s.ToolClass, ProjectReadiness: s.Readiness}
	if err := s.retry(ctx, s.Client, func(ctx context.Context, c *client.Client) error { return c.Heartbeat(ctx, beat) }); err != nil {
		return fmt.Errorf("sending a heartbeat: %w", err)
	}
	for _, run := range runs {
		if stored, err := run.stored(ctx); refused(err, schemas.CodeNotFound) || !stored.EndedAt.IsZero() {
			run.stop(ErrCancelled)
		}
	}
	return nil
}

// poll passes one batch of events to their runs. It can acknowledge them at once, because one that
// could still start or resume a run comes again if its token goes unused.
func (s *server) poll(ctx context.Context) error {
	inbox, err := fetch(ctx, s, s.Client, func(ctx context.Context, c *client.Client) (schemas.Inbox, error) {
		return c.PollInbox(ctx, client.Query("wait", pollSeconds))
	})
	if err != nil || len(inbox.Items) == 0 {
		return err
	}
	var ack schemas.EventAck
	for _, item := range inbox.Items {
		e, err := s.read(ctx, item)
		if err != nil {
			s.Log.Warn("ignoring an event", "event", item.ID, "error", err)
		} else if !e.run.IsZero() {
			s.dispatch(ctx, e)
		}
		ack.EventIDs = append(ack.EventIDs, item.ID)
	}
	return s.retry(ctx, s.Client, func(ctx context.Context, c *client.Client) error { return c.AckEvents(ctx, ack) })
}

func (s *server) dispatch(ctx context.Context, e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run, known := s.runs[e.run]
	if !known {
		run = newRun(ctx, s, e)
		s.runs[e.run] = run
	}
	run.receive(e)
	if !known {
		s.working.Go(func() {
			defer run.stop(nil)
			for e, ok := s.nextOrForget(run); ok; e, ok = s.nextOrForget(run) {
				if err := run.work(ctx, e); err != nil && ctx.Err() == nil {
					s.Log.Warn("could not carry out a run", "run", run.ID, "error", err)
				}
			}
		})
	}
}

// nextOrForget takes a run's next event, or forgets the run in the same step, so that no event is
// left with a run that nobody works on.
func (s *server) nextOrForget(run *Run) (event, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, ok := run.take()
	if !ok {
		delete(s.runs, run.ID)
	}
	return e, ok
}
