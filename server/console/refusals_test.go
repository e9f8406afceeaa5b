package console_test

import (
	"html"
	"net/http"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/settings"
)

var _ = Describe("a refusal", func() {
	It("of a previewed grant leads to its explanation", func() {
		s := newInstance()
		preview := s.sendForm("owner", s.channelPath("Notes", "/access"), "grant", "do", "preview", "subject", "sam", "level", "trigger", "reason", "Cover")
		link := regexp.MustCompile(`personal agent\. <a href="([^"]+)">Why\?</a>`).FindStringSubmatch(preview.Body)
		Expect(link).To(HaveLen(2), preview.Body)
		Expect(s.send("owner", html.UnescapeString(link[1]), nil)).To(show(http.StatusOK, "grant.create", "Notes"))
	})

	It("of a handle says in words what one may have", func() {
		Expect(newInstance().sendForm("owner", "/console/people", "invite", "do", "invite", "display_name", "Kim", "handle", "kim lee")).To(And(
			show(http.StatusBadRequest, "Handle must start with a letter or a digit"), HaveField("Body", Not(ContainSubstring("A-Za-z")))))
	})

	It("for the rate of requests says how long to wait", func() {
		s := newInstance(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.Read.Burst, s.RateLimit.RL.Read.PerMinute = true, 1, 2
		})
		Expect(s.send("alex", "/console/channels", nil)).To(And(
			show(http.StatusTooManyRequests, "Too many requests"), HaveField("Body", MatchRegexp(`Try again in \d+ seconds\.`))))
	})
})
