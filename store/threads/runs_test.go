package threads_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/threads"
)

// runIn brings a new run into a state.
func runIn(state string) (c conversation) {
	GinkgoHelper()
	switch state {
	case "queued":
		c = queued()
	case "running":
		c = running()
	case "waiting_input":
		c, _ = waiting()
	case "cancelling":
		c = running()
		Expect(c.cancel()).To(Succeed())
	default:
		c = running()
		Expect(c.finish(schemas.RunState(state))).To(Succeed())
	}
	Expect(c.state()).To(Equal(state))
	return c
}

var _ = Describe("A run", Ordered, ContinueOnFailure, func() {
	BeforeAll(newSite)

	const refused = "refused"
	DescribeTable("moves from a state when it is told to wait, complete, fail, give up or cancel",
		func(from string, want ...string) {
			var got []string
			for _, step := range []func(conversation) error{
				conversation.await,
				func(c conversation) error { return c.finish(schemas.RunCompleted) },
				func(c conversation) error { return c.finish(schemas.RunFailed) },
				func(c conversation) error { return c.finish(schemas.RunCancelled) },
				conversation.cancel,
			} {
				c := runIn(from)
				if refusal(step(c)) == store.BadTransition {
					Expect(c.state()).To(Equal(from))
					got = append(got, refused)
				} else {
					got = append(got, c.state())
				}
			}
			Expect(got).To(Equal(want))
		},
		Entry(nil, "queued", refused, refused, "failed", "cancelled", "cancelled"),
		Entry(nil, "running", "waiting_input", "completed", "failed", "cancelled", "cancelling"),
		Entry(nil, "waiting_input", "waiting_input", refused, "failed", "cancelled", "cancelling"),
		Entry(nil, "cancelling", refused, "completed", "failed", "cancelled", "cancelling"),
		Entry(nil, "completed", refused, "completed", refused, refused, refused),
		Entry(nil, "failed", refused, refused, "failed", refused, refused),
		Entry(nil, "cancelled", refused, refused, refused, "cancelled", "cancelled"),
	)

	limits := settings.Default()
	DescribeTable("ends when its time is up, and no sooner",
		func(from string, limit time.Duration, state schemas.RunState, reason string) {
			c := runIn(from)
			c.timeOut(limit - time.Millisecond)
			Expect(c.state()).To(Equal(from))
			c.timeOut(time.Millisecond)
			Expect(find(threads.KindRun, c.run).Run).To(And(HaveField("State", state), HaveField("StateReason", reason)))
		},
		Entry(nil, "queued", limits.Run.QueuedMaxAge, schemas.RunFailed, "agent_unavailable"),
		Entry(nil, "running", limits.Run.OrphanTimeout, schemas.RunFailed, "stale"),
		Entry(nil, "waiting_input", limits.Run.WaitingMaxAge, schemas.RunFailed, "input_timeout"),
		Entry(nil, "cancelling", limits.Agent.CancelGrace, schemas.RunCancelled, "cancel_timeout"),
	)

	It("shows its progress on the message that opened it", func() {
		c := queued()
		message := find(threads.KindRun, c.run).Run.TriggeringMessageID
		shown := func() schemas.TriggerState { return find(threads.KindMessage, message).Message.TriggerState }
		Expect(shown()).To(Equal(schemas.TriggerReceived))
		c.handOver()
		Expect(shown()).To(Equal(schemas.TriggerQueued))
		c.proceed()
		Expect(shown()).To(Equal(schemas.TriggerWorking))
		Expect(c.finish(schemas.RunCompleted)).To(Succeed())
		Expect(shown()).To(Equal(schemas.TriggerDone))
	})
})
