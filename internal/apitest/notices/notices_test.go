package notices_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/internal/smtptest"
	"example.com/assent/schemas"
)

func TestNotices(t *testing.T) {
	SetDefaultEventuallyTimeout(time.Minute)
	RunSuite(t, "Notices")
}

var (
	ctx                           = context.Background()
	site                          *Site
	mailbox                       *smtptest.Server
	owner, alex, sam, robin, tool *Actor
)

// Alex works with Pilot in General. Sam of Finance and Robin may approve there too, and all three have an address.
var _ = BeforeEach(func() {
	mailbox = smtptest.Start(GinkgoTB())
	site = New(func(s *settings.Settings) {
		s.PublicURL, s.Webhook.AllowedHosts = "https://assent.example.com", []string{"127.0.0.1"}
		s.Notify = settings.Notify{SMTPURL: mailbox.URL, From: "assent@example.com", EmailDelay: time.Millisecond}
	})
	site.Apply(Must(engine.ReadFolder(shop.Folder)))
	site.Exec(`UPDATE principals SET email = handle || '@example.com' WHERE handle IN ('alex', 'sam', 'robin')`)
	owner, alex, sam, robin = site.As("owner"), site.As("alex"), site.As("sam"), site.As("robin")
	Must(owner.AddGroupMember(ctx, Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Finance"})).ID, schemas.MembershipCreate{UserID: sam.ID}))
	for _, approver := range []*Actor{sam, robin} {
		site.Grant(approver.ID, site.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
	}
	tool = site.CallToken(alex, "pilot", "General")
})

func largeRefund(order string) schemas.CallDecision {
	return tool.Call("shop/refund", `{"order":"`+order+`","amount":900}`)
}

// awaitSending waits until the workers have sent all that there is to send.
func awaitSending() {
	GinkgoHelper()
	Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
	Eventually(site.Count).WithArguments(`notice_cursor, event_log WHERE seq < head OR EXISTS (SELECT FROM notices)`).Should(BeZero())
}

func emails() (all []smtptest.Message) {
	GinkgoHelper()
	for awaitSending(); len(mailbox.Messages) > 0; {
		all = append(all, <-mailbox.Messages)
	}
	return all
}

func to(handle string) OmegaMatcher { return HaveField("To", handle+"@example.com") }

var _ = Describe("E-mail", func() {
	It("goes to those whose approval would clear a need, with names and a link but no argument", func() {
		site.StartWorker()
		call := largeRefund("canary")
		Expect(emails()).To(HaveExactElements(And(to("sam"), HaveField("Text", And(
			ContainSubstring("Pilot wants to use shop/refund for Alex in Support/General."), ContainSubstring(call.ExpiresAt.UTC().Format("15:04 MST")),
			ContainSubstring("https://assent.example.com/console/calls/"+call.ID.String()), Not(ContainSubstring("canary")))))))
	})

	It("goes to all who may approve where no single one would do", func() {
		site.StartWorker()
		tool.Call("ci/deploy", `{"environment":"production"}`)
		Expect(emails()).To(ConsistOf(to("alex"), to("sam"), to("robin")))
	})

	It("tells of a card those who could click it, without its text", func() {
		site.RevokeAll(robin.ID)
		site.StartWorker()
		run, card := AskApproval(alex, site.As("pilot"), site.Thread("General"))
		sent := emails()
		Expect(sent).To(ConsistOf(to("alex")), "the usual buttons are for the one who started the run")
		Expect(sent[0].Text).To(And(ContainSubstring("Pilot asks a question for Alex"), ContainSubstring("/console/cards/"+card.ID.String())))
		Expect(sent[0].Text).NotTo(ContainSubstring(card.ContentMD))

		forAnyApprover := schemas.ApprovalButtons()[0]
		forAnyApprover.RestrictedTo = schemas.RestrictedAny
		site.As("pilot").PostCard(run.ThreadID, run.ID, forAnyApprover)
		Expect(emails()).To(ConsistOf(to("alex"), to("sam")))
	})

	It("is one for a burst, without what was answered or withdrawn meanwhile", func() {
		site.Store.Settings.Notify.EmailDelay = time.Hour
		site.StartWorker()
		answered := largeRefund("1")
		for _, order := range []string{"2", "3", "4"} {
			largeRefund(order)
		}
		Eventually(site.Count).WithArguments("notices").Should(Equal(4))
		Must(sam.Answer(answered, schemas.CallOnce))
		Eventually(site.Count).WithArguments("notices").Should(Equal(3))
		site.Clock.Advance(time.Hour)
		sent := emails()
		Expect(sent).To(HaveLen(1))
		Expect(sent[0].Header.Get("Subject")).To(HavePrefix("3 requests"))
		Expect(sent[0].Text).NotTo(ContainSubstring(answered.ID.String()))
	})
})

// posted is a request to a notifier.
type posted struct {
	header http.Header
	body   []byte
}

// notifier adds one to General whose receiver gives these answers in turn, and then 200.
func notifier(kind schemas.NotifierKind, answers ...http.HandlerFunc) (schemas.Notifier, <-chan posted) {
	arrivals, next := make(chan posted, 100), atomic.Int32{}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrivals <- posted{r.Header, body}
		if i := int(next.Add(1)) - 1; i < len(answers) {
			answers[i](w, r)
		}
	}))
	DeferCleanup(receiver.Close)
	return Must(owner.CreateNotifier(ctx, site.ID("General"), schemas.NotifierCreate{Kind: kind, URL: receiver.URL + "/a-secret-path"})), arrivals
}

func status(code int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

func next(arrivals <-chan posted) (p posted) {
	GinkgoHelper()
	Eventually(arrivals).Should(Receive(&p))
	return p
}

func verify(p posted, secret string) error {
	return Must(standardwebhooks.NewWebhook(secret)).Verify(p.body, p.header)
}

var _ = Describe("A notifier", func() {
	It("is an owner's to add, for an allowed host, and never shows its URL again", func() {
		body := schemas.NotifierCreate{Kind: schemas.NotifierSlack, URL: "https://hooks.example.com/x"}
		Expect(Failure(alex.CreateNotifier(ctx, site.ID("General"), body))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "owner_only"))
		Expect(Failure(owner.CreateNotifier(ctx, site.ID("General"), body))).To(BeInvalid("/url", schemas.FindingInvalid))
		added, _ := notifier(schemas.NotifierSlack)
		Expect(Must(owner.ListNotifiers(ctx)).Items).To(HaveExactElements(added))
		Expect(site.Count(`notifiers n WHERE n::text LIKE '%secret-path%'`)).To(BeZero())
		Expect(owner.DeleteNotifier(ctx, added.ID)).To(Succeed())
		Expect(Must(owner.ListNotifiers(ctx)).Items).To(BeEmpty())
	})

	It("gets the start and the end, signed, and after a rotation with both secrets for a while", func() {
		added, arrivals := notifier(schemas.NotifierWebhook)
		rotated := Must(owner.RotateNotifierSecret(ctx, added.ID))
		site.StartWorker()
		call := largeRefund("canary")
		requested := next(arrivals)
		Expect(verify(requested, added.Secret)).To(Succeed())
		Expect(verify(requested, rotated.Secret)).To(Succeed())
		Expect(Parse[schemas.Notice](requested.body)).To(And(HaveField("Type", schemas.NoticeRequested), HaveField("Data.ID", call.ID), HaveField("Data.Tool", "shop/refund")))
		Expect(string(requested.body)).NotTo(ContainSubstring("canary"))

		awaitSending()
		site.Clock.Advance(site.Store.Settings.Webhook.SecretOverlap)
		ended := next(arrivals)
		Expect(Parse[schemas.Notice](ended.body)).To(And(HaveField("Type", schemas.NoticeEnded), HaveField("Data.State", "expired")))
		Expect(verify(ended, rotated.Secret)).To(Succeed())
		Expect(verify(ended, added.Secret)).NotTo(Succeed())
	})

	It("is tried again no sooner than Retry-After, under the same ID, and shows its failure meanwhile", func() {
		_, arrivals := notifier(schemas.NotifierWebhook, status(http.StatusTooManyRequests, "600"))
		site.StartWorker()
		largeRefund("1")
		first := next(arrivals)
		failure := func() string { return Must(owner.ListNotifiers(ctx)).Items[0].LastFailure }
		Eventually(failure).Should(Equal("refused 429"))
		largeRefund("2")
		site.Clock.Advance(9 * time.Minute)
		Consistently(arrivals, time.Second).ShouldNot(Receive())
		site.Clock.Advance(time.Minute)
		Expect(next(arrivals).header.Get("Webhook-Id")).To(Equal(first.header.Get("Webhook-Id")))
		Eventually(failure).Should(BeEmpty())
		Expect(string(site.Log.Contents())).NotTo(ContainSubstring("secret-path"))
	})

	It("is disabled by 410", func() {
		_, arrivals := notifier(schemas.NotifierSlack, status(http.StatusGone, ""))
		site.StartWorker()
		largeRefund("1")
		awaitSending()
		largeRefund("2")
		awaitSending()
		Expect(arrivals).To(HaveLen(1))
		Expect(Must(owner.ListNotifiers(ctx)).Items[0].DisabledAt).NotTo(BeZero())
	})

	It("keeps names as text in Slack", func() {
		Must(owner.UpdateAgent(ctx, site.ID("pilot"), schemas.AgentUpdate{DisplayName: new("<!channel> *A&B*")}))
		_, arrivals := notifier(schemas.NotifierSlack)
		site.StartWorker()
		call := largeRefund("1")
		Expect(next(arrivals).body).To(MatchJSON(`{"text": "An agent waits for an answer", "blocks": [
			{"type": "section", "text": {"type": "plain_text", "emoji": false,
				"text": "&lt;!channel&gt; *A&amp;B* wants to use shop/refund for Alex in Support/General."}},
			{"type": "section", "text": {"type": "mrkdwn",
				"text": "<` + call.URL + `|Open it in Assent>. It waits until ` + call.ExpiresAt.UTC().Format("2 Jan 2006, 15:04") + ` UTC."}}]}`))
	})
})

var _ = Describe("An agent's webhook", func() {
	var arrivals chan posted
	set := func(answer http.HandlerFunc) string {
		arrivals = make(chan posted, 100)
		seen := arrivals
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			seen <- posted{r.Header, body}
			answer(w, r)
		}))
		DeferCleanup(receiver.Close)
		return Must(owner.PutWebhook(ctx, site.ID("pilot"), schemas.WebhookUpdate{URL: receiver.URL})).Secret
	}
	trigger := func() { alex.Say(site.Thread("General"), Mention(site.ID("pilot"))) }

	It("is signed with the previous secret too, and waits for Retry-After", func() {
		previous, current := set(nil), set(status(http.StatusServiceUnavailable, "600"))
		site.StartWorker()
		trigger()
		first := next(arrivals)
		Expect(verify(first, previous)).To(Succeed())
		Expect(verify(first, current)).To(Succeed())
		Eventually(site.Count).WithArguments(`deliveries WHERE failures = 1 AND due_at > now() + interval '9 minutes'`).Should(Equal(1))
	})

	It("is removed by 410, and its events wait in the inbox", func() {
		set(status(http.StatusGone, ""))
		site.StartWorker()
		trigger()
		Eventually(site.As("pilot").Poll).Should(ContainElement(HaveField("Type", schemas.EventAgentInvocation)))
		Expect(site.Audit("agent.update")).To(ContainElement(HaveField("Details.Op", "webhook_gone")))
	})
})
