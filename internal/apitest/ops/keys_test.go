package ops_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("Rotating", func() {
	var (
		site        *Site
		alex, pilot *Actor
		thread      schemas.ID
	)
	BeforeEach(func() {
		site = New(allowLoopback)
		alex, pilot, thread = site.As("alex"), site.As("pilot"), site.Thread("General")
	})
	rotate := func(mode schemas.RotationMode) []schemas.JWK {
		return Must(site.OtherNode().As("owner").RotateSigningKey(ctx, schemas.KeyRotation{Mode: mode, Reason: "For a test"})).Keys
	}

	It("the signing key on schedule keeps tokens good, and the old key until no run can need it", func() {
		old := Must(alex.GetJWKS(ctx)).Keys[0]
		run := alex.Say(thread, Mention(pilot.ID)).TriggeredRunID
		token := pilot.Take(schemas.EventAgentInvocation).InvocationToken
		Expect(rotate(schemas.RotationScheduled)).To(And(HaveLen(2), ContainElement(old)))
		Must(pilot.StartRun(ctx, run, Using(token)))
		Must(pilot.RenewInvocationToken(ctx, run, schemas.TokenRenewal{InvocationToken: token}))

		prune(site)
		Expect(site.Count("signing_keys")).To(Equal(2))
		site.Clock.Advance(50 * time.Hour)
		Expect(Must(alex.GetJWKS(ctx)).Keys).To(HaveExactElements(Not(Equal(old))))
		prune(site)
		Expect(site.Count("signing_keys")).To(Equal(1))
		Expect(pilot.Poll()).To(BeEmpty())
	})

	It("the signing key in an emergency voids tokens, and offers their events again at once", func() {
		run, card := AskApproval(alex, pilot, thread)
		Must(alex.Click(card.Components[0]))
		before := pilot.Take(schemas.EventInteractionCreated)
		Expect(pilot.AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{before.ID}})).To(Succeed())
		Expect(rotate(schemas.RotationEmergency)).To(HaveLen(1))

		Expect(Failure(pilot.ResumeRun(ctx, run.ID, Using(before.InvocationToken)))).To(BeProblem(http.StatusForbidden, schemas.CodeInvocationTokenInvalid))
		after := pilot.Take(schemas.EventInteractionCreated)
		Expect(after.ID).To(Equal(before.ID))
		Must(pilot.ResumeRun(ctx, run.ID, Using(after.InvocationToken)))
		rotate(schemas.RotationEmergency)
		Expect(Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCompleted})).State).To(Equal(schemas.RunCompleted))
	})
})
