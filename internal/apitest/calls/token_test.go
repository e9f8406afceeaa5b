package calls_test

import (
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("A call token", func() {
	const lookup = `{"order":"1042"}`
	beDead := BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated)
	request := func() schemas.CallTokenCreate {
		return schemas.CallTokenCreate{AgentID: site.ID("pilot"), ChannelID: site.ID("General"), Name: "Laptop"}
	}

	It("is the only way to make a call, and opens no other operation", func() {
		Expect(Failure(alex.CreateCall(ctx, schemas.CallCreate{Tool: "shop/lookup"}))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "call_token_required"))
		for _, op := range schemas.Operations() {
			if op.Method != http.MethodGet || op.Public || strings.HasPrefix(op.Action, "call.") {
				continue
			}
			for _, id := range []schemas.ID{site.ID("General"), site.Thread("General"), alex.ID} {
				answer := tool.Do(op.Method, strings.Replace(op.Path, "{id}", id.String(), 1), nil)
				Expect(answer).To(Or(HaveField("Status", BeNumerically(">=", 400)), HaveField("Body", MatchJSON(`{"items":[]}`))), op.ID)
			}
		}
		Expect(Failure(tool.CreateCallToken(ctx, request()))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "call_token_not_accepted"))
	})

	It("is for someone who may invoke the agent there, after a step-up", func() {
		elsewhere := request()
		elsewhere.AgentID = site.ID("writer")
		Expect(Failure(alex.CreateCallToken(ctx, elsewhere))).To(BeProblem(http.StatusForbidden, schemas.CodeAgentInvocationDenied))
		elsewhere.ChannelID = site.ID("Campaigns")
		Expect(Failure(alex.CreateCallToken(ctx, elsewhere))).To(beHidden())
		site.Clock.Advance(site.Store.Settings.Auth.StepUpMaxAge + time.Second)
		Expect(Failure(alex.CreateCallToken(ctx, request()))).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
	})

	It("makes no call once its person or its agent has lost the right", func() {
		Must(owner.DisableAgent(ctx, site.ID("pilot"), because))
		Expect(tool.Call("shop/lookup", lookup)).To(be(schemas.CallDenied))
		Must(owner.EnableAgent(ctx, site.ID("pilot"), because))
		site.RevokeAll(alex.ID)
		Expect(tool.Call("shop/lookup", lookup)).To(be(schemas.CallDenied))
	})

	It("is listed and revoked like other tokens, and takes its waiting calls with it", func() {
		call, tokens := refund(medium), Must(alex.ListTokens(ctx, alex.ID)).Items
		Expect(tokens).To(HaveExactElements(And(HaveField("AgentID", site.ID("pilot")), HaveField("ExpiresAt", Not(BeZero())))))
		Expect(alex.RevokeToken(ctx, tokens[0].ID)).To(Succeed())
		Expect(Failure(tool.GetCall(ctx, call.ID))).To(beDead)
		Expect(Failure(sam.Answer(call, schemas.CallOnce))).To(beTooLate())
		site.Clock.Advance(time.Second)
		site.RunJobs()
		Expect(show(call)).To(be(schemas.CallWithdrawn, "token_ended"))
	})

	It("lets an agent work for nobody, if an owner says so", func() {
		alone := request()
		alone.Autonomous = true
		Expect(Failure(alex.CreateCallToken(ctx, alone))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "owner_only"))
		agent := site.With(Must(owner.CreateCallToken(ctx, alone)).Token)
		call := agent.Call("ci/deploy", staging)
		Expect(alex.Answer(call, schemas.CallOnce)).To(And(be(schemas.CallApproved), HaveField("Requester", BeNil())))
		Expect(agent.Call("ci/deploy", staging)).To(be(schemas.CallAllowed))
	})

	It("serves a run's starter until the run ends", func() {
		pilot := site.As("pilot")
		run, invocation := StartRun(alex, pilot, site.Thread("General"))
		issue := func() (schemas.Token, error) {
			return pilot.CreateRunCallToken(ctx, run.ID, schemas.TokenRenewal{InvocationToken: invocation})
		}
		site.Clock.Advance(5 * time.Minute) // an agent may work for long before its first call
		replaced, current := site.With(Must(issue()).Token), site.With(Must(issue()).Token)
		Expect(Failure(replaced.ListCalls(ctx))).To(beDead)
		call := current.Call("ci/deploy", staging)
		Expect(show(call)).To(And(HaveField("RequesterID", alex.ID), HaveField("RunID", run.ID), HaveField("ThreadID", run.ThreadID)))

		Must(alex.CancelRun(ctx, run.ID))
		Expect(Failure(current.CreateCall(ctx, schemas.CallCreate{Tool: "shop/lookup", Arguments: []byte(lookup)}))).To(beDead)
		Expect(Failure(current.GetCall(ctx, call.ID))).To(beDead)
		Expect(issue()).Error().To(HaveOccurred())
		site.Clock.Advance(time.Second)
		site.RunJobs()
		Expect(show(call)).To(be(schemas.CallWithdrawn, "token_ended"))
	})

	DescribeTable("releases no call that waited for a lock while", func(change string) {
		pilot := site.As("pilot")
		run, invocation := StartRun(alex, pilot, site.Thread("General"))
		tool = site.With(Must(pilot.CreateRunCallToken(ctx, run.ID, schemas.TokenRenewal{InvocationToken: invocation})).Token)
		Must(sam.Answer(deploy(staging), schemas.CallOnce))
		Expect(site.Overtake(`SELECT FROM calls FOR UPDATE`, change, func() error {
			return Failure(tool.CreateCall(ctx, schemas.CallCreate{Tool: "ci/deploy", Arguments: []byte(staging)}))
		})).To(beDead)
		Expect(site.Count(`calls WHERE state = 'allowed'`)).To(BeZero())
	},
		Entry("it was revoked", `UPDATE credentials SET revoked_at = now() WHERE kind = 'call_token'`),
		Entry("its run was asked to cancel", `UPDATE runs SET cancel_requested_at = now()`),
	)

	It("has a budget of its own, which unattended calls do not use", func() {
		limits := &site.Store.Settings.RateLimit
		limits.Enabled, limits.RL.Call.PerMinute, limits.RL.Call.Burst = true, 1, 1
		call := refund(medium)
		Expect(Failure(tool.CreateCall(ctx, schemas.CallCreate{Tool: "shop/refund", Arguments: []byte(large)}))).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
		Expect(tool.Call("shop/lookup", lookup)).To(be(schemas.CallAllowed))
		Expect(alex.GetCall(ctx, call.ID)).To(be(schemas.CallWaiting))
	})
})
