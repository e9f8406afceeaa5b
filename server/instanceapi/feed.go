package instanceapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/feed"
)

func listEvents(ctx context.Context, r *api.Request) (none schemas.EventPage, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Params()
	after, limit, wait := int64(feed.End), params.Limit(), params.Wait(r.Settings.HTTP.MaxWait)
	if params.Get("after") != "now" {
		after = params.Number("after", 0, feed.Start)
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	if r.Poll.Wait != 0 {
		after = r.Poll.Seen
	} else if err := r.Store.Events.CatchUp(ctx); err != nil {
		return none, err
	}
	page, err := feed.Read(ctx, r.Tx, r.Dir, r.Caller, after, limit)
	if err != nil || len(page.Items) > 0 || wait == 0 {
		return page, err
	}
	waiter := r.Store.Feed.Wait(r.Caller, page.NextAfter)
	r.Poll = api.Poll{News: waiter.News, Wait: wait, End: func() any {
		r.Poll.Seen = waiter.Leave()
		return schemas.EventPage{NextAfter: r.Poll.Seen}
	}}
	return page, nil
}
