package console

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// follow makes the page live, for one thread or for all. It comes before the page's other reads, so
// that no change falls between them and the feed.
func (v *pageView) follow(thread string) error {
	feed, err := v.client.ListEvents(v.ctx, client.Query("after", "now"))
	v.Feed = url.Values{"after": {strconv.FormatInt(feed.NextAfter, 10)}, "thread": {thread}}.Encode()
	return err
}

// news waits on the event feed for a page's script, and tells it whether to load the page again.
// So does a wait that ends empty, as rights and cards can expire without an event.
func (c *console) news(w http.ResponseWriter, r *http.Request) {
	v := c.newPageView(w, r)
	feed, err := v.client.ListEvents(v.ctx, client.Query("after", v.Param("after")), client.Query("wait", "25"))
	if err != nil {
		http.Error(w, "", problemOf(err).Status)
		return
	}
	thread := idOf(v.Param("thread"))
	stale := len(feed.Items) == 0 || slices.ContainsFunc(feed.Items, func(event schemas.Event) bool {
		return thread.IsZero() || event.Scope.ThreadID.IsZero() || event.Scope.ThreadID == thread
	})
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, struct { // a browser that has left cannot be told
		After int64 `json:"after"`
		Stale bool  `json:"stale"`
	}{feed.NextAfter, stale})
}
