package cards_test

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// approving makes c an approval that anyone with approve_actions may give.
func approving(c schemas.ComponentCreate) schemas.ComponentCreate {
	c.RequiredCapability, c.RestrictedTo = schemas.CapabilityApproveActions, schemas.RestrictedAny
	return c
}

// bystander returns Sam, who from now on may trigger in General but not approve.
func bystander() *Actor {
	GinkgoHelper()
	site.Grant(site.ID("sam"), site.ID("General"), schemas.LevelTrigger)
	return site.As("sam")
}

func clickSeeing(who *Actor, card schemas.Message, position int) (schemas.Interaction, error) {
	return who.CreateInteraction(ctx, card.Components[position].ID,
		schemas.InteractionCreate{ClientInteractionID: schemas.NewID(), SeenMessageVersion: &card.Version})
}

func rewrite(card schemas.Message) (schemas.Message, error) {
	return pilot.UpdateMessage(ctx, card.ID, schemas.MessageUpdate{ContentMD: "May I drop the database?"}, client.IfMatch(current(card).Version))
}

// nameCard matches an audit entry that names a card, its run and channel, and what it showed.
func nameCard(card schemas.Message) types.GomegaMatcher {
	return HaveField("Details", And(HaveField("MessageID", card.ID), HaveField("RunID", card.Components[0].RunID),
		HaveField("ChannelID", site.ID("General")), HaveField("CardDigest", card.CardDigest())))
}

var _ = Describe("An approval", func() {
	var run schemas.Run

	BeforeEach(func() {
		setUp()
		run, _ = StartRun(alex, pilot, general)
	})

	claimsOfClick := func() map[string]any {
		GinkgoHelper()
		return claimsOf(consume(schemas.EventInteractionCreated).InvocationToken)
	}

	Describe("cannot be forged", func() {
		DescribeTable("by a button that does not require approve_actions", func(value string, needs schemas.Capability) {
			lookalike := button(value)
			lookalike.RequiredCapability = needs
			card := pilot.PostCard(general, run.ID, lookalike)
			Must(alex.Click(card.Components[0]))
			Expect(claimsOfClick()).NotTo(HaveKey("choice"))
			Expect(current(card).Components[0].UsedChoice).To(BeEmpty())
		},
			Entry(nil, "once", schemas.Capability("")),
			Entry(nil, "session", schemas.Capability("")),
			Entry(nil, "always", schemas.Capability("")),
			Entry(nil, "always", schemas.CapabilityUpload),
		)

		It("by such a button beside real ones, though the click is audited", func() {
			card := pilot.PostCard(general, run.ID, approving(button("once")), button("always"))
			Must(bystander().Click(card.Components[1]))
			Expect(claimsOfClick()).NotTo(HaveKey("choice"))
			Expect(site.Audit("interaction.create")).To(HaveExactElements(And(nameCard(card), HaveField("Details.Choice", ""))))
		})

		It("by opening always to everyone who may approve", func() {
			card := pilot.PostCard(general, run.ID, approving(button("always")))
			Expect(Failure(alex.Click(card.Components[0]))).To(beForbidden("component_restricted"))
			Must(site.As("owner").Click(card.Components[0]))
			Expect(claimsOfClick()).To(HaveKeyWithValue("choice", "always"))
		})

		It("by turning once into always", func() {
			card := pilot.PostCard(general, run.ID)
			Must(update(pilot, card, once, toDefinition(`{"label":"Allow once","value":"always"}`)))
			Expect(Failure(clickSeeing(alex, current(card), once))).To(beForbidden("component_restricted"))
		})
	})

	Describe("that was changed", func() {
		DescribeTable("needs the version that the person saw", func(change func(schemas.Message)) {
			card := pilot.PostCard(general, run.ID)
			change(card)
			changed := current(card)
			changesNothing(func() {
				Expect(Failure(alex.Click(card.Components[deny]))).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict, "card_changed"))
				Expect(Failure(clickSeeing(alex, card, once))).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict))
			})
			Must(clickSeeing(alex, changed, once))

			Expect(changed.CardDigest()).NotTo(Equal(card.CardDigest()))
			Expect(site.Audit("interaction.create")).To(And(HaveEach(nameCard(changed)),
				HaveExactElements(HaveField("Decision", schemas.DecisionAllow), beDenial("version_conflict"), beDenial("card_changed"))))
		},
			Entry("in its text", func(card schemas.Message) { Must(rewrite(card)) }),
			Entry("in the button", func(card schemas.Message) {
				Must(update(pilot, card, deny, toDefinition(`{"label":"Deny","value":"once"}`)))
			}),
			Entry("in another button", func(card schemas.Message) {
				Must(update(pilot, card, session, toDefinition(`{"label":"Never","value":"session"}`)))
			}),
		)

		It("only in a state needs none, and neither does an ordinary card", func() {
			card, ordinary := pilot.PostCard(general, run.ID), pilot.PostCard(general, run.ID, button("go"))
			Must(update(pilot, card, always, disable))
			Must(rewrite(ordinary))
			Must(alex.Click(card.Components[once]))
			Must(alex.Click(ordinary.Components[0]))
		})
	})

	Describe("that was answered", func() {
		beAnswered := func() types.GomegaMatcher {
			return BeProblem(http.StatusConflict, schemas.CodeConflict, "card_answered")
		}

		DescribeTable("stays as it was shown, and each attempt on it is audited", func(position int, components ...schemas.ComponentCreate) {
			card := pilot.PostCard(general, run.ID, components...)
			Must(alex.Click(card.Components[position]))
			changesNothing(func() {
				for i := range card.Components {
					Expect(Failure(update(pilot, card, i, toDefinition(`{"label":"Fine","value":"once"}`)))).To(beAnswered())
				}
				Expect(Failure(rewrite(card))).To(beAnswered())
				Expect(pilot.DeleteMessage(ctx, card.ID)).To(beAnswered())
			})
			Expect(site.Audit("interaction.create")).To(HaveExactElements(And(nameCard(card), HaveField("Decision", schemas.DecisionAllow))))
			for _, action := range []string{"component.update", "message.update", "message.delete"} {
				Expect(site.Audit(action)).To(HaveEach(And(beDenial("card_answered"), nameCard(card))), action)
			}
		},
			Entry("with once", once, schemas.ApprovalButtons()[once]),
			Entry("with deny", 1, schemas.ApprovalButtons()[once], schemas.ApprovalButtons()[deny]),
			Entry("on a reusable button", 0, reusable(approving(button("once")))),
		)

		It("shows its choice, and leaves it in the audit when a manager deletes the card", func() {
			card := pilot.PostCard(general, run.ID)
			Must(alex.Click(card.Components[deny]))
			Expect(current(card).Components[deny].UsedChoice).To(Equal("deny"))
			Expect(site.As("owner").DeleteMessage(ctx, card.ID)).To(Succeed())
			Expect(site.Audit("interaction.create")).To(HaveExactElements(And(nameCard(card), HaveField("Details.Choice", "deny"))))
			Expect(site.Audit("message.delete")).To(HaveExactElements(nameCard(card)))
		})

		It("has a digest that anyone with the card can make", func() {
			card := pilot.PostCard(general, run.ID, approving(button("once")))
			Must(alex.Click(card.Components[0]))
			sum := sha256.Sum256([]byte(`{"content_md":"May I go on?","definitions":[{"label":"Go","style":"secondary","value":"once"}],"id":"` + card.ID.String() + `"}`))
			Expect(site.Audit("interaction.create")).To(HaveExactElements(HaveField("Details.CardDigest", hex.EncodeToString(sum[:]))))
		})
	})

	It("has every refusal audited with its card", func() {
		card := pilot.PostCard(general, run.ID)
		Expect(Failure(bystander().Click(card.Components[deny]))).To(beForbidden("component_restricted"))
		Expect(submit(alex, card.Components[once], schemas.NewID(), `{"a":1}`).Status).To(Equal(http.StatusBadRequest))
		Must(alex.Click(card.Components[once]))
		Expect(Failure(alex.Click(card.Components[session]))).To(beConflict(schemas.CodeComponentUsed))
		withdrawApproving()
		Expect(pilot.Poll()).To(BeEmpty())

		Expect(site.Audit("interaction.create")).To(And(HaveEach(nameCard(card)), HaveExactElements(
			beDenial("component_inactive"), HaveField("Decision", schemas.DecisionAllow), beDenial("validation_failed"), beDenial("component_restricted"))))
		Expect(site.Audit("agent.invoke")).To(HaveExactElements(And(beDenialAtDelivery("capability_missing"), nameCard(card))))
	})

	Describe("and a message", func() {
		var (
			card schemas.Message
			sam  *Actor
		)

		BeforeEach(func() { card, sam = pilot.PostCard(general, run.ID), bystander() })

		// resumeWithMessageOf returns what comes of resuming with a new message of a person.
		resumeWithMessageOf := func(person *Actor) error {
			GinkgoHelper()
			person.Say(general, Mention(pilot.ID)+" What is this about?")
			return resume(run, consume(schemas.EventAgentFollowup).InvocationToken)
		}

		It("of a bystander: the agent hears it, and goes on waiting", func() {
			await(run)
			Expect(resumeWithMessageOf(sam)).To(beBadToken("superseded"))
			Expect(statesOf(card)).To(HaveEach("active"))

			Must(alex.Click(card.Components[once]))
			approval := consume(schemas.EventInteractionCreated).InvocationToken
			Expect(resumeWithMessageOf(sam)).To(beBadToken("superseded"))
			Expect(resume(run, approval)).To(Succeed())
		})

		It("after the card has expired: only who could have answered resumes the run", func() {
			await(run)
			after(site.Store.Settings.Component.DefaultTTL)
			consume(schemas.EventRunInputClosed)
			Expect(resumeWithMessageOf(site.SignIn(sam.ID))).To(beBadToken("superseded"))
			Expect(resumeWithMessageOf(site.SignIn(alex.ID))).To(Succeed())
		})

		It("of someone who may use one of its buttons: it answers", func() {
			open := pilot.PostCard(general, run.ID, approving(button("once")), button("deny"))
			await(run)
			Expect(resumeWithMessageOf(sam)).To(Succeed())
			Expect(statesOf(open)).To(HaveEach("disabled"))
		})

		It("that answers an ordinary card: the run's approval stays open", func() {
			forStarter := button("go")
			forStarter.RestrictedTo = schemas.RestrictedRunStarter
			ordinary := pilot.PostCard(general, run.ID, forStarter)
			await(run)
			Expect(resumeWithMessageOf(sam)).To(Succeed())
			Expect(statesOf(ordinary)).To(HaveEach("disabled"))
			Expect(statesOf(card)).To(HaveEach("active"))
		})

		It("of someone whom a site's rule keeps from answering: it does not", func() {
			site.Apply(Overlay(`@id("second-person") @reason("own_run") forbid (principal, action == Action::"agent.invoke", resource)
				when { context has component.run && context.component.run.starter == principal };`))
			await(run)
			Expect(resumeWithMessageOf(alex)).To(beBadToken("superseded"))
			Expect(resumeWithMessageOf(site.As("owner"))).To(Succeed())
		})
	})
})
