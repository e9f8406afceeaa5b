package api

import (
	"context"

	"example.com/assent/schemas"
)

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
