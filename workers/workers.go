// Package workers does what no request waits for: expiry, timeouts, retention, notices, and the hand-over
// of events to agents. Jobs are rows in PostgreSQL, which asynq only carries to a free worker.
package workers

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"example.com/assent/store/backend"
	"example.com/assent/store/outbox"
	"example.com/assent/store/retention"
	"example.com/assent/store/threads"
)

const (
	// relayInterval is how soon something that falls due is noticed.
	relayInterval = 250 * time.Millisecond
	relayBatch    = 500
	pruneBatches  = 50
	jobTimeout    = 30 * time.Second
	redisTimeout  = 2 * time.Second
)

type worker struct {
	store     *backend.Store
	redis     *redis.Client
	inspector *asynq.Inspector
	transport *http.Transport
	// Webhooks and notices have queues of their own, so that receivers that hang cannot hold up an expiry.
	jobs     queue[outbox.Job]
	notices  queue[outbox.Job]
	webhooks queue[threads.Claim]
}

// Run works until ctx ends. It outlasts outages of PostgreSQL and Redis.
func Run(ctx context.Context, st *backend.Store, shared *redis.Client) error {
	tasks, ctx := errgroup.WithContext(ctx)
	rdb := shared.WithTimeout(redisTimeout)
	rdb.AddHook(pauseOnFailure{ctx.Done()})

	limits := st.Settings
	w := &worker{
		store: st, redis: rdb, inspector: asynq.NewInspectorFromRedisClient(rdb),
		transport: newTransport(limits.Webhook),
	}
	defer w.transport.CloseIdleConnections()
	w.jobs = queue[outbox.Job]{
		name: "jobs", concurrency: limits.Jobs.Concurrency, poll: 100 * time.Millisecond, timeout: jobTimeout,
		handle: func(ctx context.Context, job outbox.Job) error { return Do(ctx, st, job) },
	}
	w.webhooks = queue[threads.Claim]{
		name: "webhooks", concurrency: limits.Webhook.Concurrency, poll: 20 * time.Millisecond, timeout: jobTimeout + limits.Webhook.Timeout,
		handle: w.deliver,
	}
	w.notices = queue[outbox.Job]{
		name: "notices", concurrency: limits.Jobs.Concurrency, poll: 200 * time.Millisecond, timeout: jobTimeout + limits.Webhook.Timeout, handle: w.notify,
	}
	tasks.Go(func() error { return w.jobs.serve(ctx, st, rdb) })
	tasks.Go(func() error { return w.notices.serve(ctx, st, rdb) })
	tasks.Go(func() error { return w.webhooks.serve(ctx, st, rdb) })
	tasks.Go(w.every(ctx, relayInterval, "relaying jobs", w.relay(w.jobs, slices.Collect(maps.Keys(handlers))...)))
	tasks.Go(w.every(ctx, relayInterval, "relaying notices", w.relay(w.notices, outbox.SendNotices)))
	tasks.Go(func() error { return w.relayWebhooks(ctx) })
	tasks.Go(w.every(ctx, relayInterval, "following events", w.followEvents))
	tasks.Go(w.every(ctx, limits.Jobs.SweepInterval, "sweeping", w.sweep))
	tasks.Go(w.every(ctx, limits.Jobs.SweepInterval, "pruning", w.prune))
	return tasks.Wait()
}

// relay returns the step that hands due jobs of some kinds to a queue. It leaves them in PostgreSQL while
// the queue is long. Each sweep would otherwise queue a burst once more, and the copies would hold up
// everything behind them.
func (w *worker) relay(q queue[outbox.Job], kinds ...outbox.JobKind) func(context.Context) error {
	return func(ctx context.Context) error {
		for !q.holds(w.inspector, relayBatch) {
			jobs, err := outbox.ClaimJobs(ctx, w.store.DB, relayBatch, kinds...)
			if err == nil {
				err = q.add(ctx, w.redis, jobs)
			}
			if err != nil || len(jobs) < relayBatch {
				return err
			}
		}
		return nil
	}
}

// relayWebhooks is woken by each commit that is for a webhook, and by the end of an attempt. Its timer is for retries.
func (w *worker) relayWebhooks(ctx context.Context) error {
	relay := w.logFailures("relaying webhooks", func(ctx context.Context) error {
		// The store wakes this loop only for agents that it knows to have a webhook.
		if _, err := w.store.Directory.View(ctx); err != nil {
			return err
		}
		claims, err := threads.ClaimWebhooks(ctx, w.store.DB)
		if err != nil {
			return err
		}
		return w.webhooks.add(ctx, w.redis, claims)
	})
	for {
		news := w.store.DB.Watch(threads.WebhooksTopic)
		relay(ctx)
		select {
		case <-ctx.Done():
			return nil
		case <-news:
		case <-time.After(relayInterval):
		}
	}
}

// sweep finishes what a process that died just after a commit has left.
func (w *worker) sweep(ctx context.Context) error {
	return errors.Join(w.store.Events.CatchUp(ctx), w.store.Audit.CatchUp(ctx))
}

// prune works off a backlog at up to half speed, to leave the database to requests.
func (w *worker) prune(ctx context.Context) error {
	for range pruneBatches {
		began := time.Now()
		if more, err := retention.Prune(ctx, w.store); !more || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Since(began)):
		}
	}
	return nil
}

// every returns a task that repeats a step until ctx ends.
func (w *worker) every(ctx context.Context, interval time.Duration, what string, step func(context.Context) error) func() error {
	run := w.logFailures(what, step)
	return func() error {
		for tick := time.Tick(interval); ; {
			run(ctx)
			select {
			case <-ctx.Done():
				return nil
			case <-tick:
			}
		}
	}
}

// logFailures bounds the time of a step that is repeated, and logs when it starts to fail.
func (w *worker) logFailures(what string, step func(context.Context) error) func(context.Context) {
	var failing bool
	return func(ctx context.Context) {
		bounded, cancel := context.WithTimeout(ctx, jobTimeout)
		defer cancel()
		err := step(bounded)
		if err != nil && !failing && ctx.Err() == nil {
			w.store.Log.WarnContext(ctx, what+" failed and will be tried again", "error", err)
		}
		failing = err != nil
	}
}
