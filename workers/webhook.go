package workers

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

const (
	// attemptMargin is what a worker has beyond webhook.timeout to record an attempt, before it is
	// taken for dead and the attempt is made again.
	attemptMargin = 2 * time.Second

	reasonDeliveryFailed = "delivery_failed"
)

// attempt is an event that has been handed over and is about to be sent.
type attempt struct {
	url     string
	secrets []string
	event   *schemas.Event
	nth     int
}

// deliver makes one attempt. No lock or connection to the database is held while the agent answers.
func (w *worker) deliver(ctx context.Context, claim threads.Claim) error {
	defer w.store.DB.Signal(threads.WebhooksTopic) // the next event for this thread or agent may go
	a, err := w.prepare(ctx, claim)
	if a.event == nil || err != nil {
		return err
	}
	r := w.post(ctx, message{url: a.url, secrets: a.secrets, id: a.event.ID, body: a.event})
	webhookAttempts.WithLabelValues(string(r.outcome)).Inc()
	if r.outcome != delivered {
		w.store.Log.WarnContext(ctx, "a webhook attempt failed", "agent_id", claim.AgentID, "event_id", claim.EventID, "outcome", r.outcome, "status", r.status)
	}
	var gaveUp bool
	err = w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		res, d, err := threads.LockAttempt(ctx, u.Tx, u.Dir, claim, a.nth)
		threads.ReleaseClaim(u.Tx, claim)
		switch gaveUp = false; {
		case d == nil || err != nil:
			return err
		case r.outcome == delivered:
			threads.Acknowledge(u.Tx, claim.AgentID, []schemas.ID{claim.EventID})
		case r.gone(), d.Failures+1 < u.Tx.Settings.Webhook.MaxAttempts:
			threads.Postpone(u.Tx, d, r.retryIn(d.Failures))
		default:
			gaveUp = true
			return threads.FailDelivery(ctx, u.Tx, res, d, reasonDeliveryFailed)
		}
		return nil
	})
	if gaveUp && err == nil {
		webhooksGivenUp.Inc()
	}
	if err != nil || !r.gone() {
		return err
	}
	return w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		return threads.DropGoneWebhook(ctx, u.Tx, u.Dir, claim.AgentID, a.url)
	})
}

// prepare hands the claimed event over. The attempt has no event if nothing is to be sent.
func (w *worker) prepare(ctx context.Context, claim threads.Claim) (a attempt, err error) {
	hold := w.store.Settings.Webhook.Timeout + attemptMargin
	err = w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		a = attempt{}
		res, d, err := threads.BeginAttempt(ctx, u.Tx, u.Dir, claim, hold)
		if d == nil || err != nil {
			return err
		}
		a.nth = d.Attempts + 1
		if a.url, a.secrets, err = threads.Webhook(ctx, u.Tx, u.Dir, claim.AgentID); a.url != "" && err == nil {
			a.event, err = threads.HandOver(ctx, u.Authz, res, d, hold)
		}
		if a.event == nil {
			threads.ReleaseClaim(u.Tx, claim)
		}
		return err
	})
	return a, err
}
