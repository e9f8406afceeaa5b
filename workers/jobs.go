package workers

import (
	"context"
	"fmt"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
	"example.com/assent/store/threads"
)

type handler func(ctx context.Context, u backend.Unit, subject schemas.ID) error

var handlers = map[outbox.JobKind]handler{
	outbox.ExpireCard: func(ctx context.Context, u backend.Unit, card schemas.ID) error {
		return threads.ExpireCard(ctx, u.Authz, card)
	},
	outbox.TimeOutRun: func(ctx context.Context, u backend.Unit, run schemas.ID) error {
		return threads.TimeOutRun(ctx, u.Tx, u.Dir, run)
	},
	outbox.ReviewCall: func(ctx context.Context, u backend.Unit, call schemas.ID) error {
		return calls.Review(ctx, u.Authz, call)
	},
	outbox.ExpireGrant:      changing(directory.ExpireGrant),
	outbox.ExpireMembership: changing(directory.ExpireMembership),
}

// changing adapts a job that changes the directory.
func changing(handle func(context.Context, *directory.Change, schemas.ID) error) handler {
	return func(ctx context.Context, u backend.Unit, subject schemas.ID) error {
		change, err := directory.Lock(ctx, u.Tx, u.Dir)
		if err != nil {
			return err
		}
		return handle(ctx, change, subject)
	}
}

// Do runs a job once.
func Do(ctx context.Context, st *backend.Store, job outbox.Job) error {
	handle, known := handlers[job.Kind]
	if !known {
		return fmt.Errorf("unknown kind of job %q", job.Kind)
	}
	if _, err := st.Directory.View(ctx); err != nil {
		return err
	}
	return st.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return handle(ctx, u, job.SubjectID) })
}
