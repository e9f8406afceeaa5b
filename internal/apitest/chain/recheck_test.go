package chain_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("A request that waits for a lock", func() {
	const (
		rightsLock  = `SELECT pg_advisory_xact_lock(rights_lock())`
		threadLocks = `SELECT FROM threads FOR UPDATE`
		revokeAll   = `UPDATE credentials SET revoked_at = now()`
	)
	var (
		site *Site
		alex *Actor
	)
	BeforeEach(func() {
		site = New()
		alex = site.As("alex")
	})
	createToken := func() error { return Failure(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "script"})) }

	It("goes on if its credential is still good", func() {
		Expect(site.Overtake(rightsLock, `SELECT`, createToken)).To(Succeed())
	})

	DescribeTable("creates no token", func(change string, code schemas.ProblemCode, reason string) {
		Expect(site.Overtake(rightsLock, change, createToken)).To(BeProblem(http.StatusUnauthorized, code))
		Expect(site.Count(`credentials WHERE kind = 'token'`)).To(BeZero())
		Expect(site.Audit("token.create")).To(HaveExactElements(HaveField("DenyReason", reason)))
	},
		Entry("once its session is revoked", revokeAll, schemas.CodeUnauthenticated, "session_revoked"),
		Entry("once its session has expired", `UPDATE credentials SET expires_at = now()`, schemas.CodeUnauthenticated, "unauthenticated"),
		Entry("once its step-up is old", `UPDATE credentials SET stepped_up_at = now() - interval '270 s'`, schemas.CodeStepUpRequired, "step_up_required"),
	)

	It("answers no card once its session is revoked", func() {
		_, card := AskApproval(alex, site.As("pilot"), site.Thread("General"))
		Expect(site.Overtake(threadLocks, revokeAll, func() error { return Failure(alex.Click(card.Components[0])) })).To(unauthenticated)
		Expect(site.Count(`interactions`)).To(BeZero())
	})

	It("is handed no work once its token is revoked", func() {
		pilot := site.As("pilot")
		alex.Say(site.Thread("General"), Mention(pilot.ID))
		Expect(site.Overtake(rightsLock, revokeAll, func() error { return Failure(pilot.PollInbox(ctx)) })).To(unauthenticated)
		site.SignIn(pilot.ID).Take(schemas.EventAgentInvocation)
	})
})
