package calls_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("An approval", func() {
	DescribeTable("no longer counts if, before its use, the approver", func(change func()) {
		call := refund(large)
		Expect(sam.Answer(call, schemas.CallOnce)).To(be(schemas.CallApproved))
		elsewhere := site.OtherNode().With(tool.Bearer)
		change()
		Expect(elsewhere.Call("shop/refund", large)).To(And(be(schemas.CallWaiting, "large_refund"), HaveField("ID", call.ID)))
	},
		Entry("loses the right", func() { site.RevokeAll(sam.ID) }),
		Entry("leaves the group", func() { Expect(owner.RemoveGroupMember(ctx, finance, sam.ID)).To(Succeed()) }),
		Entry("is disabled", func() { Must(owner.DisableUser(ctx, sam.ID, because)) }),
		Entry("enrolls anew", func() { enrollTwice(sam) }),
		Entry("is disabled and enabled again", func() {
			Must(owner.DisableUser(ctx, sam.ID, because))
			Must(owner.EnableUser(ctx, sam.ID, because))
		}),
	)

	It("can be given again by someone whose first one no longer counts", func() {
		call := refund(large)
		Must(sam.Answer(call, schemas.CallOnce))
		Must(owner.DisableUser(ctx, sam.ID, because))
		Must(owner.EnableUser(ctx, sam.ID, because))
		Expect(refund(large)).To(be(schemas.CallWaiting))
		site.Clock.Advance(time.Second)
		back := site.SignIn(sam.ID)
		Expect(back.GetCall(ctx, call.ID)).To(HaveField("Choices", ContainElement(schemas.CallOnce)))
		Expect(back.Answer(call, schemas.CallOnce)).To(And(be(schemas.CallApproved), HaveField("Answers", HaveExactElements(HaveField("Void", false)))))
		Expect(refund(large)).To(be(schemas.CallAllowed))
	})

	It("is held to the rules of the moment of its use", func() {
		call := refund(medium)
		Must(sam.Answer(call, schemas.CallOnce))
		site.Apply(shopWith(`@id("freeze") @reason("frozen") @doc("No refunds today") forbid (principal, action == Action::"shop/refund", resource);`))
		Expect(site.OtherNode().With(tool.Bearer).Call("shop/refund", medium)).To(And(be(schemas.CallDenied, "frozen"), HaveField("Detail", "No refunds today")))
		site.Apply(shop())
		Expect(show(call)).To(be(schemas.CallDenied))
		Expect(refund(medium)).To(be(schemas.CallWaiting))
	})

	It("does not cover a default that changed since it was shown", func() {
		call, folder := deploy(staging), shop()
		Must(sam.Answer(call, schemas.CallOnce))
		folder["tools/ci.json"] = strings.Replace(folder["tools/ci.json"], "latest", "nightly", 1)
		site.Apply(folder)
		Expect(deploy(staging)).To(be(schemas.CallWaiting))
		Expect(show(call)).To(be(schemas.CallExpired, "tool_changed"))
	})

	It("is not stretched by a time in which it did not count", func() {
		call := refund(large)
		expiresAt := Must(sam.Answer(call, schemas.CallOnce)).ExpiresAt
		Expect(owner.RemoveGroupMember(ctx, finance, sam.ID)).To(Succeed())
		site.RunJobs()
		Expect(show(call)).To(be(schemas.CallWaiting))
		Must(owner.AddGroupMember(ctx, finance, schemas.MembershipCreate{UserID: sam.ID}))
		site.Clock.Advance(time.Minute)
		site.RunJobs()
		Expect(show(call)).To(And(be(schemas.CallApproved), HaveField("ExpiresAt", expiresAt)))
	})

	It("is used by one of 16 repeats on two nodes, 200 times over", func() {
		nodes := []*Actor{tool, site.OtherNode().With(tool.Bearer)}
		call := deploy(staging)
		for range 200 {
			Must(sam.Answer(call, schemas.CallOnce))
			results := race(16, func(i int) schemas.CallDecision { return nodes[i%2].Call("ci/deploy", staging) })
			allowed := slices.DeleteFunc(slices.Clone(results), func(r schemas.CallDecision) bool { return r.State != schemas.CallAllowed })
			Expect(allowed).To(HaveExactElements(HaveField("ID", call.ID)))
			call = deploy(staging)
			Expect(results).To(HaveEach(Or(Equal(allowed[0]), And(be(schemas.CallWaiting), HaveField("ID", call.ID)))))
		}
	})

	Describe("that is remembered", func() {
		It("covers the tool for that token only, until calls.session_max_age, and frees the calls that wait", func() {
			call, other := deploy(staging), deploy(`{"environment":"staging","version":"2"}`)
			Must(sam.Answer(call, schemas.CallSession))
			site.RunJobs()
			Expect(show(other)).To(be(schemas.CallApproved))
			Expect([]schemas.CallDecision{deploy(staging), deploy(staging)}).To(HaveEach(be(schemas.CallAllowed)))
			Expect([]schemas.CallDecision{
				deploy(production), refund(medium), site.CallToken(alex, "pilot", "General").Call("ci/deploy", staging),
			}).To(HaveEach(be(schemas.CallWaiting)))
			site.Clock.Advance(site.Store.Settings.Calls.SessionMaxAge)
			Expect(deploy(staging)).To(be(schemas.CallWaiting))
		})

		It("is an owner's to give for always, and can be revoked", func() {
			call := deploy(staging)
			Expect(Failure(sam.Answer(call, schemas.CallAlways))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "owner_only"))
			Must(owner.Answer(call, schemas.CallAlways))
			second := site.CallToken(alex, "pilot", "General")
			Expect(second.Call("ci/deploy", staging)).To(be(schemas.CallAllowed))
			Expect(site.CallToken(sam, "pilot", "General").Call("ci/deploy", staging)).To(be(schemas.CallWaiting))

			kept := Must(alex.ListRememberedApprovals(ctx)).Items
			Expect(kept).To(HaveExactElements(HaveField("ApproverID", owner.ID)))
			Expect(alex.RevokeRememberedApproval(ctx, kept[0].ID)).To(Succeed())
			Expect(second.Call("ci/deploy", staging)).To(be(schemas.CallWaiting))
		})

		It("is neither offered nor accepted where it would not let the call through", func() {
			call := refund(large)
			Expect(show(call).Choices).To(HaveExactElements(schemas.CallOnce, schemas.CallDeny))
			Expect(Failure(sam.Answer(call, schemas.CallSession))).To(BeInvalid("/choice", schemas.FindingInvalid))
		})

		DescribeTable("ends with a new enrollment", func(person func() *Actor) {
			Must(robin.Answer(deploy(staging), schemas.CallSession))
			enrollTwice(sam)
			Expect(deploy(staging)).To(be(schemas.CallAllowed))
			enrollTwice(person())
			Expect(site.Count("remembered_approvals")).To(BeZero())
		},
			Entry("of its approver", func() *Actor { return robin }),
			Entry("of its requester", func() *Actor { return alex }),
		)

		It("ends with its approver's right, and for good when they are disabled", func() {
			Must(robin.Answer(deploy(staging), schemas.CallSession))
			Expect(deploy(staging)).To(be(schemas.CallAllowed))
			site.RevokeAll(robin.ID)
			Expect(deploy(staging)).To(be(schemas.CallWaiting))
			Must(owner.DisableUser(ctx, robin.ID, because))
			Expect(site.Count("remembered_approvals")).To(BeZero())
		})
	})
})

// enrollTwice replaces the credentials of a person, who has none in the example world.
func enrollTwice(person *Actor) {
	GinkgoHelper()
	for range 2 {
		code := Must(owner.CreateEnrollmentCode(ctx, person.ID, schemas.EnrollmentCodeCreate{})).EnrollmentCode
		Must(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: "a long enough password"}))
	}
}

var _ = Describe("A total", func() {
	It("is never passed by calls that race on two nodes with several tokens", func() {
		callers := []*Actor{tool, site.OtherNode().CallToken(alex, "pilot", "Escalations")}
		results := race(32, func(i int) schemas.CallDecision {
			return callers[i%2].Call("shop/refund", fmt.Sprintf(`{"order":"%d","amount":12.5}`, i))
		})
		Expect(slices.DeleteFunc(results, func(r schemas.CallDecision) bool { return r.State != schemas.CallAllowed })).To(HaveLen(8))
	})

	It("counts each allowed call for its window, and each requester apart", func() {
		Expect(refund(small)).To(be(schemas.CallAllowed))
		site.Clock.Advance(23 * time.Hour)
		Expect(refund(small)).To(be(schemas.CallAllowed))
		Expect(refund(small)).To(be(schemas.CallWaiting))
		Expect(site.CallToken(site.SignIn(sam.ID), "pilot", "General").Call("shop/refund", small)).To(be(schemas.CallAllowed))
		site.Clock.Advance(time.Hour)
		Expect(refund(`{"order":"2","amount":60.0001}`)).To(be(schemas.CallWaiting))
		Expect(refund(`{"order":"2","amount":60}`)).To(be(schemas.CallAllowed))
	})
})

func race(n int, call func(i int) schemas.CallDecision) []schemas.CallDecision {
	results, steps := make([]schemas.CallDecision, n), make([]func(), n)
	for i := range steps {
		steps[i] = func() { results[i] = call(i) }
	}
	Together(steps...)
	return results
}
