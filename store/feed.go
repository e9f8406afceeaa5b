package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// eventColumns are the members of a [storedEvent], from the table events as e.
const eventColumns = `'envelope', e.envelope, 'seq', e.seq, 'payload', e.payload`

type storedEvent struct {
	Envelope schemas.Event  `json:"envelope"`
	Seq      int64          `json:"seq"`
	Payload  jsontext.Value `json:"payload"`
}

func (e storedEvent) event() schemas.Event {
	e.Envelope.Seq, e.Envelope.Payload = e.Seq, e.Payload
	return e.Envelope
}

type feedRow struct {
	storedEvent
	FeedKey schemas.ID      `json:"feed_key"`
	AboutID schemas.ID      `json:"about_id"`
	AgentID schemas.ID      `json:"agent_id"`
	Thread  *schemas.Thread `json:"thread"`
}

const (
	selectFeed = `
		SELECT json_build_object(` + eventColumns + `, 'feed_key', feed_key, 'about_id', about_id, 'agent_id', agent_id,
			'thread', (SELECT t FROM threads t WHERE t.id = e.thread_id))
		FROM events e `
	// A reader who sees much, or is nearly up to date, is best served by walking the log.
	walkFeed = selectFeed + `
		WHERE seq > $1 AND seq <= $2 AND feed_key IS NOT NULL AND ($4::uuid[] IS NULL OR feed_key::text = ANY ($4::uuid[]::text[]))
		ORDER BY seq LIMIT $3`
	// Any other by merging the feeds of their places, however long the log is.
	mergeFeeds = selectFeed + `
		WHERE seq = ANY (array(
			SELECT n.seq FROM unnest($4::uuid[]) k, LATERAL (
				SELECT seq FROM events WHERE feed_key = k AND seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3) n
			ORDER BY n.seq LIMIT $3))
		ORDER BY seq`
)

// FeedStart stands for the oldest event that is still kept.
const FeedStart = -1

// Feed returns the numbered events after a seq that caller may read now.
func (tx *Tx) Feed(caller world.Caller, after int64, limit int) (schemas.EventPage, error) {
	log, err := one[struct {
		Head          int64 `json:"head"`
		PrunedThrough int64 `json:"pruned_through"`
	}](tx, `SELECT to_json(l) FROM event_log l`)
	if after == FeedStart {
		after = log.PrunedThrough
	}
	page := schemas.EventPage{NextAfter: after}
	switch {
	case err != nil || after == log.Head:
		return page, err
	case after < log.PrunedThrough || after > log.Head:
		return page, resyncRequired()
	}
	// Events up to that head may tell of rights that the view is too old to know, and would be
	// passed over for good.
	if err := tx.acquire(); err != nil {
		return page, err
	}
	keys, err := tx.feedKeys(caller.ID)
	if err != nil {
		return page, err
	}
	for page.NextAfter < log.Head && len(page.Items) < limit {
		query := mergeFeeds
		if keys == nil || log.Head-page.NextAfter <= int64(len(keys)) {
			query = walkFeed
		}
		batch := max(limit, 100)
		var rows []feedRow
		each(tx, func(row feedRow) { rows = append(rows, row) }, query, page.NextAfter, log.Head, batch, keys)
		// Retention may have overtaken the reader meanwhile.
		if start, err := one[int64](tx, `SELECT to_json(pruned_through) FROM event_log`); err != nil || start > page.NextAfter {
			return page, cmp.Or(err, resyncRequired())
		}
		for _, row := range rows {
			if len(page.Items) == limit {
				return page, nil
			}
			if page.NextAfter = row.Seq; tx.mayRead(caller, row) {
				page.Items = append(page.Items, row.event())
			}
		}
		if len(rows) < batch {
			page.NextAfter = log.Head
		}
	}
	return page, nil
}

func resyncRequired() error {
	return schemas.NewProblem(schemas.CodeResyncRequired, "read the current state again, then follow the feed without `after`")
}

// feedKeys returns the feeds that might hold something for a principal, or nil for all.
func (tx *Tx) feedKeys(principal schemas.ID) ([]schemas.ID, error) {
	reach := tx.Reach(principal)
	if reach.Everywhere {
		return nil, nil
	}
	keys := slices.Concat(reach.Channels(), reach.Spaces(), []schemas.ID{principal})
	if !tx.Is(principal, schemas.PrincipalAgent) {
		return keys, nil
	}
	operated, err := tx.ChannelsWithThreadsOf(principal)
	return slices.Compact(slices.SortedFunc(slices.Values(append(keys, operated...)), schemas.ID.Compare)), err
}

// mayRead asks what reading the event's subject would ask: message.read for message.created, and so on.
func (tx *Tx) mayRead(caller world.Caller, row feedRow) bool {
	subject, _, _ := strings.Cut(string(row.Envelope.Type), ".")
	if row.Envelope.Type == schemas.EventAccessChanged {
		return row.FeedKey == caller.ID
	}
	return tx.Allows(world.Question{
		Caller: caller, Action: subject + ".read", Place: row.FeedKey, Thread: row.Thread, About: row.AboutID, Agent: row.AgentID,
	})
}
