package cards_test

import (
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// update changes the current version of a card's component.
func update(who *Actor, card schemas.Message, position int, in schemas.ComponentUpdate) (schemas.Component, error) {
	c := current(card).Components[position]
	return who.UpdateComponent(ctx, c.ID, in, client.IfMatch(c.Version))
}

func toState(state schemas.ComponentState) schemas.ComponentUpdate {
	return schemas.ComponentUpdate{State: &state}
}

func toDefinition(definition string) schemas.ComponentUpdate {
	return schemas.ComponentUpdate{Definition: jsontext.Value(definition)}
}

var disable, enable = toState(schemas.ComponentDisabled), toState(schemas.ComponentActive)

var _ = Describe("Updating a component", func() {
	var run schemas.Run
	var card schemas.Message

	BeforeEach(func() {
		setUp()
		run, card = AskApproval(alex, pilot, general)
	})

	It("needs the card's agent, the current version and a good definition", func() {
		id := card.Components[once].ID
		changesNothing(func() {
			Expect(Failure(pilot.UpdateComponent(ctx, id, disable))).To(BeProblem(http.StatusPreconditionRequired, schemas.CodePreconditionRequired))
			Expect(Failure(pilot.UpdateComponent(ctx, id, disable, client.Header("If-Match", "*")))).
				To(BeProblem(http.StatusPreconditionRequired, schemas.CodePreconditionRequired))
			Expect(Failure(pilot.UpdateComponent(ctx, id, disable, client.IfMatch(7)))).To(And(
				BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict),
				HaveField("Current", WithTransform(Parse[schemas.Component], Equal(card.Components[once])))))
			Expect(Failure(update(site.As("writer"), card, once, disable))).To(beNotFound())
			Expect(Failure(update(alex, card, once, disable))).To(beForbidden("subject_kind_not_allowed"))
			Expect(Failure(update(pilot, card, once, toDefinition(`{"value":"once"}`)))).To(BeInvalid("/definition/label", "required"))
			Expect(Failure(update(pilot, card, once, toDefinition(`{"value":"once","label":"`+strings.Repeat("x", 65536)+`"}`)))).
				To(BeInvalid("/definition", "too_long"))
		})
		inviteWriter()
		Expect(Failure(update(site.As("writer"), card, once, disable))).To(beForbidden("not_self"))
	})

	It("disables and enables, with one version and one event each", func() {
		Expect(eventsOf(func() { Expect(Must(update(pilot, card, once, disable)).Version).To(BeEquivalentTo(2)) })).To(HaveExactElements("message.updated"))
		Expect(current(card).Version).To(BeEquivalentTo(2))
		Expect(Failure(alex.Click(card.Components[once]))).To(beConflict(schemas.CodeComponentUsed))

		Expect(Must(update(pilot, card, once, enable)).Version).To(BeEquivalentTo(3))
		Must(alex.Click(card.Components[once]))
	})

	It("changes nothing when asked for what is", func() {
		same := toDefinition(`{"value":"session","label":"Allow for this session"}`)
		same.State = enable.State
		changesNothing(func() {
			var header http.Header
			Expect(pilot.UpdateComponent(ctx, card.Components[session].ID, same, client.IfMatch(1), client.ReadHeader(&header))).To(Equal(card.Components[session]))
			Expect(header.Get("ETag")).To(Equal(`"1"`))
		})
	})

	It("can show the result of a decided card, but not reopen it", func() {
		Expect(Failure(update(pilot, card, once, toState(schemas.ComponentUsed)))).To(beBadTransition())
		Must(alex.Click(card.Components[deny]))
		changesNothing(func() {
			Expect(Failure(update(pilot, card, once, enable))).To(beBadTransition())
			Expect(Failure(update(pilot, card, deny, disable))).To(beBadTransition())
			Expect(Failure(update(pilot, card, deny, enable))).To(beBadTransition())
		})
		ordinary := pilot.PostCard(general, card.Components[0].RunID, button("go"))
		Must(alex.Click(ordinary.Components[0]))
		Expect(Must(update(pilot, ordinary, 0, toDefinition(`{"label":"Done","value":"go"}`)))).
			To(And(HaveField("State", schemas.ComponentUsed), HaveField("Definition", ContainSubstring("Done"))))
	})

	It("cannot revive what has expired, or belongs to an ended run", func() {
		Must(update(pilot, card, once, disable))
		site.Clock.Advance(24 * time.Hour)
		Expect(Failure(update(pilot, card, once, enable))).To(beBadTransition())
		Expect(Failure(update(pilot, card, deny, disable))).To(beBadTransition())
		site.RunJobs()
		Expect(Failure(update(pilot, card, deny, enable))).To(beBadTransition())

		fresh := pilot.PostCard(general, run.ID)
		Must(finish(run.ID, schemas.RunFailed))
		Expect(Failure(update(pilot, fresh, once, enable))).To(beBadTransition())
	})
})

var _ = Describe("Responding to an interaction", func() {
	BeforeEach(setUp)

	It("is for the card's agent, and moves only forward", func() {
		_, card := AskApproval(alex, pilot, general)
		click := Must(alex.Click(card.Components[once]))
		respond := func(who *Actor, state schemas.InteractionState, hint string, opts ...client.Option) (schemas.Interaction, error) {
			return who.RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{State: state, Response: &schemas.InteractionResponse{Text: hint}}, opts...)
		}
		changesNothing(func() {
			Expect(Failure(respond(site.As("writer"), schemas.InteractionAcknowledged, "Done"))).To(beNotFound())
			Expect(Failure(respond(alex, schemas.InteractionAcknowledged, "Done"))).To(beForbidden("subject_kind_not_allowed"))
			Expect(Failure(respond(pilot, schemas.InteractionAcknowledged, strings.Repeat("x", 262145)))).To(BeInvalid("/response/text", "too_long"))
			Expect(Failure(respond(pilot, schemas.InteractionReceived, "Done"))).To(BeInvalid("/state", "invalid"))
		})

		done := Must(respond(pilot, schemas.InteractionAcknowledged, "Done", client.IdempotencyKey("k")))
		Expect(done).To(And(beIn(schemas.InteractionAcknowledged, ""), HaveField("Response.Text", "Done"), HaveField("Values", BeNil())))
		changesNothing(func() {
			var header http.Header
			Expect(respond(pilot, schemas.InteractionAcknowledged, "Done", client.IdempotencyKey("k"), client.ReadHeader(&header))).To(Equal(done))
			Expect(header.Get("Idempotent-Replay")).To(Equal("true"))
			Expect(respond(pilot, schemas.InteractionAcknowledged, "Something else")).To(Equal(done))
			Expect(Failure(respond(pilot, schemas.InteractionFailed, "No"))).To(beBadTransition())
			Expect(alex.GetInteraction(ctx, click.ID)).To(Equal(done))
		})
	})
})

var _ = Describe("Deleting", func() {
	BeforeEach(setUp)

	tablesWith := func(text string) (tables []string) {
		for _, table := range site.Texts(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`) {
			if site.Count(table+` t WHERE strpos(t::text, $1) > 0`, text) > 0 {
				tables = append(tables, table)
			}
		}
		return tables
	}

	It("erases a card's text, labels, values and hints from everything stored", func() {
		in := cardOf(noRun, ticket, button("canary"))
		in.ContentMD = "canary text"
		card := Must(pilot.CreateMessage(ctx, general, in))
		Must(pilot.UpdateMessage(ctx, card.ID, schemas.MessageUpdate{ContentMD: "canary edit"}, client.IfMatch(1), client.IdempotencyKey("a")))
		Must(pilot.UpdateComponent(ctx, card.Components[1].ID, toDefinition(`{"label":"canary label","value":"v"}`), client.IfMatch(1), client.IdempotencyKey("b")))
		click := Parse[schemas.Interaction](submit(alex, card.Components[0], schemas.NewID(), `{"title":"canary value"}`).Body)
		Must(pilot.RespondToInteraction(ctx, click.ID,
			schemas.InteractionRespond{State: schemas.InteractionAcknowledged, Response: &schemas.InteractionResponse{Text: "canary hint"}}, client.IdempotencyKey("c")))
		Expect(tablesWith("canary")).To(ConsistOf("messages", "components", "interactions", "events"))
		Expect(site.Count(`idempotency_keys`)).To(Equal(3))

		Expect(eventsOf(func() { Expect(pilot.DeleteMessage(ctx, card.ID)).To(Succeed()) })).To(HaveExactElements("message.deleted"))

		Expect(tablesWith("canary")).To(BeEmpty())
		Expect(site.Count(`idempotency_keys`) + site.Count(`components`) + site.Count(`interactions`)).To(BeZero())
		Expect(string(site.Log.Contents())).NotTo(ContainSubstring("canary"))
		Expect(runOf(click.RunID).TriggeringInteractionID).To(BeZero())
		for _, event := range append(feed(schemas.EventMessageCreated), feed(schemas.EventMessageUpdated)...) {
			Expect(string(event.Payload)).To(ContainSubstring(`"components":[]`))
		}
		Expect(Failure(alex.Click(card.Components[0]))).To(beNotFound())
		Expect(Failure(pilot.GetInteraction(ctx, click.ID))).To(beNotFound())
		Expect(post(pilot, in)).To(And(beReplay(), HaveField("Body", Not(ContainSubstring("canary")))))

		By("still sending the invocation, without the click")
		Must(pilot.StartRun(ctx, click.RunID, Using(pilot.Take(schemas.EventAgentInvocation).InvocationToken)))
		Must(finish(click.RunID, schemas.RunCompleted))
		site.Clock.Advance(24 * time.Hour)
		Expect(eventsOf(func() { Expect(site.RunJobs()).To(Equal(1)) })).To(BeEmpty())
		Expect(site.Count(`jobs WHERE subject_id = $1`, card.ID)).To(BeZero())
	})

	It("leaves a tombstone of a person's message, and audits only the deletion of someone else's", func() {
		own, others := alex.Say(general, Mention(pilot.ID)+" canary"), alex.Say(general, "canary")
		Expect(pilot.DeleteMessage(ctx, own.ID)).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		for range 2 {
			Expect(alex.DeleteMessage(ctx, own.ID)).To(Succeed())
		}
		Expect(site.As("owner").DeleteMessage(ctx, others.ID)).To(Succeed())
		Expect(pilot.Poll()).To(BeEmpty())

		Expect(tablesWith("canary")).To(BeEmpty())
		Expect(Must(alex.ListThreadMessages(ctx, general)).Items).To(And(HaveLen(2), HaveEach(HaveField("DeletedAt", Not(BeZero())))))
		Expect(Failure(alex.UpdateMessage(ctx, own.ID, schemas.MessageUpdate{ContentMD: "Back"}, client.IfMatch(2)))).To(beNotFound())
		Expect(site.Audit("message.delete")).To(HaveExactElements(HaveField("Details.MessageID", others.ID), HaveField("ActorID", pilot.ID)))
	})
})
