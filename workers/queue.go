package workers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"example.com/assent/store/backend"
)

// queue carries tasks of one type to a free worker, and that is all that asynq is trusted with. Its
// scheduling counts in seconds and can run a task early, its retries break order, its task IDs stay
// taken after a failure, and it waits for minutes to notice a dead worker. So a task has no ID, time
// or retry: one that is lost or fails is still in PostgreSQL, and comes again from there.
type queue[T any] struct {
	name        string
	concurrency int
	// poll is how often a worker looks into the empty queue.
	poll    time.Duration
	timeout time.Duration
	handle  func(context.Context, T) error
}

func (q queue[T]) add(ctx context.Context, rdb *redis.Client, tasks []T) error {
	// A client registers a queue only once, and after Redis was emptied [queue.holds] would not find it.
	client := asynq.NewClientFromRedisClient(rdb)
	for _, task := range tasks {
		payload, err := json.Marshal(task)
		if err == nil {
			_, err = client.EnqueueContext(ctx, asynq.NewTask(q.name, payload), asynq.Queue(q.name), asynq.MaxRetry(0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether at least n tasks are waiting. If Redis cannot say, the next add will tell why.
func (q queue[T]) holds(inspector *asynq.Inspector, n int) bool {
	nth, _ := inspector.ListPendingTasks(q.name, asynq.PageSize(1), asynq.Page(n))
	return len(nth) > 0
}

// serve handles tasks until ctx ends, and then lets those under way finish.
func (q queue[T]) serve(ctx context.Context, st *backend.Store, rdb *redis.Client) error {
	server := asynq.NewServerFromRedisClient(rdb, asynq.Config{
		Queues:            map[string]int{q.name: 1},
		Concurrency:       q.concurrency,
		TaskCheckInterval: q.poll,
		ShutdownTimeout:   st.Settings.HTTP.ShutdownGrace,
		Logger:            queueLog{st.Log},
		LogLevel:          asynq.WarnLevel,
	})
	err := server.Start(asynq.HandlerFunc(func(ctx context.Context, queued *asynq.Task) error {
		// asynq cancels a task when it loses touch with Redis, which the work does not need.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), q.timeout)
		defer cancel()
		var task T
		err := json.Unmarshal(queued.Payload(), &task)
		if err == nil {
			err = q.handle(ctx, task)
		}
		if err != nil {
			jobRetries.WithLabelValues(q.name).Inc()
			st.Log.WarnContext(ctx, "a job failed and will come again", "queue", q.name, "error", err)
		}
		return nil
	}))
	if err != nil {
		return err
	}
	<-ctx.Done()
	server.Shutdown()
	return nil
}

// pauseOnFailure slows commands that fail. Without it asynq asks a Redis that is away again at once,
// which takes a whole processor.
type pauseOnFailure struct{ stop <-chan struct{} }

func (pauseOnFailure) DialHook(next redis.DialHook) redis.DialHook { return next }

func (pauseOnFailure) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (p pauseOnFailure) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		isScript := cmd.Name() == "evalsha" || cmd.Name() == "eval"
		if isScript && err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
			select {
			case <-time.After(relayInterval):
			case <-p.stop:
			}
		}
		return err
	}
}

// queueLog passes asynq's messages on to slog.
type queueLog struct{ log *slog.Logger }

func (l queueLog) Debug(args ...any) { l.log.Debug(fmt.Sprint(args...)) }

func (l queueLog) Info(args ...any) { l.log.Info(fmt.Sprint(args...)) }

func (l queueLog) Warn(args ...any) { l.log.Warn(fmt.Sprint(args...)) }

func (l queueLog) Error(args ...any) { l.log.Error(fmt.Sprint(args...)) }

func (l queueLog) Fatal(args ...any) { l.log.Error(fmt.Sprint(args...)) }
