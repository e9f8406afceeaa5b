// Package threads holds what happens in threads: messages, cards, clicks, runs, and the hand-over of
// events to agents. One lock per thread covers all of it.
package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// Create opens a thread with the operator that its channel has now.
func Create(tx *store.Tx, dir *directory.View, channel schemas.ID, title string) schemas.Thread {
	thread := schemas.Thread{
		ID: schemas.NewID(), ChannelID: channel, Title: title, OperatorID: dir.OperatorOf(channel), CreatedBy: tx.Actor.ID, CreatedAt: tx.Now,
	}
	tx.Exec(`INSERT INTO threads (id, channel_id, title, main, operator_id, created_by, created_at) VALUES ($1, $2, $3, false, $4, $5, $6)`,
		thread.ID, channel, title, thread.OperatorID, thread.CreatedBy, tx.Now)
	res, payload := &Resource{Thread: &thread, SpaceID: dir.Channel(channel).SpaceID}, store.JSON(schemas.ThreadPayload{Thread: thread})
	outbox.Publish(tx, newEvent(tx, res, schemas.EventThreadCreated, schemas.EventResource{Kind: "thread", ID: thread.ID}, payload))
	return thread
}

// Object returns a thread as the API shows it.
func Object(dir *directory.View, thread schemas.Thread) schemas.Thread {
	thread.OperatorID = dir.ThreadOperator(&thread)
	return thread
}

// List lists a channel's threads as they are stored, oldest first.
func List(ctx context.Context, tx *store.Tx, channel schemas.ID, span store.Span[schemas.ID]) ([]schemas.Thread, error) {
	return store.All[schemas.Thread](ctx, tx,
		`SELECT to_json(t) FROM threads t WHERE channel_id = $1 AND id > $2 ORDER BY id LIMIT $3`, channel, store.LowerBound(span.After), span.Limit)
}

// ChannelsWithThreadsOf returns the channels in which an agent operates a thread.
func ChannelsWithThreadsOf(ctx context.Context, tx *store.Tx, agent schemas.ID) ([]schemas.ID, error) {
	// The recursion skips from channel to channel, however many threads each has.
	return store.All[schemas.ID](ctx, tx, `
		WITH RECURSIVE found (id) AS (
			(SELECT channel_id FROM threads WHERE operator_id = $1 ORDER BY channel_id LIMIT 1)
			UNION ALL
			SELECT (SELECT channel_id FROM threads WHERE operator_id = $1 AND channel_id > found.id ORDER BY channel_id LIMIT 1)
			FROM found WHERE id IS NOT NULL)
		SELECT to_json(id) FROM found WHERE id IS NOT NULL`, agent)
}

// inChannels selects the things of each kind in the channels $1, and the runs of the agent $4.
var inChannels = map[Kind]string{
	KindThread:    `threads WHERE channel_id = ANY ($1)`,
	KindMessage:   `messages WHERE thread_id IN (SELECT id FROM threads WHERE channel_id = ANY ($1))`,
	KindComponent: `components WHERE channel_id = ANY ($1)`,
	KindRun:       `runs WHERE (channel_id = ANY ($1) OR agent_id = (SELECT id FROM agent))`,
}

// IDsIn lists the threads, messages, components or runs of some channels, oldest first. An agent's
// own runs are included wherever they are.
func IDsIn(ctx context.Context, tx *store.Tx, kind Kind, channels []schemas.ID, agent schemas.ID, span store.Span[schemas.ID]) ([]schemas.ID, error) {
	return store.All[schemas.ID](ctx, tx, `WITH agent AS (SELECT $4::uuid AS id) SELECT to_json(id) FROM `+inChannels[kind]+` AND id > $2 ORDER BY id LIMIT $3`,
		channels, store.LowerBound(span.After), span.Limit, agent)
}
