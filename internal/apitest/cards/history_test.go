package cards_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("A thread's history", func() {
	BeforeEach(setUp)

	It("goes back from the end, with the newest run and those of each page's cards", func() {
		Expect(Must(alex.GetThreadHistory(ctx, general))).To(And(HaveField("Items", BeEmpty()), HaveField("Runs", BeEmpty())))
		asked, card := AskApproval(alex, pilot, general)
		Must(finish(asked.ID, schemas.RunFailed))
		Must(alex.CancelRun(ctx, alex.Say(general, Mention(pilot.ID)).TriggeredRunID))
		last := alex.Say(general, Mention(pilot.ID))
		two := client.Query("limit", "2")
		withID := func(id schemas.ID) OmegaMatcher { return HaveField("ID", id) }

		end := Must(alex.GetThreadHistory(ctx, general, two))
		Expect(end.Items).To(HaveExactElements(withID(last.ID), HaveField("ThreadSeq", last.ThreadSeq-1)))
		Expect(end.Runs).To(HaveExactElements(withID(last.TriggeredRunID)))

		alex.Say(general, "Meanwhile")
		start := Must(alex.GetThreadHistory(ctx, general, two, client.Query("cursor", end.NextCursor)))
		Expect(start.Items).To(HaveExactElements(withID(card.ID), withID(asked.TriggeringMessageID)))
		Expect(start.Runs).To(HaveExactElements(withID(last.TriggeredRunID), withID(asked.ID)))
		Expect(start.NextCursor).To(BeEmpty())
	})

	It("leaves out the runs that the rules hide", func() {
		AskApproval(alex, pilot, general)
		site.Apply(Overlay(`@id("no-runs") @reason("no_runs") forbid (principal, action == Action::"run.read", resource);`))
		Expect(Must(alex.GetThreadHistory(ctx, general))).To(And(HaveField("Items", HaveLen(2)), HaveField("Runs", BeEmpty())))
	})
})
