package chain_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/signin"
)

const password = "correct horse battery"

var because = schemas.ReasonBody{Reason: "For a test"}

var unauthenticated = BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated, "")

var _ = Describe("Signing in", func() {
	var (
		site   *Site
		public *Actor
	)
	BeforeEach(func() {
		site = New(func(s *settings.Settings) { s.Auth.MaxFailedAttempts = 3 })
		site.Clock.Stop()
		public = site.With("")
	})
	codeFor := func(issuer *Actor, handle string) string {
		return Must(issuer.CreateEnrollmentCode(ctx, site.ID(handle), schemas.EnrollmentCodeCreate{})).EnrollmentCode
	}
	enrollWith := func(code string) (schemas.Session, error) {
		return public.Enroll(ctx, schemas.EnrollRequest{Code: code, Password: password})
	}
	enroll := func(handle string) schemas.Session { return Must(enrollWith(codeFor(site.As("owner"), handle))) }
	codeAt := func(s schemas.Session, offset time.Duration) string {
		return Must(totp.GenerateCode(s.TOTPSecret, site.Clock.Now().Add(offset)))
	}
	logIn := func(handle, password, code string) (schemas.Session, error) {
		return public.Login(ctx, schemas.LoginRequest{Handle: handle, Password: password, TOTPCode: code})
	}
	newToken := func(a *Actor, id schemas.ID) (schemas.Token, error) {
		return a.CreateToken(ctx, id, schemas.TokenCreate{Name: "script"})
	}

	Describe("enrollment", func() {
		It("works once, and is no step-up", func() {
			code := codeFor(site.As("owner"), "alex")
			session := Must(enrollWith(code))
			Expect(session.TOTPURI).To(HavePrefix("otpauth://totp/Assent:alex?"))
			alex := site.With(session.SessionToken)
			Expect(Must(alex.GetMe(ctx)).Handle).To(Equal("alex"))
			Expect(Failure(newToken(alex, site.ID("alex")))).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
			Expect(Failure(enrollWith(code))).To(unauthenticated)
		})

		It("has one winner when a code is used twice at once", func() {
			code := codeFor(site.As("owner"), "alex")
			var wins atomic.Int32
			try := func() {
				if _, err := enrollWith(code); err == nil {
					wins.Add(1)
				}
			}
			Together(try, try)
			Expect(wins.Load()).To(BeEquivalentTo(1))
		})

		It("ends the person's earlier credentials, sessions, tokens and codes", func() {
			first := enroll("alex")
			session := site.SignIn(site.ID("alex"))
			token, spare := Must(newToken(session, session.ID)), codeFor(site.As("owner"), "alex")
			enroll("alex")
			Expect(Failure(session.GetMe(ctx))).To(unauthenticated)
			Expect(Failure(site.With(token.Token).GetMe(ctx))).To(unauthenticated)
			Expect(Failure(enrollWith(spare))).To(unauthenticated)
			Expect(Failure(logIn("alex", password, codeAt(first, 0)))).To(unauthenticated)
		})

		It("has a new code replace the one before it", func() {
			first, second := codeFor(site.As("owner"), "alex"), codeFor(site.As("owner"), "alex")
			Expect(Failure(enrollWith(first))).To(unauthenticated)
			Must(enrollWith(second))
		})

		It("ends the codes that the person gave out before", func() {
			kept := codeFor(site.As("owner"), "alex")
			enroll("owner")
			Expect(Failure(enrollWith(kept))).To(unauthenticated)
		})

		It("expires", func() {
			code := codeFor(site.As("owner"), "alex")
			site.Clock.Advance(site.Store.Settings.Auth.EnrollmentCodeTTL)
			Expect(Failure(enrollWith(code))).To(unauthenticated)
		})

		It("is void once its issuer is no owner", func() {
			site.Exec(`UPDATE principals SET status = 'disabled' WHERE handle = 'assistant'`) // or a second owner breaks an invariant
			Must(site.As("owner").AddOwner(ctx, schemas.OwnerCreate{UserID: site.ID("sam"), Reason: "Cover"}))
			code := codeFor(site.As("sam"), "alex")
			Must(site.As("owner").RevokeOwner(ctx, site.ID("sam"), schemas.ReasonBody{Reason: "Left"}))
			Expect(Failure(enrollWith(code))).To(unauthenticated)
		})

		It("gives an enrolled owner a new code only on the command line", func() {
			enroll("owner")
			_, err := site.SignIn(site.ID("owner")).CreateEnrollmentCode(ctx, site.ID("owner"), schemas.EnrollmentCodeCreate{})
			Expect(err).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "owner_recovery_only"))

			var code string
			Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
				Expect(Failure(signin.Recover(ctx, u.Tx, u.Dir, "alex"))).To(MatchError(ContainSubstring("no active owner")))
				Expect(Failure(signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "second"}))).To(MatchError(signin.ErrBootstrapped))
				code, err = signin.Recover(ctx, u.Tx, u.Dir, "OWNER")
				return err
			})).To(Succeed())
			Expect(Must(enrollWith(code)).Principal.Handle).To(Equal("owner"))
		})
	})

	Describe("login", func() {
		It("takes each code once, within one step of drift, and counts as a step-up", func() {
			enrolled := enroll("alex")
			session := Must(logIn("ALEX", password, codeAt(enrolled, 30*time.Second)))
			Must(newToken(site.With(session.SessionToken), site.ID("alex")))
			Must(logIn("alex", password, codeAt(enrolled, -30*time.Second)))
			Expect(Failure(logIn("alex", password, codeAt(enrolled, 30*time.Second)))).To(unauthenticated)
			Expect(Failure(logIn("alex", password, codeAt(enrolled, 60*time.Second)))).To(unauthenticated)
			Expect(site.Audit("auth.login")).To(ContainElements(HaveField("Decision", schemas.DecisionDeny), HaveField("Details.Op", "password")))
		})

		It("answers every kind of failure alike", func() {
			alex, sam := enroll("alex"), enroll("sam")
			Must(site.As("owner").DisableUser(ctx, site.ID("sam"), schemas.ReasonBody{Reason: "Left"}))
			attempt := func(handle, password, code string) Answer {
				return Anonymized(public.Do(http.MethodPost, "auth/login", schemas.LoginRequest{Handle: handle, Password: password, TOTPCode: code}))
			}
			unknown := attempt("nobody", password, codeAt(alex, 0))
			Expect(unknown).To(unauthenticated)
			Expect([]Answer{
				attempt("alex", "not the password", codeAt(alex, 0)),
				attempt("alex", password, codeAt(alex, time.Hour)),
				attempt("sam", password, codeAt(sam, 0)),
				attempt("robin", password, codeAt(alex, 0)),
				attempt("pilot", password, codeAt(alex, 0)),
			}).To(HaveEach(Equal(unknown)))
		})

		DescribeTable("bounds guesses per account, also in parallel", func(handle string) {
			enrolled := enroll("alex")
			var checked atomic.Int32
			guess := func() {
				if public.Do(http.MethodPost, "auth/login", schemas.LoginRequest{Handle: handle, Password: password, TOTPCode: "000000"}).Status != http.StatusTooManyRequests {
					checked.Add(1)
				}
			}
			Together(guess, guess, guess, guess, guess, guess)
			Expect(checked.Load()).To(BeEquivalentTo(3))
			Expect(Failure(logIn(strings.ToUpper(handle), password, codeAt(enrolled, 0)))).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))

			site.Clock.Advance(site.Store.Settings.Auth.FailedAttemptWindow)
			Must(logIn("alex", password, codeAt(enrolled, 0)))
		}, Entry("for a handle that exists", "alex"), Entry("and alike for one that does not", "nobody"))

		It("lets no stranger lock a person out", func() {
			enrolled := enroll("alex")
			var last error
			for range 8 {
				_, last = logIn("alex", "a wrong password", "no code")
			}
			Expect(last).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
			Must(logIn("alex", password, codeAt(enrolled, 0)))
		})

		It("bounds guesses at the password by someone who has the codes", func() {
			enrolled := enroll("alex")
			for range 3 {
				Expect(Failure(logIn("alex", "a wrong password", codeAt(enrolled, 0)))).To(unauthenticated)
			}
			Expect(Failure(logIn("alex", password, codeAt(enrolled, 0)))).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
		})

		It("does not tell a guesser past the limit that one factor was right", func() {
			enrolled := enroll("alex")
			attempt := func(password, code string) Answer {
				return Anonymized(public.Do(http.MethodPost, "auth/login", schemas.LoginRequest{Handle: "alex", Password: password, TOTPCode: code}))
			}
			for range 3 {
				attempt("a wrong password", "no code")
			}
			blind := attempt("a wrong password", "no code")
			for range 3 {
				Expect(attempt(password, "no code")).To(Equal(blind))
				Expect(attempt("a wrong password", codeAt(enrolled, 0))).To(Equal(blind))
			}
		})

		It("does not count right attempts", func() {
			enrolled := enroll("alex")
			for range 4 {
				site.Clock.Advance(30 * time.Second)
				Must(logIn("alex", password, codeAt(enrolled, 0)))
			}
		})
	})

	It("lets a step-up age, and bounds guesses at it", func() {
		enrolled := enroll("alex")
		alex := site.With(enrolled.SessionToken)
		stepUp := func(code string) error { return Failure(alex.StepUp(ctx, schemas.StepUpRequest{TOTPCode: code})) }
		Expect(stepUp(codeAt(enrolled, 0))).To(Succeed())
		site.Clock.Advance(site.Store.Settings.Auth.StepUpMaxAge)
		Must(newToken(alex, site.ID("alex")))
		site.Clock.Advance(time.Millisecond)
		Expect(Failure(newToken(alex, site.ID("alex")))).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))

		for range 3 {
			Expect(stepUp(codeAt(enrolled, time.Hour))).To(unauthenticated)
		}
		Expect(stepUp(codeAt(enrolled, 0))).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
	})

	It("lets no failed logins from the same address block a step-up", func() {
		enrolled := enroll("alex")
		limits := &site.Store.Settings.RateLimit
		limits.Enabled, limits.RL.PublicAuth = true, settings.Rate{PerMinute: 1, Burst: 1}
		Expect(Failure(logIn("alex", "a wrong password", "no code"))).To(unauthenticated)
		Expect(Failure(logIn("alex", "a wrong password", "no code"))).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
		Must(site.With(enrolled.SessionToken).StepUp(ctx, schemas.StepUpRequest{TOTPCode: codeAt(enrolled, 0)}))
	})

	It("revives nothing but the password when a disabled person is enabled", func() {
		enrolled := enroll("alex")
		owner, alex := site.As("owner"), site.SignIn(site.ID("alex"))
		token, code := Must(newToken(alex, alex.ID)), codeFor(owner, "alex")
		Must(owner.DisableUser(ctx, alex.ID, because))
		Must(owner.EnableUser(ctx, alex.ID, because))
		Expect(Failure(alex.GetMe(ctx))).To(unauthenticated)
		Expect(Failure(site.With(token.Token).GetMe(ctx))).To(unauthenticated)
		Expect(Failure(enrollWith(code))).To(unauthenticated)
		Must(logIn("alex", password, codeAt(enrolled, 0)))
	})

	It("ends a session at logout, and at its age", func() {
		leaving, staying := site.SignIn(site.ID("alex")), site.SignIn(site.ID("alex"))
		Expect(leaving.Logout(ctx)).To(Succeed())
		Expect(Failure(leaving.GetMe(ctx))).To(unauthenticated)
		Expect(site.Audit("self.read")).To(HaveExactElements(HaveField("DenyReason", "session_revoked")))
		Must(staying.GetMe(ctx))
		site.Clock.Advance(site.Store.Settings.Auth.SessionMaxAge)
		Expect(Failure(staying.GetMe(ctx))).To(unauthenticated)
	})

	It("refuses a token that is revoked, expired or altered, and lets none step up", func() {
		alex := site.As("alex")
		token := Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "script", ExpiresAt: site.Clock.In(time.Minute)}))
		script := site.With(token.Token)
		Expect(script.Logout(ctx)).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "step_up_not_possible"))
		Expect(Failure(site.With(token.Token + "A").GetMe(ctx))).To(unauthenticated)
		Expect(Must(alex.ListTokens(ctx, alex.ID)).Items).To(HaveExactElements(HaveField("Token", "")))

		other := Must(newToken(alex, alex.ID))
		Expect(alex.RevokeToken(ctx, other.ID)).To(Succeed())
		Expect(Failure(site.With(other.Token).GetMe(ctx))).To(unauthenticated)
		Must(script.GetMe(ctx))
		site.Clock.Advance(time.Minute)
		Expect(Failure(script.GetMe(ctx))).To(unauthenticated)
	})

	It("stores no secret as it is", func() {
		code := codeFor(site.As("owner"), "sam")
		session := enroll("alex")
		token := Must(site.As("owner").CreateToken(ctx, site.ID("pilot"), schemas.TokenCreate{Name: "runtime"}))
		stored := strings.Join(site.Texts(`
			SELECT query_to_xml(format('TABLE %I', tablename), false, false, '')::text FROM pg_tables WHERE schemaname = 'public'`), "")
		Expect(stored).To(ContainSubstring("$argon2id$"))
		for _, secret := range []string{code, password, session.TOTPSecret, session.SessionToken[30:], token.Token[30:]} {
			Expect(strings.Contains(stored, secret)).To(BeFalse(), secret)
		}
	})
})
