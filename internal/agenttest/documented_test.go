package agenttest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = DescribeTableSubtree("The manual's agent", func(name string, args ...string) {
	var site support
	var work job
	var card schemas.Message
	BeforeEach(func() {
		site = support{New(func(s *settings.Settings) { s.Component.DefaultTTL = time.Minute })}
		site.start(name, args...)
		work = site.trigger("ship $(echo it) `now`")
		card = work.card()
	})

	It("goes ahead after an approval", func() {
		Expect(card.ContentMD).To(Equal("Deploy to production? You asked: " + Mention(site.ID("pilot")) + " ship $(echo it) `now`"))
		Expect(card.Components).To(HaveExactElements(HaveField("CustomID", once), HaveField("CustomID", deny)))
		approval := work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("Deployed."))
		Expect(work.person.GetInteraction(ctx, approval.ID)).To(HaveField("State", schemas.InteractionAcknowledged))
	})

	It("does not after a denial", func() {
		work.answer(deny)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("Not deployed."))
	})

	It("does not after the card has expired", func() {
		site.Clock.Advance(2 * time.Minute)
		site.RunJobs()
		Expect(work.ends(schemas.RunFailed, "input_closed")).To(HaveExactElements("Not deployed."))
	})

	It("does not take a message for an approval", func() {
		message := work.say(site.ID("pilot"), "yes, once")
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("Not deployed."))
		work.run = Must(work.person.GetMessage(ctx, message.ID)).TriggeredRunID
		Expect(work.card().ContentMD).To(HaveSuffix("yes, once"))
	})

	It("stops when the run is cancelled", func() {
		Must(work.person.CancelRun(ctx, work.run))
		Expect(work.ends(schemas.RunCancelled, "cancelled_by_user")).To(BeEmpty())
	})
},
	Entry("in shell", "assent", "agent", "--", "sh", "deploy.sh"),
	Entry("in Go", "deploy"),
)
