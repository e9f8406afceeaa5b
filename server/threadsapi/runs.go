package threadsapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func listThreadRuns(ctx context.Context, r *api.Request) (none schemas.RunList, err error) {
	res, err := find(ctx, r, threads.KindThread)
	if err != nil {
		return none, err
	}
	list := api.Rows(ctx, r, threads.ListRuns, r.ID(), func(run schemas.Run) schemas.ID { return run.ID })
	return list.PageAllowed(r, func(run schemas.Run) directory.Question { return res.WithRun(run).Question(r.Caller, r.Op.Action) })
}

func getRun(ctx context.Context, r *api.Request) (*schemas.Run, error) {
	res, err := find(ctx, r, threads.KindRun)
	if err != nil {
		return nil, err
	}
	if res.Run.AgentID == r.Caller.ID {
		threads.KeepAlive(r.Tx, r.Caller.ID, []schemas.ID{r.ID()})
	}
	return &res.Run.Run, nil
}

func cancelRun(ctx context.Context, r *api.Request) (*schemas.Run, error) {
	return changeRun(ctx, r, func(res *threads.Resource) error { return threads.CancelRun(ctx, r.Tx, res, "cancelled_by_user") })
}

func awaitRunInput(ctx context.Context, r *api.Request, in schemas.RunAwait) (*schemas.Run, error) {
	return changeRun(ctx, r, func(res *threads.Resource) error { return threads.AwaitInput(ctx, r.Tx, res, in) })
}

func finishRun(ctx context.Context, r *api.Request, in schemas.RunFinish) (*schemas.Run, error) {
	return changeRun(ctx, r, func(res *threads.Resource) error { return threads.FinishRun(ctx, r.Tx, r.Dir, res, in) })
}

func changeRun(ctx context.Context, r *api.Request, change func(*threads.Resource) error) (*schemas.Run, error) {
	res, err := lock(ctx, r, threads.KindRun)
	if err != nil {
		return nil, err
	}
	*r.Authz.Details() = schemas.AuditDetails{RunID: res.Run.ID, ThreadID: res.Thread.ID, AgentID: res.Run.AgentID}
	return &res.Run.Run, change(res)
}
