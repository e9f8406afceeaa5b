package server

import (
	"context"
	"math"
	"net/netip"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

const (
	// limiterTimeout is all that a Redis which does not answer may cost a request. It must last for two
	// round trips: the one under way, and the request's own.
	limiterTimeout = 250 * time.Millisecond
	limiterPause   = time.Second
)

// limiter counts in Redis. While that fails, one request in each limiterPause tries it, and the
// others do not wait for it.
type limiter struct {
	rates *redis_rate.Limiter
	// retryAt is nil while Redis works.
	retryAt atomic.Pointer[time.Time]
}

func newLimiter(rdb redis.UniversalClient) *limiter {
	return &limiter{rates: redis_rate.NewLimiter(&pipelined{UniversalClient: rdb})}
}

// take returns how long the caller must wait, or zero.
func (l *limiter) take(ctx context.Context, st *store.Store, key string, rate settings.Rate) time.Duration {
	retryAt := l.retryAt.Load()
	if retryAt != nil && (st.Clock().Before(*retryAt) || !l.retryAt.CompareAndSwap(retryAt, new(st.Clock().Add(limiterPause)))) {
		return 0
	}
	// A caller who hangs up must not look like a Redis that is away.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limiterTimeout)
	defer cancel()
	result, err := l.rates.Allow(ctx, key, redis_rate.Limit{Rate: rate.PerMinute, Burst: rate.Burst, Period: time.Minute})
	if err != nil {
		if l.retryAt.Swap(new(st.Clock().Add(limiterPause))) == nil {
			st.Log.WarnContext(ctx, "rates are not limited until Redis is back", "error", err)
		}
		return 0
	}
	if retryAt != nil {
		l.retryAt.Store(nil)
		st.Log.InfoContext(ctx, "rates are limited again")
	}
	if result.Allowed > 0 {
		return 0
	}
	return max(result.RetryAfter, time.Millisecond)
}

// limitRate counts the call in its class, across all nodes. Without Redis the call goes on: what
// must stay bounded, the guessing of passwords and codes, is counted in PostgreSQL.
func (c *call) limitRate() error {
	limits := &c.server.store.Settings.RateLimit
	if !limits.Enabled || c.op.RateClass == "" {
		return nil
	}
	who := c.caller.ID.String()
	if c.op.Public {
		who = network(c.gin.ClientIP())
	}
	// What an agent does for a run in that run's thread is counted by itself, so that runs do not hold
	// each other up. Only people start runs, at their own rates.
	if run := c.caller.ActingFor; run != nil && run.Thread.ID == c.id() {
		who += ":" + run.Thread.ID.String()
	}
	if wait := c.server.limiter.take(c.ctx, c.server.store, c.op.RateClass+":"+who, limits.Class(c.op.RateClass)); wait > 0 {
		return c.tooMany(wait)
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
