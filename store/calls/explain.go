package calls

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/store/authz"
)

// Request returns what the rules would be asked about a stored call now, with the approvals that stand.
// It returns nil once the call's arguments or its token are no longer kept.
func (c *Call) Request(ctx context.Context, auth *authz.Authorizer) (*engine.Request, error) {
	token, _ := c.token(auth.Dir)
	if token.Credential == nil || c.Arguments == nil {
		return nil, nil
	}
	e := newEvaluation(auth, token, c.Tool, c.Arguments)
	e.queueFacts()
	if err := auth.Tx.Flush(ctx); err != nil {
		return nil, err
	}
	request, err := e.parsed.WholeRequest(auth.Dir.Facts(token.question(e.standing(c).Approvals)), e.totals)
	return &request, err
}
