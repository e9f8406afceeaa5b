package store

import "example.com/assent/schemas"

// CreateThread opens a thread with the operator that its channel has now.
func (tx *Tx) CreateThread(channel schemas.ID, title string) schemas.Thread {
	thread := schemas.Thread{
		ID: schemas.NewID(), ChannelID: channel, Title: title, OperatorID: tx.OperatorOf(channel), CreatedBy: tx.ActorID, CreatedAt: tx.Now,
	}
	tx.insertThread(thread)
	tx.publish(tx.threadEvent(&thread, schemas.EventThreadCreated, schemas.EventResource{Kind: "thread", ID: thread.ID}, jsonOf(schemas.ThreadPayload{Thread: thread})))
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

// inChannels selects the things of each kind in the channels $1, and the runs of the agent $4.
var inChannels = map[Locator]string{
	InThread:    `threads WHERE channel_id = ANY ($1)`,
	InMessage:   `messages WHERE thread_id IN (SELECT id FROM threads WHERE channel_id = ANY ($1))`,
	InComponent: `components WHERE channel_id = ANY ($1)`,
	InRun:       `runs WHERE (channel_id = ANY ($1) OR agent_id = (SELECT id FROM agent))`,
}

// IDsIn lists the threads, messages, components or runs of some channels, oldest first. An agent's
// own runs are included wherever they are.
func (tx *Tx) IDsIn(kind Locator, channels []schemas.ID, agent schemas.ID, span Span[schemas.ID]) ([]schemas.ID, error) {
	return all[schemas.ID](tx, `WITH agent AS (SELECT $4::uuid AS id) SELECT to_json(id) FROM `+inChannels[kind]+` AND id > $2 ORDER BY id LIMIT $3`,
		channels, lowerBound(span.After), span.Limit, agent)
}
