package server

import (
	"context"
	"math"
	"net/netip"
	"strconv"
	"time"

	"github.com/go-redis/redis_rate/v10"

	"example.com/assent/schemas"
)

// limiterTimeout is all that a Redis which does not answer may cost a request.
const limiterTimeout = 100 * time.Millisecond

// limitRate counts the call in its class, across all nodes. Without Redis the call goes on: what
// must stay bounded, the guessing of passwords and codes, is counted in PostgreSQL.
func (c *call) limitRate() error {
	limits := &c.server.store.Settings.RateLimit
	if !limits.Enabled || c.op.RateClass == "" {
		return nil
	}
	who := c.caller.ID.String()
	if c.op.Public || c.op.RateClass == "rl.public_auth" {
		who = network(c.gin.ClientIP())
	}
	ctx, cancel := context.WithTimeout(c.ctx, limiterTimeout)
	defer cancel()
	rate := limits.Class(c.op.RateClass)
	result, err := c.server.limiter.Allow(ctx, c.op.RateClass+":"+who, redis_rate.Limit{Rate: rate.PerMinute, Burst: rate.Burst, Period: time.Minute})
	switch {
	case err != nil:
		c.server.store.Log.DebugContext(ctx, "the rate was not counted", "error", err)
	case result.Allowed == 0:
		return c.tooMany(result.RetryAfter)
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

func (c *call) tooMany(wait time.Duration) error {
	c.gin.Header("Retry-After", strconv.Itoa(max(int(math.Ceil(wait.Seconds())), 1)))
	return schemas.NewProblem(schemas.CodeRateLimited, "")
}
