package chain_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("The request chain", func() {
	var (
		site  *Site
		owner *Actor
	)
	BeforeEach(func() {
		site = New()
		owner = site.As("owner")
	})

	It("refuses bad requests with their cause, and stores nothing", func() {
		spaces := site.Count("spaces")
		post := func(body string, headers ...string) Answer {
			return owner.Do(http.MethodPost, "spaces", body, headers...)
		}
		for _, body := range []string{`{"name"`, `{"name":"a","name":"b"}`, "{\"name\":\"\xff\"}", `{"name":"a"} x`, strings.Repeat("[", 33) + strings.Repeat("]", 33)} {
			Expect(post(body)).To(BeProblem(http.StatusBadRequest, schemas.CodeMalformedRequest), body)
		}
		Expect(post(`{"Name":"a"}`)).To(BeInvalid("/Name", schemas.FindingUnknownMember))
		Expect(post(``)).To(BeInvalid("/name", schemas.FindingRequired))
		Expect(post(`{"name":"a\u202e"}`)).To(BeInvalid("/name", schemas.FindingInvalidCharacters))
		Expect(post(`{"name":"a"}`, "Content-Type", "text/plain")).To(BeProblem(http.StatusUnsupportedMediaType, schemas.CodeUnsupportedMediaType))
		Expect(post(`{"name":"a"}` + strings.Repeat(" ", 1<<20))).To(BeProblem(http.StatusRequestEntityTooLarge, schemas.CodePayloadTooLarge))
		Expect(site.Count("spaces")).To(Equal(spaces))

		Expect(post("\ufeff{\"name\":\"a\"}\r\n", "Content-Type", "Application/JSON; charset=utf-8").Status).To(Equal(http.StatusCreated))
	})

	It("answers unknown paths and methods with problems", func() {
		Expect(owner.Do(http.MethodGet, "nothing", nil)).To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
		wrong := owner.Do(http.MethodDelete, "spaces", nil)
		Expect(wrong).To(BeProblem(http.StatusMethodNotAllowed, schemas.CodeMethodNotAllowed))
		Expect(wrong.Header.Get("Allow")).To(And(ContainSubstring("GET"), ContainSubstring("POST")))
	})

	It("ties an answer to its log line, its events and its audit entry", func() {
		answer := owner.Do(http.MethodPost, "spaces", `{"name":"Sales"}`)
		id := answer.Header.Get("Correlation-Id")
		Expect(answer.Header.Get("Cache-Control")).To(Equal("no-store"))
		Expect(answer.Header.Get("ETag")).To(Equal(`"1"`))
		Expect(site.Audit("space.create")).To(HaveExactElements(HaveField("CorrelationID", id)))
		Expect(Must(owner.ListEvents(ctx)).Items).To(ContainElement(And(HaveField("Type", schemas.EventSpaceCreated), HaveField("CorrelationID", id))))
		Expect(string(site.Log.Contents())).To(MatchRegexp(`"operation":"createSpace","status":201,.*"correlation_id":"` + id))
	})

	It("is healthy and ready, until it drains", func() {
		public := site.With("")
		Expect(Must(public.GetReadiness(ctx)).PolicyDigest).To(Equal(Must(site.Store.Directory.View(ctx)).Rules.Digest()))
		Expect(Must(public.GetOpenAPI(ctx))).To(Equal(schemas.OpenAPI))

		pilot, polled := site.As("pilot"), make(chan error)
		go func() { polled <- Failure(pilot.PollInbox(ctx, client.Query("wait", "60"))) }()
		site.Server.Drain()
		Eventually(polled, 10*time.Second).Should(Receive(Succeed()))
		Expect(Failure(public.GetReadiness(ctx))).To(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable))
		Must(public.GetHealth(ctx))
	})

	It("pages with cursors that are good for one list", func() {
		first := Must(owner.ListUsers(ctx, client.Query("limit", "3")))
		rest := Must(owner.ListUsers(ctx, client.Query("limit", "3"), client.Query("cursor", first.NextCursor)))
		Expect(append(first.Items, rest.Items...)).To(HaveExactElements(
			HaveField("Handle", "owner"), HaveField("Handle", "alex"), HaveField("Handle", "sam"), HaveField("Handle", "robin")))
		Expect(rest.NextCursor).To(BeEmpty())

		for _, path := range []string{"users?cursor=x", "users?cursor=" + first.NextCursor + "A", "agents?cursor=" + first.NextCursor} {
			Expect(owner.Do(http.MethodGet, path, nil)).To(BeProblem(http.StatusBadRequest, schemas.CodeCursorInvalid), path)
		}
		Expect(owner.Do(http.MethodGet, "users?limit=0", nil)).To(BeInvalid("#query/limit", schemas.FindingInvalid))
	})

	It("refuses a filter that is empty or misspelt, rather than list everything", func() {
		Expect(owner.Do(http.MethodGet, "users?handle=", nil)).To(BeInvalid("#query/handle", schemas.FindingInvalid))
		Expect(owner.Do(http.MethodGet, "grants?subject_id=", nil)).To(BeInvalid("#query/subject_id", schemas.FindingInvalid))
		Expect(owner.Do(http.MethodGet, "users?handel=alex", nil)).To(BeInvalid("#query", schemas.FindingUnknownMember))
		Expect(Must(owner.ListUsers(ctx, client.Query("handle", "alex"), client.Query("cursor", ""))).Items).To(HaveLen(1))
	})

	It("holds a stale If-Match against a person's labels and a binding's removal", func() {
		stale := BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict)
		Expect(Failure(owner.SetUserLabels(ctx, site.ID("sam"), schemas.LabelsUpdate{Reason: "None"}, client.IfMatch(9)))).To(stale)
		Expect(owner.DeleteProjectBinding(ctx, site.ID("Project-A"), client.IfMatch(9))).To(stale)
	})

	Describe("with an Idempotency-Key", func() {
		post := func(a *Actor, path, body string) Answer {
			return a.Do(http.MethodPost, path, body, "Idempotency-Key", "one")
		}

		It("does the work once, however the repeats arrive", func() {
			answers := make([]Answer, 8)
			var repeats []func()
			for i := range answers {
				repeats = append(repeats, func() { answers[i] = post(owner, "spaces", `{"name":`+strings.Repeat(" ", i)+`"Sales"}`) })
			}
			Together(repeats...)
			Expect(answers).To(HaveEach(And(HaveField("Status", http.StatusCreated), HaveField("Body", answers[0].Body))))
			Expect(answers).To(ContainElement(HaveField("Header", Not(HaveKey("Idempotent-Replay")))))
			Expect(site.Count(`spaces WHERE name = 'Sales'`)).To(Equal(1))
			Expect(post(owner, "spaces", `{"name":"Sales"}`).Header.Get("Idempotent-Replay")).To(Equal("true"))
			Expect(post(owner, "spaces", `{"name":"Other"}`)).To(BeProblem(http.StatusUnprocessableEntity, schemas.CodeIdempotencyKeyReuse))

			site.Clock.Advance(site.Store.Settings.Sync.IdempotencyKeyTTL)
			Expect(post(owner, "spaces", `{"name":"Other"}`).Status).To(Equal(http.StatusCreated))
		})

		It("keeps keys apart by principal and path, and asks for the right to read", func() {
			general, escalations := fmt.Sprint("channels/", site.ID("General"), "/threads"), fmt.Sprint("channels/", site.ID("Escalations"), "/threads")
			alex := site.As("alex")
			for _, answer := range []Answer{post(alex, general, `{"title":"a"}`), post(owner, general, `{"title":"a"}`), post(alex, escalations, `{"title":"a"}`)} {
				Expect(answer.Status).To(Equal(http.StatusCreated))
				Expect(answer.Header).NotTo(HaveKey("Idempotent-Replay"))
			}
			site.RevokeAll(alex.ID)
			Expect(post(alex, general, `{"title":"a"}`)).To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
		})

		It("repeats a refusal, but not one that a step-up cures", func() {
			const taken = `{"name":"readers"}`
			Expect(post(owner, "groups", taken)).To(BeProblem(http.StatusConflict, schemas.CodeConflict))
			Expect(post(owner, "groups", taken).Header.Get("Idempotent-Replay")).To(Equal("true"))

			site.Clock.Advance(time.Hour)
			const app = `{"handle":"chat","display_name":"Chat","scopes":[]}`
			Expect(post(owner, "apps", app)).To(BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired))
			Expect(post(site.SignIn(owner.ID), "apps", app).Status).To(Equal(http.StatusCreated))
		})

		It("shows a secret once", func() {
			path := fmt.Sprint("principals/", site.ID("pilot"), "/tokens")
			first, again := Parse[schemas.Token](post(owner, path, `{"name":"a"}`).Body), Parse[schemas.Token](post(owner, path, `{"name":"a"}`).Body)
			Expect(first.Token).NotTo(BeEmpty())
			Expect(again).To(And(HaveField("ID", first.ID), HaveField("Token", "")))

			const user = `{"handle":"alex2","display_name":"Alex"}`
			Expect(Parse[schemas.User](post(owner, "users", user).Body).EnrollmentCode).NotTo(BeEmpty())
			Expect(Parse[schemas.User](post(owner, "users", user).Body)).To(And(HaveField("Handle", "alex2"), HaveField("EnrollmentCode", "")))
		})
	})

	It("denies when a rule fails", func() {
		site.Apply(Overlay(`
			@id("overflows") @reason("never_given")
			forbid (principal, action == Action::"space.create", resource) when { 9223372036854775807 + context.time.hour + 1 < 0 };`))
		Expect(Failure(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "evaluation_error"))
	})

	It("serves nothing by rules that do not load, until others are applied", func() {
		site.Exec(`INSERT INTO rule_sets VALUES ($1, '{"policy.yaml": "extends: builtin", "a.cedar": "forbid ("}', now())`, schemas.NewID())
		Expect(Failure(owner.GetMe(ctx))).To(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable))
		site.OtherNode().Apply(nil)
		Must(owner.GetMe(ctx))
	})
})
