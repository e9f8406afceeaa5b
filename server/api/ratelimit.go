package api

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/ratelimit"
)

// CountRate counts the request in its class, across all nodes. Without Redis the request goes on: what
// must stay bounded, the guessing of passwords and codes, is counted in PostgreSQL.
func (r *Request) CountRate(ctx context.Context) error {
	if r.Op.RateClass == "" {
		return nil
	}
	who := r.Caller.ID.String()
	if r.Op.Public {
		who = ratelimit.Sender(r.Gin.Request, r.Settings.HTTP.TrustedProxies)
	}
	// An agent must not use up the budget of the person whose token it has.
	if r.Caller.Credential == engine.CallToken {
		who = r.Caller.CredentialID.String()
	}
	// What an agent does for a run in that run's thread is counted by itself, so that runs do not hold
	// each other up. Only people start runs, at their own rates.
	if run := r.Caller.ActingFor; run != nil && run.Thread.ID == r.ID() {
		who += ":" + run.Thread.ID.String()
	}
	if wait := r.chain.limiter.Take(ctx, r.Op.RateClass, who); wait > 0 {
		return r.TooMany(wait)
	}
	return nil
}

// CountPublic counts a request from outside the API, such as the console's, at the rate of sign-ins but in
// a bucket of its own. It returns how long the sender must wait.
func (c *Chain) CountPublic(r *http.Request) time.Duration {
	return c.limiter.Take(r.Context(), "rl.public_auth", "outside:"+ratelimit.Sender(r, c.store.Settings.HTTP.TrustedProxies))
}

// TooMany is the answer to a caller who must wait.
func (r *Request) TooMany(wait time.Duration) *schemas.Problem {
	r.Gin.Header("Retry-After", strconv.Itoa(max(int(math.Ceil(wait.Seconds())), 1)))
	return schemas.NewProblem(schemas.CodeRateLimited, "")
}
