package console_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func cardPath(card schemas.Message) string { return "/console/cards/" + card.ID.String() }

var _ = Describe("A card that was shown", func() {
	var (
		s    *instance
		run  schemas.Run
		card schemas.Message
		ctx  = context.Background()
	)
	BeforeEach(func() {
		s = newInstance()
		run, card = AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
	})

	DescribeTable("stays, and says what became of it", func(happen func(), texts ...string) {
		late := s.send("owner", "/console/", nil).hidden(card.Components[0].ID.String())
		happen()
		Expect(s.send("owner", "/console/", nil)).To(show(http.StatusOK, "Nothing is waiting for you"))
		approvals := "/console/?shown=" + card.ID.String()
		for _, path := range []string{approvals, cardPath(card), s.threadPath()} {
			Expect(s.send("owner", path, nil)).To(show(http.StatusOK, append(texts, `href="`+cardPath(card))...), path)
		}
		refused := s.send("owner", approvals, late)
		Expect(refused.Status).To(BeNumerically(">=", http.StatusBadRequest))
		Expect(refused).To(show(refused.Status, append(texts, "came too late")...))
	},
		Entry("answered", func() { Must(s.As("alex").Click(card.Components[3])) }, ">Answered<", "@alex", "denied it"),
		Entry("expired", func() { s.Exec(`UPDATE components SET expires_at = $1`, s.Clock.In(-time.Second)) }, ">Expired<"),
		Entry("cancelled", func() { Must(s.As("alex").CancelRun(ctx, run.ID)) }, ">Cancelled<"),
		Entry("replied to", func() { s.As("alex").Say(s.Thread("General"), Mention(s.ID("pilot"))+" wait") }, "replied with a message"),
		Entry("deleted", func() { Expect(s.As("pilot").DeleteMessage(ctx, card.ID, client.IfMatch(card.Version))).To(Succeed()) }, ">Deleted<"),
		Entry("voided", func() {
			Must(s.As("alex").Click(card.Components[0]))
			Must(s.As("owner").DisableUser(ctx, s.ID("alex"), schemas.ReasonBody{Reason: "Left"}))
			s.As("pilot").Poll()
		}, ">No effect<", "That does not count."),
		Entry("rejected", func() {
			click := Must(s.As("alex").Click(card.Components[0]))
			Must(s.As("pilot").RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{State: schemas.InteractionRejected}))
		}, ">No effect<", "The agent rejected it."),
	)

	It("keeps the agent's response and a reusable form's answer to the person who gave it", func() {
		click := Must(s.As("alex").Click(card.Components[0]))
		Must(s.As("pilot").RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{
			State: schemas.InteractionAcknowledged, Response: &schemas.InteractionResponse{Text: "Between us"},
		}))
		again := s.As("pilot").PostCard(s.Thread("General"), run.ID, component("again", schemas.ComponentButton, `{"label": "Again", "value": "x"}`))
		Must(s.As("alex").Click(again.Components[0]))
		Expect(s.send("alex", s.threadPath(), nil)).To(show(http.StatusOK, "Between us", "pressed"))
		other := s.send("sam", s.threadPath(), nil)
		Expect(other).To(show(http.StatusOK, "allowed it once"))
		Expect(other.Body).NotTo(Or(ContainSubstring("Between us"), ContainSubstring("pressed")))
	})

	It("is not shown to someone who may not read it", func() {
		hidden := s.send("robin", "/console/?shown="+card.ID.String(), nil)
		Expect(hidden).To(show(http.StatusOK, "You may no longer see this."))
		Expect(hidden.Body).NotTo(ContainSubstring(card.ContentMD))
		for _, path := range []string{cardPath(card), "/console/cards/nonsense"} {
			Expect(s.send("robin", path, nil)).To(show(http.StatusNotFound, "not for you to see"))
		}
	})

	It("is where its link leads, however long the thread", func() {
		for i := range 50 {
			s.As("pilot").Say(s.Thread("General"), fmt.Sprint("Line ", i))
		}
		Expect(s.send("alex", s.threadPath(), nil).Body).NotTo(ContainSubstring(card.ContentMD))
		link := s.send("alex", "/console/", nil).link("<bdi>General")
		Expect(link).To(HaveSuffix("#m-" + card.ID.String()))
		Expect(s.send("alex", strings.Split(link, "#")[0], nil)).To(show(http.StatusOK, `id="m-`+card.ID.String(), card.ContentMD))
	})

	It("does not show values that were not sent as the answer that was", func() {
		form := component("form", schemas.ComponentForm, `{"title": "Refund", "fields": [{"name": "order", "label": "Order", "type": "text"}]}`)
		form.SingleUse = new(true)
		asked := s.As("pilot").PostCard(s.Thread("General"), run.ID, form)
		late := s.send("alex", cardPath(asked), nil).hidden(asked.Components[0].ID.String())
		late.Set("values/order", "unsent")
		Must(s.As("owner").Click(asked.Components[0]))
		refused := s.send("alex", cardPath(asked), late)
		Expect(refused).To(show(http.StatusConflict, "came too late", "sent an answer"))
		Expect(refused.Body).NotTo(ContainSubstring("unsent"))
	})
})

var _ = Describe("A thread in the console", func() {
	It("sets the agent to work only with Ask", func() {
		s := newInstance()
		thread := Must(s.As("alex").CreateThread(context.Background(), s.ID("General"), schemas.ThreadCreate{Title: "Notes"}))
		path := "/console/threads/" + thread.ID.String()
		for runs, to := range []string{"", s.ID("pilot").String()} {
			form := s.send("alex", path, nil).hidden("say")
			form.Set("content_md", "For the record")
			form.Set("to", to)
			Expect(s.send("alex", path, form).Status).To(Equal(http.StatusSeeOther))
			Expect(s.Count("runs")).To(Equal(runs))
		}
	})
})
