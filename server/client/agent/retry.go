package agent

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

const (
	pollSeconds = "25"
	// callTimeout is longer than a poll, and ends a call on a connection that died without a word.
	callTimeout = 40 * time.Second

	firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
)

// retry repeats a call, which must be safe to repeat, until the server has answered it or ctx ends.
func (l *loop) retry(ctx context.Context, c *client.Client, call func(context.Context, *client.Client) error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		var header http.Header
		attempt, stop := context.WithTimeout(ctx, callTimeout)
		err := call(attempt, c.With(client.ReadHeader(&header)))
		stop()
		if !passing(err) {
			return err
		}
		if pause > firstPause && ctx.Err() == nil { // one dropped connection is no news
			l.Log.Warn("trying again", "error", err)
		}
		seconds, _ := strconv.Atoi(header.Get("Retry-After"))
		if !sleep(ctx, max(time.Duration(seconds)*time.Second, pause/2+rand.N(pause/2))) {
			return context.Cause(ctx)
		}
	}
}

// fetch is retry for a call that has an answer.
func fetch[T any](ctx context.Context, l *loop, c *client.Client, call func(context.Context, *client.Client) (T, error)) (answer T, err error) {
	err = l.retry(ctx, c, func(ctx context.Context, c *client.Client) (err error) {
		answer, err = call(ctx, c)
		return err
	})
	return answer, err
}

// passing reports whether the same call may succeed later.
func passing(err error) bool {
	if problem, ok := errors.AsType[*schemas.Problem](err); ok {
		return problem.Status == http.StatusTooManyRequests || problem.Status >= http.StatusInternalServerError
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}

// hadNoEffect reports whether a failed call certainly did not reach its handler.
func hadNoEffect(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial" || schemas.IsProblem(err, schemas.CodeRateLimited)
}

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
