package rights_test

import (
	"maps"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("With every @reason renamed", func() {
	var (
		site               *Site
		owner, alex, pilot *Actor
		general            schemas.ID
	)
	BeforeEach(func() {
		site = New()
		owner, alex, pilot, general = site.As("owner"), site.As("alex"), site.As("pilot"), site.Thread("General")
		folder := maps.Clone(engine.BuiltinFolder())
		for name, text := range folder {
			folder[name] = strings.ReplaceAll(text, `@reason("`, `@reason("our_`)
		}
		site.Apply(folder)
	})

	It("leaves ordinary talk alone, and fails what was meant for an agent", func() {
		sam := site.As("sam")
		site.Grant(sam.ID, site.ID("General"), schemas.LevelWrite)
		side := Must(alex.CreateThread(ctx, site.ID("General"), schemas.ThreadCreate{Title: "Aside"})).ID

		talk := []schemas.Message{pilot.Say(general, Mention(pilot.ID)), alex.Say(general, "Hello"), sam.Say(side, "Hello")}
		Expect(talk).To(HaveEach(HaveField("TriggerState", BeEmpty())))
		Expect(site.Audit("agent.invoke")).To(BeEmpty())
		Expect(sam.Say(general, Mention(pilot.ID)).TriggerStateReason).To(Equal("our_no_trigger_right"))
	})

	It("fails a queued run as revoked", func() {
		run := alex.Say(general, Mention(pilot.ID)).TriggeredRunID
		site.RevokeAll(alex.ID)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(owner.GetRun(ctx, run)).To(HaveField("StateReason", "our_access_revoked"))
	})

	It("cancels the run of an earlier operator when threads are reassigned", func() {
		run, _ := StartRun(alex, pilot, general)
		handOver := schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: site.ID("writer"), Reason: "For a test"}
		Must(owner.SetChannelOperator(ctx, site.ID("General"), handOver))
		Expect(owner.GetRun(ctx, run.ID)).To(HaveField("CancelRequestedAt", BeZero()))

		handOver.ReassignThreads = true
		Must(owner.SetChannelOperator(ctx, site.ID("General"), handOver))
		Expect(owner.GetRun(ctx, run.ID)).To(HaveField("StateReason", "operator_changed"))
	})

	It("lists served channels for agents only", func() {
		Expect(Must(pilot.ListServedChannels(ctx)).Items).NotTo(BeEmpty())
		Expect(Failure(alex.ListServedChannels(ctx))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "our_subject_kind_not_allowed"))
	})

	It("keeps the status of a conflict, even if its reason is another status's code", func() {
		site.Apply(Overlay(`@id("one-owner") @reason("not_found") @outcome("conflict")
			forbid (principal, action == Action::"space.create", resource);`))
		Expect(Failure(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "More"}))).To(BeProblem(http.StatusConflict, schemas.CodeConflict, "not_found"))
	})
})
