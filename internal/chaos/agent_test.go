package chaos_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// agent takes events, unreliably, and passes each to the conversation in its thread.
type agent struct {
	actor

	load      *load
	byWebhook bool
	mailboxes map[schemas.ID]chan schemas.Event
	chance    *rand.Rand // under the ledger's lock
	// shunned holds the cards whose click is lost or refused every time, and met the events that the
	// receiver has seen before.
	shunned, met sync.Map
}

func (a *agent) listen(listen context.Context) {
	if !a.byWebhook {
		a.load.listening.Go(func() { a.poll(listen) })
		return
	}
	receiver := httptest.NewServer(a)
	DeferCleanup(receiver.Close)
	apitest.Must(a.load.owner.PutWebhook(ctx, a.id, schemas.WebhookUpdate{URL: receiver.URL}))
}

func (a *agent) poll(listen context.Context) {
	keepPolling(listen, a.load.ledger, func(wait client.Option) (schemas.Inbox, error) { return a.PollInbox(listen, wait) }, func(inbox schemas.Inbox) {
		var ack schemas.EventAck
		for _, event := range inbox.Items {
			if a.arrived(event) < 3 || a.shuns(event) {
				a.load.note(pollLost)
				continue
			}
			a.take(event, polled)
			ack.EventIDs = append(ack.EventIDs, event.ID)
		}
		if ack.EventIDs == nil {
			return
		}
		if _, err := insist(a.load.ledger, func() (bool, error) { return true, a.AckEvents(ctx, ack) }); err != nil {
			a.load.complain(fmt.Errorf("acknowledging: %w", err))
		}
	})
}

// ServeHTTP is the agent's receiver. Chance spoils only an event's first attempt, so that what is
// given up is what a conversation meant to be.
func (a *agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the worker was killed
	}
	var event schemas.Event
	if err := json.Unmarshal(body, &event); err != nil {
		a.load.complain(fmt.Errorf("a webhook's body: %w", err))
		return
	}
	luck := a.arrived(event)
	_, again := a.met.LoadOrStore(event.ID, true)
	switch {
	case a.shuns(event) || !again && luck < 3:
		a.load.note(webhookRefused)
		w.WriteHeader(http.StatusBadGateway)
	case !again && luck < 6:
		a.load.note(webhookHung)
		<-r.Context().Done()
	default:
		a.take(event, pushed)
	}
}

func (a *agent) shuns(event schemas.Event) bool {
	_, shunned := a.shunned.Load(about(event).Interaction.MessageID)
	return shunned
}

// arrived records an event's token, and draws the event's luck, from 0 to 99.
func (a *agent) arrived(event schemas.Event) (luck int) {
	a.load.write(func() {
		if luck = a.chance.IntN(100); event.InvocationToken != "" {
			a.load.tokens = append(a.load.tokens, claimsOf(event.InvocationToken))
		}
	})
	return luck
}

func (a *agent) take(event schemas.Event, how tally) {
	a.load.note(how)
	a.load.write(func() { a.load.taken = append(a.load.taken, event) })
	select {
	case a.mailboxes[event.Scope.ThreadID] <- event:
	default: // it belongs to no thread, or its conversation is over
	}
}

// payload has the members of all the payloads that matter here.
type payload struct {
	RunID       schemas.ID          `json:"run_id"`
	MessageID   schemas.ID          `json:"message_id"`
	Reason      string              `json:"reason"`
	Interaction schemas.Interaction `json:"interaction"`
	Message     schemas.Message     `json:"message"`
}

// about and claimsOf leave empty what they cannot read, which then fails the checks.
func about(event schemas.Event) (p payload) {
	_ = json.Unmarshal(event.Payload, &p)
	return p
}

func claimsOf(token string) (claims schemas.InvocationClaims) {
	_, _, _ = jwt.NewParser().ParseUnverified(token, &claims)
	return claims
}
