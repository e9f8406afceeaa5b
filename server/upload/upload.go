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

// One sender may have 1/shares of the budget.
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
	// Every body counts against all. A sender's second and later bodies also count against further, which
	// is half as large, so a few senders cannot shut out everyone else.
	all, further *semaphore.Weighted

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
	return &Budget{limits: limits, senders: map[schemas.ID]*share{}, all: newPart(limits, 1), further: newPart(limits, 2)}
}

// newPart returns one of so many parts of the budget, with room for the largest body.
func newPart(limits *settings.HTTP, parts int) *semaphore.Weighted {
	return semaphore.NewWeighted(int64(max(limits.MaxBufferedBytes/parts, limits.MaxJSONBodyBytes)))
}

// Body is a request's body, which counts against the budget until it is released.
type Body struct {
	Bytes []byte
	held  *reservation
}

// Release gives the memory back. Call it once the request is answered, since what was decoded from the body lasts as long.
func (b Body) Release() {
	if b.held != nil {
		b.held.release()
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
	held, err := b.reserve(r.Context(), principal, length)
	if err != nil {
		return body, err
	}
	buffer.Grow(int(length) - buffer.Len() + bytes.MinRead)
	if err := readUpTo(&buffer, r.Body, length); err != nil {
		held.release()
		return body, err
	}
	body = Body{Bytes: buffer.Bytes(), held: held}
	if used := int64(buffer.Len()); used < length { // it announced no length
		body.Bytes = bytes.Clone(body.Bytes)
		held.shrink(used)
	}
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

// reservation is the room that one body has, in each part of the budget that it counts against.
type reservation struct {
	budget    *Budget
	principal schemas.ID
	parts     []*semaphore.Weighted
	size      int64
}

func (r *reservation) shrink(size int64) {
	for _, part := range r.parts {
		part.Release(r.size - size)
	}
	r.size = size
}

func (r *reservation) release() {
	r.shrink(0)
	r.budget.leave(r.principal)
}

func (b *Budget) reserve(ctx context.Context, principal schemas.ID, size int64) (*reservation, error) {
	ctx, cancel := context.WithTimeout(ctx, b.limits.BufferMaxWait)
	defer cancel()
	held := &reservation{budget: b, principal: principal, size: size}
	for _, part := range b.join(principal) {
		if part.Acquire(ctx, size) != nil {
			held.release()
			return nil, ErrBusy
		}
		held.parts = append(held.parts, part)
	}
	return held, nil
}

// join returns the parts that a principal's next body counts against. Their own share comes first, so
// that a body which waits for it holds nothing that others need.
func (b *Budget) join(principal schemas.ID) []*semaphore.Weighted {
	b.mu.Lock()
	defer b.mu.Unlock()
	if own := b.senders[principal]; own != nil {
		own.requests++
		return []*semaphore.Weighted{own.Weighted, b.further, b.all}
	}
	own := &share{Weighted: newPart(b.limits, shares), requests: 1}
	b.senders[principal] = own
	return []*semaphore.Weighted{own.Weighted, b.all}
}

func (b *Budget) leave(principal schemas.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.senders[principal].requests--; b.senders[principal].requests == 0 {
		delete(b.senders, principal)
	}
}
