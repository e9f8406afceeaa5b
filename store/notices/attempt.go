package notices

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
	"example.com/assent/store/signing"
)

// Attempt is the notices that go to one recipient together: a person's e-mail or a notifier.
type Attempt struct {
	RecipientID schemas.ID
	Notices     []Pending
	// Either Email is set, or the rest.
	Email   string
	Kind    schemas.NotifierKind
	URL     string
	Secrets []string
}

// Pending is a notice that is yet to arrive.
type Pending struct {
	ID       schemas.ID     `json:"id"`
	Attempts int            `json:"attempts"` // this one included
	Notice   schemas.Notice `json:"notice"`
}

// batchSize is how many notices go out at once, by e-mail (no kind) or to a notifier. Slack takes 50 blocks in a message.
var batchSize = map[schemas.NotifierKind]int{"": 500, schemas.NotifierSlack: 20, schemas.NotifierWebhook: 1}

// Begin takes a recipient's job for the given time, if it is due, and returns what to send, or nil.
// If the worker dies, the job comes again after that time.
func Begin(ctx context.Context, tx *store.Tx, dir *directory.View, recipient schemas.ID, lasts time.Duration) (*Attempt, error) {
	tx.Begin()
	due, err := store.One[bool](ctx, tx, `
		UPDATE jobs SET run_at = $4, relay_at = $4 WHERE kind = $1 AND subject_id = $2 AND run_at <= $3 RETURNING to_json(true)`,
		outbox.SendNotices, recipient, tx.Now, tx.Now.Plus(lasts))
	if !due {
		return nil, err
	}
	a := &Attempt{RecipientID: recipient}
	if err := a.address(ctx, tx, dir); err != nil {
		return nil, err
	}
	if a.Email == "" && a.URL == "" {
		tx.Exec(`DELETE FROM notices WHERE recipient_id = $1`, recipient)
	}
	a.Notices, err = store.All[Pending](ctx, tx, `
		WITH taken AS (
			UPDATE notices SET attempts = attempts + 1
			WHERE id IN (SELECT id FROM notices WHERE recipient_id = $1 ORDER BY pos LIMIT $2) RETURNING *)
		SELECT json_build_object('id', id, 'attempts', attempts, 'notice', json_build_object('type', type, 'timestamp', created_at, 'data', data))
		FROM taken ORDER BY pos`, recipient, batchSize[a.Kind])
	if len(a.Notices) == 0 {
		outbox.Reschedule(tx, outbox.SendNotices, recipient, schemas.Time{})
		return nil, err
	}
	return a, err
}

// address fills in where the attempt goes, unless the recipient has gone since the notices were made.
func (a *Attempt) address(ctx context.Context, tx *store.Tx, dir *directory.View) error {
	if person := dir.Principal(a.RecipientID); person != nil {
		if person.Status == schemas.StatusActive {
			a.Email = person.Email
		}
		return nil
	}
	n, err := store.One[*notifier](ctx, tx, selectNotifiers+` WHERE id = $1 AND disabled_at IS NULL`, a.RecipientID)
	if n == nil {
		return err
	}
	url, err := tx.Keys.Open(n.ID, n.SealedURL)
	if a.Kind, a.URL = n.Kind, string(url); err == nil && n.Kind == schemas.NotifierWebhook {
		a.Secrets, err = signing.WebhookSecrets(ctx, tx, n.ID, n.SealedSecret)
	}
	return err
}

// Result is how an attempt ended.
type Result struct {
	// Failure is empty if the notices arrived. It must not hold the address.
	Failure string
	RetryIn time.Duration
	// Gone says that the receiver asked for no more.
	Gone bool
}

// Finish records an attempt, and has the recipient's next one made when it is time.
func Finish(tx *store.Tx, a *Attempt, result Result) {
	tx.Exec(`SELECT FROM jobs WHERE kind = $1 AND subject_id = $2 FOR UPDATE`, outbox.SendNotices, a.RecipientID)
	for _, n := range a.Notices {
		if result.Failure == "" || n.Attempts >= tx.Settings.Webhook.MaxAttempts {
			tx.Exec(`DELETE FROM notices WHERE id = $1`, n.ID)
		}
	}
	tx.Exec(`
		UPDATE notifiers SET last_failure = $2, failing_since = CASE WHEN $2 <> '' THEN coalesce(failing_since, $3) END,
			disabled_at = CASE WHEN $4 THEN $3 END
		WHERE id = $1 AND (last_failure <> '' OR $2 <> '')`, a.RecipientID, result.Failure, tx.Now, result.Gone)
	// The job is rescheduled even if nothing is left to send, so that a new notice also waits for RetryIn.
	outbox.Reschedule(tx, outbox.SendNotices, a.RecipientID, tx.Now.Plus(result.RetryIn))
}
