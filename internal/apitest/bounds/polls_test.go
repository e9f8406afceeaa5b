package bounds_test

import (
	"fmt"
	"net/http"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store/directory"
	"example.com/assent/store/feed"
	"example.com/assent/store/signin"
)

func feedEnd(a *Actor) int64 { return Must(a.ListEvents(ctx, client.Query("after", "now"))).NextAfter }

func after(seq int64) client.Option { return client.Query("after", strconv.FormatInt(seq, 10)) }

var _ = It("lets a principal's long polls wait only within their share", func() {
	site := New(func(s *settings.Settings) { s.HTTP.MaxPollsPerPrincipal = 2 })
	alex, sam := site.As("alex"), site.As("sam")
	for range 2 { // the second round needs the places that the first gave back
		end, results := feedEnd(sam), make(chan error, 4)
		poll := func(reader *Actor) {
			_, err := reader.ListEvents(ctx, after(end), client.Query("wait", "60"))
			results <- err
		}
		answered := start(3, func() { poll(sam) })
		Eventually(results).Should(Receive(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable)))
		Expect(alex.ListEvents(ctx, after(end), client.Query("wait", "1"))).To(HaveField("Items", BeEmpty()))

		alex.Say(site.Thread("General"), "Hello")
		answered()
		Expect([]error{<-results, <-results}).To(HaveEach(Succeed()))
	}
})

var _ = Describe("An event", func() {
	It("runs only the polls that receive it, and those shed no other request", func() {
		const polls, readsHead = 40, `SELECT to_json(l) FROM event_log l`
		var w wire
		site := New(w.tap, func(s *settings.Settings) { s.HTTP.MaxInFlight = 1 })
		alex, sam := site.As("alex"), site.As("sam")
		end, before := feedEnd(sam), w.count(readsHead)
		answered := start(polls, func() {
			page := Must(sam.ListEvents(ctx, after(end), client.Query("wait", "60")))
			Expect(page.Items).To(HaveExactElements(HaveField("Scope.ChannelID", site.ID("General"))))
		})
		Eventually(func() int { return w.count(readsHead) }).Should(Equal(before + polls))

		for range 5 {
			alex.Say(site.Thread("Escalations"), "Sam may not read this")
		}
		// Once this reader is woken, the five have been offered to all.
		last := site.Store.Feed.Wait(directory.ServerCheck(alex.ID), end+4)
		Eventually(last.News).Should(BeClosed())
		Expect(w.count(readsHead)).To(Equal(before + polls))

		alex.Say(site.Thread("General"), "But this")
		for range 10 {
			Must(alex.GetMe(ctx))
		}
		answered()
	})

	It("wakes those whom the rules allow among many, wherever their right comes from", func() {
		site := New()
		site.Apply(Overlay(`@id("no-robin") @reason("robin") forbid (principal is User, action == Action::"message.read", resource) when { principal.handle == "robin" };`))
		site.Grant(site.ID("robin"), site.ID("General"), schemas.LevelRead)
		people := map[string]schemas.ID{}
		for _, name := range []string{"owner", "alex", "sam", "robin", "pilot", "writer"} {
			people[name] = site.ID(name)
		}
		Expect(site.Store.Change(ctx, func(c *directory.Change) error {
			for i := range 50 {
				name := fmt.Sprint("idle-", i)
				people[name] = directory.CreateUser(c, schemas.UserCreate{Handle: name, DisplayName: name})
			}
			return nil
		})).To(Succeed())
		alex := site.As("alex")
		dm := Must(alex.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{site.ID("sam")}}))

		wokenBy := func(thread schemas.ID) (woken []string) {
			end, waiters := feedEnd(alex), map[string]*feed.Waiter{}
			for name, id := range people {
				waiters[name] = site.Store.Feed.Wait(signin.CallerOf(id, "session", schemas.Time{}, schemas.Time{}), end)
			}
			alex.Say(thread, "Hello")
			Eventually(waiters["alex"].News).Should(BeClosed())
			for name, waiter := range waiters {
				seen := waiter.Leave()
				select {
				case <-waiter.News:
					woken = append(woken, name)
					Expect(seen).To(Equal(end))
				default:
				}
			}
			return woken
		}
		Expect(wokenBy(site.Thread("General"))).To(ConsistOf("owner", "alex", "sam", "pilot"))
		Expect(wokenBy(dm.MainThreadID)).To(ConsistOf("alex", "sam"))
	})

	It("is passed over by a poll that may not read it and ends empty", func() {
		var w wire
		site := New(w.tap)
		alex, sam := site.As("alex"), site.As("sam")
		end, before := feedEnd(sam), w.count("FROM event_log l")
		var page schemas.EventPage
		answered := start(1, func() { page = Must(sam.ListEvents(ctx, after(end), client.Query("wait", "60"))) })
		Eventually(func() int { return w.count("FROM event_log l") }).Should(Equal(before + 1))
		// The second run begins only when the first has ended.
		for i := range int64(2) {
			alex.Say(site.Thread("Escalations"), "Sam may not read this")
			Eventually(site.Store.Feed.Wait(directory.ServerCheck(alex.ID), end+i).News).Should(BeClosed())
		}
		site.Server.Drain()
		answered()
		Expect(page.Items).To(BeEmpty())
		Expect(page.NextAfter).To(BeNumerically(">", end))
	})
})
