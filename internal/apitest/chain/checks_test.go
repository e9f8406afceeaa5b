package chain_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("A site's forbid without @outcome", func() {
	var (
		site        *Site
		owner, alex *Actor
	)
	BeforeEach(func() {
		site = New()
		owner, alex = site.As("owner"), site.As("alex")
	})
	forbid := func(action, condition string) {
		site.Apply(Overlay(fmt.Sprintf(`@id("site") @reason("by_site") forbid (principal, %s, resource) when { %s };`, action, condition)))
	}
	const onLeave = `principal.labels.contains("on-leave")`
	sendOnLeave := func() error {
		return Failure(owner.SetUserLabels(ctx, alex.ID, schemas.LabelsUpdate{Labels: []string{"on-leave"}, Reason: "For a test"}, client.IfMatch(1)))
	}
	bySite := BeProblem(http.StatusForbidden, schemas.CodeForbidden, "by_site")

	DescribeTable("refuses a credential", func(action, condition string) {
		forbid(action, condition)
		Must(alex.GetMe(ctx))
		Expect(sendOnLeave()).To(Succeed())
		Expect(Failure(alex.GetMe(ctx))).To(unauthenticated)
		Expect(site.Audit("self.read")).To(HaveExactElements(HaveField("DenyReason", "by_site")))
	},
		Entry("by its scope", `action == Check::Action::"credential"`, onLeave),
		Entry("by its condition", `action`, `action == Check::Action::"credential" && `+onLeave),
	)

	It("voids an enrollment code", func() {
		forbid(`action == Check::Action::"enrollment"`, `context.user.handle == "sam"`)
		code := Must(owner.CreateEnrollmentCode(ctx, site.ID("sam"), schemas.EnrollmentCodeCreate{})).EnrollmentCode
		Expect(Failure(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: password}))).To(unauthenticated)
	})

	It("cancels a run", func() {
		forbid(`action == Check::Action::"run"`, onLeave)
		pilot := site.As("pilot")
		StartRun(alex, pilot, site.Thread("General"))
		Expect(sendOnLeave()).To(Succeed())
		pilot.Take(schemas.EventRunCancelRequested)
	})

	It("refuses a change of access", func() {
		forbid(`action == Check::Action::"access"`, onLeave+` && context.holds.contains("trigger")`)
		Expect(sendOnLeave()).To(bySite)
	})

	It("refuses a change of owners", func() {
		forbid(`action == Check::Action::"ownership"`, `context.active_owners > 1`)
		Must(owner.DisableAgent(ctx, site.ID("assistant"), because)) // or a second owner breaks another invariant
		Expect(Failure(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: alex.ID, Reason: "Cover"}))).To(bySite)
	})

	It("hides no other invariant if it was broken already", func() {
		forbid(`action == Check::Action::"access"`, `principal.handle == "alex"`)
		site.Grant(alex.ID, site.ID("Notes"), schemas.LevelRead)
		Expect(Failure(owner.CreateGrant(ctx, site.GrantBody(alex.ID, site.ID("Notes"), schemas.LevelTrigger)))).To(HaveField("Reason", "i1_violation"))
	})

	It("trips no check if it is about all actions", func() {
		forbid(`action`, onLeave)
		Expect(sendOnLeave()).To(Succeed())
		Expect(Failure(alex.GetMe(ctx))).To(bySite)
	})
})
