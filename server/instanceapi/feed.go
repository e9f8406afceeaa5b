package instanceapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/feed"
	"example.com/assent/store/outbox"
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
	news := r.Store.DB.Watch(outbox.Numbered)
	if r.Poll.Wait != 0 {
		after = r.Poll.Seen
	} else if err := r.Store.Events.CatchUp(ctx); err != nil {
		return none, err
	}
	page, err := feed.Read(ctx, r.Tx, r.Dir, r.Caller, after, limit)
	if len(page.Items) == 0 {
		r.Poll = api.Poll{News: news, Wait: wait, Seen: page.NextAfter}
	}
	return page, err
}
