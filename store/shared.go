package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// shared runs one piece of work for everyone who asked for it since its last round began. Nobody is
// ever answered by a round that began before they asked.
type shared struct {
	work  func(context.Context) error
	pause time.Duration

	mu      sync.Mutex
	next    *round
	asked   chan struct{}
	stopped chan struct{}
}

type round struct {
	done chan struct{}
	err  error
}

func newShared(work func(context.Context) error, pause time.Duration) *shared {
	return &shared{work: work, pause: pause, asked: make(chan struct{}, 1), stopped: make(chan struct{})}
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
	case <-r.done:
		return r.err
	case <-s.stopped:
		return fmt.Errorf("%w: the store is closed", ErrUnavailable)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *shared) serve(ctx context.Context) {
	defer close(s.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.asked:
		}
		s.mu.Lock()
		r := s.next
		s.next = nil
		s.mu.Unlock()

		r.err = s.work(ctx)
		close(r.done)
		time.Sleep(s.pause)
	}
}
