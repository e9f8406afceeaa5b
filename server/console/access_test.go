package console_test

import (
	"context"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Access and projects", func() {
	var s *instance
	ctx := context.Background()
	BeforeEach(func() { s = newInstance() })

	It("names groups for a manager, and tells one who revokes their own grant that it worked", func() {
		own, access := s.Grant(s.ID("robin"), s.ID("General"), schemas.LevelRead, schemas.CapabilityManage), s.channelPath("General", "/access")
		Expect(s.send("robin", access, nil)).To(show(http.StatusOK, "The group Readers", `<bdi>Robin</bdi> <span class="muted">@robin</span>: `))
		after := s.sendForm("robin", access, own.ID.String(), "do", "revoke", "reason", "Done here").location()
		Expect(s.send("robin", after, nil)).To(show(http.StatusOK, "The grant is revoked."))
	})

	It("offers what only lacks a step-up, whatever the rules call that reason", func() {
		s.Apply(Overlay(`@id("fresh") @reason("prove_it") @outcome("step_up_required") forbid (principal, action == Action::"thread.create", resource);`))
		Expect(s.send("robin", s.channelPath("Project-A", ""), nil)).To(And(show(http.StatusOK, "Start thread"), Not(show(http.StatusOK, "<fieldset disabled"))))
	})

	It("lists grants on the instance, and grants on a whole space", func() {
		access := s.channelPath("General", "/access")
		everywhere := s.GrantBody(s.ID("sam"), s.ID("General"), schemas.LevelRead)
		everywhere.Target = schemas.Target{Kind: schemas.TargetInstance}
		Must(s.As("owner").CreateGrant(ctx, everywhere))
		Expect(s.send("owner", access, nil)).To(show(http.StatusOK, "Revoke on the whole instance"))
		Expect(s.sendForm("owner", access, "grant", "do", "grant", "subject", "robin", "level", "read", "reason", "Cover", "space", s.ID("Support").String())).To(redirectTo(access))
		Must(s.As("robin").GetChannel(ctx, s.ID("Escalations")))
	})

	It("gives the reason of a preview's hint", func() {
		Expect(s.sendForm("owner", s.channelPath("Project-A", "/access"), "grant", "do", "preview", "subject", "sam", "level", "trigger", "reason", "Cover")).
			To(show(http.StatusOK, "would not let this person", "Only owners may use an agent with access to its host."))
	})

	It("saves a binding only over the one that was seen, whatever the agent reports", func() {
		page := s.channelPath("Project-B", "/project")
		save := func(seen answer, workspace string) answer {
			form := seen.hidden("bind")
			form["do"], form["workspace_ref"], form["reason"] = []string{"bind"}, []string{workspace}, []string{"New"}
			return s.send("owner", page, form)
		}
		unbound := s.send("owner", page, nil)
		for range 2 {
			Expect(save(unbound, "theirs")).To(redirectTo(page))
		}
		conflict := save(unbound, "mine")
		Expect(conflict).To(show(http.StatusPreconditionFailed, "Someone else has changed", "<dd>theirs</dd>", `value="mine"`))
		Expect(s.send("owner", page, fields("do", "unbind")).Status).To(Equal(http.StatusPreconditionFailed))
		Expect(Failure(s.As("owner").PutProjectBinding(ctx, s.ID("Project-B"), schemas.ProjectBindingUpdate{WorkspaceRef: "mine", Reason: "New"},
			client.Header("If-None-Match", "*")))).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict))

		Expect(s.As("runner").Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: s.ID("Project-B"), Ready: true}}})).To(Succeed())
		Expect(save(conflict, "mine")).To(redirectTo(page))

		By("giving an archived forum's workspace to the next")
		page = s.channelPath("Project-A", "/project")
		Expect(save(s.send("owner", page, nil), "MINE").Status).To(Equal(http.StatusConflict))
		Must(s.As("owner").ArchiveChannel(ctx, s.ID("Project-B"), schemas.ReasonBody{Reason: "Done"}))
		Expect(save(s.send("owner", page, nil), "MINE")).To(redirectTo(page))
		Expect(Must(s.As("owner").GetChannelBehavior(ctx, s.ID("Project-B"))).ProjectBinding.WorkspaceRef).To(Equal("mine"))
	})
})

var _ = Describe("Why? and the audit log", func() {
	var s *instance
	ctx := context.Background()
	BeforeEach(func() { s = newInstance() })
	why := func(subject, action, resource string) answer {
		return s.send("owner", "/console/why?"+fields("subject", subject, "action", action, "resource", resource).Encode(), nil)
	}

	It("agrees with a disabled button, from which its holder can send it to an owner", func() {
		s.Grant(s.ID("robin"), s.ID("General"), schemas.LevelTrigger, schemas.CapabilityManage)
		_, card := AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		Expect(why("robin", "interaction.create", "General")).To(show(http.StatusOK, "<code>capability_missing</code>"))
		Expect(why("robin", "grant.create", "General")).To(show(http.StatusOK, "Allowed."))
		Expect(why("alex", "interaction.create", "https://assent.example.com/console/cards/"+card.ID.String())).To(show(http.StatusOK, "Allowed."))
		own := s.send("sam", s.send("sam", "/console/cards/"+card.ID.String(), nil).link("Why?"), nil)
		Expect(own).To(show(http.StatusOK, "Your level here is too low.", "Only owners see the rules"))
		Expect(s.send("owner", own.link("this link"), nil)).To(show(http.StatusOK, "@sam", "Denied:</strong> <code>level_insufficient</code>"))
		Expect(s.send("robin", own.link("this link"), nil).Status).To(Equal(http.StatusForbidden))
	})

	It("explains a call, and who may answer it", func() {
		call := s.openMailer().Call("mail/send", `{}`)
		id := call.ID.String()
		Expect(why("", "call.create", "call:"+id)).To(show(http.StatusOK, "Needs approval:"))
		Expect(why("alex", "call.answer", "call:"+id)).To(show(http.StatusOK, "Allowed."))
		Expect(why("sam", "call.answer", "call:"+id)).To(show(http.StatusOK, "Denied:"))
		Must(s.As("alex").Answer(call, schemas.CallDeny))
		Expect(why("alex", "call.answer", "call:"+id)).To(show(http.StatusOK, "call_closed"))
		Expect(s.send("owner", "/console/audit?call=nonsense", nil)).To(show(http.StatusBadRequest, "Call must be its link or its ID."))
	})

	It("offers the forms of owners to nobody else", func() {
		for _, page := range []string{"people", "groups", "agents"} {
			Expect(s.send("owner", "/console/"+page, nil).Body).To(MatchRegexp(`value="(invite|create)"`))
			Expect(s.send("alex", "/console/"+page, nil).Body).NotTo(MatchRegexp(`value="(invite|create)"`))
		}
	})

	It("names a faulty field in words", func() {
		page := s.sendForm("owner", "/console/people", "invite", "do", "invite", "display_name", "", "handle", "kim")
		Expect(page.Body).To(And(ContainSubstring("Display name "), Not(ContainSubstring("/display_name"))))
	})

	It("says who did what in words, and links to explanations that agree", func() {
		owner := s.As("owner")
		_, card := AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		s.Grant(s.ID("robin"), s.ID("Escalations"), schemas.LevelWrite)
		Must(owner.As("").BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: s.enrollmentCode()}))
		Must(owner.CreateChannel(ctx, Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Field"})).ID, schemas.ChannelCreate{Name: "Notes", Kind: schemas.ChannelText}))
		Must(owner.CreateToken(ctx, s.ID("pilot"), schemas.TokenCreate{Name: "CI"}))
		s.CallToken(s.As("alex"), "pilot", "General")
		page := s.send("owner", "/console/audit", nil)
		links := regexp.MustCompile(`class="why" href="([^"]+)"`).FindAllStringSubmatch(page.Body, -1)
		Expect(len(links)).To(BeNumerically(">=", 6))
		for _, link := range links {
			Expect(s.send("owner", html.UnescapeString(link[1]), nil)).To(show(http.StatusOK, "Allowed."), link[1])
		}

		Expect(Failure(s.As("sam").Click(card.Components[0]))).To(HaveOccurred())
		Must(s.As("alex").Click(card.Components[0]))
		Expect(Failure(s.As("alex").CreateSpace(ctx, schemas.SpaceCreate{Name: "Mine"}))).To(HaveOccurred())
		Expect(Failure(s.As("alex").CreateGrant(ctx, s.GrantBody(s.ID("robin"), s.ID("Support"), schemas.LevelRead)))).To(HaveOccurred())
		read := func(filter url.Values) string {
			page := s.send("owner", "/console/audit?"+filter.Encode(), nil)
			Expect(page.Status).To(Equal(http.StatusOK), page.Body)
			return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.Body, "")), " ")
		}
		Expect(read(nil)).To(And(
			ContainSubstring("(@owner) invited Kim (@kim)."), ContainSubstring("made a grant of write for Robin (@robin) on Support / Escalations."),
			ContainSubstring("Kim (@kim) began to enroll."),
			ContainSubstring("created Field / Notes"), ContainSubstring("was not allowed to create a space."), ContainSubstring("was not allowed to make a grant on Support."),
		))
		Expect(read(fields("card", "/console/cards/"+card.ID.String()))).To(And(
			ContainSubstring("Sam (@sam) was not allowed to answer a card"), ContainSubstring("Alex (@alex) answered a card with once"), Not(ContainSubstring("invited")),
		))
		Expect(read(fields("channel", "Escalations"))).To(And(ContainSubstring("made a grant"), Not(ContainSubstring("answered"))))
		Expect(read(fields("since", "2099-01-01T00:00"))).To(ContainSubstring("No entry matches"))
		Expect(read(fields("until", "2099-01-01T00:00", "actor", "sam"))).To(And(ContainSubstring("not allowed"), Not(ContainSubstring("invited"))))
	})
})
