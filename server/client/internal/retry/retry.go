// Package retry repeats requests while the server is away or busy.
package retry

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
)

const (
	// PollSeconds is how long a poll asks the server to wait.
	PollSeconds = "25"
	// attemptTimeout is longer than a poll, and ends a request on a connection that died without a word.
	attemptTimeout = 40 * time.Second

	firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
)

// Do repeats a request, which must be safe to repeat, until the server has answered it or ctx ends. request must store
// the response's header in its argument. report gets each failure but the first, since one dropped connection is normal.
func Do(ctx context.Context, report func(error), request func(context.Context, *http.Header) error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		var header http.Header
		attempt, stop := context.WithTimeout(ctx, attemptTimeout)
		err := request(attempt, &header)
		stop()
		if !temporary(err) {
			return err
		}
		if pause > firstPause && ctx.Err() == nil {
			report(err)
		}
		seconds, _ := strconv.Atoi(header.Get("Retry-After"))
		if !Sleep(ctx, max(time.Duration(seconds)*time.Second, pause/2+rand.N(pause/2))) {
			return context.Cause(ctx)
		}
	}
}

// temporary reports whether the same request may succeed later.
func temporary(err error) bool {
	if problem, ok := errors.AsType[*schemas.Problem](err); ok {
		return problem.Status == http.StatusTooManyRequests || problem.Status >= http.StatusInternalServerError
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}

// Sleep reports whether ctx outlasted the pause.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
