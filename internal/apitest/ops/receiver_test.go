package ops_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store/threads"
)

// secretPath stands for the tokens that people put into webhook URLs.
const secretPath = "/hook/a-secret-in-the-path"

// receiver is an agent's end of a webhook. It checks each signature, and leaves the answer to the spec.
type receiver struct {
	arrivals chan arrival
	secret   atomic.Value
}

// arrival is an attempt that is waiting for its answer.
type arrival struct {
	schemas.Event
	respond chan http.HandlerFunc
}

func allowLoopback(s *settings.Settings) { s.Webhook.AllowedHosts = []string{"127.0.0.1"} }

// receive gives an agent a webhook. Call it after StartWorker, so that what hangs is let go first.
func receive(site *Site, agent schemas.ID) *receiver {
	GinkgoHelper()
	r, over := &receiver{arrivals: make(chan arrival, 100)}, make(chan struct{})
	known := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		defer GinkgoRecover()
		<-known
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		Expect(Must(standardwebhooks.NewWebhook(r.secret.Load().(string))).Verify(body, request.Header)).To(Succeed())
		Expect(schemas.CheckEvent(body)).To(Succeed())
		a := arrival{Parse[schemas.Event](body), make(chan http.HandlerFunc, 1)}
		Expect(request.Header.Get("Webhook-Id")).To(Equal(a.ID.String()))
		r.arrivals <- a
		select {
		case respond := <-a.respond:
			respond(w, request)
		case <-request.Context().Done():
		case <-over:
		}
	}))
	DeferCleanup(func() {
		close(over)
		server.Close()
	})
	r.secret.Store(Must(site.SignIn(site.ID("owner")).PutWebhook(ctx, agent, schemas.WebhookUpdate{URL: server.URL + secretPath})).Secret)
	close(known)
	return r
}

// next waits for an attempt, which must be of that type.
func (r *receiver) next(kind schemas.EventType) (a arrival) {
	GinkgoHelper()
	Eventually(r.arrivals).Should(Receive(&a))
	Expect(a.Type).To(Equal(kind))
	return a
}

func (a arrival) answer(status int) arrival {
	a.respond <- func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	return a
}

// waitFor waits until "table WHERE ..." has that many rows.
func waitFor(site *Site, rows int, from string) {
	GinkgoHelper()
	Eventually(func() int { return site.Count(from) }).Should(Equal(rows), from)
}

// awaitAttempts waits until every attempt has been recorded.
func awaitAttempts(site *Site) {
	GinkgoHelper()
	waitFor(site, 0, "webhook_claims")
}

// nothingDue holds that no worker would send anything now.
func nothingDue(site *Site) {
	GinkgoHelper()
	Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
	Expect(threads.ClaimWebhooks(ctx, site.Store.DB)).To(BeEmpty())
}
