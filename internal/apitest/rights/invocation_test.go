package rights_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Setting an agent to work", func() {
	var general, main schemas.ID
	BeforeEach(func() { general, main = id("General"), site.Thread("General") })
	behave := func(behavior schemas.ChannelBehaviorUpdate) { Must(owner.PutChannelBehavior(ctx, general, behavior)) }

	It("needs a mention where the channel's behavior says so", func() {
		side := newThread(general)
		for _, rule := range []struct {
			behavior     schemas.ChannelBehaviorUpdate
			main, others string
		}{
			{schemas.ChannelBehaviorUpdate{}, quiet, triggered},
			{schemas.ChannelBehaviorUpdate{RequireMention: new(false), ThreadRequireMention: new(true)}, triggered, quiet},
			{schemas.ChannelBehaviorUpdate{ThreadRequireMention: new(true)}, quiet, quiet},
			{schemas.ChannelBehaviorUpdate{ThreadRequireMention: new(true), FreeResponse: new(true)}, triggered, triggered},
		} {
			behave(rule.behavior)
			Expect([]string{outcome(alex, main, "Hello"), outcome(alex, side, "Hello")}).To(HaveExactElements(rule.main, rule.others))
			Expect([]string{invoke(alex, "pilot", main), invoke(alex, "pilot", side)}).To(HaveEach(triggered))
		}
	})

	It("needs a person with trigger, and stays quiet about ordinary talk", func() {
		behave(schemas.ChannelBehaviorUpdate{FreeResponse: new(true)})
		site.Grant(sam.ID, general, write, approve, manage)
		site.Grant(id("writer"), general, write)
		Expect(outcome(sam, main, "Hello")).To(Equal(quiet))
		Expect(invoke(site.As("writer"), "pilot", main)).To(Equal(quiet))
		Expect(site.Audit("agent.invoke")).To(BeEmpty())
		Expect(invoke(sam, "pilot", main)).To(Equal("no_trigger_right"))
		Expect(site.Audit("agent.invoke")).To(HaveExactElements(have("DenyReason", "level_insufficient")))
	})

	It("reaches a guest that is allowed in, may write there and is the organization's", func() {
		const unreachable = "agent_not_reachable"
		grant := site.Grant(id("writer"), general, write)
		site.Grant(id("writer"), general, read)
		site.Grant(id("assistant"), general, write)
		site.Grant(id("runner"), general, write)
		Expect(invoke(alex, "writer", main)).To(Equal(unreachable))

		behave(schemas.ChannelBehaviorUpdate{AllowMentionedAgents: new(true)})
		Expect(invoke(alex, "writer", main)).To(Equal(triggered))
		Expect(invoke(owner, "assistant", main)).To(Equal(unreachable))
		Expect(invoke(alex, "runner", main)).To(Equal("tool_class_owner_only"))
		Expect(outcome(alex, main, Mention(id("pilot"))+Mention(id("writer")))).To(Equal("multiple_agents_mentioned"))
		alex.Say(main, Mention(id("pilot")))
		Expect(invoke(alex, "writer", main)).To(Equal("run_active_other_agent"))
		Must(owner.RevokeGrant(ctx, grant.ID, why))
		Expect(invoke(alex, "writer", newThread(general))).To(Equal(unreachable))
	})

	It("is for owners while an agent reports or is configured with host tools", func() {
		reportTools := func(agent string, class schemas.ToolClass) {
			Expect(site.As(agent).Heartbeat(ctx, schemas.Heartbeat{ReportedToolClass: class})).To(Succeed())
		}
		reportTools("pilot", schemas.ToolHost)
		reportTools("pilot", schemas.ToolHost)
		reportTools("pilot", "")
		Expect(owner.GetAgent(ctx, id("pilot"))).To(And(have("ToolClass", schemas.ToolChat), have("ReportedToolClass", schemas.ToolHost)))
		Expect(site.Audit("agent.heartbeat")).To(HaveExactElements(have("Details.ToolClass", schemas.ToolHost)))
		Expect(invoke(alex, "pilot", main)).To(Equal("tool_class_owner_only"))
		Expect(invoke(owner, "pilot", main)).To(Equal(triggered))
		reportTools("pilot", schemas.ToolScoped)
		Expect(invoke(alex, "pilot", main)).To(Equal(triggered))

		site.Grant(alex.ID, id("Tools"), trigger)
		reportTools("runner", schemas.ToolChat)
		Expect(invoke(alex, "runner", site.Thread("Tools"))).To(Equal("tool_class_owner_only"))
	})

	It("follows a site's rule on the labels of places, people and agents", func() {
		site.Apply(Overlay(`
			@id("production-needs-vetting") @reason("not_vetted") @outcome("agent_invocation_denied")
			forbid (principal, action == Action::"agent.invoke", resource)
			when { resource.labels.contains("production") }
			unless { principal.labels.contains("vetted") || context.agent.labels.contains("harmless") };`))
		Expect(invoke(alex, "pilot", main)).To(Equal(triggered))
		labelled := Must(owner.SetSpaceLabels(ctx, id("Support"), labels("production")))
		Expect(owner.SetSpaceLabels(ctx, id("Support"), labels("production"))).To(Equal(labelled))
		Expect(invoke(alex, "pilot", main)).To(Equal("not_vetted"))

		Expect(owner.SetUserLabels(ctx, alex.ID, labels("vetted"))).To(have("Labels", ConsistOf("vetted")))
		Expect(invoke(alex, "pilot", main)).To(Equal(triggered))
		Must(owner.SetSpaceLabels(ctx, id("Support"), labels()))
		Expect(invoke(owner, "pilot", main)).To(Equal(triggered))
		Must(owner.SetChannelLabels(ctx, general, labels("production")))
		Expect(invoke(owner, "pilot", main)).To(Equal("not_vetted"))
		Must(owner.UpdateAgent(ctx, id("pilot"), schemas.AgentUpdate{Labels: &[]string{"harmless"}}))
		Expect(invoke(owner, "pilot", main)).To(Equal(triggered))
	})
})

var _ = Describe("An agent that acts for people", func() {
	var pilot *Actor
	var run schemas.Run
	var token client.Option
	var escalations schemas.ID
	BeforeEach(func() {
		pilot, escalations = site.As("pilot"), site.Thread("Escalations")
		site.Grant(sam.ID, id("General"), trigger)
	})
	start := func(person *Actor) {
		var text string
		run, text = StartRun(person, pilot, site.Thread("General"))
		token = client.ActingFor(text)
	}
	reads := func(thread schemas.ID) error { return Failure(pilot.ListThreadMessages(ctx, thread, token)) }

	It("holds only what it and the starter both hold now", func() {
		start(sam)
		secret := alex.Say(escalations, "Secret")
		Must(pilot.GetMessage(ctx, secret.ID))
		Expect(Failure(pilot.GetMessage(ctx, secret.ID, token))).To(beHidden())
		Expect(reads(site.Thread("Campaigns"))).To(beHidden())
		Expect(Must(pilot.ListChannels(ctx, id("Support"), token)).Items).To(HaveExactElements(have("Name", "General")))
		Expect(Must(pilot.ListEvents(ctx, token)).Items).NotTo(ContainElement(have("Scope.ChannelID", id("Escalations"))))
		Expect(site.Audit("message.read")).To(ContainElement(have("DenyReason", "acting_for_insufficient")))

		site.Grant(sam.ID, id("Escalations"), read)
		Expect(reads(escalations)).To(Succeed())
		Expect(post(pilot, escalations, token)).To(beForbidden("acting_for_insufficient"))
		site.Grant(sam.ID, id("Escalations"), write)
		Expect(post(pilot, escalations, token)).To(Succeed())
	})

	It("is narrowed by everyone whose follow-up it was handed", func() {
		start(alex)
		sam.Say(run.ThreadID, Mention(pilot.ID)+" and show me the escalations")
		Expect(reads(escalations)).To(Succeed())
		pilot.Take(schemas.EventAgentFollowup)
		Expect(reads(escalations)).To(beHidden())
	})

	It("keeps its own thread and run when the starter loses everything", func() {
		start(alex)
		side := newThread(id("General"))
		site.RevokeAll(alex.ID)
		Expect(reads(side)).To(beHidden())
		Expect(post(pilot, run.ThreadID, token)).To(Succeed())
		Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCancelled}, token))
	})

	It("may use any genuine token of an active run of its own, and no other", func() {
		start(alex)
		invalid := BeProblem(http.StatusForbidden, schemas.CodeInvocationTokenInvalid, "invalid")
		pilot.PostCard(run.ThreadID, run.ID)
		Must(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))
		site.Clock.Advance(2 * site.Store.Settings.Agent.InvocationTokenTTL)
		Expect(reads(escalations)).To(Succeed())
		Expect(Failure(site.As("writer").GetMe(ctx, token))).To(invalid)
		Expect(Failure(alex.GetMe(ctx, token))).To(invalid)
		Expect(Failure(pilot.GetMe(ctx, client.ActingFor("nonsense")))).To(invalid)
		Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunFailed}))
		Expect(reads(escalations)).To(invalid)
	})
})
