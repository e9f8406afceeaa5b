// Package notices tells those who can answer a card or a call that it waits. It follows the events,
// and keeps for each recipient what is still to be sent.
package notices

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

const eventBatch = 1000

// selectSubjects selects the cards and calls of the events in ($1, $2] that someone may have to hear of.
const selectSubjects = `
	SELECT json_build_object('id', id, 'is_call', is_call) FROM (
		SELECT coalesce(message_id, (envelope -> 'resource' ->> 'id')::uuid) AS id, message_id IS NULL AS is_call, feed_key, seq
		FROM events WHERE seq > $1 AND seq <= $2 AND feed_key IS NOT NULL AND CASE
			WHEN message_id IS NULL THEN envelope ->> 'type' LIKE 'call.%'
			ELSE EXISTS (SELECT FROM messages m WHERE m.id = message_id AND kind = 'card') END) e
	WHERE $3 OR id IN (SELECT subject_id FROM announcements) OR feed_key IN (SELECT channel_id FROM notifiers)
	GROUP BY id, is_call ORDER BY min(seq)`

// Follow turns a batch of new events into notices, and reports whether there may be more. Each event
// is taken once, however many workers call it.
func Follow(ctx context.Context, auth *authz.Authorizer) (more bool, err error) {
	tx := auth.Tx
	type seqRange struct {
		After int64 `json:"after"`
		Until int64 `json:"until"`
	}
	tx.Begin()
	next, err := store.One[*seqRange](ctx, tx, `
		SELECT json_build_object('after', seq, 'until', least(head, greatest(seq, pruned_through) + $1))
		FROM notice_cursor c, event_log WHERE seq < head FOR UPDATE OF c SKIP LOCKED`, eventBatch)
	if next == nil {
		return false, err
	}
	var subjects []subject
	store.Each(tx, func(s subject) { subjects = append(subjects, s) }, selectSubjects, next.After, next.Until, tx.Settings.Notify.SMTPURL != "")
	tx.Exec(`UPDATE notice_cursor SET seq = $1`, next.Until)
	if err := cmp.Or(auth.Dir.Sync(ctx, tx), auth.Dir.RulesErr); err != nil {
		return false, err
	}
	for _, s := range subjects {
		if err := s.reconcile(ctx, auth); err != nil {
			return false, err
		}
	}
	return next.Until-next.After >= eventBatch, nil
}

// reconcile looks at the subject as it is now. So one that was answered before a worker got to it is never announced.
func (s subject) reconcile(ctx context.Context, auth *authz.Authorizer) error {
	tx := auth.Tx
	var announced *schemas.NoticeData
	store.Each(tx, func(data *schemas.NoticeData) { announced = data }, `SELECT data FROM announcements WHERE subject_id = $1`, s.ID)
	found, err := s.find(ctx, auth)
	switch {
	case err != nil:
		return err
	case found.State == stateWaiting && announced == nil:
		return announce(ctx, tx, auth.Dir, found)
	case found.State != stateWaiting && announced != nil:
		announced.State = found.State
		retract(tx, *announced)
	}
	return nil
}

func announce(ctx context.Context, tx *store.Tx, dir *directory.View, w subjectState) (err error) {
	var people []schemas.ID
	if tx.Settings.Notify.SMTPURL != "" {
		if people, err = w.answerers(ctx); err != nil {
			return err
		}
		people = slices.DeleteFunc(people, func(person schemas.ID) bool { return dir.Principal(person).Email == "" })
	}
	data := store.JSON(w.NoticeData)
	tx.Exec(`INSERT INTO announcements VALUES ($1, $2)`, w.ID, data)
	addNotices(tx, `SELECT unnest($5::uuid[])`, people, w.ID, schemas.NoticeRequested, data, tx.Settings.Notify.EmailDelay)
	addNotices(tx, `SELECT id FROM notifiers WHERE channel_id = $5 AND disabled_at IS NULL`, w.ChannelID, w.ID, schemas.NoticeRequested, data, 0)
	return nil
}

// retract drops the unsent notices of a subject that no longer waits, and tells the webhooks that may have got one.
func retract(tx *store.Tx, data schemas.NoticeData) {
	addNotices(tx, `
		SELECT id FROM notifiers n WHERE channel_id = $5 AND kind = 'webhook' AND disabled_at IS NULL AND NOT EXISTS (
			SELECT FROM notices WHERE recipient_id = n.id AND subject_id = $1 AND type = 'approval.requested' AND attempts = 0 FOR UPDATE)`,
		data.ChannelID, data.ID, schemas.NoticeEnded, store.JSON(data), 0)
	tx.Exec(`DELETE FROM notices WHERE subject_id = $1 AND type = $2`, data.ID, schemas.NoticeRequested)
	tx.Exec(`DELETE FROM announcements WHERE subject_id = $1`, data.ID)
}

// addNotices gives a notice to each of the recipients that a query on $5 selects. A job that exists keeps its
// time, which may be a backoff, but is locked so that [Finish] sees the new notice.
func addNotices(tx *store.Tx, recipients string, among any, subject schemas.ID, kind schemas.NoticeType, data []byte, delay time.Duration) {
	tx.Exec(`
		WITH added AS (
			INSERT INTO notices (recipient_id, subject_id, type, data, created_at)
			SELECT id, $1, $2, $3, $4 FROM (`+recipients+`) r (id) RETURNING recipient_id)
		INSERT INTO jobs AS j SELECT $6, recipient_id, $7, $7 FROM added ORDER BY recipient_id
		ON CONFLICT (kind, subject_id) DO UPDATE SET run_at = j.run_at`,
		subject, kind, data, tx.Now, among, outbox.SendNotices, tx.Now.Plus(delay))
}
