package api

import (
	"context"
	"sync"
	"time"

	"example.com/assent/schemas"
)

// Poll is the state of a request that may wait for something to answer with.
type Poll struct {
	// A handler that has nothing yet sets News, and is run again once that is closed or RetryIn has
	// passed, unless the request has lasted for Wait by then.
	News    <-chan struct{}
	Wait    time.Duration
	RetryIn time.Duration // never, if zero
	// End, if set, is called after the wait. It returns the answer in case the handler is not run again.
	End func() any
	// Seen is how far into the feed earlier runs have looked.
	Seen int64
}

// turns is a semaphore that limits how many of an operation's long polls run at once. One event can wake
// thousands, which would otherwise all queue for the pool ahead of other requests.
type turns chan struct{}

func (c *Chain) newTurns() turns {
	return make(turns, max(c.store.Settings.Database.MaxConnections/2, 1))
}

// waiting counts the long polls that each principal has waiting.
type waiting struct {
	mu sync.Mutex
	of map[schemas.ID]int
}

// add changes a principal's count, and returns it.
func (w *waiting) add(principal schemas.ID, delta int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.of[principal] += delta; w.of[principal] == 0 {
		delete(w.of, principal)
	}
	return w.of[principal]
}

// poll runs a long poll until it has an answer or its time is up. Polls do not count as requests in flight.
func poll(ctx context.Context, r *Request, h Handler) (answer, error) {
	defer r.chain.polls.Add(-1)
	if r.chain.polls.Add(1) > int64(r.Settings.HTTP.MaxPolls) {
		return answer{}, overloaded()
	}
	result, err := runInTurn(ctx, r, h)
	// Only now is the caller known. A poll that already has its answer does not count against their limit.
	if err == nil && r.Poll.News != nil && r.Poll.Wait > 0 {
		defer r.chain.waiting.add(r.Caller.ID, -1)
		if r.chain.waiting.add(r.Caller.ID, 1) > r.Settings.HTTP.MaxPollsPerPrincipal {
			err = schemas.NewProblem(schemas.CodeUnavailable, "you have as many long polls waiting as http.max_polls_per_principal allows")
		}
	}
	for {
		woken := err == nil && r.waitForNews(ctx)
		if end := r.Poll.End; end != nil {
			r.Poll.End = nil
			if last := end(); err == nil && !woken {
				return r.encode(last)
			}
		}
		if !woken {
			return result, err
		}
		result, err = runInTurn(ctx, r, h)
	}
}

func runInTurn(ctx context.Context, r *Request, h Handler) (answer, error) {
	select {
	case h.turns <- struct{}{}:
		defer func() { <-h.turns }()
		return r.run(ctx, h, body{})
	case <-time.After(r.Settings.Database.Timeout):
		return answer{}, overloaded()
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

func overloaded() error {
	return schemas.NewProblem(schemas.CodeUnavailable, "this node is overloaded")
}

// waitForNews reports whether the handler should run again.
func (r *Request) waitForNews(ctx context.Context) bool {
	left := r.Poll.Wait - time.Since(r.began)
	if r.Poll.News == nil || left <= 0 {
		return false
	}
	again := r.Poll.RetryIn != 0 && r.Poll.RetryIn < left
	if again {
		left = r.Poll.RetryIn
	}
	select {
	case <-r.Poll.News:
		return true
	case <-time.After(left):
		return again
	case <-r.chain.serving.Done():
	case <-ctx.Done():
	}
	return false
}
