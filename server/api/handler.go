package api

import (
	"context"

	"example.com/assent/schemas"
)

// Handler is what is particular to one operation. The chain does the rest.
type Handler struct {
	decode func(r *Request, body []byte) (in any, err error)
	run    func(ctx context.Context, r *Request, in any) (answer any, err error)
	// locksDirectory has the chain take the lock that every change of the directory needs.
	locksDirectory bool
	// polls says that a request with the parameter wait is a long poll.
	polls bool
	turns turns
	// offline operations answer without the database.
	offline bool
	// protocol is nil for the API's own.
	protocol *Protocol
	// countsRate leaves it to the handler to call [Request.CountRate].
	countsRate bool
}

// Routes names the handler of each operation ID. Paths, actions and rate classes are in the OpenAPI document.
type Routes map[string]Handler

// Nothing is the answer of an operation that answers 204, and the body of one that takes none.
type Nothing = struct{}

// WithBody adapts a handler that takes a request body.
func WithBody[In, Out any](handle func(context.Context, *Request, In) (Out, error)) Handler {
	return Handler{
		decode: func(r *Request, body []byte) (any, error) {
			in := new(In)
			return in, r.Op.Decode(body, r.Settings.HTTP.MaxJSONDepth, in)
		},
		run: func(ctx context.Context, r *Request, in any) (any, error) { return handle(ctx, r, *in.(*In)) },
	}
}

// Bare adapts a handler that takes none.
func Bare[Out any](handle func(context.Context, *Request) (Out, error)) Handler {
	return WithBody(func(ctx context.Context, r *Request, _ Nothing) (Out, error) { return handle(ctx, r) })
}

// Changing has the chain begin a change of the directory before h runs. It first tries h without the
// lock, so h must have no effects outside its transaction.
func Changing(h Handler) Handler {
	h.locksDirectory = true
	return h
}

// Polling marks a handler that may set [Request.Poll].
func Polling(h Handler) Handler {
	h.polls = true
	return h
}

// Offline has h answer without the database.
func Offline(h Handler) Handler {
	h.offline = true
	return h
}

// CountingItself has h decide which of its requests count against the rate.
func CountingItself(h Handler) Handler {
	h.countsRate = true
	return h
}

// Protocol is a standard whose bodies and errors are not the API's own.
type Protocol struct {
	// MediaType is taken beside application/json, and is that of failures.
	MediaType string
	// Failure returns what is sent, as JSON, in place of a problem.
	Failure func(*schemas.Problem) any
}

// Speaking adapts a handler of another protocol, which reads the body itself.
func Speaking(p *Protocol, handle func(context.Context, *Request, []byte) (Document, error)) Handler {
	return Handler{
		protocol: p,
		decode:   func(_ *Request, body []byte) (any, error) { return body, nil },
		run:      func(ctx context.Context, r *Request, in any) (any, error) { return handle(ctx, r, in.([]byte)) },
	}
}
