package console_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	. "example.com/assent/server/apitest"
	"example.com/assent/server/client"
)

var _ = Describe("The console's pages", func() {
	var s *instance
	ctx := context.Background()
	BeforeEach(func() { s = newInstance() })

	It("refuses a click on a card that has changed, and counts a repeated click once", func() {
		_, card := AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		once := card.Components[0].ID.String()
		stale := s.send("alex", "/console/", nil).hidden(once)
		Must(s.As("pilot").UpdateMessage(ctx, card.ID, schemas.MessageUpdate{ContentMD: "May I delete it all?"}, client.IfMatch(card.Version)))
		refused := s.send("alex", "/console/", stale)
		Expect(refused).To(show(http.StatusPreconditionFailed, "The card has changed", "May I delete it all?"))
		stale.Del("seen_message_version")
		Expect(s.send("alex", "/console/", stale).Status).To(Equal(http.StatusBadRequest))
		Expect(s.Count("interactions")).To(BeZero())
		for range 2 {
			Expect(s.send("alex", "/console/", refused.hidden(once))).To(redirectTo("/console/"))
		}
		Expect(s.Count("interactions")).To(Equal(1))
	})

	It("takes its reasons from the rules in force, and has nothing audited for looking", func() {
		AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		s.Apply(Overlay(`@id("freeze") @reason("change_freeze") forbid (principal, action == Action::"agent.invoke", resource);`))
		Expect(s.send("alex", s.threadPath(), nil)).To(show(http.StatusOK, "Reason: change_freeze."))
		Expect(s.send("sam", s.threadPath(), nil)).To(show(http.StatusOK, "Your level here is too low.", "Alex, who started the run"))
		Expect(s.send("sam", "/console/channels", nil)).To(show(http.StatusOK, "General", "with Writer"))
		Expect(Must(s.As("owner").ListAudit(ctx, client.Query("decision", "deny"))).Items).To(BeEmpty())
	})

	It("cancels a run", func() {
		run := s.As("alex").Say(s.Thread("General"), Mention(s.ID("pilot"))).TriggeredRunID
		Expect(s.send("alex", s.threadPath(), fields("do", "cancel", "run", run.String()))).To(redirectTo(s.threadPath()))
		Expect(Must(s.As("alex").GetRun(ctx, run)).State).To(Equal(schemas.RunCancelled))
	})

	It("shows the end of a long thread, and leads to the rest", func() {
		for i := range 52 {
			s.As("alex").Say(s.Thread("General"), fmt.Sprintf("Line %d.", i+1))
		}
		end := s.send("alex", s.threadPath(), nil)
		Expect(end).To(show(http.StatusOK, "Line 3.", "Line 52.", "?cursor=3"))
		Expect(strings.Count(end.Body, "<article")).To(Equal(50))
		Expect(strings.Count(s.send("alex", s.threadPath()+"?cursor=3", nil).Body, "<article")).To(Equal(2))
	})

	It("follows the feed from when the page was made, and only for its thread", func() {
		s.As("alex").Say(s.Thread("General"), "Before")
		now := Must(s.As("alex").ListEvents(ctx, client.Query("after", "now")))
		Expect(now.Items).To(BeEmpty())
		Expect(s.send("alex", s.threadPath(), nil)).To(show(http.StatusOK, fmt.Sprintf(`data-feed="after=%d&`, now.NextAfter)))
		s.As("alex").Say(s.Thread("Escalations"), "After")
		news := fmt.Sprintf("/console/news?after=%d&thread=", now.NextAfter)
		Expect(s.send("alex", news+s.Thread("General").String(), nil)).To(show(http.StatusOK, `"stale":false`))
		Expect(s.send("alex", news+s.Thread("Escalations").String(), nil)).To(show(http.StatusOK, `"stale":true`))
		Expect(s.send("", news, nil).Status).To(Equal(http.StatusUnauthorized))
	})

	It("pages through many spaces, and explains a channel beyond the first page", func() {
		var last schemas.Space
		for i := range 22 {
			last = Must(s.As("owner").CreateSpace(ctx, schemas.SpaceCreate{Name: fmt.Sprintf("Team %d", i+1)}))
		}
		first := s.send("owner", "/console/channels", nil)
		Expect(first).To(show(http.StatusOK, "Team 21", "More spaces"))
		Expect(first.Body).NotTo(ContainSubstring(last.Name))
		channel := Must(s.As("owner").CreateChannel(ctx, last.ID, schemas.ChannelCreate{Name: "Far", Kind: schemas.ChannelText})).ID.String()
		why := "/console/why?resource=channel:" + channel
		Expect(s.send("owner", "/console/channels/"+channel, nil)).To(show(http.StatusOK, why))
		Expect(s.send("owner", why, nil)).To(show(http.StatusOK, channel+`" selected`))
	})

	It("starts a thread in a forum", func() {
		forum := s.channelPath("Project-A", "")
		form := s.send("robin", forum, nil).hidden("start")
		form.Set("do", "start")
		form.Set("title", "Fix the build")
		thread := s.send("robin", forum, form).Header.Get("Location")
		Expect(s.send("robin", thread, nil)).To(show(http.StatusOK, "Fix the build", "Only owners may use an agent with access to its host."))
	})

	It("binds a project, shows its readiness, and removes the binding", func() {
		project := s.channelPath("Project-B", "/project")
		Expect(s.send("owner", project, nil)).To(show(http.StatusOK, "not bound"))
		form := fields("do", "bind", "form", "bind", "workspace_ref", "/etc", "runner_config/allowed_tools", "Read\r\nEdit\r\n", "reason", "New")
		Expect(s.send("owner", project, form)).To(show(http.StatusBadRequest, `id="bind-workspace_ref-error"`, `value="/etc"`))
		form.Set("workspace_ref", "project-b")
		Expect(s.send("owner", project, form)).To(redirectTo(project))
		Expect(s.send("owner", project, nil)).To(show(http.StatusOK, ">not ready<", "Read\nEdit<"))
		Expect(s.As("runner").Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: s.ID("Project-B"), Ready: true}}})).To(Succeed())
		Expect(s.send("owner", project, nil)).To(show(http.StatusOK, ">ready<"))
		Expect(s.send("owner", project, fields("do", "unbind"))).To(redirectTo(project))
		Expect(s.send("owner", project, nil)).To(show(http.StatusOK, "not bound"))
	})
})
