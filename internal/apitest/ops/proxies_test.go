package ops_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("Behind a proxy", func() {
	It("an ETag names its version in each form that compression gives it", func() {
		site := New()
		alex := site.As("alex")
		path := "messages/" + alex.Say(site.Thread("General"), "Hello").ID.String()
		edit := func(tag string) int {
			return alex.Do("PATCH", path, `{"content_md":"`+schemas.NewID().String()+`"}`, "If-Match", tag).Status
		}
		Expect([]int{edit(`W/"1"`), edit(`"2-gzip"`), edit(`W/"1", W/"3"`)}).To(HaveEach(http.StatusOK))
		Expect([]int{edit(`W/"3"`), edit(`"3-gzip"`), edit(`W/"44"`)}).To(HaveEach(http.StatusPreconditionFailed))
	})

	It("HEAD is GET without the body, except where that hands something over", func() {
		site := New()
		alex, pilot := site.As("alex"), site.As("pilot")
		message := alex.Say(site.Thread("General"), Mention(pilot.ID))
		for _, path := range []string{"/healthz", "/readyz", "/openapi.yaml", "me", "messages/" + message.ID.String(), "users", "/scim/v2/Users"} {
			want := Anonymized(alex.Do("GET", path, nil))
			want.Body = nil
			Expect(Anonymized(alex.Do("HEAD", path, nil))).To(Equal(want), path)
		}
		Expect(site.With("").Do("HEAD", "me", nil).Status).To(Equal(http.StatusUnauthorized))
		Expect(pilot.Do("HEAD", "agents/me/events", nil).Status).To(Equal(http.StatusMethodNotAllowed))
		pilot.Take(schemas.EventAgentInvocation)
	})

	It("bad credentials have a rate for each address, which good ones do not meet", func() {
		site := New(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.BadCredential = true, settings.Rate{PerMinute: 1, Burst: 2}
			s.HTTP.TrustedProxies = []string{"127.0.0.1"}
		})
		from := func(a *Actor, address string) int { return a.Do("GET", "me", nil, "X-Forwarded-For", address).Status }
		stranger := site.With("assent_wrong")
		Expect([]int{from(stranger, "192.0.2.1:1"), from(site.With(""), "192.0.2.1:2")}).To(HaveEach(http.StatusUnauthorized))
		Expect(stranger.Do("GET", "me", nil, "X-Forwarded-For", "192.0.2.1:3")).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited, "unauthenticated"))
		Expect(site.Texts(`SELECT repeats::text FROM denial_windows`)).To(Equal([]string{"1"}))
		Expect(from(stranger, "192.0.2.2:1")).To(Equal(http.StatusUnauthorized))
		Expect(from(site.As("alex"), "192.0.2.1:4")).To(Equal(http.StatusOK))

		By("auditing a revoked token from that address all the same, at a rate of its own")
		sam := site.As("sam")
		Expect(sam.Logout(ctx)).To(Succeed())
		Expect([]int{from(sam, "192.0.2.1:5"), from(sam, "192.0.2.3:1")}).To(HaveEach(http.StatusUnauthorized))
		Expect(from(sam, "192.0.2.4:1")).To(Equal(http.StatusTooManyRequests))
		Expect(site.Count(`audit_entries WHERE decision = 'deny' AND actor_id = $1`, sam.ID)).To(Equal(1))
	})
})
