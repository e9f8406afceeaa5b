package api

import (
	"context"
	"math"
	"net/netip"
	"strconv"
	"time"

	"example.com/assent/schemas"
)

// limitRate counts the call in its class, across all nodes. Without Redis the call goes on: what
// must stay bounded, the guessing of passwords and codes, is counted in PostgreSQL.
func (r *Request) limitRate(ctx context.Context) error {
	limits := &r.Settings.RateLimit
	if !limits.Enabled || r.Op.RateClass == "" {
		return nil
	}
	who := r.Caller.ID.String()
	if r.Op.Public {
		who = network(r.Gin.ClientIP())
	}
	// What an agent does for a run in that run's thread is counted by itself, so that runs do not hold
	// each other up. Only people start runs, at their own rates.
	if run := r.Caller.ActingFor; run != nil && run.Thread.ID == r.ID() {
		who += ":" + run.Thread.ID.String()
	}
	if wait := r.chain.limiter.Take(ctx, r.Op.RateClass+":"+who, limits.Class(r.Op.RateClass)); wait > 0 {
		return r.TooMany(wait)
	}
	return nil
}

// network counts an IPv6 client by its /64, since it can pick any address in there.
func network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

// TooMany is the answer to a caller who must wait.
func (r *Request) TooMany(wait time.Duration) error {
	r.Gin.Header("Retry-After", strconv.Itoa(max(int(math.Ceil(wait.Seconds())), 1)))
	return schemas.NewProblem(schemas.CodeRateLimited, "")
}
