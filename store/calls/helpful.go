package calls

import (
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/authz"
)

// Helpful returns the people whose approval would clear one of a waiting call's needs or, where no
// single one would, all who may approve it and have not.
func Helpful(ctx context.Context, auth *authz.Authorizer, c *Call) ([]schemas.ID, error) {
	token, live := c.token(auth.Dir)
	if !live {
		return nil, nil
	}
	e := newEvaluation(auth, token, c.Tool, c.Arguments)
	e.queueFacts()
	if err := auth.Tx.Flush(ctx); err != nil {
		return nil, err
	}
	standing := e.standing(c)
	needs := e.parsed.Needs(e.decide(standing.Approvals))
	var all, helpful []schemas.ID
	for person := range c.Subject().Approvers(auth.Dir) {
		if slices.Contains(standing.people, person) {
			continue
		}
		with := standing
		with.add(auth.Dir, c, person)
		decision := e.decide(with.Approvals)
		left := e.parsed.Needs(decision)
		cleared := slices.ContainsFunc(needs, func(need engine.Need) bool { return !slices.Contains(left, need) })
		if all = append(all, person); decision.Allowed || decision.Waiting() && cleared {
			helpful = append(helpful, person)
		}
	}
	if helpful == nil {
		return all, nil
	}
	return helpful, nil
}
