package console_test

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/console"
)

var _ = Describe("The console's protections", func() {
	It("sends a strict policy with every answer, and leaves the API alone", func() {
		s := newInstance()
		for _, path := range []string{"/", "/console/sign-in", "/console/", "/console/nothing", "/console/static/console.js", s.threadPath()} {
			page := s.send("alex", path, nil)
			Expect(page.Header.Get("Content-Security-Policy")).To(And(
				ContainSubstring("default-src 'none'"), ContainSubstring("frame-ancestors 'none'"), Not(ContainSubstring("unsafe"))), path)
			Expect(page.Header.Get("X-Frame-Options")).To(Equal("DENY"), path)
		}
		Expect(s.send("alex", s.threadPath(), nil).Header.Get("Cache-Control")).To(Equal("no-store"))
		Expect(s.send("", "/", nil)).To(redirectTo("/console/"))
		Expect(s.send("", "/console/static/..%2ftemplates%2fwhy.html", nil).Body).NotTo(ContainSubstring("{{"))
		Expect(s.send("", "/healthz", nil).Header).NotTo(HaveKey("X-Frame-Options"))
		By("never taking the cookie for the API")
		Expect(s.send("alex", "/api/v1/me", nil).Status).To(Equal(http.StatusUnauthorized))
	})

	It("refuses forms from other origins, sign-in too", func() {
		s := newInstance()
		say := fields("do", "say", "client_id", schemas.NewID().String(), "content_md", "Hello")
		for _, foreign := range []func(*http.Request){
			header("Sec-Fetch-Site", "cross-site"), header("Sec-Fetch-Site", "same-site"), header("Origin", "https://other.example.com"),
		} {
			Expect(s.send("alex", s.threadPath(), say, foreign)).To(show(http.StatusForbidden, "cross-origin"))
			Expect(s.send("", "/console/sign-in", fields("do", "sign-in"), foreign)).To(show(http.StatusForbidden, "cross-origin"))
		}
		Expect(s.send("alex", s.threadPath()+"?"+say.Encode(), nil).Status).To(Equal(http.StatusOK))
		Expect(s.Count("messages")).To(BeZero())
		Expect(s.send("alex", s.threadPath(), say, header("Sec-Fetch-Site", "same-origin")).Status).To(Equal(http.StatusSeeOther))
		Expect(s.Count("messages")).To(Equal(1))
	})

	It("keeps the session from scripts, other sites and, where there is https, from plain http", func() {
		s := newInstance()
		guarded := And(HaveField("HttpOnly", true), HaveField("SameSite", http.SameSiteLaxMode))
		secure := And(guarded, HaveField("Secure", true), HaveField("Name", HavePrefix("__Host-")), HaveField("Path", "/"))
		Expect(s.send("", s.demo.Link("alex"), nil).Cookies).To(HaveEach(And(guarded, HaveField("Secure", false))))
		Expect(s.send("", s.demo.Link("alex"), nil, func(r *http.Request) { r.TLS = &tls.ConnectionState{} }).Cookies).To(HaveEach(secure))
		proxied := s.Store.Settings
		proxied.PublicURL = "https://assent.example.com"
		s.handler = console.Mount(s.Server, &proxied, s.demo)
		Expect(s.send("", s.demo.Link("alex"), nil).Cookies).To(HaveEach(secure))
	})

	It("ends the session at sign-out, and then remembers where one wanted to go", func() {
		s := newInstance()
		out := s.send("alex", "/console/sign-out", fields("do", "sign-out"))
		Expect(out).To(redirectTo("/console/sign-in"))
		Expect(out.Cookies).To(HaveEach(HaveField("MaxAge", -1)))
		const signIn = "/console/sign-in?next=%2Fconsole%2Fchannels"
		Expect(s.send("", "/console/channels", nil)).To(redirectTo(signIn))
		Expect(s.send("alex", "/console/channels", nil)).To(redirectTo(signIn + "&ended=1"))
		Expect(s.send("alex", "/console/channels", fields("do", "say"))).To(redirectTo(signIn + "&ended=unsent"))
	})

	It("returns only to its own pages", func() {
		s := newInstance()
		for next, want := range map[string]string{
			"/console/audit?decision=deny": "/console/audit?decision=deny", "https://example.com/console/why": "/console/why",
			"https://example.com": "/console/", "//example.com": "/console/", `/\example.com`: "/console/", "javascript:alert(1)": "/console/",
			"/console/../api/v1/me": "/console/", "/console/%2e%2e//example.com": "/console/", "/console/\r\nX: y": "/console/",
			`/console/..\..\/example.com`: "/console/..%5C..%5C/example.com",
		} {
			Expect(s.send("alex", "/console/step-up?next="+url.QueryEscape(next), fields("do", "return"))).To(redirectTo(want), next)
		}
	})

	It("refuses forms that are too large or are not text", func() {
		s := newInstance()
		long := strings.Repeat("a", s.Store.Settings.HTTP.MaxJSONBodyBytes)
		Expect(s.send("", "/console/sign-in", fields("do", "sign-in", "handle", long)).Status).To(Equal(http.StatusRequestEntityTooLarge))
		Expect(s.send("alex", s.threadPath(), fields("do", "say", "content_md", "\xff"))).To(show(http.StatusBadRequest, "UTF-8"))
		Expect(s.send("alex", s.threadPath(), fields("do", "grant")).Status).To(Equal(http.StatusBadRequest))
	})

	It("counts sign-ins by the browser's address, also behind a trusted proxy", func() {
		s := newInstance(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.HTTP.TrustedProxies = true, []string{"192.0.2.9"}
		})
		try := func(address, forwarded string) int {
			return s.send("", "/console/enroll", fields("do", "begin"), header("X-Forwarded-For", forwarded),
				func(r *http.Request) { r.RemoteAddr = address + ":1234" }).Status
		}
		Eventually(try).WithArguments("192.0.2.1", "").Should(Equal(http.StatusTooManyRequests))
		Expect(try("192.0.2.1", "192.0.2.2")).To(Equal(http.StatusTooManyRequests))
		Expect(try("192.0.2.9", "192.0.2.1")).To(Equal(http.StatusTooManyRequests))
		Expect(try("192.0.2.9", "192.0.2.1:51234")).To(Equal(http.StatusTooManyRequests))
		Expect(try("192.0.2.2", "")).To(Equal(http.StatusForbidden))
	})

	It("sends an ended session to the sign-in, also from an address with too many bad credentials", func() {
		s := newInstance(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.BadCredential = true, settings.Rate{PerMinute: 1, Burst: 1}
		})
		for range 3 {
			Expect(s.send("", "/console/", nil, header("Cookie", "assent_session=ended")).Header.Get("Location")).To(HavePrefix("/console/sign-in"))
		}
	})

	It("has no rights of its own", func() {
		s := newInstance()
		Expect(s.send("robin", s.threadPath(), nil).Status).To(Equal(http.StatusNotFound))
		for _, path := range []string{"/console/audit", "/console/why?action=agent.invoke&subject=sam", s.channelPath("General", "/access")} {
			Expect(s.send("alex", path, nil).Status).To(Equal(http.StatusForbidden), path)
		}
		_, card := AskApproval(s.As("alex"), s.As("pilot"), s.Thread("General"))
		always := s.send("alex", s.threadPath(), nil).hidden(card.Components[2].ID.String())
		Expect(s.send("alex", s.threadPath(), always).Status).To(Equal(http.StatusForbidden))
		Expect(s.Count("interactions")).To(BeZero())
	})

	It("opens the demo only with its key, and not at all outside the demo", func() {
		s := newInstance()
		Expect(s.send("", s.demo.Link("alex"), nil)).To(redirectTo("/console/channels"))
		for _, path := range []string{"/console/demo?as=alex", "/console/demo?as=alex&key=wrong", s.demo.Link("pilot")} {
			Expect(s.send("", path, nil)).To(And(HaveField("Status", http.StatusNotFound), HaveField("Cookies", BeEmpty())), path)
		}
		Expect(s.send("alex", "/console/", nil).Body).NotTo(ContainSubstring(s.demo.Key))
		Expect(s.send("owner", "/console/step-up", fields("do", "return", "step_up_code", "")).Status).To(BeNumerically(">=", http.StatusBadRequest))
		s.handler = console.Mount(s.Server, &s.Store.Settings, nil)
		Expect(s.send("", s.demo.Link("alex"), nil)).To(And(HaveField("Status", http.StatusNotFound), HaveField("Cookies", BeEmpty())))
	})
})
