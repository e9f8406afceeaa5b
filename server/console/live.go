package console

import (
	"net/url"
	"slices"
	"strconv"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// follow makes the page live, for one thread or for all. It comes before the page's other reads, so
// that no change falls between them and the feed.
func (v *pageView) follow(thread string) error {
	feed, err := v.client.ListEvents(v.r.Context(), client.Query("after", "now"))
	v.Feed = url.Values{"after": {strconv.FormatInt(feed.NextAfter, 10)}, "thread": {thread}}.Encode()
	return err
}

// pollFeed waits on the event feed for a page's script, and tells it whether to load the page again.
// A wait that ends without an event also has it load, as rights and cards can expire without an event.
func pollFeed(v *pageView) (any, error) {
	feed, err := v.client.ListEvents(v.r.Context(), client.Query("after", v.Param("after")), client.Query("wait", "25"))
	thread := idOf(v.Param("thread"))
	stale := len(feed.Items) == 0 || slices.ContainsFunc(feed.Items, func(event schemas.Event) bool {
		return thread.IsZero() || event.Scope.ThreadID.IsZero() || event.Scope.ThreadID == thread
	})
	return struct {
		After int64 `json:"after"`
		Stale bool  `json:"stale"`
	}{feed.NextAfter, stale}, err
}
