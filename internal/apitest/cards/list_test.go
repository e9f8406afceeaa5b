package cards_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Cards by their IDs", func() {
	BeforeEach(setUp)

	It("come with their runs and answers, page by page, and only to their readers", func() {
		run, first := AskApproval(alex, pilot, general)
		second, text := pilot.PostCard(general, schemas.ID{}), pilot.Say(general, "No card")
		Must(alex.Click(first.Components[0]))
		ids := client.Query("ids", strings.Join([]string{second.ID.String(), text.ID.String(), schemas.NewID().String(), first.ID.String()}, ","))

		Expect(Must(site.As("robin").ListCards(ctx, ids)).Items).To(BeEmpty())
		page := Must(site.As("sam").ListCards(ctx, ids, client.Query("limit", "1")))
		Expect(page.Items).To(HaveExactElements(And(
			HaveField("Message.ID", first.ID), HaveField("Run.ID", run.ID), HaveField("Starter.Handle", "alex"),
			HaveField("Answers", HaveExactElements(And(HaveField("Person.Handle", "alex"), HaveField("State", schemas.InteractionReceived)))))))
		Expect(Must(site.As("sam").ListCards(ctx, ids, client.Query("cursor", page.NextCursor))).Items).To(HaveExactElements(
			And(HaveField("Message.ID", second.ID), HaveField("Run", BeNil()))))
		for _, query := range []string{"", "?ids=", "?ids=1", "?ids=" + first.ID.String() + ",", "?ids=" + strings.Repeat(first.ID.String()+",", 200) + first.ID.String()} {
			Expect(alex.Do(http.MethodGet, "cards"+query, nil).Status).To(Equal(http.StatusBadRequest))
		}
	})
})

var _ = Describe("A message with no_trigger", func() {
	BeforeEach(setUp)

	It("reaches no agent, and is another request than the same without it", func() {
		in := schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: Mention(pilot.ID) + " was helpful", NoTrigger: true}
		Expect(Must(alex.CreateMessage(ctx, general, in)).TriggerState).To(BeEmpty())
		Expect(pilot.Poll()).To(BeEmpty())
		in.NoTrigger = false
		Expect(Failure(alex.CreateMessage(ctx, general, in))).To(HaveField("Code", schemas.CodeIdempotencyKeyReuse))
	})
})
