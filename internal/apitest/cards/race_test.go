package cards_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// race sends n requests from behind one barrier.
func race(n int, request func(i int) Answer) []Answer {
	answers, steps := make([]Answer, n), make([]func(), n)
	for i := range n {
		steps[i] = func() { answers[i] = request(i) }
	}
	Together(steps...)
	return answers
}

func statuses(answers []Answer) map[int]int {
	counts := map[int]int{}
	for _, answer := range answers {
		counts[answer.Status]++
	}
	return counts
}

var _ = Describe("Requests at the same moment", func() {
	var nodes [2]*Site

	BeforeEach(func() {
		setUp()
		nodes = [2]*Site{site, site.OtherNode()}
	})

	It("let one of two people win a card, and audit the other's denial", func() {
		run, _ := StartRun(alex, pilot, general)
		card := pilot.PostCard(general, run.ID, button("yes"), button("no"))
		people := []*Actor{alex, nodes[1].As("owner")}

		Expect(eventsOf(func() {
			Expect(race(2, func(i int) Answer { return submit(people[i], card.Components[i], schemas.NewID(), `{}`) })).
				To(And(ContainElement(HaveField("Status", http.StatusCreated)), ContainElement(beConflict(schemas.CodeComponentUsed))))
		})).To(HaveExactElements("message.updated", "interaction.created"))

		Expect(statesOf(card)).To(ConsistOf("used", "disabled"))
		Expect(site.Count(`interactions`)).To(Equal(1))
		Expect(site.Audit("interaction.create")).To(HaveExactElements(beDenial("component_inactive")))
	})

	It("let exactly one of 16 clicks over two nodes win, 200 times over", func() {
		const clicks, rounds = 16, 200
		people := []*Actor{nodes[0].As("alex"), nodes[1].As("alex"), nodes[0].As("owner"), nodes[1].As("owner")}
		run, _ := StartRun(alex, pilot, general)

		for round := range rounds {
			card := pilot.PostCard(general, run.ID, button("a"), button("b"), button("c"))
			answers := race(clicks, func(i int) Answer { return submit(people[i%4], card.Components[i%3], schemas.NewID(), `{}`) })
			Expect(statuses(answers)).To(Equal(map[int]int{http.StatusCreated: 1, http.StatusConflict: clicks - 1}), "round %d", round)
		}

		Expect(site.Count(`interactions`)).To(Equal(rounds))
		Expect(site.Count(`interactions i JOIN components c ON c.id = i.component_id WHERE c.state = 'used' AND used_by = principal_id`)).To(Equal(rounds))
		Expect(site.Count(`components WHERE state = 'disabled'`)).To(Equal(2 * rounds))
		Expect(site.Count(`messages WHERE kind = 'card' AND version = 2`)).To(Equal(rounds))
		Expect(site.Count(`deliveries WHERE type = 'interaction.created'`)).To(Equal(rounds))
	})

	It("store twins of a click or a message once", func() {
		twins := []*Actor{alex, nodes[1].As("alex")}
		c, id := pilot.PostCard(general, noRun, button("go")).Components[0], schemas.NewID()
		oneNew := map[int]int{http.StatusCreated: 1, http.StatusOK: 7}

		Expect(statuses(race(8, func(i int) Answer { return submit(twins[i%2], c, id, `{}`) }))).To(Equal(oneNew))
		message := schemas.MessageCreate{ClientMsgID: id, ContentMD: Mention(pilot.ID)}
		Expect(statuses(race(8, func(i int) Answer { return post(twins[i%2], message) }))).To(Equal(oneNew))
		Expect(site.Texts(`SELECT type FROM deliveries WHERE run_id IS NOT NULL ORDER BY pos`)).To(HaveExactElements("interaction.created", "agent.invocation", "agent.followup"))
	})

	It("give one client ID to one click, also across threads", func() {
		var buttons []schemas.Component
		for range 8 {
			buttons = append(buttons, pilot.PostCard(newThread(), noRun, button("go")).Components[0])
		}
		id := schemas.NewID()
		Expect(statuses(race(8, func(i int) Answer { return submit(alex, buttons[i], id, `{}`) }))).
			To(Equal(map[int]int{http.StatusCreated: 1, http.StatusUnprocessableEntity: 7}))
		Expect(site.Count(`runs`)).To(Equal(1))
	})

	It("open one run for many triggers, and hand each event to one poll", func() {
		race(8, func(int) Answer {
			return post(alex, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: Mention(pilot.ID)})
		})
		Expect(site.Count(`runs`)).To(Equal(1))

		var events []schemas.Event
		for _, answer := range race(8, func(i int) Answer { return nodes[i%2].As("pilot").Do(http.MethodGet, "agents/me/events", nil) }) {
			events = append(events, Parse[schemas.Inbox](answer.Body).Items...)
		}
		Expect(events).To(HaveLen(8))
		Expect(events[0].Type).To(Equal(schemas.EventAgentInvocation))
		Expect(events[1:]).To(HaveEach(HaveField("Type", schemas.EventAgentFollowup)))
	})

	It("leave nothing open when a run ends during a click and a new card", func() {
		for range 10 {
			run, _ := StartRun(alex, pilot, general)
			card := pilot.PostCard(general, run.ID)
			Together(
				func() {
					Expect(Failure(alex.Click(card.Components[once]))).To(Or(Succeed(), beConflict(schemas.CodeComponentUsed)))
				},
				func() {
					Expect(post(pilot, cardOf(run.ID, button("go"))).Status).To(BeElementOf(http.StatusCreated, http.StatusBadRequest))
				},
				func() { Must(finish(run.ID, schemas.RunCompleted)) })
		}
		Expect(site.Count(`components WHERE state = 'active'`)).To(BeZero())
		Expect(site.Count(`interactions WHERE state_reason <> 'run_ended'`)).To(BeZero())
	})
})
