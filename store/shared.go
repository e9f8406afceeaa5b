package store

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// shared runs one piece of work for everyone who asked for it since its last round began. Nobody is
// ever answered by a round that began before they asked.
type shared struct {
	work func(context.Context) error
	// rest says how long to pause after a round, so that work gathers. Someone who waits cuts it short.
	rest func(took time.Duration) time.Duration

	mu      sync.Mutex
	next    *round
	asked   chan struct{}
	awaited chan struct{}
}

type round struct {
	done chan struct{}
	err  error
}

func newShared(work func(context.Context) error, rest func(time.Duration) time.Duration) *shared {
	return &shared{work: work, rest: rest, asked: make(chan struct{}, 1), awaited: make(chan struct{}, 1)}
}

// ask makes sure that another round begins, and returns it.
func (s *shared) ask() *round {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &round{done: make(chan struct{})}
		s.asked <- struct{}{}
	}
	return s.next
}

func (s *shared) wait(ctx context.Context) error {
	r := s.ask()
	select {
	case s.awaited <- struct{}{}:
	default:
	}
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *shared) serve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			// This round is never taken, so it answers all who ask from now on.
			last := s.ask()
			last.err = fmt.Errorf("%w: the store is closed", ErrUnavailable)
			close(last.done)
			return
		case <-s.asked:
		}
		// Requests that are about to ask get into this round, which halves the number of rounds under load.
		runtime.Gosched()
		s.mu.Lock()
		r := s.next
		s.next = nil
		s.mu.Unlock()

		began := time.Now()
		r.err = s.work(ctx)
		close(r.done)
		if s.rest != nil {
			select {
			case <-time.After(s.rest(time.Since(began))):
			case <-s.awaited:
			case <-ctx.Done():
			}
		}
	}
}
