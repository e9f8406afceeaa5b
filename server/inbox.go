package server

import (
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
	"example.com/assent/workers"
)

func pollInbox(c *call) (inbox schemas.Inbox, err error) {
	if err := c.authorizeOnSelf(); err != nil {
		return inbox, err
	}
	params, st, agent := c.query(), c.server.store, c.caller.ID
	limit, wait := params.limit(), params.wait(c.Settings().HTTP.MaxWait)
	if err := params.Err(); err != nil {
		return inbox, err
	}
	news := st.Watch(store.Inbox(agent))
	var lanes []store.Lane
	if c.Principal(agent).WebhookURL == "" {
		// Later rounds were woken by the numbering, and need not ask for it.
		if c.poll.wait == 0 {
			if err := st.CatchUpEvents(c.ctx); err != nil {
				return inbox, err
			}
		}
		if lanes, err = c.Lanes(agent, limit); err != nil {
			return inbox, err
		}
	}
	var retryIn time.Duration
	for _, lane := range lanes {
		if !lane.DueAt.Reached(c.Now) {
			retryIn = lane.DueAt.Sub(c.Now.Time)
			break
		}
		for more := true; more && len(inbox.Items) < limit; {
			var events []schemas.Event
			events, more, err = workers.HandOver(c.ctx, st, agent, lane.ID, limit-len(inbox.Items), c.Settings().Agent.AckTimeout)
			if inbox.Items = append(inbox.Items, events...); err != nil && len(inbox.Items) == 0 {
				return inbox, err
			}
		}
	}
	if len(inbox.Items) == 0 {
		// Lanes that were due have changed since they were read, so when to look next is not known.
		if len(lanes) > 0 && lanes[0].DueAt.Reached(c.Now) {
			retryIn = time.Millisecond
		}
		c.poll = poll{news: news, wait: wait, retryIn: retryIn}
	}
	return inbox, nil
}

func ackEvents(c *call, in schemas.EventAck) (nothing, error) {
	if err := c.authorizeOnSelf(); err != nil {
		return nothing{}, err
	}
	c.Acknowledge(c.caller.ID, in.EventIDs)
	return nothing{}, nil
}

func (c *call) authorizeOnSelf() error {
	c.concerns(string(c.Principal(c.caller.ID).Kind), c.caller.ID)
	return c.authorize(world.Question{About: c.caller.ID})
}
