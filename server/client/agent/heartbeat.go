package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/internal/retry"
)

// ErrServedElsewhere ends [Agent.Serve] when another process serves the same agent.
var ErrServedElsewhere = errors.New("another process serves this agent: stop that one first, or give this one an agent of its own")

const (
	defaultHeartbeat            = 5 * time.Second
	shortestLease, longestLease = 3 * defaultHeartbeat, time.Hour
	// leaseRetry is the pause between attempts to take a lease that is held.
	leaseRetry = 500 * time.Millisecond
	// maxHeartbeatRuns is the most runs that a heartbeat can name.
	maxHeartbeatRuns = 1000
)

// leaseTime is how long the server keeps other processes out after a heartbeat.
func (l *loop) leaseTime() time.Duration { return min(max(3*l.Heartbeat, shortestLease), longestLease) }

func (l *loop) lease(lasts time.Duration) *schemas.AgentLease {
	return &schemas.AgentLease{ProcessID: l.processID, Seconds: int(lasts.Seconds()), KeepWaitingRuns: l.Continue != nil}
}

// acquireLease sends the first heartbeat. It outwaits the lease of a process that has crashed, but
// not that of one which goes on renewing it.
func (l *loop) acquireLease(ctx context.Context) error {
	err := l.sendHeartbeat(ctx)
	if errors.Is(err, ErrServedElsewhere) {
		l.Log.Info("another process has served this agent; waiting to see whether it is gone", "at_most", l.leaseTime())
	}
	for waited := time.Duration(0); errors.Is(err, ErrServedElsewhere) && waited <= l.leaseTime() && retry.Sleep(ctx, leaseRetry); waited += leaseRetry {
		err = l.sendHeartbeat(ctx)
	}
	return err
}

// releaseLease lets the next process start at once.
func (l *loop) releaseLease(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	_ = l.Client.Heartbeat(ctx, schemas.Heartbeat{Lease: l.lease(0)}) // if it fails, the lease lapses
}

// sendHeartbeat renews the lease, and keeps the started runs alive.
func (l *loop) sendHeartbeat(ctx context.Context) error {
	heartbeat := schemas.Heartbeat{ReportedToolClass: l.ToolClass, ProjectReadiness: l.Readiness, Lease: l.lease(l.leaseTime())}
	runs := l.startedRuns()
	for _, run := range runs[:min(len(runs), maxHeartbeatRuns)] {
		heartbeat.RunIDs = append(heartbeat.RunIDs, run.ID)
	}
	switch err := l.retry(ctx, l.Client, func(ctx context.Context, c *client.Client) error { return c.Heartbeat(ctx, heartbeat) }); {
	case schemas.IsProblem(err, schemas.CodeConflict):
		return ErrServedElsewhere
	case err != nil:
		return fmt.Errorf("sending a heartbeat: %w", err)
	}
	return nil
}

// stopEndedRuns stops the handlers of runs that the server has ended, of which no event tells.
func (l *loop) stopEndedRuns(ctx context.Context) {
	for _, run := range l.startedRuns() {
		if stored, err := run.stored(ctx); schemas.IsProblem(err, schemas.CodeNotFound) || !stored.EndedAt.IsZero() {
			run.stop(ErrCancelled)
		}
	}
}

func (l *loop) startedRuns() (started []*Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, run := range l.runs {
		if run.hasStarted() {
			started = append(started, run)
		}
	}
	return started
}
