package chain_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("An enrollment with a confirmed authenticator", func() {
	var (
		site    *Site
		public  *Actor
		request schemas.EnrollRequest
	)
	code := func() string { return Must(totp.GenerateCode(request.TOTPSecret, site.Clock.Now())) }
	BeforeEach(func() {
		site = New()
		site.Clock.Stop()
		public = site.With("")
		request = schemas.EnrollRequest{Password: password, AttemptID: schemas.NewID()}
		request.Code = Must(site.As("owner").CreateEnrollmentCode(ctx, site.ID("alex"), schemas.EnrollmentCodeCreate{})).EnrollmentCode
		request.TOTPSecret = Must(public.BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: request.Code})).TOTPSecret
		request.TOTPCode = code()
	})

	It("spends and ends nothing until the code is right, and is then a step-up", func() {
		earlier := site.As("alex")
		again := Must(public.BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: request.Code}))
		Expect(again).To(And(HaveField("Handle", "alex"), HaveField("TOTPSecret", Not(Equal(request.TOTPSecret)))))
		for _, wrong := range []string{"", "12345"} {
			spoiled := request
			spoiled.TOTPCode = wrong
			Expect(Failure(public.Enroll(ctx, spoiled))).To(BeInvalid("/totp_code", "invalid"))
		}
		Expect(Failure(public.Enroll(ctx, schemas.EnrollRequest{Code: request.Code, Password: password, TOTPCode: code()}))).To(BeInvalid("/totp_secret", "required"))
		Must(earlier.GetMe(ctx))

		session := Must(public.Enroll(ctx, request))
		Expect(session.TOTPSecret).To(BeEmpty())
		Must(site.With(session.SessionToken).CreateToken(ctx, site.ID("alex"), schemas.TokenCreate{Name: "script"}))
		Expect(Failure(earlier.GetMe(ctx))).To(unauthenticated)
		Expect(Failure(public.BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: request.Code}))).To(unauthenticated)
	})

	It("takes its TOTP code again only from the same attempt, with the password, while it is the last", func() {
		Must(public.Enroll(ctx, request))
		logIn := func(password, code string, attempt schemas.ID) error {
			return Failure(public.Login(ctx, schemas.LoginRequest{Handle: "@alex", Password: password, TOTPCode: code, AttemptID: attempt}))
		}
		Expect(logIn(password, code(), schemas.ID{})).To(unauthenticated)
		Expect(logIn(password, code(), schemas.NewID())).To(unauthenticated)
		Expect(logIn("another password", code(), request.AttemptID)).To(unauthenticated)
		Expect(logIn(password, code(), request.AttemptID)).To(Succeed())
		site.Clock.Advance(30 * time.Second)
		own := schemas.NewID()
		Expect(logIn(password, code(), own)).To(Succeed())
		for _, attempt := range []schemas.ID{request.AttemptID, own} {
			Expect(logIn(password, request.TOTPCode, attempt)).To(unauthenticated)
		}
	})
})

var _ = Describe("An API token without an expiry", func() {
	It("gets one if it is a person's", func() {
		site := New()
		site.Clock.Stop()
		alex, ttl := site.As("alex"), site.Store.Settings.Auth.PersonalTokenTTL
		personal := Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "script"}))
		Expect(personal.ExpiresAt).To(Equal(site.Clock.In(ttl)))
		longer := Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "script", ExpiresAt: site.Clock.In(2 * ttl)}))
		agents := Must(site.As("owner").CreateToken(ctx, site.ID("pilot"), schemas.TokenCreate{Name: "pilot"}))
		site.Clock.Advance(ttl)
		Expect(Failure(site.With(personal.Token).GetMe(ctx))).To(HaveField("Status", http.StatusUnauthorized))
		Must(site.With(longer.Token).GetMe(ctx))
		Must(site.With(agents.Token).GetMe(ctx))
	})
})
