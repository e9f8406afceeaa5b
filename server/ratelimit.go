package server

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/netip"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"example.com/assent/schemas"
	"example.com/assent/schemas/settings"
	"example.com/assent/store"
)

const (
	// limiterTimeout is all that a Redis which does not answer may cost a request.
	limiterTimeout = 250 * time.Millisecond
	limiterPause   = time.Second
)

// NewRedis returns a client as API nodes and workers need it. Whatever Redis fails to do is done
// again or done without, so the client keeps to deadlines and tries nothing twice.
func NewRedis(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New("redis.url is not a Redis URL")
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	// Version 3 costs each command two more system calls, to look for push messages that nothing here uses.
	options.Protocol = cmp.Or(options.Protocol, 2)
	return redis.NewClient(options), nil
}

// limiter counts in Redis. While that fails, one request in each limiterPause tries it, and the
// others do not wait for it.
type limiter struct {
	rates *redis_rate.Limiter
	// retryAt is nil while Redis works.
	retryAt atomic.Pointer[time.Time]
}

func newLimiter(rdb *redis.Client) (*limiter, error) {
	pipe, err := rdb.AsyncAutoPipeline() // it ends with the client
	return &limiter{rates: redis_rate.NewLimiter(pipelined{rdb, pipe})}, err
}

// pipelined is a client that sends the scripts of simultaneous requests in one round trip.
type pipelined struct {
	*redis.Client
	pipe *redis.AutoPipeliner
}

// EvalSha keeps to the deadline of ctx, which the pipeliner's own would not.
func (p pipelined) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	words := []any{"evalsha", sha, len(keys)}
	for _, key := range keys {
		words = append(words, key)
	}
	cmd := redis.NewCmd(ctx, append(words, args...)...)
	if err := p.pipe.Submit(ctx, cmd).WaitContext(ctx); err != nil {
		return redis.NewCmdResult(nil, err) // cmd may still be under way
	}
	return cmd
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
	if c.op.Public || c.op.RateClass == "rl.public_auth" {
		who = network(c.gin.ClientIP())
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
