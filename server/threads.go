package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func createThread(c *call, in schemas.ThreadCreate) (none schemas.Thread, err error) {
	// Otherwise a reassignment of threads could miss one that takes the old operator at that moment.
	if err := c.ShareRights(); err != nil {
		return none, err
	}
	channel, err := channels.authorize(c)
	if err != nil {
		return none, err
	}
	thread := c.CreateThread(channel, in.Title)
	c.concerns(string(store.InThread), thread.ID)
	return thread, nil
}

func listThreads(c *call) (none schemas.ThreadList, err error) {
	channel, err := channels.authorize(c)
	if err != nil {
		return none, err
	}
	return listing[schemas.ID, schemas.Thread, schemas.Thread]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.Thread, error) { return c.Threads(channel, span) },
		key:   func(thread schemas.Thread) schemas.ID { return thread.ID },
		show: func(thread schemas.Thread) (schemas.Thread, bool) {
			return thread, c.allows(world.Question{Place: channel, Thread: &thread})
		},
	}.page(c)
}

func getThread(c *call) (none schemas.Thread, err error) {
	scene, err := c.find(store.InThread)
	if err != nil {
		return none, err
	}
	return c.ThreadObject(*scene.Thread), nil
}
