package cards_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func beDenial(reason string) types.GomegaMatcher {
	return And(HaveField("Decision", schemas.DecisionDeny), HaveField("DenyReason", reason))
}

var _ = Describe("A click", func() {
	BeforeEach(setUp)

	It("uses its button, disables the other single-use ones, and tells readers and the agent", func() {
		run, _ := StartRun(alex, pilot, general)
		card := pilot.PostCard(general, run.ID, button("yes"), button("no"), reusable(button("help")))
		await(run)

		var click schemas.Interaction
		Expect(eventsOf(func() { click = Must(alex.Click(card.Components[0])) })).To(HaveExactElements("message.updated", "interaction.created"))

		Expect(click).To(And(HaveField("CustomID", "yes"), HaveField("ThreadID", general), HaveField("RunID", run.ID), beIn(schemas.InteractionReceived, "")))
		after := current(card)
		Expect(after.Version).To(Equal(card.Version + 1))
		Expect(after.Components).To(HaveExactElements(
			And(HaveField("State", schemas.ComponentUsed), HaveField("UsedBy", alex.ID), HaveField("UsedAt", click.CreatedAt), HaveField("Version", int64(2))),
			And(HaveField("State", schemas.ComponentDisabled), HaveField("Version", int64(2))),
			Equal(card.Components[2])))
		updates := feed(schemas.EventMessageUpdated)
		Expect(Parse[schemas.MessagePayload](updates[len(updates)-1].Payload).Message).To(Equal(after))

		event := pilot.Take(schemas.EventInteractionCreated)
		Expect(event).To(And(HaveField("Actor.ID", alex.ID), HaveField("Resource", schemas.EventResource{Kind: "interaction", ID: click.ID})))
		Expect(Parse[schemas.InteractionPayload](event.Payload).Interaction).To(Equal(click))
		Expect(feed(schemas.EventInteractionCreated)).To(BeEmpty())
		Expect(site.Audit("interaction.create")).To(BeEmpty())
	})

	It("leaves a reusable component and its card as they are", func() {
		run, _ := StartRun(alex, pilot, general)
		card := pilot.PostCard(general, run.ID, reusable(button("help")), button("yes"))
		for range 2 {
			Expect(eventsOf(func() { Must(alex.Click(card.Components[0])) })).To(HaveExactElements("interaction.created"))
		}
		Expect(current(card)).To(Equal(card))
	})

	It("keeps Always allow for owners, and audits approvals without the agent's text", func() {
		run, card := AskApproval(alex, pilot, general)
		changesNothing(func() { Expect(Failure(alex.Click(card.Components[always]))).To(beForbidden("component_restricted")) })
		click := Must(alex.Click(card.Components[once]))
		Expect(statesOf(card)).To(HaveExactElements("used", "disabled", "disabled", "disabled"))
		Must(site.As("owner").Click(pilot.PostCard(general, run.ID).Components[always]))

		Expect(site.Audit("interaction.create")).To(HaveExactElements(
			HaveField("Details.Choice", "always"),
			And(HaveField("ActorID", alex.ID), HaveField("Resource", schemas.AuditResource{Kind: "component", ID: click.ComponentID}),
				HaveField("Details", schemas.AuditDetails{
					InteractionID: click.ID, MessageID: card.ID, RunID: run.ID, ComponentType: schemas.ComponentButton,
					ChannelID: site.ID("General"), ThreadID: general, AgentID: pilot.ID, CardDigest: card.CardDigest(),
					RequiredCapability: schemas.CapabilityApproveActions, RestrictedTo: schemas.RestrictedRunStarter, Choice: "once",
				})),
			beDenial("component_restricted")))
		Expect(site.Audit("agent.invoke")).To(BeEmpty())
	})

	It("is refused on someone else's run, and without the capability", func() {
		_, owners := AskApproval(site.As("owner"), pilot, general)
		_, sams := AskApproval(site.As("sam"), site.As("writer"), site.Thread("Campaigns"))
		changesNothing(func() {
			Expect(Failure(alex.Click(owners.Components[once]))).To(beForbidden("component_restricted"))
			Expect(Failure(site.As("sam").Click(sams.Components[once]))).To(beForbidden("capability_missing"))
		})
		Must(site.As("sam").Click(sams.Components[deny]))
	})

	It("tells nobody more than they may know", func() {
		c := pilot.PostCard(general, noRun, button("go")).Components[0]
		robin := site.As("robin")
		anonymized := func(a Answer) []any {
			problem := Parse[schemas.Problem](a.Body)
			problem.CorrelationID, problem.Instance = "", ""
			a.Header.Del("Correlation-Id")
			a.Header.Del("Date")
			return []any{a.Status, a.Header, problem}
		}
		changesNothing(func() {
			hidden := submit(robin, c, schemas.NewID(), `{}`)
			Expect(hidden).To(beNotFound())
			Expect(anonymized(hidden)).To(Equal(anonymized(submit(robin, schemas.Component{ID: schemas.NewID()}, schemas.NewID(), `{}`))))
			Expect(submit(robin, c, schemas.NewID(), `{"bad":1}`)).To(beNotFound())
			Expect(Failure(site.As("sam").Click(c))).To(beForbidden("level_insufficient"))
			Expect(Failure(pilot.Click(c))).To(beDenied("origin_not_human"))
		})
		Must(site.As("owner").ArchiveChannel(ctx, site.ID("General"), because))
		Expect(Failure(alex.Click(c))).To(BeProblem(http.StatusForbidden, schemas.CodeChannelReadOnly, "channel_archived"))
	})

	It("cannot spend someone else's subscription, even with a grant that the API would refuse", func() {
		grant := site.Grant(alex.ID, site.ID("Research"), schemas.LevelRead)
		site.Exec(`UPDATE grants SET level = 'trigger' WHERE id = $1`, grant.ID)
		card := site.As("assistant").PostCard(site.Thread("Notes"), noRun, button("go"))

		changesNothing(func() {
			Expect(Failure(alex.Click(card.Components[0]))).To(beDenied("billing_mode_personal_not_holder"))
		})
		Expect(site.Audit("interaction.create")).To(HaveExactElements(beDenial("billing_mode_personal_not_holder")))
	})

	It("opens a run if the card has none, and delivers the values before the invocation", func() {
		card := pilot.PostCard(general, noRun, regions)
		var answer Answer
		Expect(eventsOf(func() { answer = submit(alex, card.Components[0], schemas.NewID(), `{"selected":["a"]}`) })).
			To(HaveExactElements("message.updated", "run.state_changed", "interaction.created", "agent.invocation"))
		click := Parse[schemas.Interaction](answer.Body)

		Expect(runOf(click.RunID)).To(And(beIn(schemas.RunQueued, ""), HaveField("TriggerKind", schemas.TriggerKindInteraction),
			HaveField("TriggeringInteractionID", click.ID), HaveField("TriggeredBy", alex.ID)))
		events := pilot.Poll()
		Expect(events).To(HaveExactElements(HaveField("Type", schemas.EventInteractionCreated), HaveField("Type", schemas.EventAgentInvocation)))
		Expect(Parse[schemas.InvocationPayload](events[1].Payload)).To(And(
			HaveField("InteractionID", click.ID), HaveField("MessageID", BeZero()), HaveField("TriggeredBy.Handle", "alex")))
		for _, event := range events {
			Expect(claimsOf(event.InvocationToken)).To(And(
				HaveKeyWithValue("trigger_kind", "interaction"), HaveKeyWithValue("interaction_id", click.ID.String()), Not(HaveKey("message_id"))))
		}
		Expect(Failure(pilot.StartRun(ctx, click.RunID, Using(events[0].InvocationToken)))).To(beBadToken("superseded"))
		Expect(Must(pilot.StartRun(ctx, click.RunID, Using(events[1].InvocationToken))).State).To(Equal(schemas.RunRunning))
	})

	It("opens no run while the thread has one", func() {
		c := pilot.PostCard(general, noRun, button("go")).Components[0]
		own := trigger()
		Expect(Failure(alex.Click(c))).To(beDenied("run_active"))

		Must(alex.CancelRun(ctx, own.TriggeredRunID))
		inviteWriter()
		alex.Say(general, Mention(site.ID("writer")))
		Expect(Failure(alex.Click(c))).To(beDenied("run_active_other_agent"))
	})

	It("is refused from the moment of expiry, before any job has run", func() {
		site.Clock.Stop()
		first, second := button("first"), button("second")
		first.ExpiresAt, second.ExpiresAt = site.Clock.In(time.Minute), site.Clock.In(time.Hour)
		card := pilot.PostCard(general, noRun, first, second)

		site.Clock.Advance(time.Minute - time.Millisecond)
		Expect(site.RunJobs()).To(BeZero())
		site.Clock.Advance(time.Millisecond)
		Expect(Failure(alex.Click(card.Components[0]))).To(beConflict(schemas.CodeComponentUsed))

		Expect(eventsOf(func() { site.RunJobs() })).To(HaveExactElements("message.updated"))
		Expect(current(card)).To(And(HaveField("Version", int64(2)), HaveField("Components", HaveExactElements(
			And(HaveField("State", schemas.ComponentExpired), HaveField("Version", int64(2))), Equal(card.Components[1])))))
		site.Clock.Advance(time.Hour)
		site.RunJobs()
		Expect(statesOf(card)).To(HaveEach("expired"))
		Expect(site.Count(`jobs WHERE subject_id = $1`, card.ID)).To(BeZero())
	})

	It("counts only for the version of the card that the person saw", func() {
		_, card := AskApproval(alex, pilot, general)
		edited := Must(pilot.UpdateMessage(ctx, card.ID, schemas.MessageUpdate{ContentMD: "May I delete everything?"}, client.IfMatch(card.Version)))
		seeing := func(c schemas.Component, version int64) error {
			return Failure(alex.CreateInteraction(ctx, c.ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID(), SeenMessageVersion: &version}))
		}

		changesNothing(func() {
			Expect(seeing(card.Components[always], card.Version)).To(beForbidden("component_restricted"))
			Expect(seeing(card.Components[once], card.Version)).To(And(
				BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict), HaveField("Current", ContainSubstring("delete everything"))))
		})
		Expect(seeing(card.Components[once], edited.Version)).To(Succeed())
		Expect(site.Audit("interaction.create")).To(HaveExactElements(HaveField("Decision", schemas.DecisionAllow), beDenial("version_conflict"), beDenial("component_restricted")))
	})

	It("fixes the card's text", func() {
		run, _ := StartRun(alex, pilot, general)
		for _, c := range []schemas.ComponentCreate{button("go"), reusable(button("go"))} {
			card := pilot.PostCard(general, run.ID, c)
			Must(alex.Click(card.Components[0]))
			Expect(Failure(pilot.UpdateMessage(ctx, card.ID, schemas.MessageUpdate{ContentMD: "Something else"}, client.IfMatch(current(card).Version)))).
				To(BeProblem(http.StatusConflict, schemas.CodeConflict, "card_answered"))
		}
	})

	It("is replayed under its client ID, for as long as the person may read the card", func() {
		card, id := pilot.PostCard(general, noRun, ticket, reusable(button("help"))), schemas.NewID()
		form := card.Components[0]
		first := submit(alex, form, id, `{"title":"Printer","count":2}`)
		Expect(first.Status).To(Equal(http.StatusCreated))

		changesNothing(func() {
			Expect(submit(alex, form, id, `{ "count": 2, "title": "Printer" }`)).To(And(beReplay(), HaveField("Body", MatchJSON(first.Body))))
			Expect(submit(alex, form, id, `{"title":"Printer","count":3}`)).To(beKeyReuse())
			Expect(submit(alex, card.Components[1], id, `{"title":"Printer","count":2}`)).To(beKeyReuse())
			Expect(submit(site.As("owner"), form, id, `{"title":"Printer","count":2}`)).To(beConflict(schemas.CodeComponentUsed))
		})
		site.RevokeAll(alex.ID)
		Expect(submit(alex, form, id, `{"title":"Printer","count":2}`)).To(beNotFound())
	})

	It("is offered under approvals to those who may make it, newest first, until it is made", func() {
		_, older := AskApproval(alex, pilot, general)
		_, newer := AskApproval(alex, pilot, newThread())
		offered := func(who *Actor) (cards []schemas.ID) {
			for approval, err := range client.All(ctx, who.ListApprovals, client.Query("limit", "1")) {
				cards = append(cards, Must(approval, err).Message.ID)
			}
			return cards
		}
		Expect(offered(alex)).To(HaveExactElements(newer.ID, older.ID))
		Expect(offered(site.As("sam"))).To(BeEmpty())
		Must(alex.Click(newer.Components[deny]))
		Expect(offered(site.As("owner"))).To(Equal([]schemas.ID{older.ID}))
	})
})
