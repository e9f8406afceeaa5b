// Package upload reads the bodies of requests, and bounds the memory that they take together.
package upload

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Small is the most that is read of a body whose sender is not known. Headers may have as much.
const Small = 32 << 10

// shares is how many senders it takes to use up a budget.
const shares = 4

// Why a body was not read.
var (
	ErrTooLarge   = errors.New("the body is too large")
	ErrIncomplete = errors.New("the body did not arrive whole")
	ErrBusy       = errors.New("too many large bodies are under way")
)

// ProblemCode returns the API's code for one of these errors.
func ProblemCode(err error) (code schemas.ProblemCode, found bool) {
	switch {
	case errors.Is(err, ErrTooLarge):
		return schemas.CodePayloadTooLarge, true
	case errors.Is(err, ErrIncomplete):
		return schemas.CodeMalformedRequest, true
	case errors.Is(err, ErrBusy):
		return schemas.CodeUnavailable, true
	}
	return "", false
}

// Budget is the memory for bodies that are not small.
type Budget struct {
	limits *settings.HTTP
	all    *semaphore.Weighted

	mu      sync.Mutex
	senders map[schemas.ID]*share
}

// share is the part of the budget that one principal may have.
type share struct {
	*semaphore.Weighted
	requests int
}

// NewBudget returns a budget of http.max_buffered_bytes.
func NewBudget(limits *settings.HTTP) *Budget {
	return &Budget{
		limits: limits, senders: map[schemas.ID]*share{},
		all: semaphore.NewWeighted(int64(max(limits.MaxBufferedBytes, limits.MaxJSONBodyBytes))),
	}
}

// Body is a request's body, which counts against the budget until it is released.
type Body struct {
	Bytes   []byte
	release func()
}

// Release gives the memory back. Call it once the request is answered, since what was decoded from the body lasts as long.
func (b Body) Release() {
	if b.release != nil {
		b.release()
	}
}

// Read reads a request's body. For one that is not small it first asks who sends it, and waits for room.
func (b *Budget) Read(r *http.Request, sender func() (schemas.ID, error)) (body Body, err error) {
	length, limit := r.ContentLength, int64(b.limits.MaxJSONBodyBytes)
	if r.Body == nil || r.Body == http.NoBody {
		return body, nil
	}
	if length > limit {
		return body, ErrTooLarge
	}
	var buffer bytes.Buffer
	if length <= Small {
		// A body that announces no length may well be small.
		buffer.Grow(int(max(length, 0)) + bytes.MinRead)
		err = readUpTo(&buffer, r.Body, min(Small, limit))
		if !errors.Is(err, ErrTooLarge) || limit <= Small {
			return Body{Bytes: buffer.Bytes()}, err
		}
		length = limit
	}
	principal, err := sender()
	if err != nil {
		return body, err
	}
	if body.release, err = b.reserve(r.Context(), principal, length); err != nil {
		return body, err
	}
	buffer.Grow(int(length) - buffer.Len() + bytes.MinRead)
	if err := readUpTo(&buffer, r.Body, length); err != nil {
		body.Release()
		return Body{}, err
	}
	body.Bytes = buffer.Bytes()
	return body, nil
}

func readUpTo(buffer *bytes.Buffer, body io.Reader, limit int64) error {
	if _, err := buffer.ReadFrom(io.LimitReader(body, limit+1-int64(buffer.Len()))); err != nil {
		return ErrIncomplete
	}
	if int64(buffer.Len()) > limit {
		return ErrTooLarge
	}
	return nil
}

// reserve takes from the principal's share first, so that what they send beyond it waits in nobody's way.
func (b *Budget) reserve(ctx context.Context, principal schemas.ID, size int64) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, b.limits.BufferMaxWait)
	defer cancel()
	own := b.join(principal)
	if own.Acquire(ctx, size) != nil {
		b.leave(principal)
		return nil, ErrBusy
	}
	if b.all.Acquire(ctx, size) != nil {
		own.Release(size)
		b.leave(principal)
		return nil, ErrBusy
	}
	return func() {
		b.all.Release(size)
		own.Release(size)
		b.leave(principal)
	}, nil
}

func (b *Budget) join(principal schemas.ID) *share {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.senders[principal] == nil {
		b.senders[principal] = &share{Weighted: semaphore.NewWeighted(int64(max(b.limits.MaxBufferedBytes/shares, b.limits.MaxJSONBodyBytes)))}
	}
	b.senders[principal].requests++
	return b.senders[principal]
}

func (b *Budget) leave(principal schemas.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.senders[principal].requests--; b.senders[principal].requests == 0 {
		delete(b.senders, principal)
	}
}
