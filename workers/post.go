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
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store/threads"
)

const (
	firstBackoff = time.Second
	maxBackoff   = 5 * time.Minute
	// maxRetryAfter is the longest pause that a receiver can ask for.
	maxRetryAfter = time.Hour
	// maxAnswerBytes bounds an answer's header, and also its body, which is read only to keep the connection.
	maxAnswerBytes = 64 << 10
)

// outcome is how an attempt ended. It stands in for the error, whose text would hold the address.
type outcome string

const (
	delivered      outcome = "delivered"
	refused        outcome = "refused" // any status but 2xx
	timedOut       outcome = "timed_out"
	unreachable    outcome = "unreachable"
	badCertificate outcome = "bad_certificate"
	notAllowed     outcome = "not_allowed"
)

func outcomeOf(ctx context.Context, err error) outcome {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return delivered
	case untrusted:
		return badCertificate
	case ctx.Err() != nil:
		return timedOut
	}
	return unreachable
}

// reply is what a receiver made of an attempt.
type reply struct {
	outcome    outcome
	status     int // if it answered
	retryAfter time.Duration
}

// gone reports whether the receiver asks for no more.
func (r reply) gone() bool { return r.status == http.StatusGone }

// retryIn doubles with each earlier failure, give or take a fifth, so that what failed together does
// not come again together. It is never sooner than the receiver asked for.
func (r reply) retryIn(failures int) time.Duration {
	wait := min(firstBackoff<<min(failures, 16), maxBackoff)
	return max(wait*4/5+rand.N(wait*2/5), r.retryAfter)
}

// message is a body for a webhook. With secrets, it is signed as Standard Webhooks has it.
type message struct {
	url     string
	secrets []string
	id      schemas.ID
	body    any
}

func (w *worker) post(ctx context.Context, m message) reply {
	limits := w.store.Settings.Webhook
	ctx, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	request, err := m.request(ctx)
	if err != nil || threads.CheckWebhookURL(m.url, limits.AllowedHosts) != nil {
		return reply{outcome: notAllowed}
	}
	// A transport, unlike a client, follows no redirect.
	answer, err := w.transport.RoundTrip(request)
	if err != nil {
		return reply{outcome: outcomeOf(ctx, err)}
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, maxAnswerBytes) // the status alone counts
	if answer.StatusCode/100 != 2 {
		return reply{refused, answer.StatusCode, retryAfter(answer.Header.Get("Retry-After"))}
	}
	return reply{outcome: delivered, status: answer.StatusCode}
}

// retryAfter reads the header, which has seconds or a date.
func retryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // zero if it is neither
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

func (m message) request(ctx context.Context) (*http.Request, error) {
	body, err := json.Marshal(m.body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assent")
	if len(m.secrets) == 0 {
		return request, nil
	}
	id, now, signatures := m.id.String(), time.Now(), make([]string, len(m.secrets))
	for i, secret := range m.secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(id, now, body)
		}
		if err != nil {
			return nil, err
		}
	}
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// newTransport returns a transport without a proxy, since a proxy could send a request past the allow-list.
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
