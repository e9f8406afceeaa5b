package workers

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/notices"
	"example.com/assent/store/outbox"
)

// followEvents turns what has begun or ceased to wait into notices.
func (w *worker) followEvents(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
			more, err = notices.Follow(ctx, u.Authz)
			return err
		})
	}
	return err
}

// slackPause keeps to Slack's limit of one message a second for each webhook.
const slackPause = time.Second

// notify sends a recipient's notices until none is due. It holds no lock or connection while the receiver answers.
func (w *worker) notify(ctx context.Context, job outbox.Job) error {
	for began := time.Now(); time.Since(began) < jobTimeout/2; {
		if _, err := w.store.Directory.View(ctx); err != nil {
			return err
		}
		var a *notices.Attempt
		err := w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
			a, err = notices.Begin(ctx, u.Tx, u.Dir, job.SubjectID, u.Tx.Settings.Webhook.Timeout+attemptMargin)
			return err
		})
		if a == nil || err != nil {
			return err
		}
		result := w.sendNotices(ctx, a)
		err = w.store.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			notices.Finish(tx, a, result)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) sendNotices(ctx context.Context, a *notices.Attempt) notices.Result {
	var r reply
	var pause time.Duration
	switch first := a.Notices[0]; a.Kind {
	case schemas.NotifierWebhook:
		r = w.post(ctx, message{url: a.URL, secrets: a.Secrets, id: first.ID, body: first.Notice})
	case schemas.NotifierSlack:
		r, pause = w.post(ctx, message{url: a.URL, body: slackMessageOf(a.Notices)}), slackPause
	default:
		r, pause = w.email(ctx, a.Email, a.Notices), w.store.Settings.Notify.EmailDelay
	}
	noticeAttempts.WithLabelValues(cmp.Or(string(a.Kind), "email"), string(r.outcome)).Inc()
	if r.outcome == delivered {
		return notices.Result{RetryIn: pause}
	}
	w.store.Log.WarnContext(ctx, "a notice was not delivered", "recipient_id", a.RecipientID, "outcome", r.outcome, "status", r.status)
	failure := string(r.outcome)
	if r.status != 0 {
		failure += " " + strconv.Itoa(r.status)
	}
	return notices.Result{Failure: failure, RetryIn: r.retryIn(a.Notices[0].Attempts - 1), Gone: r.gone()}
}

// summary says in one line what waits. It has names and no other text of anyone's.
func summary(d schemas.NoticeData) string {
	line := d.Agent.DisplayName + " asks a question"
	if d.Tool != "" {
		line = d.Agent.DisplayName + " wants to use " + d.Tool
	}
	if d.Requester != nil {
		line += " for " + d.Requester.DisplayName
	}
	return line + " in " + d.Channel
}

func deadline(d schemas.NoticeData) string {
	return "It waits until " + d.ExpiresAt.UTC().Format("2 Jan 2006, 15:04 MST") + "."
}

// headline holds no name, so that none can reach a header or a preview.
func headline(pending []notices.Pending) string {
	if len(pending) == 1 {
		return "An agent waits for an answer"
	}
	return fmt.Sprintf("%d requests of agents wait for an answer", len(pending))
}
