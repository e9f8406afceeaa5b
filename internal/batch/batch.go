// Package batch runs one piece of work on behalf of everyone who asked for it at about the same time.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// Runner runs its work once for all who asked since the last run began. Unlike with singleflight,
// nobody is ever answered by a run that began before they asked.
type Runner struct {
	work  func(context.Context) error
	pause func(took time.Duration) time.Duration

	mu      sync.Mutex
	next    *batch
	asked   chan struct{}
	awaited chan struct{}
}

type batch struct {
	done chan struct{}
	err  error
}

// ErrStopped is the answer once [Runner.Serve] has returned.
var ErrStopped = errors.New("the process is stopping")

// New returns a runner for work. After each run it lets requests gather for as long as pause says, if
// that is not nil. Someone who waits cuts the pause short.
func New(work func(context.Context) error, pause func(took time.Duration) time.Duration) *Runner {
	return &Runner{work: work, pause: pause, asked: make(chan struct{}, 1), awaited: make(chan struct{}, 1)}
}

// Ask makes sure that another run begins, and does not wait for it.
func (r *Runner) Ask() { r.join() }

func (r *Runner) join() *batch {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next == nil {
		r.next = &batch{done: make(chan struct{})}
		r.asked <- struct{}{}
	}
	return r.next
}

// Wait returns the result of a run that began after the call.
func (r *Runner) Wait(ctx context.Context) error {
	b := r.join()
	select {
	case r.awaited <- struct{}{}:
	default:
	}
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Serve does the runs until ctx ends.
func (r *Runner) Serve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			// This batch is never taken, so it answers all who ask from now on.
			last := r.join()
			last.err = ErrStopped
			close(last.done)
			return
		case <-r.asked:
		}
		// Requests that are about to ask get into this batch, which halves the number of runs under load.
		runtime.Gosched()
		r.mu.Lock()
		b := r.next
		r.next = nil
		r.mu.Unlock()

		began := time.Now()
		b.err = r.work(ctx)
		close(b.done)
		if r.pause != nil {
			select {
			case <-time.After(r.pause(time.Since(began))):
			case <-r.awaited:
			case <-ctx.Done():
			}
		}
	}
}
