package scim_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("Someone who leaves", func() {
	var kim schemas.ID
	BeforeEach(func() { kim = app.hire("kim") })

	DescribeTable("loses every way in at once, on every node and for good", func(leave func() Answer) {
		site.Grant(kim, site.ID("General"), schemas.LevelTrigger)
		session, other := site.SignIn(kim), site.OtherNode()
		bearers := []string{session.Bearer, Must(session.CreateToken(ctx, kim, schemas.TokenCreate{Name: "script"})).Token}
		run, _ := StartRun(session, site.As("pilot"), site.Thread("General"))
		refused := func() {
			for _, bearer := range bearers {
				Expect(Failure(other.With(bearer).GetMe(ctx))).To(HaveField("Status", http.StatusUnauthorized))
			}
		}
		for _, bearer := range bearers {
			Must(other.With(bearer).GetMe(ctx))
		}
		Expect(leave()).To(succeed())
		refused()
		Expect(Must(owner.GetRun(ctx, run.ID)).CancelRequestedAt).NotTo(BeZero())
		Expect(site.Audit("scim.user.disable")).To(HaveExactElements(And(HaveField("ActorID", app.ID), HaveField("Resource.ID", kim))))
		Must(owner.EnableUser(ctx, kim, because))
		refused()
	},
		Entry("by Okta's PATCH", func() Answer { return app.patch(userAt(kim), deactivate) }),
		Entry("by Entra ID's, beside an attribute that is not kept", func() Answer {
			return app.patch(userAt(kim), `{"op": "Replace", "path": "active", "value": "False"}`, `{"op": "Remove", "path": "`+enterpriseURN+`:manager"}`)
		}),
		Entry("by DELETE", func() Answer { return app.send("DELETE", userAt(kim), "") }),
	)

	It("loses their call tokens and the approvals that they gave or were given, also if they come back", func() {
		const staging = `{"environment": "staging"}`
		site.Apply(Must(engine.ReadFolder(shop.Folder)))
		site.Grant(kim, site.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		session := site.SignIn(kim)
		kims, alexs := site.CallToken(session, "pilot", "General"), site.CallToken(site.As("alex"), "pilot", "General")
		Must(owner.Answer(kims.Call("ci/deploy", staging), schemas.CallAlways))
		Must(session.Answer(alexs.Call("ci/deploy", staging), schemas.CallSession))
		for _, token := range []*Actor{kims, alexs} {
			Expect(token.Call("ci/deploy", staging).State).To(Equal(schemas.CallAllowed))
		}
		Must(session.Answer(alexs.Call("shop/refund", `{"order": "1042", "amount": 300}`), schemas.CallOnce))

		for _, change := range []string{deactivate, activate} {
			Expect(app.patch(userAt(kim), change)).To(succeed())
			Expect(Failure(kims.ListCalls(ctx))).To(HaveField("Status", http.StatusUnauthorized))
			Expect(alexs.Call("ci/deploy", staging).State).To(Equal(schemas.CallWaiting))
			Expect(alexs.Call("shop/refund", `{"order": "1042", "amount": 300}`).State).To(Equal(schemas.CallWaiting))
		}
		Expect(site.CallToken(site.SignIn(kim), "pilot", "General").Call("ci/deploy", staging).State).To(Equal(schemas.CallWaiting))
	})

	It("is gone after DELETE, and leaves nothing to the next person of that name", func() {
		group := app.group("Finance", kim)
		Expect(app.send("DELETE", userAt(kim), "").Status).To(Equal(http.StatusNoContent))
		Expect(app.send("GET", userAt(kim), "")).To(notFound)
		Expect(app.patch(userAt(kim), activate)).To(notFound)
		Expect(membersOf(group)).To(BeEmpty())
		Expect(app.hire("kim")).NotTo(Equal(kim))
	})

	It("is signed out when their company identity changes", func() {
		session := site.SignIn(kim)
		Expect(app.patch(userAt(kim), `{"op": "Replace", "path": "externalId", "value": "new"}`)).To(succeed())
		Expect(Failure(session.GetMe(ctx))).To(HaveField("Status", http.StatusUnauthorized))
		Expect(site.Audit("scim.user.link")).To(HaveExactElements(HaveField("Details.ExternalID", "new")))
	})
})
