package api

import (
	"context"
	"time"
)

// Poll is the state of a request that may wait for something to answer with.
type Poll struct {
	// A handler that has nothing yet sets News, and is run again once that is closed or RetryIn has
	// passed, unless the request has lasted for Wait by then.
	News    <-chan struct{}
	Wait    time.Duration
	RetryIn time.Duration // never, if zero
	// Seen is how far into the feed earlier runs have looked.
	Seen int64
}

// waitForNews reports whether the handler should run again.
func (r *Request) waitForNews(ctx context.Context) bool {
	left := r.Poll.Wait - time.Since(r.began)
	if r.Poll.News == nil || left <= 0 {
		return false
	}
	// A waiting poll is no load.
	r.chain.inFlight.Add(-1)
	defer r.chain.inFlight.Add(1)

	again := r.Poll.RetryIn != 0 && r.Poll.RetryIn < left
	if again {
		left = r.Poll.RetryIn
	}
	timer := time.NewTimer(left)
	defer timer.Stop()
	select {
	case <-r.Poll.News:
		return true
	case <-timer.C:
		return again
	case <-r.chain.draining:
	case <-ctx.Done():
	}
	return false
}
