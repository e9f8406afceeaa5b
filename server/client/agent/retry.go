package agent

import (
	"context"
	"errors"
	"net"
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/internal/retry"
)

// retry repeats a call, which must be safe to repeat, until the server has answered it or ctx ends.
func (l *loop) retry(ctx context.Context, c *client.Client, call func(context.Context, *client.Client) error) error {
	return retry.Do(ctx, func(err error) { l.Log.Warn("trying again", "error", err) },
		func(ctx context.Context, header *http.Header) error {
			return call(ctx, c.With(client.ReadHeader(header)))
		})
}

// fetch is retry for a call that has an answer.
func fetch[T any](ctx context.Context, l *loop, c *client.Client, call func(context.Context, *client.Client) (T, error)) (answer T, err error) {
	err = l.retry(ctx, c, func(ctx context.Context, c *client.Client) (err error) {
		answer, err = call(ctx, c)
		return err
	})
	return answer, err
}

// hadNoEffect reports whether a failed call certainly did not reach its handler.
func hadNoEffect(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial" || schemas.IsProblem(err, schemas.CodeRateLimited)
}
