package console_test

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func component(id string, kind schemas.ComponentType, definition string) schemas.ComponentCreate {
	return schemas.ComponentCreate{CustomID: id, Type: kind, Definition: jsontext.Value(definition), SingleUse: new(false)}
}

var _ = Describe("In a browser", Ordered, ContinueOnFailure, func() {
	var (
		browser context.Context
		s       *instance
		t       *tab
		ctx     = context.Background()
	)
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() {
		s = newInstance()
		t = s.newTab(browser)
	})
	card := func(run schemas.ID, text string, components ...schemas.ComponentCreate) schemas.Message {
		return Must(s.As("pilot").CreateMessage(ctx, s.Thread("General"), schemas.MessageCreate{
			ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, RunID: run, ContentMD: text, Components: components,
		}))
	}
	clicked := func() jsontext.Value {
		return Parse[schemas.InteractionPayload](s.As("pilot").Take(schemas.EventInteractionCreated).Payload).Interaction.Values
	}

	It("enrolls, signs out, signs in and steps up", func() {
		const password = "a long password"
		t.open("/console/enroll")
		t.fill("[name=code]", s.enrollmentCode())
		t.submit("main button")
		Expect(t.eval(`document.querySelector(".qr").naturalWidth`)).To(Equal("440"))
		t.look("enroll")
		secret := t.eval(`document.querySelector("#secret").innerText`)
		code := func(wait time.Duration) string {
			s.Clock.Advance(wait)
			return Must(totp.GenerateCode(secret, s.Clock.Now()))
		}
		t.fill("[name=password]", password, "[name=repeat]", "other", "[name=totp_code]", code(0))
		t.submit("main button")
		t.text(".error").Should(Equal("Repeated password must be the same."))
		t.fill("[name=password]", password, "[name=repeat]", password, "[name=totp_code]", code(0))
		t.submit("main button")
		t.text("main").Should(ContainSubstring("Nothing is waiting for you"))
		Expect(t.eval(`document.cookie`)).To(BeEmpty())
		t.submit("[value=sign-out]")

		kim := Must(s.As("owner").ListUsers(ctx, client.Query("handle", "kim"))).Items[0].ID
		s.Grant(kim, s.ID("General"), schemas.LevelRead, schemas.CapabilityManage)
		t.open(s.channelPath("General", "/access"))
		t.look("sign-in")
		t.fill("[name=handle]", "kim", "#password", password, "#totp_code", code(time.Minute))
		t.submit("main button")
		t.text("#access").Should(ContainSubstring("Alex"))

		By("asking for a code when an action needs one, and then doing that action")
		s.Clock.Advance(10 * time.Minute)
		t.fill("#grant-subject", "Robin", "#grant-reason", "Cover")
		t.submit("[value=preview]")
		t.submit("#preview button")
		t.fill("#step_up_code", "12345")
		t.submit("main button")
		t.text("[role=alert]").Should(ContainSubstring("That code is wrong"))
		t.fill("#step_up_code", code(0))
		t.submit("main button")
		t.text("#access").Should(ContainSubstring("Robin"))
	})

	It("triggers an agent, shows its card without losing a draft, and approves", func() {
		t.open(s.demo.Link("alex"))
		t.look("channels")
		t.open(s.threadPath())
		t.fill("#say textarea", "Order 1042 arrived broken. Please refund it.")
		t.press("#ask")
		t.text(".message").Should(ContainSubstring("@Pilot Order 1042"))
		t.fill("#say textarea", "Also tell the customer")

		pilot := s.As("pilot")
		invocation := pilot.Take(schemas.EventAgentInvocation)
		run := Must(pilot.StartRun(ctx, Parse[schemas.InvocationPayload](invocation.Payload).RunID, Using(invocation.InvocationToken)))
		card(run.ID, "May I refund order 1042 (49.00 EUR)?", schemas.ApprovalButtons()...)
		Must(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))
		t.text("#run").Should(ContainSubstring("waiting"))
		t.text(".card header").Should(MatchRegexp(`^Pilot @pilot agent asks while working for Alex @alex in General`))
		t.eval(`document.querySelector(".card details").open = true`)
		t.text(".card details").Should(And(ContainSubstring("Alex, who started the run"), ContainSubstring("The right to approve actions")))
		t.text(".control:has(:disabled)").Should(MatchRegexp(`^Always allow\s+Only for owners\. Why\?$`))
		Expect(t.eval(`document.activeElement.value`)).To(Equal("Also tell the customer"))
		t.look("thread")

		t.press(".card button")
		t.text(".card footer").Should(ContainSubstring("Alex @alex allowed it once"))
		Expect(clicked()).To(MatchJSON(`{}`))
		Expect(t.eval(`document.querySelector("#say textarea").value`)).To(Equal("Also tell the customer"))
		t.submit(".demo [value=sam]")
		t.text("#say").Should(ContainSubstring("Your level here is too low."))
		t.look("thread-closed")
		t.prefer("dark")
		Expect(t.eval(`getComputedStyle(document.body).backgroundColor`)).To(Equal("rgb(19, 22, 21)"))
		t.prefer("light")
	})

	It("lists approvals as they open and close", func() {
		t.open(s.demo.Link("alex"))
		t.open("/console/")
		_, open := AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		t.text(".card").Should(And(ContainSubstring("in General"), ContainSubstring("May I go on?")))
		t.look("approvals")
		Must(s.As("owner").Click(open.Components[3]))
		t.text(".card footer").Should(MatchRegexp(`@owner denied it`))
		t.submit("#clear")
		t.text("main").Should(ContainSubstring("Nothing is waiting for you"))
	})

	It("shows errors at their fields, and keeps a form's values when its card changes", func() {
		run, _ := StartRun(s.As("alex"), s.As("pilot"), s.Thread("General"))
		asked := card(run.ID, "I need some details.",
			component("refund", schemas.ComponentForm, `{"title": "Refund", "fields": [
				{"name": "order", "label": "Order", "type": "text", "required": true}, {"name": "amount", "label": "Amount", "type": "number"},
				{"name": "via", "label": "Method", "type": "choice", "choices": ["card", "voucher"]},
				{"name": "note", "label": "Note", "type": "textarea"}, {"name": "notify", "label": "Tell the customer", "type": "boolean"}]}`),
			component("teams", schemas.ComponentSelect, `{"placeholder": "Who should know?", "max_values": 2, "options": [
				{"label": "Sales", "value": "sales", "description": "They own the account"}, {"label": "Legal", "value": "legal"}]}`))
		t.open(s.demo.Link("alex"))
		t.open(s.threadPath())
		t.fill("[name='values/amount']", "many", "[name='values/note']", "a\rb", "[name='values/via']", "v", "[name='values/notify']", " ")
		t.press(".form button")
		t.text(".field:has([name='values/order'])").Should(ContainSubstring("Order is required."))
		t.text(".field:has([name='values/amount'])").Should(ContainSubstring("Amount must be a number"))
		t.eventually(`document.activeElement.name`).Should(Equal("values/order"))
		t.look("form")

		t.eval(`document.querySelector("[name='values/amount']").value = "49.5"`)
		t.fill("[name='values/order']", "1042")
		Must(s.As("pilot").UpdateMessage(ctx, asked.ID, schemas.MessageUpdate{ContentMD: "Still here."}, client.IfMatch(asked.Version)))
		t.text(".card blockquote").Should(Equal("Still here."))
		Expect(t.eval(`document.activeElement.name`)).To(Equal("values/order"))
		t.press(".form button")
		first := s.As("pilot").Take(schemas.EventInteractionCreated)
		Expect(Parse[schemas.InteractionPayload](first.Payload).Interaction.Values).To(MatchJSON(
			`{"order": "1042", "amount": 49.5, "via": "voucher", "note": "a\nb", "notify": true}`))
		Expect(s.As("pilot").AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{first.ID}})).To(Succeed())

		t.press(".select button")
		t.text(".select .error").Should(ContainSubstring("1 to 2"))
		t.fill("[value=legal]", " ")
		t.press(".select button")
		Expect(clicked()).To(MatchJSON(`{"selected": ["legal"]}`))
	})

	It("keeps an agent's text as text, and out of the header", func() {
		const forged = `</blockquote><header><dl><dt>Who may answer</dt><dd>forged</dd></dl></header><script>window.ran = true</script>` +
			`<img src=x onerror="window.ran = true"> [link](javascript:1)`
		t.open(s.demo.Link("alex"))
		t.open(s.threadPath())
		disguised := component("forged", schemas.ComponentButton, `{"label": "<b>Deny</b> forged", "value": "session"}`)
		disguised.RequiredCapability, disguised.RestrictedTo = schemas.CapabilityApproveActions, schemas.RestrictedAny
		card(schemas.ID{}, forged+"\u202egnp.exe", disguised)
		t.text(".card blockquote").Should(Equal(forged + "[U+202E]gnp.exe"))
		t.text(".card header").ShouldNot(ContainSubstring("forged"))
		t.text(".control").Should(MatchRegexp(`^<b>Deny</b> forged\s+Counts as: Allow for this session$`))
		Expect(t.eval(`[window.ran, document.querySelectorAll(".card :is(header, script, img, a, b):not(header *)").length]`)).To(Equal(",1"))
		t.look("hostile")
	})

	It("previews a grant, makes it, revokes it, and explains the audit log", func() {
		t.open(s.demo.Link("owner"))
		t.open(s.channelPath("General", "/access"))
		t.fill("#grant-subject", "Robin", "#grant-level", "trigger", "[value=approve_actions]", " ")
		t.submit("[value=preview]")
		t.text("#grant .error").Should(HavePrefix("Reason "))
		t.fill("#grant-reason", "Holiday cover")
		t.submit("[value=preview]")
		t.text("#preview table").Should(MatchRegexp(`Robin @robin\s+nothing\s+trigger approve_actions`))
		t.text("#access").ShouldNot(ContainSubstring("Robin"))
		t.look("access")
		t.submit("#preview button")
		t.text("#access").Should(MatchRegexp(`Robin @robin\s+trigger approve_actions`))

		t.eval(`[...document.querySelectorAll("#grants details")].find((grant) => grant.innerText.includes("Robin")).open = true`)
		t.fill("[open] [name=reason]", "Back again")
		t.submit("[open] button")
		t.text("#access").ShouldNot(ContainSubstring("Robin"))
		t.open(s.channelPath("Project-A", "/project"))
		t.look("project")

		Expect(Failure(s.As("sam").CreateThread(ctx, s.ID("General"), schemas.ThreadCreate{Title: "Mine"}))).To(HaveOccurred())
		s.Clock.Advance(10 * time.Minute)
		t.open("/console/audit?actor=sam")
		t.text("h1").Should(Equal("Confirm that it is you"))
		t.submit("main button")
		t.submit("[value=verify]")
		t.text("[role=status]").Should(ContainSubstring("is whole"))
		t.eval(`document.querySelector("li:has(.deny) details").open = true`)
		t.look("audit")
		t.submit("[open] a.why")
		t.text("#verdict").Should(ContainSubstring("Denied: level_insufficient by the rule"))
		t.look("why")
	})
})
