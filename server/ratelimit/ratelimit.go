// Package ratelimit counts requests across all nodes.
package ratelimit

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/settings"
)

const (
	// timeout is all that a Redis which does not answer may cost a request. It must last for two
	// round trips: the one under way, and the request's own.
	timeout = 250 * time.Millisecond
	pause   = time.Second
)

// Limiter counts in Redis. While that fails, one request in each pause tries it, and the
// others do not wait for it.
type Limiter struct {
	limits *settings.RateLimit
	rates  *redis_rate.Limiter
	log    *slog.Logger
	clock  func() time.Time
	// retryAt is nil while Redis works.
	retryAt atomic.Pointer[time.Time]
}

// New returns a limiter that counts in rdb.
func New(rdb redis.UniversalClient, limits *settings.RateLimit, log *slog.Logger, clock func() time.Time) *Limiter {
	return &Limiter{limits: limits, rates: redis_rate.NewLimiter(&pipelined{UniversalClient: rdb}), log: log, clock: clock}
}

// Take counts a request of someone in a class. It returns how long the caller must wait, or zero.
func (l *Limiter) Take(ctx context.Context, class, who string) time.Duration {
	if !l.limits.Enabled {
		return 0
	}
	retryAt := l.retryAt.Load()
	if retryAt != nil && (l.clock().Before(*retryAt) || !l.retryAt.CompareAndSwap(retryAt, new(l.clock().Add(pause)))) {
		return 0
	}
	// A caller who hangs up must not look like a Redis that is away.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	rate := l.limits.Class(class)
	result, err := l.rates.Allow(ctx, class+":"+who, redis_rate.Limit{Rate: rate.PerMinute, Burst: rate.Burst, Period: time.Minute})
	if err != nil {
		if l.retryAt.Swap(new(l.clock().Add(pause))) == nil {
			l.log.WarnContext(ctx, "rates are not limited until Redis is back", "error", err)
		}
		return 0
	}
	if retryAt != nil {
		l.retryAt.Store(nil)
		l.log.InfoContext(ctx, "rates are limited again")
	}
	if result.Allowed > 0 {
		return 0
	}
	return max(result.RetryAfter, time.Millisecond)
}
