package rights_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("A grant", func() {
	It("is stored as sent, listed for managers, and revoked once", func() {
		body := site.GrantBody(robin.ID, id("General"), write, upload)
		body.ExpiresAt = site.Clock.In(time.Hour)
		grant := Must(owner.CreateGrant(ctx, body))
		Expect(grant).To(Equal(schemas.Grant{
			ID: grant.ID, Subject: body.Subject, Target: body.Target, Level: write, Capabilities: body.Capabilities,
			ExpiresAt: body.ExpiresAt, Reason: reason, CreatedBy: owner.ID, CreatedAt: grant.CreatedAt,
		}))
		Expect(Must(alex.ListGrants(ctx)).Items).To(BeEmpty())
		own := site.Grant(alex.ID, id("General"), read, manage)
		Expect(Must(alex.ListGrants(ctx)).Items).To(HaveExactElements(have("Subject.ID", id("Readers")), grant, own))
		Expect(Must(alex.ListGrants(ctx, client.Query("target_id", id("Marketing").String()))).Items).To(BeEmpty())

		revoked := Must(alex.RevokeGrant(ctx, grant.ID, schemas.ReasonBody{Reason: "Done"}))
		Expect(revoked).To(And(have("RevokedBy", alex.ID), have("RevokeReason", "Done")))
		Expect(owner.RevokeGrant(ctx, grant.ID, why)).To(Equal(revoked))
		Expect(Must(alex.ListGrants(ctx)).Items).To(HaveLen(2))
		Expect(Must(alex.ListGrants(ctx, client.Query("include_revoked", "true"))).Items).To(ContainElement(revoked))
	})

	It("needs a subject of the kind named, a target that exists, and an expiry that lies ahead", func() {
		for _, subject := range []schemas.Subject{
			{Kind: schemas.SubjectUser, ID: id("pilot")},
			{Kind: schemas.SubjectGroup, ID: sam.ID},
			{Kind: schemas.SubjectUser, ID: id("Readers")},
			{Kind: schemas.SubjectApp, ID: schemas.NewID()},
		} {
			body := site.GrantBody(sam.ID, id("General"), read)
			body.Subject = subject
			Expect(Failure(owner.CreateGrant(ctx, body))).To(BeInvalid("/subject/id", "invalid"))
		}
		body := site.GrantBody(sam.ID, id("General"), read)
		body.ExpiresAt = site.Clock.In(0)
		Expect(Failure(owner.CreateGrant(ctx, body))).To(BeInvalid("/expires_at", "invalid"))
		body.Target.Kind = schemas.TargetSpace
		Expect(Failure(owner.CreateGrant(ctx, body))).To(beHidden())
		Expect(owner.Do(http.MethodPost, "grants", `{"subject":{"kind":"user","id":"`+sam.ID.String()+
			`"},"target":{"kind":"space","id":"00000000-0000-0000-0000-000000000000"},"level":"read","reason":"r"}`).Status).
			To(BeElementOf(http.StatusBadRequest, http.StatusNotFound), "the zero ID must not stand for the instance")
	})
})

var _ = Describe("Someone with manage", func() {
	var support, general schemas.ID
	BeforeEach(func() { support, general = id("Support"), id("General") })
	pass := func(from *Actor, subject, place schemas.ID, level schemas.Level, capabilities ...schemas.Capability) error {
		return Failure(from.CreateGrant(ctx, site.GrantBody(subject, place, level, capabilities...)))
	}

	It("passes on what they hold there, and no more", func() {
		Expect(pass(alex, robin.ID, general, read)).To(beForbidden("capability_missing"))
		site.Grant(sam.ID, support, write, manage, upload)
		Expect(pass(sam, robin.ID, general, write, upload, manage)).To(Succeed())
		Expect(pass(sam, robin.ID, general, trigger, approve)).To(beForbidden("delegation_exceeds_own_level"))
		Expect(pass(sam, robin.ID, general, write, approve)).To(beForbidden("delegation_exceeds_own_capabilities"))
		Expect(pass(sam, robin.ID, id("Tools"), read)).To(beHidden())
		Expect(pass(robin, alex.ID, general, read)).To(Succeed())
		Expect(pass(robin, alex.ID, support, read)).To(beForbidden("capability_missing"))

		Expect(pass(tokenOf(sam), robin.ID, general, read)).To(beForbidden("step_up_not_possible"))
		letStepUpsLapse()
		Expect(pass(sam, robin.ID, general, trigger)).To(needStepUp())
	})

	It("revokes only what they could have granted", func() {
		site.Grant(sam.ID, schemas.ID{}, write, manage)
		revoke := func(grant schemas.Grant) error { return Failure(sam.RevokeGrant(ctx, grant.ID, why)) }
		Expect(revoke(site.Grant(robin.ID, general, trigger))).To(beForbidden("delegation_exceeds_own_level"))
		Expect(revoke(site.Grant(robin.ID, general, read, upload))).To(beForbidden("delegation_exceeds_own_capabilities"))
		Expect(revoke(site.Grant(id("writer"), general, read))).To(beForbidden("owner_only"))
		Expect(revoke(site.Grant(robin.ID, schemas.ID{}, read))).To(beForbidden("owner_only"))
		Expect(revoke(site.Grant(robin.ID, general, write))).To(Succeed())
		Expect(revoke(site.Grant(sam.ID, general, write))).To(Succeed())
	})

	It("leaves the instance, agents and apps to owners, who cannot give those more than write and upload", func() {
		site.Grant(sam.ID, schemas.ID{}, write, manage)
		Expect(pass(sam, robin.ID, schemas.ID{}, read)).To(beForbidden("owner_only"))
		for _, machine := range []schemas.ID{id("writer"), newApp().ID} {
			Expect(pass(sam, machine, general, read)).To(beForbidden("owner_only"))
			Expect(pass(sam, machine, general, trigger)).To(beForbidden("subject_kind_not_allowed"))
			Expect(pass(owner, machine, general, trigger)).To(beForbidden("subject_kind_not_allowed"))
			Expect(pass(owner, machine, general, read, approve)).To(beForbidden("subject_kind_not_allowed"))
			Expect(pass(owner, machine, general, write, upload)).To(Succeed())
		}
	})

	It("grants nothing to themself, and manage to no group of theirs", func() {
		site.Grant(sam.ID, support, write, manage)
		Expect(pass(sam, sam.ID, general, read)).To(beForbidden("delegation_to_self"))
		Expect(pass(sam, id("Readers"), general, read, manage)).To(beForbidden("delegation_to_self"))
		Expect(pass(sam, id("Readers"), general, write)).To(Succeed())
		Expect(owner.RemoveGroupMember(ctx, id("Readers"), sam.ID)).To(Succeed())
		Expect(pass(sam, id("Readers"), general, read, manage)).To(Succeed())
	})

	It("grants nothing that outlasts their own manage, whether a grant or a membership ends it", func() {
		until := func(end schemas.Time) error {
			body := site.GrantBody(robin.ID, general, read)
			body.ExpiresAt = end
			return Failure(sam.CreateGrant(ctx, body))
		}
		outlast := beForbidden("delegation_outlasts_own_grant")
		soon, later := site.Clock.In(time.Hour), site.Clock.In(2*time.Hour)
		grantUntil(soon, sam.ID, support, read, manage)
		site.Grant(sam.ID, id("Escalations"), read, manage)
		Expect(until(schemas.Time{})).To(outlast)
		Expect(until(soon.Plus(time.Millisecond))).To(outlast)
		Expect(until(soon)).To(Succeed())

		site.Grant(id("Readers"), general, read, manage)
		Expect(until(schemas.Time{})).To(Succeed())
		Must(owner.AddGroupMember(ctx, id("Readers"), schemas.MembershipCreate{UserID: sam.ID, ExpiresAt: later}))
		Expect(until(later.Plus(time.Millisecond))).To(outlast)
		Expect(until(later)).To(Succeed())
	})
})
