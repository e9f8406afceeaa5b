package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
)

func listThreadRuns(c *call) (none schemas.RunList, err error) {
	scene, err := c.find(store.InThread)
	if err != nil {
		return none, err
	}
	return listing[schemas.ID, schemas.Run, schemas.Run]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.Run, error) { return c.Runs(c.id(), span) },
		key:   func(run schemas.Run) schemas.ID { return run.ID },
		show: func(run schemas.Run) (schemas.Run, bool) {
			scene.Run = &store.Run{Run: run}
			return run, c.Allows(scene.Question(c.caller, c.op.Action))
		},
	}.page(c)
}

func getRun(c *call) (*schemas.Run, error) {
	scene, err := c.find(store.InRun)
	if err != nil {
		return nil, err
	}
	if scene.Run.AgentID == c.caller.ID {
		c.KeepAlive(c.caller.ID, []schemas.ID{c.id()})
	}
	return &scene.Run.Run, nil
}

func cancelRun(c *call) (*schemas.Run, error) {
	return c.changeRun(func(scene *store.Scene) error { return c.CancelRun(scene, "cancelled_by_user") })
}

func awaitRunInput(c *call, in schemas.RunAwait) (*schemas.Run, error) {
	return c.changeRun(func(scene *store.Scene) error { return c.AwaitInput(scene, in) })
}

func finishRun(c *call, in schemas.RunFinish) (*schemas.Run, error) {
	return c.changeRun(func(scene *store.Scene) error { return c.FinishRun(scene, in) })
}

func (c *call) changeRun(change func(*store.Scene) error) (*schemas.Run, error) {
	scene, err := c.lock(store.InRun)
	if err != nil {
		return nil, err
	}
	*c.Details() = schemas.AuditDetails{RunID: scene.Run.ID, ThreadID: scene.Thread.ID, AgentID: scene.Run.AgentID}
	return &scene.Run.Run, change(scene)
}
