// Package batch runs one piece of work on behalf of everyone who asked for it at about the same time.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// Queue runs its work once for all who asked since the last run began, on the items that they brought.
// Unlike with singleflight, nobody is ever answered by a run that began before they asked.
type Queue[T any] struct {
	work  func(context.Context, []T) error
	pause func(took time.Duration) time.Duration

	mu      sync.Mutex
	next    *batch[T]
	asked   chan struct{}
	awaited chan struct{}
}

// Runner is a queue whose work needs no items.
type Runner = Queue[struct{}]

type batch[T any] struct {
	items []T
	done  chan struct{}
	err   error
}

// ErrStopped is the answer once [Queue.Serve] has returned.
var ErrStopped = errors.New("the process is stopping")

// NewQueue returns a queue for work. After each run it lets requests gather for as long as pause says, if
// that is not nil. Someone who waits cuts the pause short.
func NewQueue[T any](work func(context.Context, []T) error, pause func(took time.Duration) time.Duration) *Queue[T] {
	return &Queue[T]{work: work, pause: pause, asked: make(chan struct{}, 1), awaited: make(chan struct{}, 1)}
}

// New is [NewQueue] for a [Runner].
func New(work func(context.Context) error, pause func(took time.Duration) time.Duration) *Runner {
	return NewQueue(func(ctx context.Context, _ []struct{}) error { return work(ctx) }, pause)
}

// Ask makes sure that another run begins, and does not wait for it.
func (q *Queue[T]) Ask(items ...T) { q.join(items...) }

func (q *Queue[T]) join(items ...T) *batch[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next == nil {
		q.next = &batch[T]{done: make(chan struct{})}
		q.asked <- struct{}{}
	}
	q.next.items = append(q.next.items, items...)
	return q.next
}

// Wait returns the result of a run that began after the call.
func (q *Queue[T]) Wait(ctx context.Context, items ...T) error {
	b := q.join(items...)
	select {
	case q.awaited <- struct{}{}:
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
func (q *Queue[T]) Serve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			// This batch is never replaced, so every later caller gets ErrStopped.
			last := q.join()
			last.err = ErrStopped
			close(last.done)
			return
		case <-q.asked:
		}
		// Yielding lets goroutines that are about to ask join this batch, which halves the number of runs under load.
		runtime.Gosched()
		q.mu.Lock()
		b := q.next
		q.next = nil
		q.mu.Unlock()

		began := time.Now()
		b.err = q.work(ctx, b.items)
		close(b.done)
		if q.pause != nil {
			select {
			case <-time.After(q.pause(time.Since(began))):
			case <-q.awaited:
			case <-ctx.Done():
			}
		}
	}
}
