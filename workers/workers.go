// Package workers does what no request waits for: expiry, timeouts, and the hand-over of events to
// agents. Jobs are rows in PostgreSQL, which asynq only carries to a free worker.
package workers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

const (
	// relayInterval is how soon a job that falls due is noticed. asynq's own scheduling is not used,
	// because it counts in seconds and can run a task early.
	relayInterval = 250 * time.Millisecond
	relayBatch    = 500
	// idlePoll is how often asynq looks into an empty queue.
	idlePoll   = 25 * time.Millisecond
	jobTimeout = 30 * time.Second
)

var handlers = map[store.JobKind]func(*store.Tx, schemas.ID) error{
	store.ExpireCard:       (*store.Tx).ExpireCard,
	store.TimeOutRun:       (*store.Tx).TimeOutRun,
	store.ExpireGrant:      withRightsLocked((*store.Tx).ExpireGrant),
	store.ExpireMembership: withRightsLocked((*store.Tx).ExpireMembership),
}

func withRightsLocked(handle func(*store.Tx, schemas.ID) error) func(*store.Tx, schemas.ID) error {
	return func(tx *store.Tx, subject schemas.ID) error {
		if err := tx.LockRights(); err != nil {
			return err
		}
		return handle(tx, subject)
	}
}

// Do runs a job once.
func Do(ctx context.Context, st *store.Store, job store.Job) error {
	handle, known := handlers[job.Kind]
	if !known {
		return fmt.Errorf("unknown kind of job %q", job.Kind)
	}
	if _, err := st.View(ctx); err != nil {
		return err
	}
	return st.Transact(ctx, store.Origin{}, func(tx *store.Tx) error { return handle(tx, job.SubjectID) })
}

// Run works until ctx ends. It outlasts outages of PostgreSQL and Redis.
func Run(ctx context.Context, st *store.Store, rdb redis.UniversalClient) error {
	w := &worker{store: st, queue: asynq.NewClientFromRedisClient(rdb)}
	server := asynq.NewServerFromRedisClient(rdb, asynq.Config{
		Concurrency:       st.Settings.Jobs.Concurrency,
		TaskCheckInterval: idlePoll,
		Logger:            queueLog{st.Log},
		LogLevel:          asynq.WarnLevel,
	})
	if err := server.Start(asynq.HandlerFunc(w.process)); err != nil {
		return err
	}
	defer server.Shutdown()

	var loops sync.WaitGroup
	loops.Go(func() { w.every(ctx, relayInterval, "relaying jobs", w.relay) })
	loops.Go(func() { w.every(ctx, st.Settings.Jobs.SweepInterval, "sweeping", w.sweep) })
	loops.Wait()
	return nil
}

type worker struct {
	store *store.Store
	queue *asynq.Client
}

// process never has asynq retry: a job that did not commit is still in PostgreSQL, and comes again.
func (w *worker) process(ctx context.Context, task *asynq.Task) error {
	subject, err := schemas.ParseID(string(task.Payload()))
	if err == nil {
		err = Do(ctx, w.store, store.Job{Kind: store.JobKind(task.Type()), SubjectID: subject})
	}
	if err != nil {
		w.store.Log.WarnContext(ctx, "a job failed and will come again", "kind", task.Type(), "error", err)
	}
	return nil
}

func (w *worker) relay(ctx context.Context) error {
	for {
		jobs, err := w.store.ClaimJobs(ctx, relayBatch)
		for _, job := range jobs {
			task := asynq.NewTask(string(job.Kind), []byte(job.SubjectID.String()), asynq.MaxRetry(0), asynq.Timeout(jobTimeout))
			if _, err := w.queue.EnqueueContext(ctx, task); err != nil {
				return err
			}
		}
		if len(jobs) < relayBatch {
			return err
		}
	}
}

// sweep finishes what a process that died just after a commit has left.
func (w *worker) sweep(ctx context.Context) error {
	return errors.Join(w.store.CatchUpEvents(ctx), w.store.CatchUpAudit(ctx))
}

// every repeats a step until ctx ends, and logs when it starts to fail.
func (w *worker) every(ctx context.Context, interval time.Duration, what string, step func(context.Context) error) {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for failing := false; ; {
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.store.Log.WarnContext(ctx, what+" failed and will be tried again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// queueLog passes asynq's messages on to slog.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug(fmt.Sprint(args...)) }
func (l queueLog) Info(args ...any)  { l.log.Info(fmt.Sprint(args...)) }
func (l queueLog) Warn(args ...any)  { l.log.Warn(fmt.Sprint(args...)) }
func (l queueLog) Error(args ...any) { l.log.Error(fmt.Sprint(args...)) }
func (l queueLog) Fatal(args ...any) { l.log.Error(fmt.Sprint(args...)) }
