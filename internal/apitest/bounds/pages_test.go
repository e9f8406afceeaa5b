package bounds_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

var _ = Describe("A page", func() {
	const items, itemBytes, perPage = 8, 20_000, 3

	It("ends at http.max_page_bytes, and the next ones lose nothing", func() {
		site := New(func(s *settings.Settings) { s.HTTP.MaxPageBytes = perPage*itemBytes - 1000 })
		alex, pilot, general, text := site.As("alex"), site.As("pilot"), site.Thread("General"), strings.Repeat("x", itemBytes)
		end := feedEnd(alex)
		var ids []string
		for range items {
			card := Must(pilot.CreateMessage(ctx, general, schemas.MessageCreate{
				ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: text, Components: schemas.ApprovalButtons()[:1],
			}))
			ids = append(ids, card.ID.String())
		}
		these := client.Query("ids", strings.Join(ids, ","))

		Expect(Must(alex.ListThreadMessages(ctx, general)).Items).To(HaveLen(perPage))
		Expect(client.CollectIn(ctx, alex.ListThreadMessages, general)).To(HaveLen(items))
		Expect(Must(alex.GetThreadHistory(ctx, general)).Items).To(HaveLen(perPage))
		Expect(Must(site.As("owner").ListApprovals(ctx)).Items).To(HaveLen(perPage))
		Expect(client.Collect(ctx, site.As("owner").ListApprovals)).To(HaveLen(items))
		Expect(Must(alex.ListCards(ctx, these)).Items).To(HaveLen(perPage))
		Expect(client.Collect(ctx, alex.ListCards, these)).To(HaveLen(items))

		var sizes []int
		for range 4 {
			page := Must(alex.ListEvents(ctx, after(end)))
			sizes, end = append(sizes, len(page.Items)), page.NextAfter
		}
		Expect(sizes).To(Equal([]int{3, 3, 2, 0}))

		By("reading no more rows than the budget has room for")
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			span := store.Span[int64]{Limit: items, Budget: &store.Budget{Bytes: 2 * itemBytes}}
			Expect(threads.ListMessages(ctx, u.Tx, general, span)).To(HaveLen(2))
			Expect(span.Budget.Cut).To(BeTrue())
			return nil
		})).To(Succeed())
	})

	It("of an inbox ends there too, and keeps the order", func() {
		site := New(func(s *settings.Settings) { s.HTTP.MaxPageBytes = 1 })
		alex, pilot := site.As("alex"), site.As("pilot")
		var said []schemas.ID
		for range perPage {
			said = append(said, alex.Say(site.Thread("General"), Mention(pilot.ID)).ID)
		}
		for _, message := range said {
			events := pilot.Poll()
			Expect(events).To(HaveLen(1))
			Expect(string(events[0].Payload)).To(ContainSubstring(message.String()))
			Expect(pilot.AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{events[0].ID}})).To(Succeed())
		}
	})
})

var _ = It("reads no card for the approvals list of someone whom none is meant for", func() {
	site := New()
	alex, pilot, general := site.As("alex"), site.As("pilot"), site.ID("General")
	run, _ := StartRun(alex, pilot, site.Thread("General"))
	post := func(capability schemas.Capability, restricted schemas.Restriction) {
		button := schemas.ApprovalButtons()[0]
		button.RequiredCapability, button.RestrictedTo = capability, restricted
		pilot.PostCard(site.Thread("General"), run.ID, button)
	}
	post(schemas.CapabilityApproveActions, "any")
	post("", "run_starter")
	post("", "owner")
	site.Grant(site.ID("robin"), general, schemas.LevelTrigger)

	for name, want := range map[string]int{"sam": 0, "robin": 0, "alex": 2, "owner": 3} {
		Expect(Must(site.As(name).ListApprovals(ctx)).Items).To(HaveLen(want), name)
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			filter := threads.CardsFor(u.Dir, directory.ServerCheck(site.ID(name)))
			Expect(threads.OpenCards(ctx, u.Tx, filter, store.Span[schemas.ID]{Limit: 10})).To(HaveLen(want), name)
			return nil
		})).To(Succeed())
	}
})
