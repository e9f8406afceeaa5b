package agent

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// CallToken returns the token with which the run makes tool calls for its starter, until it ends.
// It can do nothing else, so it may be given to a model's tools or to another program.
func (r *Run) CallToken(ctx context.Context) (string, error) {
	r.issuing.Lock()
	defer r.issuing.Unlock()
	if r.callToken != "" {
		return r.callToken, nil
	}
	token, err := fetch(ctx, r.loop, r.loop.Client, func(ctx context.Context, c *client.Client) (schemas.Token, error) {
		return c.CreateRunCallToken(ctx, r.ID, schemas.TokenRenewal{InvocationToken: r.invocationToken()})
	})
	r.callToken = token.Token
	return r.callToken, err
}

// Call is [client.Client.Call] with the run's call token. Run the tool only if the error is nil.
func (r *Run) Call(ctx context.Context, call schemas.CallCreate, trace client.CallTrace) (schemas.CallDecision, error) {
	token, err := r.CallToken(ctx)
	if err != nil {
		return schemas.CallDecision{}, err
	}
	return r.loop.Client.As(token).Call(ctx, call, trace)
}
