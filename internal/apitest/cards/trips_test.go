package cards_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/local/wiretap"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// wire stands between the instance and its PostgreSQL, and notes the statements of each round trip.
type wire struct {
	mu    sync.Mutex
	trips []string
}

func (w *wire) tap(s *settings.Settings) {
	tap := Must(wiretap.Start(s.Database.URL, func() func(wiretap.Trip) { return w.note }))
	DeferCleanup(tap.Close)
	s.Database.URL = tap.URL
}

// connectionUpkeep matches what a connection in steady use does not send: a ping, and the two trips that set up
// a new one. A pool may open one at any moment, for the request under test or for work in the background.
var connectionUpkeep = regexp.MustCompile(`^(-- ping$|show transaction_read_only$|\s*SET timezone = )`)

func (w *wire) note(trip wiretap.Trip) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if statements := strings.Join(trip.Statements, ";"); !connectionUpkeep.MatchString(statements) {
		w.trips = append(w.trips, statements)
	}
}

func (w *wire) seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.trips)
}

// during returns the round trips of step. Numbering events and chaining the audit are not among them:
// they are done in batches, and no write waits for them.
func (w *wire) during(step func()) []string {
	Must(site.Store.Directory.View(ctx))
	before := len(w.seen())
	step()
	return slices.DeleteFunc(w.seen()[before:], func(trip string) bool {
		return strings.Contains(trip, "number_events") || strings.Contains(trip, "assent.audit") || strings.Contains(trip, "UPDATE audit_entries")
	})
}

var _ = Describe("The database", func() {
	var w *wire

	BeforeEach(func() {
		w = &wire{}
		setUpWith(w.tap)
	})

	It("sees at most four round trips for a click, also for one that opens a run", func() {
		_, approval := AskApproval(alex, pilot, general)
		runless := pilot.PostCard(newThread(), noRun, button("go"))
		for _, card := range []schemas.Message{approval, runless} {
			trips := w.during(func() { Must(alex.Click(card.Components[0])) })
			Expect(trips).To(ContainElement(ContainSubstring("INSERT INTO interactions")))
			Expect(len(trips)).To(BeNumerically("<=", 4), strings.Join(trips, "\n\n"))
			AddReportEntry("round trips of a click", len(trips), ReportEntryVisibilityFailureOrVerbose)
		}
	})

	It("sees the same statements for a page of 40 cards as for a page of one", func() {
		page := func(size int) []string {
			return w.during(func() { Expect(Must(alex.ListThreadMessages(ctx, general)).Items).To(HaveLen(size)) })
		}
		pilot.PostCard(general, noRun)
		few := page(1)
		for range 39 {
			pilot.PostCard(general, noRun)
		}
		Expect(page(40)).To(And(Equal(few), HaveLen(3)))
	})

	It("sees as many round trips for a search or a batch over 40 cards as over one", func() {
		batch := schemas.BatchRequest{Subject: &schemas.Entity{Type: "user", ID: alex.ID.String()}, Action: &schemas.Action{Name: "interaction.create"}}
		post := func() {
			card := pilot.PostCard(general, noRun, button("go"))
			batch.Evaluations = append(batch.Evaluations, fmt.Appendf(nil, `{"resource": {"type": "component", "id": %q}}`, card.Components[0].ID))
		}
		ask := func() []string {
			return w.during(func() {
				search := schemas.SearchRequest{Subject: *batch.Subject, Action: *batch.Action, Resource: schemas.Entity{Type: "component"}}
				Expect(Must(alex.SearchResources(ctx, search)).Results).To(HaveLen(len(batch.Evaluations)))
				Expect(Must(alex.EvaluateBatch(ctx, batch)).Evaluations).To(And(HaveLen(len(batch.Evaluations)), HaveEach(HaveField("Decision", true))))
			})
		}
		post()
		few := ask()
		for range 39 {
			post()
		}
		Expect(ask()).To(Equal(few))
	})

	It("sees nothing of a waiting poll, until a commit on another node wakes it", func() {
		_, card := AskApproval(alex, pilot, general)
		other := site.OtherNode().As("alex")
		before, woken := len(w.seen()), make(chan []schemas.Event, 1)
		go func() {
			defer GinkgoRecover()
			woken <- Must(pilot.PollInbox(ctx, client.Query("wait", "30"))).Items
		}()
		looks := func() []string {
			return slices.DeleteFunc(w.seen()[before:], func(trip string) bool { return !strings.Contains(trip, "FROM deliveries") })
		}
		Eventually(looks, 10*time.Second).ShouldNot(BeEmpty())
		// The other node's start may wake the poll once, but a timer would keep doing so.
		Consistently(func() int { return len(looks()) }, 300*time.Millisecond).Should(BeNumerically("<=", 2))

		Must(other.Click(card.Components[once]))
		Eventually(woken, 10*time.Second).Should(Receive(HaveExactElements(HaveField("Type", schemas.EventInteractionCreated))))
	})
})
