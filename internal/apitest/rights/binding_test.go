package rights_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func bindingOf(ref string) schemas.ProjectBindingUpdate {
	return schemas.ProjectBindingUpdate{WorkspaceRef: ref, Reason: reason}
}

func bindingPath(forum schemas.ID) string { return "channels/" + forum.String() + "/project-binding" }

func storedBinding(forum schemas.ID) *schemas.ProjectBinding {
	GinkgoHelper()
	return Must(owner.GetChannelBehavior(ctx, forum)).ProjectBinding
}

// In the example world Project-A is bound to project-a, and Project-B is not bound.
var _ = Describe("A project binding", func() {
	var a, b schemas.ID
	var runner *Actor
	const canary = "canary"
	full := schemas.ProjectBindingUpdate{
		WorkspaceRef: "canary-ref", RepositoryURL: new("https://git.example.com/canary"), DefaultBranch: new("canary-branch"),
		RunnerConfig: schemas.ProjectRunnerConfig{Model: new("canary-model"), AllowedTools: []string{"canary-read", "canary-edit"}}, Reason: reason,
	}
	BeforeEach(func() { a, b, runner = id("Project-A"), id("Project-B"), site.As("runner") })

	DescribeTable("is changed only by an owner with a fresh step-up, and each denial is audited", func(method string, body any, success int) {
		site.Grant(alex.ID, id("Engineering"), trigger, manage)
		rows := func() []string { return site.Texts(`SELECT b::text FROM project_bindings b`) }
		before, ownersToken := rows(), tokenOf(owner)
		try := func(actor *Actor) Answer { return actor.Do(method, bindingPath(a), body) }

		Expect(try(alex)).To(beForbidden("owner_only"))
		Expect(try(runner)).To(beForbidden("owner_only"))
		Expect(try(ownersToken)).To(beHidden())
		site.Grant(owner.ID, a, trigger, manage)
		Expect(try(ownersToken)).To(beForbidden("owner_only"))
		hidden, unknown := try(sam), sam.Do(method, bindingPath(schemas.NewID()), body)
		Expect(hidden).To(beHidden())
		Expect(Anonymized(hidden)).To(Equal(Anonymized(unknown)))
		letStepUpsLapse()
		Expect(try(owner)).To(needStepUp())
		Expect(rows()).To(Equal(before))

		denial := func(actor *Actor, reason string) types.GomegaMatcher {
			return And(have("ActorID", actor.ID), have("Decision", schemas.DecisionDeny), have("DenyReason", reason), have("Resource.ID", a))
		}
		Expect(site.Audit("channel.project.bind")).To(ContainElements(
			denial(alex, "owner_only"), denial(sam, "no_grant"), denial(owner, "step_up_required")))
		Expect(try(site.SignIn(owner.ID)).Status).To(Equal(success))
	},
		Entry("PUT", http.MethodPut, bindingOf("website"), http.StatusOK),
		Entry("DELETE", http.MethodDelete, nil, http.StatusNoContent),
	)

	It("is created not ready, left alone by an equal PUT, and replaced whole by another", func() {
		answer := owner.Do(http.MethodPut, bindingPath(b), full)
		Expect(answer.Status).To(Equal(http.StatusOK))
		Expect(answer.Header.Get("ETag")).To(Equal(`"1"`))
		created := Parse[schemas.ProjectBinding](answer.Body)
		Expect(created).To(Equal(schemas.ProjectBinding{
			ChannelID: b, WorkspaceRef: full.WorkspaceRef, RepositoryURL: *full.RepositoryURL, DefaultBranch: *full.DefaultBranch,
			RunnerConfig: full.RunnerConfig, Version: 1, CreatedBy: owner.ID, CreatedAt: created.CreatedAt,
		}))

		events := site.Count("events")
		Expect(owner.PutProjectBinding(ctx, b, full)).To(Equal(created))
		report(runner, b, true)
		Expect(owner.PutProjectBinding(ctx, b, full)).To(And(have("Ready", true), have("Version", int64(2))))
		Expect(site.Count("events")).To(Equal(events))
		Expect(site.Audit("channel.project.bind")[0].Details).To(And(have("Op", "unchanged"), have("ReadyReset", new(false))))

		other := full
		other.RepositoryURL = nil
		answer = owner.Do(http.MethodPut, bindingPath(b), other)
		Expect(string(answer.Body)).NotTo(ContainSubstring("repository_url"))
		Expect(Parse[schemas.ProjectBinding](answer.Body)).To(And(have("Ready", false), have("Version", int64(3)), have("CreatedAt", created.CreatedAt)))
		Expect(site.Audit("channel.project.bind")[0].Details).To(And(have("Op", "replaced"), have("ReadyReset", new(true))))

		other.RunnerConfig.AllowedTools = []string{"canary-edit", "canary-read"}
		Expect(owner.PutProjectBinding(ctx, b, other)).To(have("Version", int64(4)))
		Expect(owner.PutProjectBinding(ctx, b, bindingOf("bare"))).To(And(have("DefaultBranch", ""), have("RunnerConfig", BeZero())))
	})

	It("checks rights, then the kind of channel, the body, archiving and If-Match, in that order", func() {
		tools, bad, stale := id("Tools"), bindingOf("/srv/website"), client.IfMatch(9)
		Expect(Failure(sam.PutProjectBinding(ctx, tools, bad, stale))).To(beHidden())
		Expect(Failure(owner.PutProjectBinding(ctx, tools, bad, stale))).To(BeInvalid("#path/channel_id", "not_a_forum"))
		Expect(owner.DeleteProjectBinding(ctx, tools)).To(BeInvalid("#path/channel_id", "not_a_forum"))

		Must(owner.ArchiveChannel(ctx, b, why))
		Expect(Failure(owner.PutProjectBinding(ctx, b, bad, stale))).To(BeInvalid("/workspace_ref", "invalid_format"))
		Must(owner.ArchiveSpace(ctx, id("Engineering"), why))
		for _, forum := range []schemas.ID{a, b} {
			Expect(Failure(owner.PutProjectBinding(ctx, forum, full, stale))).To(beConflict("archived"))
			Expect(owner.DeleteProjectBinding(ctx, forum)).To(beConflict("archived"))
		}
	})

	It("names every fault of the body at once, and stores nothing", func() {
		Expect(owner.Do(http.MethodPut, bindingPath(b), `{"workspace_ref":"x","runner_config":{"api_key":"x"},"reason":"r"}`)).
			To(BeInvalid("/runner_config/api_key", "unknown_member"))
		Expect(owner.Do(http.MethodPut, bindingPath(b), `{"workspace_ref":"a\u0000b","repository_url":"https://alex@git.example.com/x",
			"default_branch":"a..b","runner_config":{"model":"","allowed_tools":["-rf"]},"reason":" "}`)).To(And(
			BeInvalid("/workspace_ref", "invalid_characters"), BeInvalid("/repository_url", "invalid_format"),
			BeInvalid("/default_branch", "invalid_format"), BeInvalid("/runner_config/model", "invalid_format"),
			BeInvalid("/runner_config/allowed_tools/0", "invalid_format"), BeInvalid("/reason", "required")))

		// Distinct characters of four bytes each, which the index cannot compress.
		var longest strings.Builder
		for i := range site.Store.Settings.Project.BindingTextMaxChars {
			longest.WriteRune(rune(0x20000 + i*7919%0xA000))
		}
		Expect(Failure(owner.PutProjectBinding(ctx, b, bindingOf(longest.String()+"x")))).To(BeInvalid("/workspace_ref", "too_long"))
		Expect(storedBinding(b)).To(BeNil())
		Must(owner.PutProjectBinding(ctx, b, bindingOf(longest.String())))
	})

	It("gives a workspace to one forum, whatever the letter case", func() {
		Expect(Failure(owner.PutProjectBinding(ctx, b, bindingOf("Project-A")))).To(beConflict(""))
		Must(owner.PutProjectBinding(ctx, a, bindingOf("übung")))
		Expect(Failure(owner.PutProjectBinding(ctx, b, bindingOf("Übung")))).To(beConflict(""))
		Expect(owner.DeleteProjectBinding(ctx, a)).To(Succeed())
		Must(owner.PutProjectBinding(ctx, b, bindingOf("Übung")))
	})

	It("lets one of two simultaneous claims to a workspace win", func() {
		elsewhere := on(site.OtherNode(), owner)
		for _, ref := range []string{"one", "two", "three", "four"} {
			var first, second error
			Together(
				func() { _, first = owner.PutProjectBinding(ctx, a, bindingOf(ref)) },
				func() { _, second = elsewhere.PutProjectBinding(ctx, b, bindingOf(ref)) })
			Expect([]error{first, second}).To(ConsistOf(BeNil(), beConflict("")))
			Expect(site.Count("project_bindings WHERE workspace_ref = $1", ref)).To(Equal(1))
		}
	})

	It("honors If-Match where it is given", func() {
		for _, tag := range []string{`"1"`, "*"} {
			unbound := owner.Do(http.MethodPut, bindingPath(b), full, "If-Match", tag)
			Expect(unbound).To(beStale())
			Expect(string(unbound.Body)).NotTo(ContainSubstring(`"current"`))
		}
		Must(owner.PutProjectBinding(ctx, b, full))
		current := Must(owner.PutProjectBinding(ctx, b, bindingOf("two"), client.IfMatch(1)))
		late := owner.Do(http.MethodPut, bindingPath(b), full, "If-Match", `"1"`)
		Expect(late).To(beStale())
		Expect(Parse[schemas.ProjectBinding](Parse[schemas.Problem](late.Body).Current)).To(Equal(current))
	})

	It("is gone after one DELETE, and a second leaves no trace", func() {
		Expect(owner.DeleteProjectBinding(ctx, a)).To(Succeed())
		Expect(site.Count("project_bindings")).To(BeZero())
		before := written()
		Expect(owner.DeleteProjectBinding(ctx, a)).To(beHidden())
		Expect(written()).To(Equal(before))
	})

	It("announces each change as a settings version only, and audits it without its content", func() {
		Expect(runner.AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{runner.Take(schemas.EventAgentConfigChanged).ID}})).To(Succeed())
		news := watch(owner)
		for _, step := range []struct {
			method  string
			body    any
			details string
		}{
			{http.MethodPut, full, `"op":"created","version":1,"ready_reset":false,"reason":"For a test"`},
			{http.MethodPut, bindingOf("canary-two"), `"op":"replaced","version":2,"ready_reset":true,"reason":"For a test"`},
			{http.MethodDelete, nil, `"op":"deleted"`},
		} {
			before, events := Must(owner.GetChannel(ctx, b)), site.Count("events")
			Expect(owner.Do(step.method, bindingPath(b), step.body).Status).To(BeNumerically("<", 300))
			Expect(owner.GetChannel(ctx, b)).To(And(have("Version", before.Version), have("SettingsVersion", before.SettingsVersion+1)))

			public, private := news(), runner.Take(schemas.EventAgentConfigChanged)
			Expect(typesOf(public)).To(HaveExactElements("channel.settings_changed"))
			Expect(site.Count("events")).To(Equal(events + 2))
			Expect(private.Seq).To(Equal(public[0].Seq + 1))
			for _, event := range append(public, private) {
				Expect(event.Resource).To(Equal(schemas.EventResource{Kind: "channel", ID: b}))
				Expect(event.Scope).To(Equal(schemas.EventScope{SpaceID: id("Engineering"), ChannelID: b}))
				Expect(string(event.Payload)).To(MatchJSON(fmt.Sprintf(`{"channel_id":%q,"settings_version":%d}`, b, before.SettingsVersion+1)))
			}
			Expect(runner.AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{private.ID}})).To(Succeed())
			Expect(site.Texts(`SELECT details::text FROM audit_entries WHERE action = 'channel.project.bind' ORDER BY pos DESC LIMIT 1`)).
				To(HaveExactElements(MatchJSON(fmt.Sprintf(`{"channel_id":%q,%s}`, b, step.details))))
		}
		Expect(site.Texts(`SELECT e::text FROM events e UNION ALL SELECT a::text FROM audit_entries a`)).NotTo(ContainElement(ContainSubstring(canary)))
		Expect(string(site.Log.Contents())).NotTo(ContainSubstring(canary))

		Must(owner.SetChannelOperator(ctx, b, mode(schemas.OperatorNone)))
		news()
		events := site.Count("events")
		Must(owner.PutProjectBinding(ctx, b, full))
		Expect(typesOf(news())).To(HaveExactElements("channel.settings_changed"))
		Expect(site.Count("events")).To(Equal(events + 1))
	})

	It("is shown to managers and to the operator, exactly where there is one", func() {
		site.Grant(alex.ID, id("Engineering"), trigger, manage)
		bound := have("ProjectBinding.WorkspaceRef", "project-a")
		Expect(owner.GetChannelBehavior(ctx, a)).To(bound)
		Expect(alex.GetChannelBehavior(ctx, a)).To(bound)
		Expect(alex.PutChannelBehavior(ctx, a, schemas.ChannelBehaviorUpdate{Prompt: "Be brief"})).To(bound)
		Expect(runner.GetServedChannelConfig(ctx, a)).To(have("Behavior", bound))
		Expect(Must(runner.ListServedChannels(ctx)).Items).To(ConsistOf(
			And(have("ChannelID", a), have("Behavior", bound)),
			And(have("ChannelID", b), have("Behavior.ProjectBinding", BeNil())), have("ChannelID", id("Tools"))))
		Expect(Failure(robin.GetChannelBehavior(ctx, a))).To(beForbidden("capability_missing"))
		Expect(string(robin.Do(http.MethodGet, "channels/"+a.String(), nil).Body)).NotTo(ContainSubstring("project-a"))
		Expect(Failure(site.As("pilot").GetServedChannelConfig(ctx, a))).To(beHidden())
		site.Grant(id("pilot"), a, write)
		Expect(Failure(site.As("pilot").GetServedChannelConfig(ctx, a))).To(beForbidden("not_self"))

		behavior := func() Answer { return owner.Do(http.MethodGet, "channels/"+b.String()+"/behavior", nil) }
		Expect(string(behavior().Body)).NotTo(ContainSubstring("project_binding"))
		Expect(behavior().Header.Get("ETag")).To(Equal(`"1"`))
		Must(owner.PutProjectBinding(ctx, b, full))
		Expect(behavior().Header.Get("ETag")).To(Equal(`"2"`))

		for _, method := range []string{http.MethodPut, http.MethodDelete} {
			Expect(schemas.OperationFor(method, "/api/v1/"+bindingPath(a))).To(And(
				have("Action", "channel.project.bind"), have("RateClass", BeEquivalentTo("rl.admin"))))
		}
	})
})
