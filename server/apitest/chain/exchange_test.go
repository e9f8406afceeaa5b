package chain_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	"example.com/assent/schemas/settings"
	. "example.com/assent/server/apitest"
)

func newKey() *rsa.PrivateKey { return Must(rsa.GenerateKey(rand.Reader, 2048)) }

var issuerKey = sync.OnceValue(newKey)

// idToken is a good token, until a spec spoils it.
type idToken struct {
	claims jwt.MapClaims
	method jwt.SigningMethod
	key    any
}

var _ = Describe("Exchanging an ID token", func() {
	var (
		site   *Site
		issuer *httptest.Server
		person schemas.User
		token  idToken
	)
	BeforeEach(func() {
		provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: issuerKey().Public(), KeyID: "1", Algorithm: oidc.RS256}}}
		issuer = httptest.NewServer(provider)
		DeferCleanup(issuer.Close)
		provider.SetIssuer(issuer.URL)
		site = New(func(s *settings.Settings) { s.Auth.OIDC = settings.OIDC{Issuer: issuer.URL, Audience: "assent"} })
		person = Must(site.As("owner").CreateUser(ctx, schemas.UserCreate{Handle: "alex2", DisplayName: "Alex", ExternalID: "employee-7"}))
		token = idToken{method: jwt.SigningMethodRS256, key: issuerKey(), claims: jwt.MapClaims{
			"iss": issuer.URL, "aud": "assent", "sub": "employee-7", "exp": time.Now().Add(time.Hour).Unix(), "auth_time": time.Now().Unix(),
		}}
	})
	exchange := func() (schemas.Session, error) {
		unsigned := jwt.NewWithClaims(token.method, token.claims)
		unsigned.Header["kid"] = "1"
		return site.With("").Exchange(ctx, schemas.ExchangeRequest{IDToken: Must(unsigned.SignedString(token.key))})
	}
	stepUpOf := func(session schemas.Session) error {
		return Failure(site.With(session.SessionToken).CreateToken(ctx, person.ID, schemas.TokenCreate{Name: "script"}))
	}

	It("buys a session that carries a click, and ends with the token", func() {
		session := Must(exchange())
		Expect(session.ExpiresAt.Unix()).To(Equal(token.claims["exp"]))
		Expect(stepUpOf(session)).To(Succeed())

		site.Grant(person.ID, site.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		actor := site.With(session.SessionToken)
		_, card := AskApproval(actor, site.As("pilot"), site.Thread("General"))
		Expect(Must(actor.Click(card.Components[0])).PrincipalID).To(Equal(person.ID))

		site.Clock.Advance(time.Hour)
		Expect(Failure(actor.GetMe(ctx))).To(unauthenticated)
	})

	DescribeTable("is no step-up", func(authTime any) {
		token.claims["auth_time"] = authTime
		Expect(stepUpOf(Must(exchange()))).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
	},
		Entry("without auth_time", nil),
		Entry("with an old one", time.Now().Add(-time.Hour).Unix()),
		Entry("with one from the future", time.Now().Add(24*time.Hour).Unix()),
	)

	DescribeTable("fails", func(spoil func()) {
		spoil()
		Expect(Failure(exchange())).To(unauthenticated)
		Expect(site.Count(`credentials WHERE principal_id = $1`, person.ID)).To(BeZero())
	},
		Entry("for another issuer", func() { token.claims["iss"] = "https://other.example.com" }),
		Entry("for another audience", func() { token.claims["aud"] = "other" }),
		Entry("for another key", func() { token.key = newKey() }),
		Entry("without a signature", func() { token.method, token.key = jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType }),
		Entry("for the public key used as an HMAC secret", func() {
			token.method, token.key = jwt.SigningMethodHS256, x509.MarshalPKCS1PublicKey(&issuerKey().PublicKey)
		}),
		Entry("for an algorithm that the issuer does not offer", func() { token.method = jwt.SigningMethodPS512 }),
		Entry("after its expiry", func() { token.claims["exp"] = time.Now().Add(-time.Minute).Unix() }),
		Entry("without an expiry", func() { delete(token.claims, "exp") }),
		Entry("for an unknown subject", func() { token.claims["sub"] = "employee-8" }),
		Entry("for a subject that cannot be stored", func() { token.claims["sub"] = "employee\x00" }),
		Entry("without a subject", func() { delete(token.claims, "sub") }),
		Entry("for a disabled person", func() { Must(site.As("owner").DisableUser(ctx, person.ID, schemas.ReasonBody{Reason: "Left"})) }),
	)

	It("is unavailable while the issuer is", func() {
		issuer.Close()
		Expect(Failure(exchange())).To(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable))
	})

	It("is unavailable while the issuer's keys are", func() {
		Must(exchange())
		issuer.Close()
		token.key = newKey()
		Expect(Failure(exchange())).To(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable))
	})

	It("is off without an issuer", func() {
		site = New()
		Expect(Failure(exchange())).To(BeProblem(http.StatusForbidden, schemas.CodeFeatureDisabled))
	})
})
