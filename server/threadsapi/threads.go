package threadsapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func createThread(ctx context.Context, r *api.Request, in schemas.ThreadCreate) (none schemas.Thread, err error) {
	// Without the lock, a concurrent change of operator could miss this thread, which would keep the old one.
	directory.Hold(r.Tx)
	if err := r.Dir.Sync(ctx, r.Tx); err != nil {
		return none, err
	}
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err != nil {
		return none, err
	}
	thread := threads.Create(r.Tx, r.Dir, channel, in.Title)
	r.AuditAs(string(threads.KindThread), thread.ID)
	return thread, nil
}

func listThreads(ctx context.Context, r *api.Request) (none schemas.ThreadList, err error) {
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err != nil {
		return none, err
	}
	list := api.Rows(ctx, r, threads.List, channel, func(thread schemas.Thread) schemas.ID { return thread.ID })
	list.Show = func(thread schemas.Thread) (schemas.Thread, bool) {
		return threads.Object(r.Dir, thread), r.Allows(directory.Question{Place: channel, Thread: &thread})
	}
	return list.Page(r)
}

func getThread(ctx context.Context, r *api.Request) (none schemas.Thread, err error) {
	res, err := find(ctx, r, threads.KindThread)
	if err != nil {
		return none, err
	}
	return threads.Object(r.Dir, *res.Thread), nil
}
