package console_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// forget drops the cookies of earlier specs, which all loopback ports share.
func (t *tab) forget() {
	GinkgoHelper()
	Must(chromedp.Call(t.ctx, network.ClearBrowserCookies, struct{}{}))
}

// submitTwice is a double click at its worst: the first request takes effect, and the browser drops its answer.
func (t *tab) submitTwice(selector string) {
	GinkgoHelper()
	t.eval(`window.twice = document.querySelector(%q)`, selector)
	form := Must(url.ParseQuery(t.eval(`new URLSearchParams(new FormData(twice.form, twice))`)))
	first := Must(http.NewRequestWithContext(t.ctx, http.MethodPost, t.eval(`twice.form.action`), strings.NewReader(form.Encode())))
	first.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range t.cookies() {
		first.AddCookie(&http.Cookie{Name: cookie.Name, Value: cookie.Value})
	}
	response, err := http.DefaultTransport.RoundTrip(first)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	Expect(response.StatusCode).To(Equal(http.StatusSeeOther))
	t.submit(selector)
}

func (t *tab) cookies() []*network.Cookie {
	GinkgoHelper()
	return Must(chromedp.Call(t.ctx, network.GetCookies, network.GetCookiesParams{})).Cookies
}

var _ = Describe("Getting in", Ordered, ContinueOnFailure, func() {
	const password = "a long password"
	var (
		browser context.Context
		s       *instance
		t       *tab
		secret  string
	)
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() {
		s = newInstance(func(s *settings.Settings) { s.Auth.MaxFailedAttempts = 3 })
		t = s.newTab(browser)
		t.forget()
	})
	nextCode := func() string {
		s.Clock.Advance(time.Minute)
		return Must(totp.GenerateCode(secret, s.Clock.Now()))
	}
	begin := func(code string) {
		t.open("/console/enroll?code=" + url.QueryEscape(code))
		t.submit("main button")
		secret = t.eval(`document.querySelector("#secret").innerText`)
	}
	fillEnrollment := func(code string) {
		t.fill("[name=password]", password, "[name=repeat]", password, "[name=totp_code]", code)
	}
	enrollAndLeave := func() {
		begin(s.enrollmentCode())
		fillEnrollment(nextCode())
		t.submit("main button")
		t.submit("[value=sign-out]")
	}
	fillSignIn := func(handle, code string) {
		t.open("/console/sign-in")
		t.fill("[name=handle]", handle, "#password", password, "#totp_code", code)
	}

	It("keeps the code and the key through a reload, a wrong first code and a double click", func() {
		code := s.enrollmentCode()
		begin(" " + strings.ToLower(code[:9]) + " " + code[9:])
		t.do(chromedp.Navigate(t.eval(`location.href`)))
		t.text("#secret").Should(Equal(secret))
		fillEnrollment("12345")
		t.submit("main button")
		t.text(".error").Should(ContainSubstring("is not the one that this key gives now"))
		Expect(s.Count("logins")).To(BeZero())
		first := secret
		begin(code)
		Expect(secret).To(Equal(first))
		fillEnrollment(nextCode())
		t.submitTwice("main button")
		t.text("#me").Should(Equal("Kim"))
		Expect(t.cookies()).To(HaveExactElements(HaveField("Name", "assent_session")))

		By("saying what helps with a used code")
		t.open("/console/enroll?code=" + code)
		t.submit("main button")
		t.text("[role=alert]").Should(And(ContainSubstring("used"), ContainSubstring("ask an owner")))
	})

	It("signs in and steps up by a double click, and as @kim", func() {
		enrollAndLeave()
		code := nextCode()
		fillSignIn(" @Kim ", code[:3]+" "+code[3:])
		t.submitTwice("main button")
		t.text("#me").Should(Equal("Kim"))
		t.open("/console/step-up?next=/console/channels")
		t.fill("#step_up_code", nextCode())
		t.submitTwice("main button")
		Expect(t.eval(`location.pathname`)).To(Equal("/console/channels"))
	})

	It("helps after a refusal, with the same words for a handle that nobody has", func() {
		enrollAndLeave()
		s.Clock.Stop()
		used := nextCode()
		Must(s.With("").Login(context.Background(), schemas.LoginRequest{Handle: "kim", Password: password, TOTPCode: used}))
		refusals := func(handle string) (texts []string) {
			for range 4 {
				fillSignIn(handle, used)
				t.submit("main button")
				texts = append(texts, t.eval(`document.querySelector("[role=alert]").innerText`))
			}
			return texts
		}
		known := refusals("kim")
		Expect(known[0]).To(And(ContainSubstring("A code works once"), ContainSubstring("ask an owner")))
		Expect(known[3]).To(ContainSubstring("Try again in 15 minutes"))
		Expect(refusals("nobody")).To(Equal(known))
	})

	It("has a page for an unknown address", func() {
		for _, path := range []string{"/console/nothing", "/console/threads/", "/login"} {
			t.open(path)
			t.text("[role=alert]").Should(ContainSubstring("There is no page at this address"), path)
		}
		Expect(s.send("alex", "/console/nothing", nil)).To(show(http.StatusNotFound, "Sign out"))
		Expect(s.send("", "/console", nil).Header.Get("Location")).To(Equal("/console/"))
		for _, answer := range []answer{s.send("", "/login", nil), s.send("", "/api/v1/nothing", nil, header("Accept", "text/html"))} {
			Expect(answer.Header.Get("Content-Type")).To(Equal("application/problem+json"))
		}
	})

	It("has a secure cookie behind a proxy that ends TLS, with no setting", func() {
		node := Must(url.Parse(t.url))
		proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(node)
			r.SetXForwarded()
		}})
		DeferCleanup(proxy.Close)
		DeferCleanup(proxy.CloseClientConnections)
		Must(chromedp.Call(t.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})) // its certificate is self-signed
		t.url = proxy.URL
		enrollAndLeave()
		Expect(t.cookies()).To(BeEmpty())
		fillSignIn("kim", nextCode())
		t.submit("main button")
		t.text("#me").Should(Equal("Kim"))
		Expect(t.cookies()).To(HaveExactElements(And(HaveField("Name", "__Host-assent_session"), HaveField("Secure", true), HaveField("HTTPOnly", true))))
		t.open("/console/sign-out")
	})
})
