package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

const orderForm = `{"title": "Refund", "fields": [{"name": "order", "label": "Order", "type": "text"}]}`

func at(id schemas.ID) string { return "#m-" + id.String() }

var _ = Describe("Deciding in a browser", Ordered, ContinueOnFailure, func() {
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
	enter := func(person, path string) { t.open(s.demo.Link(person) + "&next=" + path) }

	It("holds the call of an SDK agent in its thread until Finance allows it with the keyboard", func() {
		s.openShop()
		serving, stop := context.WithCancel(ctx)
		done := make(chan error)
		go func() {
			done <- agent.Agent{
				Client: client.New(t.url, s.As("pilot").Bearer), Log: slog.New(slog.DiscardHandler),
				Handle: func(ctx context.Context, run *agent.Run) error {
					decision, err := run.Call(ctx, schemas.CallCreate{
						Tool: "shop/refund", Arguments: []byte(largeRefund), Note: "The customer sent a photo of the damage.",
					}, client.CallTrace{})
					if err != nil {
						return err
					}
					return run.Reply(ctx, "The refund was "+string(decision.State))
				},
			}.Serve(serving)
		}()
		DeferCleanup(func() {
			stop()
			Eventually(done).WithTimeout(time.Minute).Should(Receive())
		})

		enter("alex", s.threadPath())
		t.fill("#say textarea", "Order 1042 arrived broken. Please refund it.")
		t.press("#ask")
		t.text(".call").Should(MatchRegexp(`(?s)Pilot.*for Alex.*in General.*shop/refund.*amount\s+740\.50\s+order\s+1042.*own note.*Someone else from Finance`))
		enter("sam", s.threadPath())
		t.look("call")

		t.eval(`document.querySelector(".call .permalink").focus()`)
		t.do(chromedp.KeyEvent("\tFine\r"))
		Expect(s.Count("call_answers")).To(BeZero(), "Enter in the comment is no answer")
		t.do(chromedp.KeyEvent("\t\r"))
		t.text("#posts").Should(MatchRegexp(`(?s)Allowed.*Sam @sam allowed it once.*Fine.*The refund was allowed`))
		Expect(t.eval(`document.activeElement.className`)).To(Equal("card call"))
		t.look("call-allowed")
	})

	It("shows every argument in full, as text and with nothing hidden", func() {
		call := s.openMailer().Call("mail/send", `{"to": "a\u200db\u202e\u3164\u00a0[U+0041]\r", "<b>": "</q><img src=x>", "n": 12345678901234567890.10,
			"cc": [{"name": "", "tags": []}, null, "null"], "long": "`+strings.Repeat("word", 200)+`END",
			"deep": `+strings.Repeat(`{"a":`, 20)+`"bottom"`+strings.Repeat("}", 20)+`}`)
		enter("alex", callPath(call))
		t.text(".arguments").Should(And(
			ContainSubstring("a[U+200D]b[U+202E][U+3164][U+00A0][U+0041][U+000D]"), MatchRegexp(`<b>\s+</q><img src=x>`),
			ContainSubstring("12345678901234567890.10"), ContainSubstring("an empty list"), ContainSubstring(strings.Repeat("word", 200)+"END"),
			MatchRegexp(`urgent\s+false default`)))
		Expect(t.eval(`[...document.querySelectorAll("mark")].map((mark) => mark.innerText)`)).To(Equal("[U+200D],[U+202E][U+3164][U+00A0],[U+000D]"))
		Expect(t.eval(`document.querySelectorAll(".card :is(b, img)").length`)).To(Equal("0"))
		t.do(chromedp.EmulateViewport(360, 600))
		Expect(t.eval(`const box = document.querySelector(".arguments"); [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]`)).To(Equal("0,0"))
		t.look("arguments")
	})

	DescribeTable("gives a second tap nothing to approve", func(width int64, ask func() func(), table string) {
		another := ask()
		another()
		another()
		t.do(chromedp.EmulateViewport(width, 600))
		enter("alex", "/console/")
		x, y := t.centre(".card button.primary")
		place := t.eval(`document.querySelector(".card button.primary").getBoundingClientRect().top`)
		t.do(chromedp.MouseClickXY(x, y))
		t.text(".card footer").Should(ContainSubstring("Alex @alex allowed it once"))
		another()
		t.eventually(`document.querySelectorAll(".card").length`).Should(Equal("3"))
		Expect(t.eval(`const under = document.elementFromPoint(%v, %v); [under.innerText, under.matches(":disabled"), under.getBoundingClientRect().top]`, x, y)).
			To(Equal("Allow once,true," + place))
		t.do(chromedp.MouseClickXY(x, y))
		t.text("#count").Should(Equal("2 open"))
		Expect(s.Count(table)).To(Equal(1))
		t.look("answered-" + table)
	},
		Entry("of cards", int64(900), func() func() {
			run, _ := StartRun(s.As("alex"), s.As("pilot"), s.Thread("General"))
			return func() { s.As("pilot").PostCard(s.Thread("General"), run.ID) }
		}, "interactions"),
		Entry("of calls, on a phone", int64(360), func() func() {
			caller, n := s.openMailer(), 0
			return func() { n++; caller.Call("mail/send", fmt.Sprintf(`{"n": %d}`, n)) }
		}, "call_answers"),
	)

	It("keeps what was typed through other answers, newer cards and the end of the session", func() {
		run, _ := StartRun(s.As("alex"), s.As("pilot"), s.Thread("General"))
		post := func(components ...schemas.ComponentCreate) schemas.Message {
			return s.As("pilot").PostCard(s.Thread("General"), run.ID, components...)
		}
		form, approval := post(component("form", schemas.ComponentForm, orderForm)), post()
		order := at(form.ID) + " [name='values/order']"
		typed := func() AsyncAssertion { return t.eventually(`document.querySelector(%q).value`, order) }
		enter("alex", "/console/")
		t.fill(order, "1042")
		t.press(at(approval.ID) + " button")
		for range 10 {
			post()
		}
		t.eventually(`document.querySelectorAll(".card").length`).Should(Equal("12"))
		typed().Should(Equal("1042"))

		t.open(s.threadPath())
		t.fill("#say textarea", "Not lost")
		t.eval(`fetch("/console/sign-out", {method: "POST", body: new URLSearchParams({do: "sign-out"})}).then(() => document.querySelector("#post").click())`)
		t.text("[role=status]").Should(ContainSubstring("You are signed out, so your message or answer was not sent."))
		t.look("signed-out")
		enter("owner", s.threadPath())
		typed().Should(BeEmpty())
		enter("alex", s.threadPath())
		typed().Should(Equal("1042"))
		t.press("#post")
		t.text("#posts").Should(ContainSubstring("Not lost"))
		t.open(s.threadPath())
		Expect(t.eval(`document.querySelector("#say textarea").value`)).To(BeEmpty())
	})

	It("asks for a step-up where a rule wants one, and then gives the answer", func() {
		call := s.openMailer(`@id("confirm") @reason("step_up_required") @outcome("step_up_required")
			forbid (principal, action == Action::"call.answer", resource) when { context has call.choice && context.call.choice == "once" }
			unless { context has step_up_age && context.step_up_age <= context.step_up_max_age };`).Call("mail/send", `{}`)
		enter("alex", "/console/")
		s.Clock.Advance(10 * time.Minute)
		t.open("/console/")
		t.submit(".call button")
		t.text("h1").Should(Equal("Confirm that it is you"))
		t.submit("main button")
		t.text(at(call.ID) + " footer").Should(MatchRegexp(`(?s)Approved.*Alex @alex allowed it once`))
	})

	It("takes a form and a select to an agent that uses the Go client, and shows its response", func() {
		pilot, thread := client.New(t.url, s.As("pilot").Bearer), s.Thread("General")
		run, _ := StartRun(s.As("alex"), s.As("pilot"), thread)
		// ask has the agent wait on a card, lets the person answer it, and returns the values with which the run resumes.
		ask := func(c schemas.ComponentCreate, answer func(card string)) string {
			card := s.As("pilot").PostCard(thread, run.ID, c)
			Must(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{MessageID: card.ID}))
			selector := at(card.ID)
			t.text(selector).Should(ContainSubstring("Open"))
			answer(selector)
			event := Must(pilot.PollInbox(ctx, client.Query("wait", "20"))).Items[0]
			Must(pilot.ResumeRun(ctx, run.ID, Using(event.InvocationToken)))
			click := Parse[schemas.InteractionPayload](event.Payload).Interaction
			Must(pilot.RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{
				State: schemas.InteractionAcknowledged, Response: &schemas.InteractionResponse{Text: "Noted"},
			}))
			t.text(at(card.ID) + " footer").Should(MatchRegexp(`Alex @alex sent an answer .* The agent tells you: Noted`))
			return string(click.Values)
		}
		enter("alex", s.threadPath())
		form := component("form", schemas.ComponentForm, orderForm)
		form.SingleUse = new(true)
		Expect(ask(form, func(card string) { t.fill(card+" [name='values/order']", "1042\r") })).To(MatchJSON(`{"order": "1042"}`))
		Expect(ask(component("via", schemas.ComponentSelect, `{"options": [{"label": "Card", "value": "card"}, {"label": "Voucher", "value": "voucher"}]}`),
			func(card string) {
				t.press(card + " button")
				t.text(card + " .error").Should(Equal("Your choice must be 1 of the options."))
				t.fill(card+" [value=voucher]", " ")
				t.press(card + " button")
			})).To(MatchJSON(`{"selected": ["voucher"]}`))
		t.look("sent")
	})
})
