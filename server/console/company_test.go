package console_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/issuertest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// company is an instance with an issuer, at which the provisioned person Kim is employee-7.
type company struct {
	*instance
	*tab
	provider *Actor
	kim      schemas.ID
}

func newCompany(browser context.Context, issuer string, configure ...func(*settings.Settings)) *company {
	c := &company{instance: newInstance(append([]func(*settings.Settings){func(s *settings.Settings) {
		oidc := &s.Auth.OIDC
		oidc.Issuer, oidc.Audience, oidc.ClientSecret, oidc.Name = issuer, issuertest.Audience, issuertest.ClientSecret, "Example"
	}}, configure...)...)}
	DeferCleanup(slog.SetDefault, slog.Default())
	slog.SetDefault(c.Store.Log)
	c.tab = c.newTab(browser)
	c.forget()
	app := schemas.AppCreate{Handle: "okta", DisplayName: "Okta", Scopes: []schemas.AppScope{schemas.ScopeDirectoryWrite}}
	c.provider = c.SignIn(Must(c.As("owner").CreateApp(context.Background(), app)).ID)
	c.kim = Parse[schemas.PrincipalRef](c.provider.Do("POST", "/scim/v2/Users", `{"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"],
		"userName": "kim@example.com", "displayName": "Kim", "externalId": "employee-7"}`).Body).ID
	c.Grant(c.kim, c.ID("General"), schemas.LevelRead, schemas.CapabilityManage)
	return c
}

// atIssuer follows the page's link to the issuer, and signs in there.
func (c *company) atIssuer(login string) {
	GinkgoHelper()
	c.submit("#company")
	Expect(c.eval(`location.origin`)).NotTo(Equal(c.url))
	c.fill("[name=login]", login, "[name=password]", "any")
	c.submit("[type=submit]")
}

// wholeFlow is what must hold with any issuer.
func (c *company) wholeFlow() {
	access := c.channelPath("General", "/access")
	c.open(access)
	c.text("#company").Should(Equal("Sign in with Example"))
	c.look("company-sign-in")
	c.atIssuer("employee-7")
	c.text("#me").Should(Equal("Kim"))
	Expect(c.eval(`location.pathname`)).To(Equal(access))

	By("stepping up at the issuer, though one is still signed in there, and then sending the interrupted form")
	grant := fields("do", "grant", "subject", "user:"+c.ID("robin").String(), "level", "read", "reason", "Cover for Sam & Alex")
	c.post(grant)
	c.look("company-step-up")
	c.atIssuer("employee-7")
	Expect(c.Count(`grants WHERE created_by = $1`, c.kim)).To(BeZero())
	c.submit("main button")
	Expect(c.Texts(`SELECT reason FROM grants WHERE created_by = $1`, c.kim)).To(Equal([]string{grant.Get("reason")}))

	By("letting nobody in whom the company has removed")
	Expect(c.provider.Do("DELETE", "/scim/v2/Users/"+c.kim.String(), nil).Status).To(Equal(http.StatusNoContent))
	c.open(access)
	c.submit("#company")
	c.text("[role=alert]").Should(ContainSubstring("That account does not sign you in here"))
	Expect(string(c.Log.Contents())).To(ContainSubstring(`nobody has its sub, \"employee-7\", as external_id`))
}

// post sends a form from the page, whatever pickers the page has for its fields.
func (t *tab) post(form url.Values) {
	GinkgoHelper()
	t.eval(`{ const form = Object.assign(document.createElement("form"), {method: "post", innerHTML: "<button id=post>Post</button>"});
		for (const [name, value] of new URLSearchParams(%q)) form.append(Object.assign(document.createElement("input"), {type: "hidden", name, value}));
		document.body.append(form) }`, form.Encode())
	t.submit("#post")
}

var _ = It("limits how often one address has the console call the issuer", func() {
	issuer := issuertest.Start(Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), "ES256")
	DeferCleanup(issuer.Close)
	s := newInstance(func(s *settings.Settings) {
		s.Auth.OIDC.Issuer, s.Auth.OIDC.Audience, s.RateLimit.Enabled = issuer.URL, issuertest.Audience, true
		s.RateLimit.RL.PublicAuth.PerMinute, s.RateLimit.RL.PublicAuth.Burst = 1, 2
	})
	callback := func(address string) int {
		return s.send("", "/console/company/callback?code=any&state=mine", nil, func(r *http.Request) {
			r.RemoteAddr = address
			r.AddCookie(&http.Cookie{Name: "assent_flow", Value: "state=mine"})
		}).Status
	}
	const one, other = "127.0.0.1:1", "127.0.0.2:1"
	Expect([]int{callback(one), callback(one), callback(one), callback(other)}).To(Equal([]int{403, 403, 429, 403}))
})

var _ = Describe("Company sign-in", Ordered, ContinueOnFailure, func() {
	var (
		browser context.Context
		issuer  *issuertest.Issuer
	)
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() {
		issuer = issuertest.Start(Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), "ES256")
		DeferCleanup(issuer.Close)
	})
	signIn := func(login string, configure ...func(*settings.Settings)) *company {
		c := newCompany(browser, issuer.URL, configure...)
		c.open("/console/sign-in")
		c.atIssuer(login)
		return c
	}
	refused := func(c *company, cause string) {
		GinkgoHelper()
		c.text("#company").Should(Equal("Try again with Example"))
		id := c.eval(`document.querySelector("main code").innerText`)
		Expect(strings.Split(string(c.Log.Contents()), "\n")).To(ContainElement(And(ContainSubstring(id), ContainSubstring(cause))))
		Expect(string(c.Log.Contents())).NotTo(Or(ContainSubstring(issuertest.ClientSecret), ContainSubstring("eyJ")))
	}

	It("signs in, steps up, and ends with the company's account", func() { newCompany(browser, issuer.URL).wholeFlow() })

	It("matches on another claim, and tolerates a clock that is a little ahead", func() {
		issuer.Now = func() time.Time { return time.Now().Add(8 * time.Second) }
		issuer.Edit = func(claims jwt.MapClaims) { claims["oid"] = "employee-7" }
		signIn("pairwise", func(s *settings.Settings) { s.Auth.OIDC.SubjectClaim = "oid" }).text("#me").Should(Equal("Kim"))
	})

	DescribeTable("opens no session, and logs why under the ID on the page", func(login string, edit jwt.MapClaims, secret, cause string) {
		issuer.Edit = func(claims jwt.MapClaims) { maps.Copy(claims, edit) }
		c := signIn(login, func(s *settings.Settings) { s.Auth.OIDC.ClientSecret += secret })
		refused(c, cause)
		Expect(c.Count(`credentials WHERE principal_id = $1`, c.kim)).To(BeZero())
	},
		Entry("if the issuer refuses", "", nil, "", "access_denied"),
		Entry("with a wrong client secret", "employee-7", nil, "!", "invalid_client"),
		Entry("with another nonce", "employee-7", jwt.MapClaims{"nonce": "other"}, "", "another nonce"),
		Entry("with a clock far ahead", "employee-7", jwt.MapClaims{"iat": time.Now().Add(time.Hour).Unix()}, "", "auth.clock_leeway"),
	)

	It("takes no answer that this browser has not asked for", func() {
		c := newCompany(browser, issuer.URL)
		c.open("/console/company")
		stranger := Must(url.Parse(c.send("", "/console/company", nil).Header.Get("Location"))).Query()
		Expect(stranger.Get("code_challenge_method")).To(Equal("S256"))
		for _, state := range []string{stranger.Get("state"), ""} {
			c.open("/console/company/callback?code=any&state=" + state)
			refused(c, "no cookie with this state")
		}
	})

	It("says so if the issuer ignores max_age, or is down", func() {
		c := signIn("employee-7")
		issuer.Edit = func(claims jwt.MapClaims) { delete(claims, "auth_time") }
		c.open("/console/step-up")
		c.atIssuer("employee-7")
		refused(c, "no recent auth_time")
		issuer.Close()
		c = newCompany(browser, issuer.URL)
		c.open("/console/company")
		refused(c, "discovering auth.oidc.issuer")
	})

	It("gives an interrupted form to nobody else, and keeps a long one in its tab", func() {
		c := signIn("employee-7")
		Must(c.As("owner").SetExternalID(context.Background(), c.ID("sam"), schemas.ExternalIDUpdate{ExternalID: "employee-8", Reason: "SSO"}))
		grant := fields("do", "grant", "subject", "user:"+c.ID("robin").String(), "level", "read", "reason", "Cover", "long", strings.Repeat("x", 5000))
		c.open(c.channelPath("General", "/access"))
		c.post(grant)
		Expect(c.eval(`document.querySelector("#company").target + document.querySelector("[name=long]").value.length`)).To(Equal("_blank5000"))
		grant.Del("long")
		c.post(grant)
		c.atIssuer("employee-8")
		c.text("#me").Should(Equal("Sam"))
		Expect(c.eval(`document.querySelector("main form")`)).To(Equal("null"))
	})

	It("is not offered without an issuer", func() {
		s := newInstance()
		Expect(s.send("", "/console/sign-in", nil).Body).NotTo(ContainSubstring("Sign in with"))
		Expect(s.send("", "/console/company", nil).Status).To(Equal(http.StatusNotFound))
	})
})
