package console_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

const largeRefund = `{"order": "1042", "amount": 740.50}`

// openShop applies the example's rules on calls, lets Sam approve for Finance, and returns the holder
// of Alex's call token.
func (s *instance) openShop() *Actor {
	ctx, owner := context.Background(), s.As("owner")
	finance := Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Finance"}))
	Must(owner.AddGroupMember(ctx, finance.ID, schemas.MembershipCreate{UserID: s.ID("sam")}))
	s.Grant(s.ID("sam"), s.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
	s.Apply(Must(engine.ReadFolder(shop.Folder)))
	return s.CallToken(s.As("alex"), "pilot", "General")
}

// openMailer pins one tool, mail/send, that takes anything.
func (s *instance) openMailer(rules ...string) *Actor {
	s.Apply(Must(engine.ReadFolder(fstest.MapFS{
		"policy.yaml": {Data: []byte("extends: builtin\n")},
		"rules.cedar": {Data: []byte(strings.Join(rules, "\n"))},
		"tools/mail.json": {Data: []byte(`{"tools": [{"name": "send", "description": "Send a letter.", "inputSchema": {
			"type": "object", "additionalProperties": true, "properties": {"urgent": {"type": "boolean", "default": false}}}}]}`)},
	})))
	return s.CallToken(s.As("alex"), "pilot", "General")
}

func callPath(call schemas.CallDecision) string { return "/console/calls/" + call.ID.String() }

// answerCall sends the form that the call's page gives a person.
func (s *instance) answerCall(person string, call schemas.CallDecision, choice string) answer {
	form := s.send(person, callPath(call), nil).hidden(call.ID.String())
	form.Set("choice", choice)
	return s.send(person, callPath(call), form)
}

// link returns the address of the link with that text.
func (a answer) link(text string) string {
	GinkgoHelper()
	found := regexp.MustCompile(`href="([^"]+)">` + text).FindStringSubmatch(a.Body)
	Expect(found).NotTo(BeNil(), "the page has no link "+text)
	return html.UnescapeString(found[1])
}

var _ = Describe("A call in the console", func() {
	var s *instance
	ctx := context.Background()
	BeforeEach(func() { s = newInstance() })

	It("waits with the cards, says what it needs, and counts a double click once", func() {
		agent := s.openShop()
		call := agent.Call("shop/refund", largeRefund)
		AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		Expect(s.send("alex", "/console/", nil)).To(show(http.StatusOK,
			"May I go on?", "shop/refund", "Pay money back for an order.", "740.50", "Still needed: <strong>Someone else from Finance"))
		Expect(s.answerCall("alex", call, "once")).To(redirectTo(callPath(call)))
		Expect(s.send("alex", callPath(call), nil)).To(show(http.StatusOK, "allowed it once", "Someone else from Finance"))
		for range 2 {
			Expect(s.answerCall("sam", call, "once")).To(redirectTo(callPath(call)))
		}
		Expect(s.Count("call_answers")).To(Equal(2))
		Expect(s.answerCall("owner", call, "deny")).To(show(http.StatusConflict, "came too late", ">Approved<", "@sam"))
		Expect(agent.Call("shop/refund", largeRefund).State).To(Equal(schemas.CallAllowed))
		Must(agent.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallFailed}))
		Expect(s.send("sam", callPath(call), nil)).To(show(http.StatusOK, ">Allowed<", "<strong>failed"))
	})

	It("is reached by its link through the sign-in, by those who may see it", func() {
		call := s.openShop().Call("shop/refund", largeRefund)
		path := Must(url.Parse(call.URL)).Path
		Expect(s.send("", path, nil)).To(redirectTo("/console/sign-in?next=" + url.QueryEscape(callPath(call))))
		hidden := s.send("robin", path, nil)
		Expect(hidden).To(show(http.StatusNotFound, "not for you to see"))
		Expect(hidden.Body).NotTo(ContainSubstring("refund"))
	})

	It("says when it has expired, was withdrawn or has an approval that no longer counts", func() {
		agent := s.openShop()
		deploy := agent.Call("ci/deploy", `{"environment": "production"}`)
		refund := agent.Call("shop/refund", largeRefund)
		Must(s.As("sam").Answer(deploy, schemas.CallOnce))
		s.RevokeAll(s.ID("sam"))
		s.RunJobs()
		Expect(s.send("alex", callPath(deploy), nil)).To(show(http.StatusOK, "That no longer counts", "Nobody who may answer now"))
		Must(agent.WithdrawCall(ctx, deploy.ID))
		Expect(s.send("alex", callPath(deploy), nil)).To(show(http.StatusOK, ">Withdrawn<"))
		s.Exec(`UPDATE calls SET expires_at = $2 WHERE id = $1`, refund.ID, s.Clock.In(-time.Second))
		Expect(s.send("alex", callPath(refund), nil)).To(show(http.StatusOK, ">Expired<"))
	})

	It("stands in its run's thread, on the page of its time", func() {
		s.openShop()
		run, token := StartRun(s.As("alex"), s.As("pilot"), s.Thread("General"))
		agent := s.With(Must(s.As("pilot").CreateRunCallToken(ctx, run.ID, schemas.TokenRenewal{InvocationToken: token})).Token)
		agent.Call("shop/refund", `{"order": "early", "amount": 600}`)
		for i := range 50 {
			s.As("alex").Say(s.Thread("General"), fmt.Sprintf("Line %d.", i+1))
			if i == 48 {
				agent.Call("shop/refund", `{"order": "late", "amount": 600}`)
			}
		}
		end := s.send("sam", s.threadPath(), nil)
		Expect(end.Body).To(And(MatchRegexp(`(?s)Line 49\..*>late<.*Line 50\.`), Not(ContainSubstring(">early<"))))
		Expect(s.send("sam", end.link("Earlier messages"), nil).Body).To(And(ContainSubstring(">early<"), Not(ContainSubstring(">late<"))))
	})

	It("leads to older ones, and does not say that nothing waits when those are gone", func() {
		agent := s.openMailer()
		oldest := agent.Call("mail/send", `{"to": "oldest"}`)
		for i := range 10 {
			agent.Call("mail/send", fmt.Sprintf(`{"to": %d}`, i))
		}
		older := s.send("alex", "/console/", nil).link("Older cards and calls")
		Expect(s.send("alex", older, nil)).To(show(http.StatusOK, ">oldest<"))
		Must(s.As("alex").Answer(oldest, schemas.CallDeny))
		Expect(s.send("alex", older, nil)).To(show(http.StatusOK, "Nothing older is waiting.", "Newest cards and calls"))
	})
})
