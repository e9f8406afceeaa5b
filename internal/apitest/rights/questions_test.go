package rights_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("An administrator learns", func() {
	var general schemas.ID
	BeforeEach(func() { general = id("General") })
	holds := func(level schemas.Level, capabilities ...schemas.Capability) types.GomegaMatcher {
		return And(have("Level", level), have("Capabilities", ConsistOf(capabilities)))
	}

	It("who has access, and through which grant, group or rule", func() {
		own := site.Grant(sam.ID, id("Support"), write, upload)
		grantUntil(site.Clock.In(time.Minute), robin.ID, general, read)
		site.Clock.Advance(time.Minute)
		who := func(handle string, holding types.GomegaMatcher, sources ...any) types.GomegaMatcher {
			return And(have("Principal.Handle", handle), holding, have("Sources", ConsistOf(sources...)))
		}
		byRule := func(rule string) schemas.AccessSource {
			return schemas.AccessSource{Kind: schemas.SourceRule, RuleID: rule}
		}
		Expect(Must(owner.ListChannelAccess(ctx, general)).Items).To(ConsistOf(
			who("owner", holds(trigger, upload, approve, manage, schemas.CapabilityExport), byRule("owner-holds-everything")),
			who("pilot", holds(write), byRule("channel-operator-writes")),
			who("alex", holds(trigger, upload, approve), And(have("Kind", schemas.SourceGrant), have("Target.ID", id("Support")))),
			who("sam", holds(write, upload), have("GrantID", own.ID), And(have("Kind", schemas.SourceGroup), have("GroupID", id("Readers")))),
		))
		Expect(Must(owner.ListSpaceAccess(ctx, id("Support"))).Items).To(ContainElement(who("sam", holds(write, upload), have("GrantID", own.ID))))
		Expect(Failure(alex.ListChannelAccess(ctx, general))).To(beForbidden("capability_missing"))

		site.Apply(Overlay(`
			@id("auditors-read") permit (principal is User, action == Standing::Action::"read", resource) when { principal.labels.contains("auditor") };`))
		Must(owner.SetUserLabels(ctx, robin.ID, labels("auditor")))
		Must(owner.DisableUser(ctx, alex.ID, why))
		Expect(Must(owner.ListChannelAccess(ctx, general)).Items).To(And(
			ContainElement(who("robin", holds(read), byRule("auditors-read"))), Not(ContainElement(have("Principal.Handle", "alex")))))
	})

	It("what a grant would change, without changing it", func() {
		Must(owner.AddGroupMember(ctx, id("Readers"), member(alex)))
		body, before := site.GrantBody(id("Readers"), id("Support"), write, upload), written()
		change := func(place string, from schemas.Level) types.GomegaMatcher {
			return And(have("Principal.ID", sam.ID), have("Place.ID", id(place)), have("Before.Level", from), have("After", holds(write, upload)))
		}
		Expect(owner.PreviewGrant(ctx, body)).To(And(have("Allowed", true), have("Hints", BeEmpty()),
			have("Changes", ConsistOf(change("Support", ""), change("General", read), change("Escalations", "")))))
		Expect(written()).To(Equal(before))
		Expect(post(sam, site.Thread("General"))).To(beForbidden("level_insufficient"))
	})

	It("why a grant would be refused, before stepping up", func() {
		site.Grant(sam.ID, general, write, manage)
		Must(owner.ArchiveChannel(ctx, id("Tools"), why))
		letStepUpsLapse()
		refusal := func(actor *Actor, place string, level schemas.Level) string {
			preview := Must(actor.PreviewGrant(ctx, site.GrantBody(robin.ID, id(place), level)))
			Expect(preview.Allowed).To(Equal(preview.DenialReason == ""))
			return preview.DenialReason
		}
		Expect(refusal(sam, "General", write)).To(BeEmpty())
		Expect(refusal(sam, "General", trigger)).To(Equal("delegation_exceeds_own_level"))
		Expect(refusal(owner, "Notes", trigger)).To(Equal("i1_violation"))
		Expect(refusal(owner, "Tools", read)).To(Equal("archived"))
		Expect(Failure(alex.PreviewGrant(ctx, site.GrantBody(robin.ID, general, read)))).To(beForbidden("capability_missing"))
	})

	It("where trigger would not take effect, or an agent reads more than its users", func() {
		hints := func(subject, place string, level schemas.Level) []schemas.PreviewHint {
			return Must(owner.PreviewGrant(ctx, site.GrantBody(id(subject), id(place), level))).Hints
		}
		hint := func(code, channel string) types.GomegaMatcher {
			return And(have("Code", code), have("ChannelID", id(channel)))
		}
		Expect(hints("robin", "Support", trigger)).To(BeEmpty())
		Expect(hints("robin", "General", trigger)).To(ConsistOf(And(hint("agent_reads_more", "General"), have("AgentID", id("pilot")))))
		Expect(hints("writer", "Notes", read)).To(ConsistOf(And(hint("agent_reads_more", "Campaigns"), have("PrincipalID", sam.ID))))

		Must(owner.SetChannelOperator(ctx, id("Project-A"), fixed("writer")))
		Must(owner.SetChannelOperator(ctx, id("Project-B"), mode(schemas.OperatorNone)))
		Expect(hints("sam", "Engineering", trigger)).To(ConsistOf(
			hint("tool_class_owner_only", "Tools"), hint("project_not_ready", "Project-A"), hint("agent_not_reachable", "Project-B")))
	})

	It("what a person sees, but none of their DMs", func() {
		Must(sam.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{owner.ID}}))
		place := func(name string, holding types.GomegaMatcher) types.GomegaMatcher {
			return And(have("Name", name), holding)
		}
		Expect(Must(owner.ViewAs(ctx, sam.ID)).Items).To(ConsistOf(
			place("Support", holds("")), place("General", holds(read)), place("Marketing", holds(trigger, upload)), place("Campaigns", holds(trigger, upload))))
		Expect(site.Audit("access.view_as")).To(HaveExactElements(have("Resource.ID", sam.ID)))
		Must(owner.DisableUser(ctx, sam.ID, why))
		Expect(Must(owner.ViewAs(ctx, sam.ID)).Items).To(BeEmpty())
	})
})

var _ = It("A person's open approvals are the cards that they may operate now, newest first", func() {
	pilot := site.As("pilot")
	_, older := AskApproval(alex, pilot, site.Thread("General"))
	_, newer := AskApproval(alex, pilot, site.Thread("Escalations"))
	_, others := AskApproval(sam, site.As("writer"), site.Thread("Campaigns"))
	open := func(person *Actor) []schemas.Approval { return Must(person.ListApprovals(ctx)).Items }
	card := func(message schemas.Message, buttons ...int) types.GomegaMatcher {
		return And(have("Message.ID", message.ID), have("ComponentIDs", pluck(buttons, func(i int) schemas.ID { return message.Components[i].ID })))
	}
	Expect(open(alex)).To(HaveExactElements(card(newer, 0, 1, 3), card(older, 0, 1, 3)))
	Expect(open(sam)).To(HaveExactElements(card(others, 3)))
	Expect(open(owner)).To(HaveExactElements(card(others, 0, 1, 2, 3), card(newer, 0, 1, 2, 3), card(older, 0, 1, 2, 3)))
	Expect(open(robin)).To(BeEmpty())

	Must(alex.Click(newer.Components[0]))
	Expect(open(alex)).To(HaveExactElements(card(older, 0, 1, 3)))
	site.Clock.Advance(site.Store.Settings.Component.DefaultTTL)
	Expect(open(alex)).To(BeEmpty())
})
