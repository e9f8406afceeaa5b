package console_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/console"
)

// sendForm sends the form of that key as its page has it, with these fields.
func (s *instance) sendForm(person, path, key string, pairs ...string) answer {
	GinkgoHelper()
	form := s.send(person, path, nil).hidden(key)
	maps.Copy(form, fields(pairs...))
	return s.send(person, path, form)
}

func (a answer) secret() string {
	GinkgoHelper()
	found := regexp.MustCompile(`<pre>([^<]+)</pre>`).FindStringSubmatch(a.Body)
	Expect(found).NotTo(BeNil(), a.Body)
	return found[1]
}

func (a answer) location() string {
	GinkgoHelper()
	Expect(a.Status).To(Equal(http.StatusSeeOther), a.Body)
	return a.Header.Get("Location")
}

var _ = Describe("Managing", func() {
	var s *instance
	ctx := context.Background()
	BeforeEach(func() {
		s = newInstance(func(c *settings.Settings) { c.Webhook.AllowedHosts = []string{"127.0.0.1"} })
	})

	It("leads an owner who sees no agent and no channel to the first steps", func() {
		Expect(strings.Count(s.send("owner", "/console/manage", nil).Body, ">done<")).To(Equal(4))
		s.Apply(Overlay(`@id("empty") @reason("empty") forbid (principal, action in [Action::"channel.read", Action::"agent.read"], resource);`))
		steps := s.send("owner", s.send("owner", "/console/channels", nil).link("Set up this instance"), nil)
		Expect(steps).To(show(http.StatusOK, "Add an agent", "Make a space and a channel"))
		Expect(strings.Count(steps.Body, ">done<")).To(Equal(1))
		Expect(s.send("sam", "/console/channels", nil)).To(And(show(http.StatusOK, "An owner can grant it."), Not(show(http.StatusOK, "/console/manage"))))
	})

	It("invites someone once, lists them, and disables them", func() {
		form := s.send("owner", "/console/people", nil).hidden("invite")
		maps.Copy(form, fields("do", "invite", "display_name", "Kim", "handle", " @kim"))
		_, code, _ := strings.Cut(s.send("owner", "/console/people", form).secret(), "/console/enroll#code=")
		Expect(Must(s.With("").BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: code})).Handle).To(Equal("kim"))
		Expect(s.send("owner", "/console/people", form)).To(show(http.StatusOK, "The enrollment link for"))
		Expect(s.sendForm("owner", "/console/people", "invite", "do", "invite", "display_name", "Kim", "handle", "kim").Status).To(Equal(http.StatusConflict))
		Expect(s.send("alex", "/console/people", fields("do", "invite", "display_name", "Lee", "handle", "lee"))).To(show(http.StatusForbidden, "Only owners may do this."))

		kim := "/console/people/" + Must(s.As("owner").ListUsers(ctx, client.Query("handle", "kim"))).Items[0].ID.String()
		Expect(s.send("owner", "/console/people?q=KI", nil)).To(And(show(http.StatusOK, kim), Not(show(http.StatusOK, "Robin"))))
		Expect(s.sendForm("owner", kim, "change", "do", "enroll", "reason", "Lost").secret()).NotTo(HaveSuffix(code))
		Expect(s.sendForm("owner", kim, "change", "do", "promote", "reason", "Asked for")).To(show(http.StatusConflict, "Only its holder may"))
		personal := "/console/agents/" + s.ID("assistant").String()
		Expect(s.sendForm("owner", personal, "change", "do", "disable", "reason", "For a second owner")).To(redirectTo(personal))
		for _, step := range [][2]string{{"promote", ">owner<"}, {"demote", "Make owner"}, {"disable", ">disabled<"}, {"enable", ">active<"}} {
			Expect(s.sendForm("owner", kim, "change", "do", step[0], "reason", "Asked for")).To(redirectTo(kim))
			Expect(s.send("owner", kim, nil)).To(show(http.StatusOK, step[1]))
		}
		Expect(s.send("owner", "/console/people/"+s.ID("pilot").String(), nil).Status).To(Equal(http.StatusNotFound))
	})

	It("fills a group, and never guesses whom a name means", func() {
		Must(s.As("owner").CreateUser(ctx, schemas.UserCreate{Handle: "robin2", DisplayName: "Robin"}))
		Must(s.As("owner").CreateUser(ctx, schemas.UserCreate{Handle: "other", DisplayName: "@robin"}))
		group := s.sendForm("owner", "/console/groups", "create", "do", "create", "name", "Night shift").location()
		add := func(pairs ...string) answer { return s.sendForm("owner", group, "add", append(pairs, "do", "add")...) }
		Expect(add("user_id", "Robin")).To(show(http.StatusBadRequest, "Robin (@robin)", "Robin (@robin2)"))
		Expect(add("user_id", "Ale")).To(show(http.StatusBadRequest, "in full: Alex (@alex)"))
		Expect(add("user_id", "nobody")).To(show(http.StatusBadRequest, "matches nothing"))
		Expect(add("user_id", "Robin (@robin)", "expires_at", "2099-07-01T12:00", "zone", "Asia/Tokyo")).To(redirectTo(group))
		Expect(s.send("owner", group, nil)).To(show(http.StatusOK, s.ID("robin").String(), `datetime="2099-07-01T03:00`))
		Expect(s.send("owner", group, fields("do", "remove", "id", s.ID("robin").String()))).To(redirectTo(group))
		Expect(s.send("owner", group, nil)).To(show(http.StatusOK, "It has no members"))
		Expect(s.send("owner", group, fields("do", "delete"))).To(redirectTo("/console/groups"))
		Expect(s.send("owner", group, nil).Status).To(Equal(http.StatusNotFound))
	})

	It("makes an agent with a token, and a channel for it", func() {
		agent := s.sendForm("owner", "/console/agents", "create", "do", "create", "display_name", "Scout", "handle", "scout", "tool_class", "chat").location()
		scout := s.With(s.sendForm("owner", agent, "token", "do", "token", "name", "Laptop").secret())
		spaces := s.sendForm("owner", "/console/spaces", "space", "do", "space", "name", "Field").location()
		Expect(s.send("owner", spaces, nil)).To(show(http.StatusOK, `name="space" value="Field"`))
		channel := s.sendForm("owner", spaces, "channel", "do", "channel", "space", "Field", "name", "Notes", "kind", "text").location()
		Expect(s.sendForm("owner", channel, "operator", "do", "operator", "agent_id", "scout", "reason", "New")).To(redirectTo(channel))
		Expect(Must(scout.ListServedChannels(ctx)).Items).To(HaveLen(1))
		Expect(s.send("owner", "/console/channels?q=field+no", nil)).To(show(http.StatusOK, "Notes", "with Scout"))

		token := Must(s.As("owner").ListTokens(ctx, Must(scout.GetMe(ctx)).ID)).Items[0].ID
		Expect(s.send("owner", agent, fields("do", "revoke", "id", token.String()))).To(redirectTo(agent))
		Expect(Failure(scout.GetMe(ctx))).To(BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated))
	})

	It("adds a notifier, shows that it fails, and removes it", func() {
		const page = "/console/notifiers"
		add := func(url string) answer {
			return s.sendForm("owner", page, "create", "do", "create", "channel_id", "Support / General (channel)", "kind", "webhook", "url", url)
		}
		Expect(add("https://example.com/hook")).To(show(http.StatusBadRequest, `id="create-url-error"`))
		Expect(add("http://127.0.0.1:9/hook").secret()).To(HavePrefix("whsec_"))
		s.Exec(`UPDATE notifiers SET failing_since = now(), last_failure = 'refused 404'`)
		Expect(s.send("owner", "/console/manage", nil)).To(show(http.StatusOK, "Notifiers that fail: 1."))
		Expect(s.send("owner", page, nil)).To(show(http.StatusOK, "Support / General", ">failing<", "refused 404"))
		Expect(s.send("owner", page, fields("do", "delete", "id", Must(s.As("owner").ListNotifiers(ctx)).Items[0].ID.String()))).To(redirectTo(page))
		Expect(s.Count("notifiers")).To(BeZero())
	})

	It("lets anyone connect an agent, and revoke the token and what was remembered", func() {
		const page = "/console/connect"
		s.openMailer()
		connect := func(person string) answer {
			return s.sendForm(person, page, "connect", "do", "connect", "name", "Editor", "channel_id", "General")
		}
		Expect(connect("sam")).To(show(http.StatusForbidden, "Your level here is too low."))
		agent := s.With(connect("alex").secret())
		Must(s.As("alex").Answer(agent.Call("mail/send", `{}`), schemas.CallSession))
		Expect(s.send("alex", page, nil)).To(show(http.StatusOK, "calls of Pilot in General", "Alex allowed it for the session"))
		remembered := Must(s.As("alex").ListRememberedApprovals(ctx)).Items[0]
		Expect(s.send("robin", page, fields("do", "forget", "id", remembered.ID.String())).Status).To(Equal(http.StatusNotFound))
		Expect(s.send("alex", page, fields("do", "forget", "id", remembered.ID.String()))).To(redirectTo(page))
		Expect(s.send("alex", page, fields("do", "revoke", "id", remembered.TokenID.String()))).To(redirectTo(page))
		Expect(s.send("alex", page, nil).Body).NotTo(ContainSubstring("Editor"))
		Expect(s.send("alex", page, nil)).To(show(http.StatusOK, "No tool is allowed"))
	})

	It("suggests only what the viewer may read", func() {
		const all = "/console/suggest?kinds=user,group,agent,app,space,channel&q="
		Expect(s.send("owner", all+"read", nil).Body).To(Equal(`["Readers (group)"]`))
		Expect(s.send("sam", all+"read", nil).Body).To(Equal(`[]`))
		Expect(s.send("sam", all+"support", nil).Body).To(Equal(`["Support (space)","Support / General (channel)"]`))
		Expect(s.send("robin", all+"pilot", nil).Body).To(Equal(`[]`))
		Expect(s.send("", all, nil).Status).To(Equal(http.StatusUnauthorized))
		Expect(Must(s.As("alex").SearchDirectory(ctx, client.Query("granted_at", s.ID("General").String()))).Items).To(BeEmpty())
	})

	It("asks no more of the API with 10,000 people and 2,000 channels", func() {
		type cost struct{ Calls, Bytes int }
		browse := func() (spent cost) {
			s.handler = console.Mount(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				s.Server.ServeHTTP(w, r)
				spent.Calls++
				spent.Bytes += w.(*httptest.ResponseRecorder).Body.Len()
			}), &s.Store.Settings, nil)
			for _, path := range []string{"/console/channels", "/console/people", "/console/why", "/console/connect", s.channelPath("General", "/access")} {
				Expect(s.send("owner", path, nil).Status).To(Equal(http.StatusOK))
			}
			return spent
		}
		small := browse()
		s.Exec(`INSERT INTO principals (id, kind, handle, display_name, created_at)
			SELECT gen_random_uuid(), 'user', 'person' || i, 'Person ' || i, now() FROM generate_series(1, 10000) i`)
		for _, team := range []string{"Team A", "Team B"} {
			var changes []schemas.Change
			space := Must(s.As("owner").CreateSpace(ctx, schemas.SpaceCreate{Name: team})).ID
			for i := range 1000 {
				changes = append(changes, schemas.Change{Operation: "createChannel", ID: space, Body: fmt.Appendf(nil, `{"name":"Room %d","kind":"forum"}`, i)})
			}
			Must(s.As("owner").ApplyChanges(ctx, schemas.Changes{Changes: changes}))
		}
		large := browse()
		Expect(large.Calls).To(Equal(small.Calls))
		Expect(large.Bytes).To(BeNumerically("<", small.Bytes+50_000))
		Expect(s.send("owner", "/console/why?subject=@person1&action=channel.read&resource=General", nil)).To(show(http.StatusOK, "Person 1<", "Denied:"))
		next := s.send("owner", "/console/channels?q=room+99", nil)
		Expect(next).To(show(http.StatusOK, "Room 999"))
		Expect(s.send("owner", s.send("owner", "/console/people", nil).link("More"), nil)).To(show(http.StatusOK, "Person 10"))
	})
})
