package calls_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
	"example.com/assent/store/retention"
	"example.com/assent/store/signin"
)

var _ = Describe("A call", func() {
	It("runs unattended without a write where a permit says so", func() {
		entries := site.Count("audit_entries")
		call := tool.Call("shop/lookup", `{"order":"1042"}`)
		Expect(call).To(Equal(schemas.CallDecision{State: schemas.CallAllowed, Digest: keyring.Digest(`{"arguments":{"order":"1042"},"tool":"shop/lookup"}`)}))
		Expect(site.Count("calls")).To(BeZero())
		Expect(site.Count("audit_entries")).To(Equal(entries))
	})

	It("waits for those whom the rules name, and is then allowed once", func() {
		call := refund(large)
		Expect(call).To(be(schemas.CallWaiting, "large_refund"))
		Expect(call.Needs).To(ConsistOf(schemas.CallNeed{Rule: "finance-approves-large-refunds", Reason: "large_refund", Text: "Someone else from Finance"}))
		Expect(call.URL).To(Equal(site.URL + "/console/calls/" + call.ID.String()))
		Expect(refund(`{ "amount": 900, "order": "1042" }`).ID).To(Equal(call.ID))

		Expect(alex.Answer(call, schemas.CallOnce)).To(be(schemas.CallWaiting))
		Expect(robin.Answer(call, schemas.CallOnce)).To(be(schemas.CallWaiting))
		Expect(sam.Answer(call, schemas.CallOnce)).To(be(schemas.CallApproved))
		Expect(refund(`{"order":"1042","amount":901}`)).To(be(schemas.CallWaiting))
		Expect(site.CallToken(alex, "pilot", "General").Call("shop/refund", large)).To(be(schemas.CallWaiting))
		Expect(refund(large)).To(And(be(schemas.CallAllowed), HaveField("ID", call.ID)))
		Expect(refund(large)).To(And(be(schemas.CallWaiting), HaveField("ID", Not(Equal(call.ID)))))

		Expect(site.Audit("call.create")).To(HaveExactElements(HaveField("Details", And(
			HaveField("CallID", call.ID), HaveField("Tool", "shop/refund"), HaveField("CallDigest", call.Digest),
			HaveField("ApproverIDs", ConsistOf(alex.ID, robin.ID, sam.ID))))))
		Expect(site.Audit("call.answer")).To(And(HaveLen(3), HaveEach(HaveField("Details.CallDigest", call.Digest))))
	})

	It("counts a person once, and never the requester among the others", func() {
		call := deploy(production)
		Must(alex.Answer(call, schemas.CallOnce))
		Must(sam.Answer(call, schemas.CallOnce))
		again := sam.Do(http.MethodPost, "calls/"+call.ID.String()+"/answers", schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: call.Digest})
		Expect(again.Status).To(Equal(http.StatusOK))
		Expect(show(call)).To(And(be(schemas.CallWaiting), HaveField("Answers", HaveLen(2))))
		Expect(robin.Answer(call, schemas.CallOnce)).To(be(schemas.CallApproved))
		Expect(Failure(owner.Answer(call, schemas.CallDeny))).To(beTooLate())
	})

	It("shows what the rules saw", func() {
		call := Must(tool.CreateCall(ctx, schemas.CallCreate{Tool: "ci/deploy", Arguments: []byte(staging), Note: "Trust me"}))
		shown := Must(sam.GetCall(ctx, call.ID))
		Expect(string(shown.Arguments)).To(Equal(staging))
		Expect(string(shown.EffectiveArguments)).To(Equal(`{"environment":"staging","version":"latest"}`))
		Expect(shown).To(And(HaveField("Note", "Trust me"), HaveField("Description", "Deploy a version of the shop."), HaveField("Requester.Handle", "alex")))
		Expect(shown.Choices).To(HaveExactElements(schemas.CallOnce, schemas.CallSession, schemas.CallDeny))
	})

	It("keeps every digit", func() {
		site.Apply(engine.Folder{engine.ManifestFile: "extends: builtin\n", "tools/db.json": `{"tools":[{"name":"drop","inputSchema":
			{"type":"object","properties":{"row":{"type":"number"}}}}]}`})
		const arguments = `{"row":9007199254740993.10}`
		call := tool.Call("db/drop", arguments)
		Expect(string(show(call).Arguments)).To(Equal(arguments))
		Expect(tool.Call("db/drop", `{"row":9007199254740992.10}`).ID).NotTo(Equal(call.ID))
	})

	DescribeTable("is denied before any rule is asked", func(name, arguments, reason, pointer string) {
		Expect(tool.Call(name, arguments)).To(And(be(schemas.CallDenied, reason), HaveField("Pointer", pointer)))
		Expect(site.Audit("call.create")).To(HaveExactElements(HaveField("DenyReason", reason)))
		Expect(site.Count(`audit_entries a WHERE a::text ILIKE '%canary%'`)).To(BeZero())
	},
		Entry("with a tool that is not pinned", "shop/canary", `{}`, "unknown_tool", ""),
		Entry("with a member that the schema lacks", "shop/lookup", `{"order":"1","canary":1}`, "invalid_arguments", "/canary"),
		Entry("with a wrong type", "shop/refund", `{"order":"1","amount":"canary"}`, "invalid_arguments", "/amount"),
		Entry("with arguments that are no object", "shop/lookup", `["canary"]`, "invalid_arguments", ""),
	)

	It("is ended by one denial, whose comment reaches the agent, and is not asked again for a while", func() {
		call := deploy(production)
		Must(sam.Answer(call, schemas.CallOnce))
		Must(robin.AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: schemas.CallDeny, Digest: call.Digest, Comment: "Not on a Friday"}))
		Expect(Failure(owner.Answer(call, schemas.CallOnce))).To(beTooLate())
		Expect(deploy(production)).To(And(be(schemas.CallDenied, "denied_by_person"), HaveField("Comment", "Not on a Friday")))
		site.Clock.Advance(site.Store.Settings.Calls.DenialTTL)
		Expect(deploy(production)).To(be(schemas.CallWaiting))
	})

	It("is decided anew after a rule's denial, whatever reason that rule gives", func() {
		call := deploy(production)
		site.Apply(shopWith(`@id("freeze") @reason("denied_by_person") forbid (principal, action == Action::"ci/deploy", resource);`))
		Expect(deploy(production)).To(And(be(schemas.CallDenied), HaveField("ID", call.ID)))
		site.Apply(shop())
		Expect(deploy(production)).To(be(schemas.CallWaiting))
	})

	It("takes an answer only with its digest, and only from a session", func() {
		call := refund(medium)
		other := call
		other.Digest = refund(large).Digest
		Expect(Failure(sam.Answer(other, schemas.CallOnce))).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict))
		Expect(Failure(tool.Answer(call, schemas.CallOnce))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		apiToken := site.With(Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "Script"})).Token)
		Expect(Failure(apiToken.Answer(call, schemas.CallOnce))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "session_required"))
		Expect(Failure(site.As("pilot").Answer(call, schemas.CallOnce))).To(beHidden())
		Expect(show(call).Answers).To(BeEmpty())
	})

	It("has every refusal of an answer audited with the call and the choice", func() {
		call := refund(large)
		other := call
		other.Digest = refund(medium).Digest
		Expect(sam.Answer(other, schemas.CallOnce)).Error().To(HaveOccurred())
		Expect(sam.Answer(call, schemas.CallSession)).Error().To(HaveOccurred())
		Must(sam.Answer(call, schemas.CallOnce))
		Expect(Failure(robin.Answer(call, schemas.CallDeny))).To(beTooLate())

		entry := func(person *Actor, choice, reason string) OmegaMatcher {
			return And(HaveField("ActorID", person.ID), HaveField("DenyReason", reason), HaveField("Resource.ID", call.ID),
				HaveField("Details.Choice", choice), HaveField("Details.CallDigest", call.Digest))
		}
		Expect(site.Audit("call.answer")).To(ConsistOf(entry(sam, "once", "version_conflict"), entry(sam, "session", "validation_failed"),
			entry(sam, "once", ""), entry(robin, "deny", "invalid_state_transition")))
	})

	It("is seen only by its token, its requester, those who may answer it and owners", func() {
		site.RevokeAll(robin.ID)
		site.Grant(robin.ID, site.ID("General"), schemas.LevelTrigger)
		call := refund(medium)
		for _, reader := range []*Actor{tool, alex, sam, owner} {
			Expect(reader.GetCall(ctx, call.ID)).To(HaveField("ID", call.ID))
			Expect(Must(reader.ListCalls(ctx)).Items).To(HaveLen(1))
		}
		for _, stranger := range []*Actor{robin, site.As("pilot"), site.CallToken(alex, "pilot", "General")} {
			Expect(Failure(stranger.GetCall(ctx, call.ID))).To(beHidden())
			Expect(Must(stranger.ListCalls(ctx)).Items).To(BeEmpty())
		}
		waiting := ContainElement(HaveField("Type", schemas.EventCallWaiting))
		Expect(Must(sam.ListEvents(ctx)).Items).To(waiting)
		Expect(Must(robin.ListEvents(ctx)).Items).NotTo(waiting)
		Expect(site.Count(`events WHERE payload::text LIKE '%"order"%'`)).To(BeZero())
	})

	It("is listed for those who can answer it, while they can", func() {
		answerable := client.Query("answerable", "true")
		first, second := refund(medium), deploy(staging)
		Expect(Must(sam.ListCalls(ctx, answerable)).Items).To(HaveExactElements(HaveField("ID", second.ID), HaveField("ID", first.ID)))
		Expect(Must(sam.ListCalls(ctx, client.Query("tool", "shop/refund"))).Items).To(HaveLen(1))
		Expect(Must(tool.ListCalls(ctx, answerable)).Items).To(BeEmpty())
		Must(robin.Answer(first, schemas.CallOnce))
		Expect(tool.WithdrawCall(ctx, second.ID)).To(be(schemas.CallWithdrawn))
		Expect(Must(sam.ListCalls(ctx, answerable)).Items).To(BeEmpty())
		Expect(Failure(sam.ListCalls(ctx, client.Query("state", "open")))).To(BeInvalid("#query/state", schemas.FindingInvalid))
	})

	It("wakes its caller on another node", func() {
		call, waited := refund(medium), make(chan schemas.Call, 1)
		elsewhere := site.OtherNode().With(tool.Bearer)
		go func() {
			defer GinkgoRecover()
			waited <- Must(elsewhere.GetCall(ctx, call.ID, client.Query("wait", "60")))
		}()
		Consistently(waited).ShouldNot(Receive())
		Must(sam.Answer(call, schemas.CallOnce))
		Eventually(waited, 30*time.Second).Should(Receive(be(schemas.CallApproved)))
	})

	It("expires, and so does an approval that is not used, with or without a worker", func() {
		unanswered, unused := refund(large), refund(medium)
		Must(sam.Answer(unused, schemas.CallOnce))
		site.Clock.Advance(site.Store.Settings.Calls.ApprovalTTL)
		Expect(refund(medium)).To(And(be(schemas.CallWaiting), HaveField("ID", Not(Equal(unused.ID)))))
		Expect(show(unused)).To(be(schemas.CallExpired, "approval_unused"))

		site.Clock.Advance(site.Store.Settings.Calls.MaxWait)
		Expect(show(unanswered)).To(be(schemas.CallExpired))
		Expect(Failure(sam.Answer(unanswered, schemas.CallOnce))).To(beTooLate())
		site.RunJobs()
		Expect(show(unanswered)).To(be(schemas.CallExpired, "unanswered"))
		Expect(site.Count(`jobs WHERE kind = 'call.review'`)).To(BeZero())
	})

	It("is refused while its token has too many waiting", func() {
		site.Store.Settings.Calls.MaxWaiting = 2
		first := refund(medium)
		refund(large)
		Expect(deploy(staging)).To(be(schemas.CallDenied, "too_many_waiting"))
		Must(tool.WithdrawCall(ctx, first.ID))
		Expect(deploy(staging)).To(be(schemas.CallWaiting))
	})

	It("says so while nobody could approve it", func() {
		Expect(owner.RemoveGroupMember(ctx, finance, sam.ID)).To(Succeed())
		call := refund(large)
		Expect(call.Unapprovable).To(BeTrue())
		Must(owner.AddGroupMember(ctx, finance, schemas.MembershipCreate{UserID: robin.ID}))
		site.RunJobs()
		Expect(show(call).Unapprovable).To(BeFalse())
	})

	It("has a receipt that the published keys verify, and one outcome", func() {
		call := refund(medium)
		Expect(Failure(tool.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallSucceeded}))).To(beTooLate())
		Must(sam.Answer(call, schemas.CallOnce))
		var claims schemas.ReceiptClaims
		receipt := Must(jwt.ParseWithClaims(refund(medium).Receipt, &claims, func(*jwt.Token) (any, error) {
			key, err := base64.RawURLEncoding.DecodeString(Must(owner.GetJWKS(ctx)).Keys[0].X)
			return ed25519.PublicKey(key), err
		}, jwt.WithExpirationRequired()))
		Expect(receipt.Header).To(HaveKeyWithValue("typ", schemas.ReceiptType))
		Expect(claims).To(And(HaveField("CallID", call.ID), HaveField("Tool", "shop/refund"), HaveField("Digest", call.Digest),
			HaveField("RequesterID", alex.ID), HaveField("ApproverIDs", Equal([]schemas.ID{sam.ID}))))

		Expect(Failure(alex.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallFailed}))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		Expect(tool.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallFailed})).To(HaveField("Outcome", schemas.CallFailed))
		Expect(Failure(tool.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallSucceeded}))).To(beTooLate())
		Expect(Failure(tool.WithdrawCall(ctx, call.ID))).To(beTooLate())
	})

	It("takes no outcome from the agent if a gateway sent it on", func() {
		var sent calls.Result
		token := calls.Token{Credential: signin.Authenticate(Must(site.Store.Directory.View(ctx)), tool.Bearer)}
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
			sent, err = calls.Make(ctx, u.Authz, token, calls.Input{Tool: "shop/refund", Arguments: []byte(small), Forwarded: true, Quota: site.Store.StoredCalls, Admit: func() error { return nil }})
			return err
		})).To(Succeed())
		Expect(Failure(tool.ReportCall(ctx, sent.ID, schemas.CallResult{Outcome: schemas.CallFailed}))).To(beTooLate())
		Expect(show(sent.CallDecision)).To(HaveField("Outcome", schemas.CallUnknown))
	})

	It("loses its text, and nothing else, after calls.retention", func() {
		call := Must(tool.CreateCall(ctx, schemas.CallCreate{Tool: "shop/refund", Arguments: []byte(small), Note: "A note"}))
		site.Clock.Advance(site.Store.Settings.Calls.Retention)
		Must(retention.Prune(ctx, site.Store))
		Expect(Must(site.SignIn(owner.ID).GetCall(ctx, call.ID))).To(And(be(schemas.CallAllowed),
			HaveField("Digest", call.Digest), HaveField("Arguments", BeNil()), HaveField("Note", "")))
	})
})
