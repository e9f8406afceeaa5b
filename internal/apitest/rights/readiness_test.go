package rights_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func report(agent *Actor, forum schemas.ID, ready bool) {
	GinkgoHelper()
	Expect(agent.Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: forum, Ready: ready}}})).To(Succeed())
}

var _ = Describe("A project's readiness", func() {
	var forum schemas.ID
	var runner, pilot *Actor
	BeforeEach(func() { forum, runner, pilot = id("Project-A"), site.As("runner"), site.As("pilot") })
	be := func(ready bool, version int64) types.GomegaMatcher {
		return And(have("Ready", ready), have("Version", version))
	}

	It("is needed before an owner can trigger in a bound forum", func() {
		thread, permissions := newThread(forum), Must(site.Store.Directory.View(ctx)).Version.Permissions
		Expect(invoke(owner, "runner", thread)).To(Equal("project_not_ready"))
		report(runner, forum, true)
		Expect(invoke(owner, "runner", thread)).To(Equal(triggered))
		Must(owner.PutProjectBinding(ctx, forum, schemas.ProjectBindingUpdate{WorkspaceRef: "project-a", DefaultBranch: new("next"), Reason: reason}))
		Expect(invoke(owner, "runner", thread)).To(Equal("project_not_ready"))
		Expect(owner.DeleteProjectBinding(ctx, forum)).To(Succeed())
		Expect(invoke(owner, "runner", thread)).To(Equal(triggered))
		Expect(Must(site.Store.Directory.View(ctx)).Version.Permissions).To(Equal(permissions))
	})

	It("is checked again at the hand-over", func() {
		report(runner, forum, true)
		run := owner.Say(newThread(forum), "Go").TriggeredRunID
		report(runner, forum, false)
		Expect(typesOf(runner.Poll())).NotTo(ContainElement("agent.invocation"))
		Expect(owner.GetRun(ctx, run)).To(And(have("State", schemas.RunFailed), have("StateReason", "project_not_ready")))
	})

	It("opens the forum to nobody else", func() {
		Expect(invoke(robin, "runner", newThread(forum))).To(Equal("tool_class_owner_only"))
		Must(owner.SetChannelOperator(ctx, forum, fixed("pilot")))
		thread := newThread(forum)
		Expect(invoke(robin, "pilot", thread)).To(Equal("project_not_ready"))
		report(pilot, forum, true)
		Expect(invoke(robin, "pilot", thread)).To(Equal("dev_environment_not_ready"))
	})

	It("is set by the operator alone, without an event or an audit entry", func() {
		archived := newChannel(id("Engineering"), schemas.ChannelForum).ID
		Must(owner.PutProjectBinding(ctx, archived, bindingOf("old")))
		Must(owner.ArchiveChannel(ctx, archived, why))
		site.Grant(pilot.ID, forum, write)
		settings, before := Must(owner.GetChannel(ctx, forum)).SettingsVersion, written()

		report(pilot, forum, true)
		Expect(storedBinding(forum)).To(be(false, 1))
		for range 2 {
			report(runner, forum, true)
			Expect(storedBinding(forum)).To(be(true, 2))
		}
		for _, ignored := range []schemas.ID{id("Project-B"), archived, schemas.NewID()} {
			report(runner, ignored, true)
		}
		Expect(storedBinding(archived)).To(be(false, 1))
		Expect(owner.GetChannel(ctx, forum)).To(have("SettingsVersion", settings))
		Expect(written()).To(Equal(before))
		Expect(owner.Heartbeat(ctx, schemas.Heartbeat{})).To(beForbidden("subject_kind_not_allowed"))
	})

	It("is not changed by a heartbeat that names a forum twice", func() {
		Expect(runner.Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: forum, Ready: true}, {ChannelID: forum}}})).
			To(BeInvalid("/project_readiness", "invalid"))
		Expect(storedBinding(forum)).To(be(false, 1))
	})

	It("ends when another agent becomes the operator, directly or through the space", func() {
		report(runner, forum, true)
		Must(owner.SetChannelOperator(ctx, forum, fixed("runner")))
		Must(owner.SetSpaceOperator(ctx, id("Engineering"), fixed("writer")))
		Expect(storedBinding(forum)).To(be(true, 2), "Runner still operates it")

		Must(owner.SetChannelOperator(ctx, forum, mode(schemas.OperatorInherit)))
		report(runner, forum, true)
		Expect(storedBinding(forum)).To(be(false, 3))
		report(site.As("writer"), forum, true)
		Expect(storedBinding(forum)).To(be(true, 4))

		Must(owner.SetSpaceOperator(ctx, id("Engineering"), fixed("pilot")))
		report(site.As("writer"), forum, true)
		Expect(storedBinding(forum)).To(be(false, 5))
		report(pilot, forum, true)
		Expect(storedBinding(forum)).To(be(true, 6))
	})

	It("never outlives a change of operator that races with the report", func() {
		elsewhere := on(site.OtherNode(), runner)
		steps := []func(){
			func() { report(elsewhere, forum, true) },
			func() { Must(owner.SetChannelOperator(ctx, forum, fixed("pilot"))) },
		}
		for range 8 {
			Must(owner.SetChannelOperator(ctx, forum, fixed("runner")))
			Together(steps...)
			Expect(storedBinding(forum).Ready).To(BeFalse())
			steps[0], steps[1] = steps[1], steps[0]
		}
	})
})
