package gateway

import (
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

func (f *inFlight) enter() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.all >= f.limits.MaxInFlight {
		return false
	}
	f.all++
	return true
}

func (f *inFlight) leave() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.all--; f.all == 0 {
		f.drained.Broadcast()
	}
}

func (f *inFlight) enterAs(credential schemas.ID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byCredential[credential] >= f.limits.MaxPerToken {
		return false
	}
	f.byCredential[credential]++
	return true
}

func (f *inFlight) leaveAs(credential schemas.ID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byCredential[credential]--; f.byCredential[credential] == 0 {
		delete(f.byCredential, credential)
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
