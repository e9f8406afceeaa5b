package rights_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/store/outbox"
	"example.com/assent/workers"
)

func cancelRequests(agent *Actor) (notices []schemas.RunNoticePayload) {
	GinkgoHelper()
	for _, event := range agent.Poll() {
		if event.Type == schemas.EventRunCancelRequested {
			notices = append(notices, Parse[schemas.RunNoticePayload](event.Payload))
		}
	}
	return notices
}

var _ = Describe("Losing a right", func() {
	var general, readers schemas.ID
	var pilot *Actor
	BeforeEach(func() { general, readers, pilot = id("General"), id("Readers"), site.As("pilot") })

	It("takes effect with the next request on every node, and only the person is told", func() {
		elsewhere, own, others := on(site.OtherNode(), robin), watch(robin), watch(owner)
		first, second := site.Grant(robin.ID, general, write), site.Grant(robin.ID, general, read)
		Expect(post(elsewhere, site.Thread("General"))).To(Succeed())
		Must(owner.RevokeGrant(ctx, first.ID, why))
		Expect(post(elsewhere, site.Thread("General"))).To(beForbidden("level_insufficient"))
		Must(owner.RevokeGrant(ctx, second.ID, why))
		Must(owner.RevokeGrant(ctx, second.ID, why))
		Expect(Failure(elsewhere.GetChannel(ctx, general))).To(beHidden())
		Expect(causesOf(own())).To(HaveExactElements("grant_added", "grant_added", "grant_removed", "grant_removed"))
		Expect(others(schemas.EventAccessChanged)).To(BeEmpty())
	})

	// Sam has trigger in General through Readers, and Alex has a run in Escalations.
	DescribeTable("asks the runs concerned to cancel, and no others", func(change func(grant schemas.ID) error, cause string) {
		grant := site.Grant(readers, general, trigger)
		run, card := AskApproval(sam, pilot, site.Thread("General"))
		StartRun(alex, pilot, site.Thread("Escalations"))
		Expect(change(grant.ID)).To(Succeed())
		Expect(cancelRequests(pilot)).To(HaveExactElements(schemas.RunNoticePayload{RunID: run.ID, Reason: cause}))
		Expect(owner.GetRun(ctx, run.ID)).To(And(have("State", schemas.RunWaitingInput), have("CancelRequestedAt", Not(BeZero()))))
		Expect(Must(owner.GetMessage(ctx, card.ID)).Components).To(HaveEach(have("State", schemas.ComponentDisabled)))
	},
		Entry("grant revoked", func(grant schemas.ID) error { return Failure(owner.RevokeGrant(ctx, grant, why)) }, "access_revoked"),
		Entry("member removed", func(schemas.ID) error { return owner.RemoveGroupMember(ctx, readers, sam.ID) }, "access_revoked"),
		Entry("group deleted", func(schemas.ID) error { return owner.DeleteGroup(ctx, readers) }, "access_revoked"),
		Entry("starter disabled", func(schemas.ID) error { return Failure(owner.DisableUser(ctx, sam.ID, why)) }, "principal_inactive"),
		Entry("read-only", func(schemas.ID) error { return Failure(owner.SetChannelReadOnly(ctx, general, readOnly(true))) }, "channel_read_only"),
		Entry("archived", func(schemas.ID) error { return Failure(owner.ArchiveChannel(ctx, general, why)) }, "channel_archived"),
	)

	It("spares a run whose starter still has trigger, and ends a disabled agent's after the grace period", func() {
		run, _ := StartRun(alex, pilot, site.Thread("General"))
		Must(owner.RevokeGrant(ctx, site.Grant(alex.ID, general, trigger).ID, why))
		Expect(cancelRequests(pilot)).To(BeEmpty())
		Must(owner.DisableAgent(ctx, pilot.ID, why))
		Expect(alex.GetRun(ctx, run.ID)).To(have("StateReason", "agent_disabled"))
		site.Clock.Advance(site.Store.Settings.Agent.CancelGrace)
		site.RunJobs()
		Expect(alex.GetRun(ctx, run.ID)).To(And(have("State", schemas.RunCancelled), have("StateReason", "cancel_timeout")))
	})

	It("cancels the run of someone who had trigger as an owner", func() {
		Must(owner.DisableAgent(ctx, id("assistant"), why))
		Must(owner.AddOwner(ctx, asOwner(robin)))
		run, _ := StartRun(robin, pilot, site.Thread("General"))
		Must(owner.RevokeOwner(ctx, robin.ID, why))
		Expect(cancelRequests(pilot)).To(HaveExactElements(have("RunID", run.ID)))
	})

	It("either prevents a start that races with it, or cancels the run", func() {
		elsewhere := on(site.OtherNode(), pilot)
		for range 6 {
			grant := site.Grant(robin.ID, general, trigger)
			run := robin.Say(newThread(general), "Go").TriggeredRunID
			token := pilot.Take(schemas.EventAgentInvocation).InvocationToken
			var refusal error
			Together(
				func() { _, refusal = elsewhere.StartRun(ctx, run, Using(token)) },
				func() { Must(owner.RevokeGrant(ctx, grant.ID, why)) })
			if refusal == nil {
				Expect(cancelRequests(pilot)).To(HaveExactElements(have("RunID", run)))
			} else {
				Expect(owner.GetRun(ctx, run)).To(And(have("State", schemas.RunFailed), have("StateReason", "access_revoked")))
			}
		}
	})
})

// Robin's grant and Sam's membership end together.
var _ = Describe("An expiry", func() {
	var general, readers schemas.ID
	var grant schemas.Grant
	var robins, sams func(...schemas.EventType) []schemas.Event
	const lifetime = time.Minute
	BeforeEach(func() {
		general, readers = id("General"), id("Readers")
		site.Clock.Stop()
		grant = grantUntil(site.Clock.In(lifetime), robin.ID, general, trigger)
		Must(owner.AddGroupMember(ctx, readers, schemas.MembershipCreate{UserID: sam.ID, ExpiresAt: grant.ExpiresAt}))
		robins, sams = watch(robin), watch(sam)
	})
	expectOneReportEach := func() {
		GinkgoHelper()
		Expect(causesOf(robins(schemas.EventAccessChanged))).To(HaveExactElements("grant_expired"))
		Expect(causesOf(sams(schemas.EventAccessChanged))).To(HaveExactElements("membership_expired"))
		Expect(site.Audit("grant.expire")).To(HaveExactElements(have("Details.GrantID", grant.ID)))
		Expect(site.Audit("group.member.expire")).To(HaveExactElements(have("Details.UserID", sam.ID)))
	}

	It("takes effect at its instant without a job, which then reports it and cancels the runs", func() {
		pilot := site.As("pilot")
		run, _ := StartRun(robin, pilot, site.Thread("General"))
		site.Clock.Advance(lifetime - time.Millisecond)
		site.RunJobs()
		Must(robin.GetChannel(ctx, general))
		Must(sam.GetChannel(ctx, general))

		site.Clock.Advance(time.Millisecond)
		Expect(Failure(robin.GetChannel(ctx, general))).To(beHidden())
		Expect(Failure(sam.GetChannel(ctx, general))).To(beHidden())
		Expect(Must(owner.ListGroupMembers(ctx, readers)).Items).To(BeEmpty())
		Expect(Must(owner.ListGrants(ctx)).Items).NotTo(ContainElement(have("ID", grant.ID)))

		site.RunJobs()
		expectOneReportEach()
		Expect(cancelRequests(pilot)).To(HaveExactElements(schemas.RunNoticePayload{RunID: run.ID, Reason: "access_revoked"}))
	})

	It("is reported once when its job runs early, and then twice at once on two nodes", func() {
		membership := Must(owner.ListGroupMembers(ctx, readers)).Items[0]
		work := func(node *Site) func() {
			return func() {
				Expect(workers.Do(ctx, node.Store, outbox.Job{Kind: outbox.ExpireGrant, SubjectID: grant.ID})).To(Succeed())
				Expect(workers.Do(ctx, node.Store, outbox.Job{Kind: outbox.ExpireMembership, SubjectID: membership.ID})).To(Succeed())
			}
		}
		work(site)()
		Expect(robins()).To(BeEmpty())
		site.Clock.Advance(lifetime)
		Expect(Must(outbox.ClaimJobs(ctx, site.Store.DB, 10))).To(HaveLen(2))
		Together(work(site), work(site.OtherNode()))
		work(site)()
		expectOneReportEach()
		site.Clock.Advance(time.Hour)
		Expect(site.RunJobs()).To(BeZero())
	})

	It("is reported once after an outage in which its job was lost", func() {
		site.Clock.Advance(lifetime)
		Expect(Must(outbox.ClaimJobs(ctx, site.Store.DB, 10))).To(HaveLen(2))
		site.Clock.Advance(72 * time.Hour)
		site.StartWorker()
		Eventually(site.Count, 30*time.Second).WithArguments("jobs WHERE run_at <= $1", grant.ExpiresAt).Should(BeZero())
		expectOneReportEach()
	})

	DescribeTable("is still reported once when an owner tidies up before the job", func(tidy func() error) {
		site.Clock.Advance(lifetime)
		Must(owner.RevokeGrant(ctx, grant.ID, why))
		Expect(tidy()).To(Succeed())
		site.RunJobs()
		expectOneReportEach()
	},
		Entry("by removing the member", func() error { return owner.RemoveGroupMember(ctx, readers, sam.ID) }),
		Entry("by deleting the group", func() error { return owner.DeleteGroup(ctx, readers) }),
	)

	It("is not reported for what was revoked or prolonged in time", func() {
		Must(owner.RevokeGrant(ctx, grant.ID, why))
		Must(owner.AddGroupMember(ctx, readers, member(sam)))
		site.Clock.Advance(lifetime)
		site.RunJobs()
		Must(sam.GetChannel(ctx, general))
		Expect(site.Count(`audit_entries WHERE action LIKE '%.expire'`)).To(BeZero())
	})
})
