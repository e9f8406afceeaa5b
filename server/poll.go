package server

import "time"

// poll is the state of a request that may wait for something to answer with.
type poll struct {
	// A handler that has nothing yet sets news, and is run again once that is closed or retryIn has
	// passed, unless the request has lasted for wait by then.
	news    <-chan struct{}
	wait    time.Duration
	retryIn time.Duration // never, if zero
	// seen is how far into the feed earlier rounds have looked.
	seen int64
}

// waitForNews reports whether the handler should run again.
func (c *call) waitForNews() bool {
	left := c.poll.wait - time.Since(c.began)
	if c.poll.news == nil || left <= 0 {
		return false
	}
	// A waiting poll is no load.
	c.server.inFlight.Add(-1)
	defer c.server.inFlight.Add(1)

	again := c.poll.retryIn != 0 && c.poll.retryIn < left
	if again {
		left = c.poll.retryIn
	}
	timer := time.NewTimer(left)
	defer timer.Stop()
	select {
	case <-c.poll.news:
		return true
	case <-timer.C:
		return again
	case <-c.server.draining:
	case <-c.ctx.Done():
	}
	return false
}
