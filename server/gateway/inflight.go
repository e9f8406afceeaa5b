package gateway

import (
	"net/http"
	"sync"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// inFlight counts the requests under way: all of them, and those of each credential, so that one
// agent cannot take every place.
type inFlight struct {
	limits *settings.Gateway

	mu           sync.Mutex
	drained      sync.Cond
	all          int
	byCredential map[schemas.ID]int
}

func newInFlight(limits *settings.Gateway) *inFlight {
	f := &inFlight{limits: limits, byCredential: map[schemas.ID]int{}}
	f.drained.L = &f.mu
	return f
}

func (f *inFlight) enter(credential schemas.ID) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.byCredential[credential] >= f.limits.MaxPerToken:
		return refuse(http.StatusTooManyRequests, codeRefused, "This token has as many requests under way as it may. Nothing has run.")
	case f.all >= f.limits.MaxInFlight:
		return refuse(http.StatusServiceUnavailable, codeRefused, "The gateway is serving as many requests as it may. Nothing has run; try again shortly.")
	}
	f.all++
	f.byCredential[credential]++
	return nil
}

func (f *inFlight) leave(credential schemas.ID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byCredential[credential]--; f.byCredential[credential] == 0 {
		delete(f.byCredential, credential)
	}
	if f.all--; f.all == 0 {
		f.drained.Broadcast()
	}
}

// wait returns when no request is under way.
func (f *inFlight) wait() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.all > 0 {
		f.drained.Wait()
	}
}
