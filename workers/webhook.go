package workers

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

const (
	// attemptMargin is what a worker has beyond webhook.timeout to record an attempt, before it is
	// taken for dead and the attempt is made again.
	attemptMargin = 2 * time.Second
	firstBackoff  = time.Second
	maxBackoff    = 5 * time.Minute
	// maxAnswerBytes bounds an answer's header, and also its body, which is read only to keep the connection.
	maxAnswerBytes = 64 << 10

	reasonDeliveryFailed = "delivery_failed"
)

// outcome is how an attempt ended. It stands in for the error, whose text would hold the URL.
type outcome string

const (
	delivered      outcome = "delivered"
	refused        outcome = "refused" // any status but 2xx
	timedOut       outcome = "timed_out"
	unreachable    outcome = "unreachable"
	badCertificate outcome = "bad_certificate"
	notAllowed     outcome = "not_allowed"
)

// attempt is an event that has been handed over and is about to be sent.
type attempt struct {
	url, secret string
	event       *schemas.Event
	nth         int
}

// deliver makes one attempt. No lock or connection to the database is held while the agent answers.
func (w *worker) deliver(ctx context.Context, claim threads.Claim) error {
	defer w.relayAgain()
	a, err := w.prepare(ctx, claim)
	if a.event == nil || err != nil {
		return err
	}
	result, status := w.send(ctx, a)
	webhookAttempts.WithLabelValues(string(result)).Inc()
	if result != delivered {
		w.store.Log.WarnContext(ctx, "a webhook attempt failed", "agent_id", claim.AgentID, "event_id", claim.EventID, "outcome", result, "status", status)
	}
	var gaveUp bool
	err = w.store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		res, d, err := threads.LockAttempt(ctx, u.Tx, u.Dir, claim, a.nth)
		threads.ReleaseClaim(u.Tx, claim)
		switch gaveUp = false; {
		case d == nil || err != nil:
			return err
		case result == delivered:
			threads.Acknowledge(u.Tx, claim.AgentID, []schemas.ID{claim.EventID})
		case d.Failures+1 < u.Tx.Settings.Webhook.MaxAttempts:
			threads.Postpone(u.Tx, d, backoff(d.Failures))
		default:
			gaveUp = true
			return threads.FailDelivery(ctx, u.Tx, res, d, reasonDeliveryFailed)
		}
		return nil
	})
	if gaveUp && err == nil {
		webhooksGivenUp.Inc()
	}
	return err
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
		if a.url, a.secret, err = threads.Webhook(u.Tx, u.Dir, claim.AgentID); a.url != "" && err == nil {
			a.event, err = threads.HandOver(ctx, u.Authz, res, d, hold)
		}
		if a.event == nil {
			threads.ReleaseClaim(u.Tx, claim)
		}
		return err
	})
	return a, err
}

// send returns how the attempt ended, and the answer's status if there was one.
func (w *worker) send(ctx context.Context, a attempt) (outcome, int) {
	limits := w.store.Settings.Webhook
	ctx, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	request, err := a.request(ctx)
	if err != nil || threads.CheckWebhookURL(a.url, limits.AllowedHosts) != nil {
		return notAllowed, 0
	}
	// A transport, unlike a client, follows no redirect.
	answer, err := w.transport.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return badCertificate, 0
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return timedOut, 0
	case err != nil:
		return unreachable, 0
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, maxAnswerBytes) // the status alone counts
	if answer.StatusCode/100 != 2 {
		return refused, answer.StatusCode
	}
	return delivered, answer.StatusCode
}

// request signs the event as Standard Webhooks has it.
func (a attempt) request(ctx context.Context) (*http.Request, error) {
	body, err := json.Marshal(a.event)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(a.secret)
	if err != nil {
		return nil, err
	}
	id, now := a.event.ID.String(), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assent")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// newTransport returns one without a proxy, which would decide where a request goes in the allow-list's stead.
func newTransport(limits settings.Webhook) *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Timeout: limits.Timeout}).DialContext,
		MaxIdleConnsPerHost:    limits.MaxPerAgent,
		IdleConnTimeout:        30 * time.Second,
		TLSHandshakeTimeout:    limits.Timeout,
		MaxResponseHeaderBytes: maxAnswerBytes,
		DisableCompression:     true,
	}
}

// backoff doubles with each earlier failure, give or take a fifth, so that what failed together
// does not come again together.
func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<min(failures, 16), maxBackoff)
	return wait*4/5 + rand.N(wait*2/5)
}
