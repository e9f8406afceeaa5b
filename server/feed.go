package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
)

func listEvents(c *call) (none schemas.EventPage, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	params := c.query()
	after, limit, wait := int64(store.FeedEnd), params.limit(), params.wait(c.Settings().HTTP.MaxWait)
	if params.get("after") != "now" {
		after = params.number("after", 0, store.FeedStart)
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	news := c.server.store.Watch(store.Feed)
	if c.poll.wait != 0 {
		after = c.poll.seen
	} else if err := c.server.store.CatchUpEvents(c.ctx); err != nil {
		return none, err
	}
	page, err := c.Feed(c.caller, after, limit)
	if len(page.Items) == 0 {
		c.poll = poll{news: news, wait: wait, seen: page.NextAfter}
	}
	return page, err
}
