package model_test

import (
	"slices"
	"strconv"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

var _ = Describe("The feed", func() {
	var site *Site
	BeforeEach(func() { site = New() })

	messagesIn := func(events []schemas.Event) (ids []schemas.ID) {
		for _, e := range events {
			if e.Type == schemas.EventMessageCreated {
				ids = append(ids, e.Resource.ID)
			}
		}
		return ids
	}

	It("gives a reader an event that was written first and committed last", func() {
		alex := site.OtherNode().As("alex")
		_, after := readFeed(alex, 0, 100)
		var late schemas.Thread
		Expect(site.Store.Transact(ctx, store.Origin{Actor: Must(site.Store.Directory.View(ctx)).Principal(alex.ID).PrincipalRef, CorrelationID: "late"}, func(u backend.Unit) error {
			late = threads.Create(u.Tx, u.Dir, site.ID("Escalations"), "Late")
			Must(threads.Find(ctx, u.Tx, threads.KindThread, late.ID)) // a read sends the writes before it
			early := alex.Say(site.Thread("General"), "Early")
			var events []schemas.Event
			events, after = readFeed(alex, after, 100)
			Expect(events).To(HaveExactElements(HaveField("Resource.ID", early.ID)))
			return nil
		})).To(Succeed())
		events, _ := readFeed(alex, after, 100)
		Expect(events).To(HaveExactElements(HaveField("Resource.ID", late.ID)))
	})

	It("gives every reader each event once and in order, while many write on two nodes", func() {
		nodes := []*Site{site, site.OtherNode()}
		const writers, each = 6, 20
		var written [writers][]schemas.ID
		var read [2][]schemas.Event
		var done atomic.Int32
		var steps []func()
		for w := range writers {
			alex := nodes[w%2].As("alex")
			thread := Must(alex.CreateThread(ctx, site.ID([]string{"General", "Escalations"}[w/3]), schemas.ThreadCreate{Title: "Busy"}))
			pilot := nodes[w%2].As("pilot")
			steps = append(steps, func() {
				defer done.Add(1)
				for range each {
					written[w] = append(written[w], pilot.Say(thread.ID, "News").ID)
				}
			})
		}
		for r, handle := range []string{"owner", "alex"} {
			readers := []*Actor{nodes[0].As(handle), nodes[1].As(handle)}
			steps = append(steps, func() {
				var after int64
				for turn, last := 0, false; !last; turn++ {
					last = done.Load() == writers
					var events []schemas.Event
					events, after = readFeed(readers[turn%2], after, 7)
					read[r] = append(read[r], events...)
				}
			})
		}
		Together(steps...)
		for _, events := range read {
			got := messagesIn(events)
			Expect(got).To(HaveLen(writers * each))
			for _, sent := range written {
				Expect(where(got, func(id schemas.ID) bool { return slices.Contains(sent, id) })).To(Equal(sent))
			}
			for i := 1; i < len(events); i++ {
				Expect(events[i].Seq).To(BeNumerically(">", events[i-1].Seq))
			}
		}
	})

	It("wakes a reader on another node only with what they may read", func() {
		sam, alex, general := site.OtherNode().As("sam"), site.As("alex"), site.Thread("General")
		_, after := readFeed(sam, 0, 100)
		var page schemas.EventPage
		var open schemas.Message
		Together(func() {
			page = Must(sam.ListEvents(ctx, client.Query("after", strconv.FormatInt(after, 10)), client.Query("wait", "20")))
		}, func() {
			alex.Say(site.Thread("Escalations"), "Not for Sam")
			open = alex.Say(general, "For all")
		})
		Expect(page.Items).To(HaveExactElements(HaveField("Resource.ID", open.ID)))
	})

	Context("with a long log", func() {
		// repeat copies the newest event, into the feed of key.
		repeat := func(times int, key schemas.ID) {
			site.Exec(`
				INSERT INTO events (id, occurred_at, feed_key, about_id, thread_id, envelope, payload)
				SELECT gen_random_uuid(), occurred_at, $2, about_id, thread_id, envelope, payload
				FROM (SELECT * FROM events ORDER BY pos DESC LIMIT 1) e, generate_series(1, $1)`, times, key)
		}

		It("caps a page at 1,000 events, and goes on from there", func() {
			alex := site.As("alex")
			_, after := readFeed(alex, 0, 100)
			alex.Say(site.Thread("General"), "Again")
			repeat(1004, site.ID("General"))
			from := func(seq int64, limit string) schemas.EventPage {
				return Must(alex.ListEvents(ctx, client.Query("after", strconv.FormatInt(seq, 10)), client.Query("limit", limit)))
			}
			page := from(after, "99999999999999999999")
			Expect(page.Items).To(HaveLen(1000))
			Expect(from(page.NextAfter, "1000").Items).To(HaveLen(5))
			Expect(from(after, "").Items).To(HaveLen(100))
			site.Exec(`TRUNCATE events CASCADE`) // spares the check of each copy against the contract
		})

		It("reads past any number of other people's events in one call", func() {
			for _, handle := range []string{"owner", "alex"} {
				reader := site.As(handle)
				_, after := readFeed(reader, 0, 100)
				site.Grant(site.ID("robin"), site.ID("Tools"), schemas.LevelRead)
				repeat(150, site.ID("robin"))
				message := reader.Say(site.Thread("General"), "At last")
				page := Must(reader.ListEvents(ctx, client.Query("after", strconv.FormatInt(after, 10)), client.Query("limit", "1")))
				Expect(page.Items).To(HaveExactElements(HaveField("Resource.ID", message.ID)))
			}
		})
	})

	It("has a reader start over who is behind what is kept, or ahead of the log", func() {
		owner := site.As("owner")
		events, head := readFeed(owner, 0, 100)
		cut := events[3].Seq
		site.Exec(`WITH gone AS (DELETE FROM events WHERE seq <= $1) UPDATE event_log SET pruned_through = $1`, cut)
		for _, after := range []int64{0, cut - 1, head + 1} {
			Expect(owner.Do("GET", "events?after="+strconv.FormatInt(after, 10), nil)).To(BeProblem(410, schemas.CodeResyncRequired))
		}
		kept, _ := readFeed(owner, cut, 100)
		Expect(kept).To(Equal(events[4:]))
		Expect(Must(owner.ListEvents(ctx)).Items).To(Equal(kept))
	})
})

var _ = Describe("A list", func() {
	It("refuses a parameter that it would otherwise lose, and another list's cursor", func() {
		owner := New().As("owner")
		for path, pointer := range map[string]string{
			"events?after=-1": "#query/after", "events?wait=soon": "#query/wait", "spaces?limit=0": "#query/limit",
			"users?handle=%zz": "#query", "users?handle=a;b": "#query", "users?handle=alex&handle=sam": "#query/handle",
		} {
			Expect(owner.Do("GET", path, nil)).To(BeInvalid(pointer, schemas.FindingInvalid), path)
		}
		cursor := Must(owner.ListSpaces(ctx, client.Query("limit", "1"))).NextCursor
		for _, path := range []string{"users?cursor=" + cursor, "spaces?cursor=" + cursor[1:], "spaces?cursor=x"} {
			Expect(owner.Do("GET", path, nil)).To(BeProblem(400, schemas.CodeCursorInvalid), path)
		}
	})
})
