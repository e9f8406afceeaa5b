package threadsapi

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func pollInbox(ctx context.Context, r *api.Request) (inbox schemas.Inbox, err error) {
	if err := authorizeOnSelf(r); err != nil {
		return inbox, err
	}
	params, st, agent := r.Params(), r.Store, r.Caller.ID
	limit, wait := params.Limit(), params.Wait(r.Settings.HTTP.MaxWait)
	if err := params.Err(); err != nil {
		return inbox, err
	}
	news := st.DB.Watch(threads.InboxTopic(agent))
	var keys []threads.OrderingKey
	if r.Dir.Principal(agent).WebhookURL == "" {
		// Only the first pass needs this. Later ones are woken after the events have been numbered.
		if r.Poll.Wait == 0 {
			if err := st.Events.CatchUp(ctx); err != nil {
				return inbox, err
			}
		}
		if keys, err = threads.DueKeys(ctx, r.Tx, agent, limit); err != nil {
			return inbox, err
		}
	}
	var retryIn time.Duration
	budget := &store.Budget{Bytes: r.Settings.HTTP.MaxPageBytes}
	for _, key := range keys {
		if !key.DueAt.Reached(r.Tx.Now) {
			retryIn = key.DueAt.Sub(r.Tx.Now.Time)
			break
		}
		for more := true; more && len(inbox.Items) < limit && budget.Used < budget.Bytes; {
			var events []schemas.Event
			events, more, err = handOverDue(ctx, st, agent, key.ID, limit-len(inbox.Items), budget)
			if inbox.Items = append(inbox.Items, events...); err != nil && len(inbox.Items) == 0 {
				return inbox, err
			}
		}
	}
	if len(inbox.Items) == 0 {
		// Keys that were due have changed since they were read, so when to look next is not known.
		if len(keys) > 0 && keys[0].DueAt.Reached(r.Tx.Now) {
			retryIn = time.Millisecond
		}
		r.Poll = api.Poll{News: news, Wait: wait, RetryIn: retryIn}
	}
	return inbox, nil
}

func ackEvents(_ context.Context, r *api.Request, in schemas.EventAck) (api.Nothing, error) {
	if err := authorizeOnSelf(r); err != nil {
		return api.Nothing{}, err
	}
	threads.Acknowledge(r.Tx, r.Caller.ID, in.EventIDs)
	return api.Nothing{}, nil
}

func authorizeOnSelf(r *api.Request) error {
	r.AuditAs(string(r.Dir.Principal(r.Caller.ID).Kind), r.Caller.ID)
	return r.Authorize(directory.Question{About: r.Caller.ID})
}

// handOverDue takes up to limit events that are due for an agent under one ordering key, and holds them for
// agent.ack_timeout. Each that a person caused is decided again first, and goes out with a new token or not at all.
// A denial can end the run or change what is due, so it stops there and reports that more may follow.
func handOverDue(ctx context.Context, st *backend.Store, agent, key schemas.ID, limit int, budget *store.Budget) (events []schemas.Event, more bool, err error) {
	before := *budget
	err = st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		events, more, *budget = nil, false, before
		res, due, err := threads.LockDue(ctx, u.Tx, u.Dir, agent, key, limit, budget)
		if err != nil {
			return err
		}
		for _, d := range due {
			event, err := threads.HandOver(ctx, u.Authz, res, d, st.Settings.Agent.AckTimeout)
			if event == nil {
				more = true
				return err
			}
			events = append(events, *event)
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	if more {
		// What the denial left for the agent, such as run.input_closed, is offered once it has a number.
		err = st.Events.CatchUp(ctx)
	}
	return events, more && err == nil, err
}
