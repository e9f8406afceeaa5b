package store

import "example.com/assent/schemas"

// CreateThread opens a thread with the operator that its channel has now.
func (tx *Tx) CreateThread(channel schemas.ID, title string) schemas.Thread {
	thread := schemas.Thread{
		ID: schemas.NewID(), ChannelID: channel, Title: title, OperatorID: tx.OperatorOf(channel), CreatedBy: tx.ActorID, CreatedAt: tx.Now,
	}
	tx.insertThread(thread)
	tx.publish(tx.threadEvent(&thread, schemas.EventThreadCreated, schemas.EventResource{Kind: "thread", ID: thread.ID}, schemas.ThreadPayload{Thread: thread}))
	return thread
}

func (tx *Tx) insertThread(t schemas.Thread) {
	tx.exec(`
		INSERT INTO threads (id, channel_id, title, main, operator_id, created_by, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		t.ID, t.ChannelID, t.Title, t.Main, t.OperatorID, t.CreatedBy, t.CreatedAt)
}

// ThreadObject returns a thread as the API shows it.
func (tx *Tx) ThreadObject(thread schemas.Thread) schemas.Thread {
	thread.OperatorID = tx.ThreadOperator(&thread)
	return thread
}

// Threads lists a channel's threads, oldest first.
func (tx *Tx) Threads(channel schemas.ID, span Span[schemas.ID]) ([]schemas.Thread, error) {
	threads, err := all[schemas.Thread](tx,
		`SELECT to_json(t) FROM threads t WHERE channel_id = $1 AND id > $2 ORDER BY id LIMIT $3`, channel, lowerBound(span.After), span.Limit)
	for i := range threads {
		threads[i] = tx.ThreadObject(threads[i])
	}
	return threads, err
}

// ChannelsWithThreadsOf returns the channels in which an agent operates a thread.
func (tx *Tx) ChannelsWithThreadsOf(agent schemas.ID) ([]schemas.ID, error) {
	// The recursion skips from channel to channel, however many threads each has.
	return all[schemas.ID](tx, `
		WITH RECURSIVE found (id) AS (
			(SELECT channel_id FROM threads WHERE operator_id = $1 ORDER BY channel_id LIMIT 1)
			UNION ALL
			SELECT (SELECT channel_id FROM threads WHERE operator_id = $1 AND channel_id > found.id ORDER BY channel_id LIMIT 1)
			FROM found WHERE id IS NOT NULL)
		SELECT to_json(id) FROM found WHERE id IS NOT NULL`, agent)
}
