package chain_test

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/issuertest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/signin"
)

func newKey() *rsa.PrivateKey { return Must(rsa.GenerateKey(rand.Reader, 2048)) }

var issuerKey = sync.OnceValue(newKey)

// idToken is a good token, until a spec spoils it.
type idToken struct {
	claims jwt.MapClaims
	method jwt.SigningMethod
	key    any
	kind   string // the header typ, unless it is the usual one
}

var _ = Describe("Exchanging an ID token", func() {
	var (
		site   *Site
		issuer *issuertest.Issuer
		person schemas.User
		token  idToken
	)
	BeforeEach(func() {
		issuer = issuertest.Start(issuerKey(), "RS256")
		DeferCleanup(issuer.Close)
		site = New(func(s *settings.Settings) {
			s.Auth.OIDC.Issuer, s.Auth.OIDC.Audience, s.Auth.OIDC.TrustedAudiences = issuer.URL, "assent", []string{"portal"}
		})
		person = Must(site.As("owner").CreateUser(ctx, schemas.UserCreate{Handle: "alex2", DisplayName: "Alex", ExternalID: "employee-7"}))
		token = idToken{method: jwt.SigningMethodRS256, key: issuerKey(), claims: jwt.MapClaims{
			"iss": issuer.URL, "aud": "assent", "sub": "employee-7", "exp": time.Now().Add(time.Hour).Unix(), "auth_time": time.Now().Unix(),
		}}
	})
	exchange := func() (schemas.Session, error) {
		unsigned := jwt.NewWithClaims(token.method, token.claims)
		unsigned.Header["kid"], unsigned.Header["typ"] = issuertest.KeyID, cmp.Or(token.kind, "JWT")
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

	DescribeTable("works", func(claims jwt.MapClaims) {
		maps.Copy(token.claims, claims)
		Expect(Must(exchange()).Principal.ID).To(Equal(person.ID))
	},
		Entry("with the audience as a list", jwt.MapClaims{"aud": []string{"assent"}, "azp": "assent"}),
		Entry("with a further audience that is trusted", jwt.MapClaims{"aud": []string{"portal", "assent"}, "azp": "assent", "client_id": "assent"}),
		Entry("with an issuer's own marks of an ID token", jwt.MapClaims{"typ": "ID", "token_use": "id", "nonce": "n", "at_hash": "h"}),
	)

	It("gives the issuer's clock the leeway, and no more", func() {
		site.Clock.Stop()
		token.claims["nbf"], token.claims["exp"] = site.Clock.In(9*time.Second).Unix(), site.Clock.In(-8*time.Second).Unix()
		Must(site.With(Must(exchange()).SessionToken).GetMe(ctx))
		site.Clock.Advance(2 * time.Second)
		Expect(Failure(exchange())).To(unauthenticated)
		token.claims["nbf"], token.claims["exp"] = site.Clock.In(12*time.Second).Unix(), site.Clock.In(time.Hour).Unix()
		Expect(Failure(exchange())).To(unauthenticated)
	})

	It("stops working for a key as soon as the issuer withdraws it", func() {
		Must(exchange())
		next := newKey()
		issuer.ReplaceKey(next)
		Expect(Failure(exchange())).To(unauthenticated)
		token.key = next
		Must(exchange())
	})

	It("takes no token from before its person was disabled", func() {
		token.claims["iat"] = site.Clock.Now().Unix()
		site.Clock.Advance(time.Second)
		Must(site.As("owner").DisableUser(ctx, person.ID, because))
		Must(site.As("owner").EnableUser(ctx, person.ID, because))
		Expect(Failure(exchange())).To(unauthenticated)
		token.claims["iat"] = site.Clock.Now().Unix()
		Must(exchange())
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
		Entry("for another client's token", func() { token.claims["aud"], token.claims["azp"] = []string{"portal", "assent"}, "portal" }),
		Entry("for another client's token that names only us", func() { token.claims["azp"] = "other" }),
		Entry("for another client_id", func() { token.claims["client_id"] = "other" }),
		Entry("for an audience that is not trusted", func() { token.claims["aud"], token.claims["azp"] = []string{"other", "assent"}, "assent" }),
		Entry("for several audiences without azp", func() { token.claims["aud"] = []string{"portal", "assent"} }),
		Entry("for a trusted audience alone", func() { token.claims["aud"] = "portal" }),
		Entry("for an access token by its header", func() { token.kind = "at+jwt" }),
		Entry("for an access token by its scope", func() { token.claims["scope"] = "openid" }),
		Entry("for an access token by its scp", func() { token.claims["scp"] = []string{"openid"} }),
		Entry("for an access token by its token_use", func() { token.claims["token_use"] = "access" }),
		Entry("for an access token by its typ", func() { token.claims["typ"] = "Bearer" }),
		Entry("for a logout token", func() { token.claims["events"] = map[string]any{} }),
		Entry("for a token from the future", func() { token.claims["iat"] = time.Now().Add(time.Minute).Unix() }),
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

	Describe("after external_id was changed", func() {
		var owner *Actor
		BeforeEach(func() { owner = site.As("owner") })
		link := func(by *Actor, user schemas.ID, sub string, options ...client.Option) (schemas.User, error) {
			return by.SetExternalID(ctx, user, schemas.ExternalIDUpdate{ExternalID: sub, Reason: "Company sign-in"}, options...)
		}
		exchangeAs := func(sub string) (schemas.Session, error) {
			token.claims["sub"] = sub
			return exchange()
		}
		enroll := func(code string) *Actor {
			return site.With(Must(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: password})).SessionToken)
		}
		recoverOwner := func() (code string) {
			Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
				code, err = signin.Recover(ctx, u.Tx, u.Dir, "owner")
				return err
			})).To(Succeed())
			return code
		}
		promote := func(user schemas.ID) {
			site.Exec(`UPDATE principals SET status = 'disabled' WHERE handle = 'assistant'`) // or a second owner breaks an invariant
			Must(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: user, Reason: "Cover"}))
		}
		forbidden := func(reason string) OmegaMatcher {
			return BeProblem(http.StatusForbidden, schemas.CodeForbidden, reason)
		}

		It("lets the first owner in, until they recover", func() {
			enroll(recoverOwner())
			Must(link(site.SignIn(owner.ID), owner.ID, "boss"))
			Expect(Must(exchangeAs("boss")).Principal.ID).To(Equal(owner.ID))
			enroll(recoverOwner())
			Expect(Failure(exchangeAs("boss"))).To(unauthenticated)
		})

		It("ends with a code from a recovery, also if its person is no longer an owner when they use it", func() {
			enroll(recoverOwner())
			Must(link(site.SignIn(owner.ID), owner.ID, "boss"))
			Must(exchangeAs("boss"))
			code := recoverOwner()
			site.Exec(`UPDATE principals SET owner_since = CASE id WHEN $1 THEN created_at END`, person.ID)
			enroll(code)
			Expect(Failure(exchangeAs("boss"))).To(unauthenticated)
		})

		It("still lets in a member who enrolls, or an owner who does so for the first time", func() {
			enroll(person.EnrollmentCode)
			enroll(Must(owner.CreateEnrollmentCode(ctx, person.ID, schemas.EnrollmentCodeCreate{})).EnrollmentCode)
			Must(exchange())
			Must(link(owner, owner.ID, "boss"))
			enroll(recoverOwner())
			Must(exchangeAs("boss"))
		})

		DescribeTable("leaves the old identity nothing, on any node", func(change func(), details schemas.AuditDetails) {
			session := Must(exchange()).SessionToken
			script := Must(site.With(session).CreateToken(ctx, person.ID, schemas.TokenCreate{Name: "script"})).Token
			other := site.OtherNode()
			Must(other.With(session).GetMe(ctx))
			change()
			for _, bearer := range []string{session, script} {
				Expect(Failure(other.With(bearer).GetMe(ctx))).To(HaveField("Status", http.StatusUnauthorized))
			}
			Expect(Failure(exchangeAs("employee-7"))).To(unauthenticated)
			Expect(site.Audit("user.external_id.set")).To(HaveExactElements(
				And(HaveField("ActorID", owner.ID), HaveField("Resource.ID", person.ID), HaveField("Details", details))))
		},
			Entry("when corrected", func() {
				Expect(Must(link(owner, person.ID, "employee-8")).ExternalID).To(Equal("employee-8"))
				Expect(Must(exchangeAs("employee-8")).Principal.ID).To(Equal(person.ID))
			}, schemas.AuditDetails{Op: "set", ExternalID: "employee-8", Reason: "Company sign-in"}),
			Entry("when cleared", func() { Expect(owner.ClearExternalID(ctx, person.ID)).To(Succeed()) }, schemas.AuditDetails{Op: "clear"}),
		)

		It("ends the codes that a replaced identity may have given out, and no others", func() {
			invite := func(handle string) string {
				return Must(site.SignIn(owner.ID).CreateEnrollmentCode(ctx, site.ID(handle), schemas.EnrollmentCodeCreate{})).EnrollmentCode
			}
			before := invite("alex")
			Must(link(site.SignIn(owner.ID), owner.ID, "boss"))
			Must(link(site.SignIn(owner.ID), owner.ID, "boss"))
			enroll(before)
			kept := invite("sam")
			Must(link(site.SignIn(owner.ID), owner.ID, "new-boss"))
			Expect(Failure(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: kept, Password: password}))).To(unauthenticated)
		})

		It("ends nothing if the value is the same, taken, or sent for an old version", func() {
			session, sam := site.With(Must(exchange()).SessionToken), site.As("sam")
			same := Must(link(owner, person.ID, "employee-7"))
			Expect(Must(link(owner, person.ID, "employee-7", client.IfMatch(same.Version)))).To(Equal(same))
			Expect(owner.ClearExternalID(ctx, sam.ID)).To(Succeed())
			Expect(Failure(link(owner, sam.ID, "employee-7"))).To(And(
				BeProblem(http.StatusConflict, schemas.CodeConflict), HaveField("Detail", "the external_id is taken")))
			stale := BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict)
			Expect(Failure(link(owner, person.ID, "employee-8", client.IfMatch(same.Version-1)))).To(stale)
			Expect(owner.ClearExternalID(ctx, person.ID, client.IfMatch(same.Version-1))).To(stale)
			Must(session.GetMe(ctx))
			Must(sam.GetMe(ctx))
		})

		It("needs an owner with a fresh step-up, and a person", func() {
			Expect(Failure(link(site.As("sam"), site.ID("sam"), "sam"))).To(forbidden("owner_only"))
			Expect(Failure(link(owner, site.ID("pilot"), "pilot"))).To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
			site.Clock.Advance(time.Hour)
			Expect(Failure(link(owner, person.ID, "employee-8"))).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
			Expect(owner.ClearExternalID(ctx, person.ID)).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
		})

		It("is void if its person becomes an owner before it is used, until they set it themself", func() {
			enroll(person.EnrollmentCode)
			Must(link(owner, person.ID, "boss"))
			promote(person.ID)
			Expect(Failure(exchangeAs("boss"))).To(unauthenticated)
			Must(link(site.SignIn(person.ID), person.ID, "boss"))
			Expect(Must(exchangeAs("boss")).Principal.ID).To(Equal(person.ID))
			Expect(site.Count(`logins WHERE user_id = $1`, person.ID)).To(Equal(1))
		})

		It("is void if the owner who set it leaves before it is used, until another sets it", func() {
			sam := site.ID("sam")
			Must(link(owner, sam, "employee-9"))
			promote(person.ID)
			successor := site.SignIn(person.ID)
			Must(successor.RevokeOwner(ctx, owner.ID, schemas.ReasonBody{Reason: "Left"}))
			Expect(Failure(exchangeAs("employee-9"))).To(unauthenticated)
			Must(link(successor, sam, "employee-9"))
			Expect(Must(exchangeAs("employee-9")).Principal.ID).To(Equal(sam))
		})

		DescribeTable("is void if it is unused at a new enrollment, until an owner sets it again", func(code func() string) {
			enroll(person.EnrollmentCode)
			Must(link(owner, person.ID, "employee-8"))
			enroll(code())
			Expect(Failure(exchangeAs("employee-8"))).To(unauthenticated)
			Must(link(site.SignIn(owner.ID), person.ID, "employee-8"))
			Expect(Must(exchangeAs("employee-8")).Principal.ID).To(Equal(person.ID))
		},
			Entry("of the owner who set it", recoverOwner),
			Entry("of its person", func() string {
				return Must(owner.CreateEnrollmentCode(ctx, person.ID, schemas.EnrollmentCodeCreate{})).EnrollmentCode
			}),
		)

		It("ends the password and the sessions at its first use, if someone else set it", func() {
			enroll(person.EnrollmentCode)
			Must(link(owner, person.ID, "employee-8"))
			meanwhile := site.SignIn(person.ID)
			first := site.With(Must(exchangeAs("employee-8")).SessionToken)
			Expect(Failure(meanwhile.GetMe(ctx))).To(unauthenticated)
			Expect(site.Count(`logins WHERE user_id = $1`, person.ID)).To(BeZero())
			promote(person.ID)
			Must(exchangeAs("employee-8"))
			Must(first.GetMe(ctx))
		})

		DescribeTable("gives no owner the account of another", func(signIn func()) {
			promote(person.ID)
			Must(link(owner, person.ID, "employee-8"))
			signIn()
			Expect(Failure(link(owner, person.ID, "boss"))).To(forbidden("not_self"))
			Expect(owner.ClearExternalID(ctx, person.ID)).To(forbidden("not_self"))
			Expect(Failure(owner.CreateEnrollmentCode(ctx, person.ID, schemas.EnrollmentCodeCreate{}))).To(forbidden("owner_recovery_only"))
		},
			Entry("who has a password", func() { enroll(person.EnrollmentCode) }),
			Entry("who has only used company sign-in", func() { Must(exchangeAs("employee-8")) }),
		)
	})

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
