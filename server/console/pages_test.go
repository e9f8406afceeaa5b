package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/console"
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
		Expect(s.send("alex", s.threadPath(), nil)).To(show(http.StatusOK, "Reason: change freeze."))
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
		Expect(end).To(show(http.StatusOK, "Line 3.", "Line 52."))
		Expect(strings.Index(end.Body, "Line 3.")).To(BeNumerically("<", strings.Index(end.Body, "Line 52.")))
		Expect(strings.Count(end.Body, "<article")).To(Equal(50))
		start := s.send("alex", end.link("Earlier messages"), nil)
		Expect(start).To(show(http.StatusOK, "Line 1.", "Line 2.", s.threadPath()+`">Newest messages`))
		Expect(strings.Count(start.Body, "<article")).To(Equal(2))
		Expect(start.Body).NotTo(ContainSubstring("Earlier messages"))
	})

	It("reads no more of a thread with many messages and runs than of a short one", func() {
		thread := s.Thread("General")
		grow := func(n int) {
			s.Exec(`
				WITH before AS (UPDATE threads SET last_seq = last_seq + $3 WHERE id = $1 RETURNING last_seq - $3 AS seq)
				INSERT INTO messages (id, thread_id, thread_seq, author_id, client_msg_id, request_hash, origin, kind, content_md, created_at)
				SELECT gen_random_uuid(), $1, seq + i, $2, gen_random_uuid(), '', 'human', 'text', 'Hello', now()
				FROM before, generate_series(1, $3) i`, thread, s.ID("alex"), n)
			s.Exec(`
				INSERT INTO runs (id, thread_id, channel_id, agent_id, triggered_by, trigger_kind, state, acts_for, idle_since, created_at, ended_at)
				SELECT gen_random_uuid(), $1, $2, $3, $4, 'message', 'completed', '{}', now(), now(), now() FROM generate_series(1, $5)`,
				thread, s.ID("General"), s.ID("pilot"), s.ID("alex"), n)
		}
		type cost struct{ Calls, Objects int }
		refresh := func() (spent cost) {
			s.handler = console.Mount(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				s.Server.ServeHTTP(w, r)
				spent.Calls++
				spent.Objects += strings.Count(w.(*httptest.ResponseRecorder).Body.String(), `"thread_id"`)
			}), &s.Store.Settings, nil)
			Expect(s.send("alex", s.threadPath(), nil)).To(show(http.StatusOK, "Hello", "started by Alex"))
			return spent
		}
		grow(60)
		short := refresh()
		Expect(short.Objects).To(Equal(51))
		grow(2000)
		Expect(refresh()).To(Equal(short))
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

	It("pages through many channels, and explains one beyond the first page", func() {
		var last schemas.Channel
		for i := range 50 {
			space := Must(s.As("owner").CreateSpace(ctx, schemas.SpaceCreate{Name: fmt.Sprintf("Team %02d", i+1)}))
			last = Must(s.As("owner").CreateChannel(ctx, space.ID, schemas.ChannelCreate{Name: "Far", Kind: schemas.ChannelText}))
		}
		first := s.send("owner", "/console/channels", nil)
		Expect(first).To(And(show(http.StatusOK, "Team 21"), Not(show(http.StatusOK, "Team 50"))))
		Expect(s.send("owner", first.link("More channels"), nil)).To(show(http.StatusOK, "Team 50"))
		why := "/console/why?resource=channel:" + last.ID.String()
		Expect(s.send("owner", "/console/channels/"+last.ID.String(), nil)).To(show(http.StatusOK, why))
		Expect(s.send("owner", why, nil)).To(show(http.StatusOK, `value="Team 50 / Far (channel)"`))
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
		Expect(s.sendForm("owner", project, "bind", "do", "unbind")).To(redirectTo(project))
		Expect(s.send("owner", project, nil)).To(show(http.StatusOK, "not bound"))
	})
})
