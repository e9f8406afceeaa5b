// Package feed reads the events that a caller may see.
package feed

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
	"example.com/assent/store/threads"
)

type feedRow struct {
	outbox.StoredEvent
	FeedKey schemas.ID      `json:"feed_key"`
	AboutID schemas.ID      `json:"about_id"`
	AgentID schemas.ID      `json:"agent_id"`
	Thread  *schemas.Thread `json:"thread"`
}

const (
	factColumns = `'feed_key', feed_key, 'about_id', about_id, 'agent_id', agent_id, 'thread', (SELECT t FROM threads t WHERE t.id = e.thread_id)`
	selectFeed  = `SELECT json_build_object(` + outbox.EventColumns + `, ` + factColumns + `) FROM events e `
	// A reader who sees much, or is nearly up to date, is best served by walking the log.
	walkFeed = selectFeed + `
		WHERE seq > $1 AND seq <= $2 AND feed_key IS NOT NULL AND ($4::uuid[] IS NULL OR feed_key::text = ANY ($4::uuid[]::text[]))
		ORDER BY seq LIMIT $3`
	// Other readers are served by merging the feeds of their places, which does not depend on the log's length. The next $3
	// events lie in the $3 feeds whose next event is earliest, so each other feed costs one index lookup.
	mergeFeeds = selectFeed + `
		WHERE seq = ANY (array(
			SELECT n.seq FROM (
				SELECT k, (` + feedOfK + ` LIMIT 1) AS first
				FROM unnest($4::uuid[]) k ORDER BY first LIMIT $3) soonest,
			LATERAL (` + feedOfK + ` LIMIT $3) n
			WHERE n.seq <= $2
			ORDER BY n.seq LIMIT $3))
		ORDER BY seq`
	// Only the index of feeds has this order. Given feed_key = k, PostgreSQL could choose to walk the log for each k.
	feedOfK        = `SELECT seq FROM events WHERE (feed_key, seq) > (k, $1) AND feed_key <= k AND seq IS NOT NULL ORDER BY feed_key, seq`
	selectEventLog = `SELECT to_json(l) FROM event_log l`
)

// eventLog is the range of numbers that can be read.
type eventLog struct {
	Head          int64 `json:"head"`
	PrunedThrough int64 `json:"pruned_through"`
}

func resyncRequired() error {
	return store.Gone.Refuse("", "read the current state again, then follow the feed without `after`")
}

// Start stands for the oldest event that is still kept.
const Start = -1

// End stands for the newest event, so that only what is yet to come follows it.
const End = -2

// minFeedBatch is how many events are read at once, so that a small limit does not crawl past hidden ones.
const minFeedBatch = 100

// envelopeBytes is about the size of an event without its payload.
const envelopeBytes = 600

// Read returns the numbered events after a seq that caller may read now, up to http.max_page_bytes.
func Read(ctx context.Context, tx *store.Tx, dir *directory.View, caller directory.Caller, after int64, limit int) (schemas.EventPage, error) {
	log, err := store.One[eventLog](ctx, tx, selectEventLog)
	page := schemas.EventPage{NextAfter: after}
	switch after {
	case Start:
		page.NextAfter = log.PrunedThrough
	case End:
		page.NextAfter = log.Head
	}
	switch {
	case err != nil || page.NextAfter == log.Head:
		return page, err
	case page.NextAfter < log.PrunedThrough || page.NextAfter > log.Head:
		return page, resyncRequired()
	}
	// Events up to that head may tell of rights that the view is too old to know, and would be
	// passed over for good.
	if err := dir.Sync(ctx, tx); err != nil {
		return page, err
	}
	reach, batch := dir.Reach(caller.ID), minFeedBatch // until the size of the events is known
	var keys []schemas.ID
	size, maxBytes := 0, tx.Settings.HTTP.MaxPageBytes
	full := func() bool { return len(page.Items) == limit || size >= maxBytes }
	for first := true; page.NextAfter < log.Head && !full(); first = false {
		// Even someone who reaches every place may face a long stretch of other people's notices and DMs.
		if keys == nil && (!first || !reach.Everywhere) {
			if keys, err = feedKeys(ctx, tx, dir, caller.ID, reach); err != nil {
				return page, err
			}
		}
		query := mergeFeeds
		if keys == nil || log.Head-page.NextAfter <= int64(len(keys)) {
			query = walkFeed
		}
		var rows []feedRow
		budget := &store.Budget{Bytes: maxBytes + maxBytes/2}
		store.EachWithin(tx, budget, func(row *feedRow) { rows = append(rows, *row) }, query, page.NextAfter, log.Head, batch, keys)
		// Retention may have taken events since the first look at the log.
		since, err := store.One[eventLog](ctx, tx, selectEventLog)
		if err != nil {
			return page, err
		}
		if since.PrunedThrough > page.NextAfter && (after != Start || len(page.Items) > 0) {
			return page, resyncRequired()
		}
		for _, row := range rows {
			if full() {
				return page, nil
			}
			if page.NextAfter = row.Seq; mayRead(dir, caller, row) {
				page.Items, size = append(page.Items, row.Event()), size+len(row.Payload)+envelopeBytes
			}
		}
		switch {
		case budget.Cut:
			batch = len(rows) + 1
		case len(rows) < batch:
			page.NextAfter = log.Head
		default:
			batch = max(limit, minFeedBatch)
		}
	}
	return page, nil
}

// feedKeys returns the feeds that might hold something for a principal.
func feedKeys(ctx context.Context, tx *store.Tx, dir *directory.View, principal schemas.ID, reach directory.Reach) ([]schemas.ID, error) {
	keys := slices.Concat(reach.Channels(), reach.Spaces(), []schemas.ID{principal})
	if !dir.Is(principal, schemas.PrincipalAgent) {
		return keys, nil
	}
	operated, err := threads.ChannelsWithThreadsOf(ctx, tx, principal)
	return schemas.SortIDs(append(keys, operated...)), err
}

// mayRead asks what reading the event's subject would ask: message.read for message.created, and so on.
func mayRead(dir *directory.View, caller directory.Caller, row feedRow) bool {
	subject, _, _ := strings.Cut(string(row.Envelope.Type), ".")
	if row.Envelope.Type == schemas.EventAccessChanged {
		return row.FeedKey == caller.ID
	}
	if subject == calls.Kind {
		var p schemas.CallPayload
		err := json.Unmarshal(row.Payload, &p)
		call := calls.Subject{Tool: p.Tool, RequesterID: p.RequesterID, AgentID: p.AgentID, ChannelID: row.FeedKey, Thread: row.Thread}
		return err == nil && dir.Allows(call.Question(dir, caller, "call.read"))
	}
	return dir.Allows(directory.Question{
		Caller: caller, Action: subject + ".read", Place: row.FeedKey, Thread: row.Thread, About: row.AboutID, Agent: row.AgentID,
	})
}
