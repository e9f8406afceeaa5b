package sweep_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/monitor"
)

var handedOut = regexp.MustCompile(`"(?:token|session_token|invocation_token|enrollment_code|totp_secret|secret|receipt)":"([^"]+)"`)

// leaks returns the surroundings of each of the words, and of each secret, in output.
func (s *stage) leaks(output string, words ...string) (found []string) {
	for _, word := range append(words, s.secrets...) {
		if i := strings.Index(output, word); i >= 0 {
			found = append(found, output[max(i-200, 0):min(i+100, len(output))])
		}
	}
	return found
}

var _ = Describe("With canaries in every request, valid and spoiled,", Ordered, ContinueOnFailure, func() {
	var (
		s           *stage
		decisionLog string
		reads       []request
		errorBodies strings.Builder
	)
	BeforeAll(func() {
		o := newOutside()
		DeferCleanup(o.Close)
		decisionLog = filepath.Join(GinkgoT().TempDir(), "decisions.jsonl")
		site := New(o.configure, func(c *settings.Settings) {
			// Rates are counted so that Redis has keys, and slowly so that it keeps them.
			r := settings.Rate{PerMinute: 1, Burst: 100_000}
			c.RateLimit.RL = settings.RateClasses{PublicAuth: r, BadCredential: r, Read: r, Write: r, Message: r, Trigger: r, Interaction: r, Admin: r, AgentRuntime: r, Call: r}
			c.RateLimit.Enabled, c.DecisionLog.Path, c.Ops.Listen = true, decisionLog, "127.0.0.1:0"
		})
		site.Store.Observers = append(site.Store.Observers, monitor.CountDecisions())
		s = newStage(site, o)
	})

	send := func(r request) Answer {
		answer := r.send()
		if answer.Status >= 400 {
			problem := Parse[schemas.Problem](answer.Body)
			problem.Current = nil // the object as it is now, for a caller who may change it
			fmt.Fprintln(&errorBodies, r.method, string(Must(json.Marshal(problem))), answer.Header)
		}
		for _, match := range handedOut.FindAllSubmatch(answer.Body, -1) {
			s.secret(string(match[1]))
		}
		return answer
	}

	for _, op := range schemas.Operations() {
		It(op.ID+" never fails", func() {
			r := s.valid(op)
			var failures []string
			for name, spoil := range mutants(op, r) {
				answer := send(spoil(r))
				if answer.Status >= 500 {
					failures = append(failures, name)
				}
				// What went through may have used up the scenario, and the rest would stop short of the handler.
				if answer.Status < 300 && op.Method != http.MethodGet || answer.Status == 429 {
					r = s.valid(op)
				}
			}
			Expect(failures).To(BeEmpty())
			if op.Method == http.MethodGet && !op.Public {
				reads = append(reads, r)
			}
			answer := send(r)
			Expect(answer.Status).To(Equal(op.SuccessStatus), string(answer.Body))
		})
	}

	It("no error repeats one", func() {
		Expect(errorBodies.String()).To(ContainSubstring("validation_failed"))
		Expect(s.leaks(errorBodies.String(), canary)).To(BeEmpty())
	})

	It("Redis holds none", func() {
		s.StartWorker()
		Eventually(func() []string { return s.Redis.Keys(ctx, "asynq:*").Val() }, "10s").ShouldNot(BeEmpty())
		var all strings.Builder
		for _, key := range Must(s.Redis.Keys(ctx, "*").Result()) {
			// Each type answers one of these, and a dump would be compressed.
			fmt.Fprintln(&all, key, s.Redis.Get(ctx, key).Val(), s.Redis.HGetAll(ctx, key).Val(),
				s.Redis.LRange(ctx, key, 0, -1).Val(), s.Redis.SMembers(ctx, key).Val(), s.Redis.ZRange(ctx, key, 0, -1).Val())
		}
		Expect(all.String()).To(ContainSubstring(s.alex.ID.String()))
		Expect(s.leaks(all.String(), canary)).To(BeEmpty())
	})

	It("the debug log, the decision log and the metrics hold none", func() {
		metrics := httptest.NewRecorder()
		monitor.Handler(s.Store, s.Redis, nil).ServeHTTP(metrics, httptest.NewRequestWithContext(ctx, "GET", "/metrics", nil))
		for sign, output := range map[string]string{
			`"level":"DEBUG"`: string(s.Log.Contents()), "interaction.create": string(Must(os.ReadFile(decisionLog))), "assent_decisions_total": metrics.Body.String(),
		} {
			Expect(strings.Contains(output, sign)).To(BeTrue(), sign)
			Expect(s.leaks(output, canary)).To(BeEmpty())
		}
	})

	It("the audit holds only the reasons", func() {
		audit := strings.Join(s.Texts(`SELECT to_json(a)::text FROM audit_entries a UNION ALL SELECT to_json(w)::text FROM denial_windows w`), "\n")
		const given = `"reason":"` + reason + `"`
		Expect(strings.Contains(audit, given)).To(BeTrue())
		Expect(s.leaks(strings.ReplaceAll(audit, given, ""), canary)).To(BeEmpty())
	})

	It("no event holds a call's arguments, note or comment", func() {
		Expect(s.Count(`events WHERE envelope ->> 'type' = 'call.answered'`)).NotTo(BeZero())
		Expect(s.leaks(strings.Join(s.Texts(`SELECT e::text FROM events e`), "\n"), argument)).To(BeEmpty())
	})

	It("no table holds a password, a code or a token as it is", func() {
		for _, table := range s.Texts(`SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`) {
			Expect(s.leaks(strings.Join(s.Texts(`SELECT t::text FROM `+table+` t`), "\n"), password)).To(BeEmpty(), table)
		}
	})

	It("others see only what is theirs to read", func() {
		seenBy := func(observer *Actor) string {
			var seen strings.Builder
			for _, r := range reads {
				r.by, r.query = observer, "?limit=1000"
				seen.Write(r.send().Body)
			}
			for page := (schemas.EventPage{Items: make([]schemas.Event, 1)}); len(page.Items) > 0; {
				page = Must(observer.ListEvents(ctx, client.Query("after", fmt.Sprint(page.NextAfter)), client.Query("limit", "1000")))
				seen.Write(Must(json.Marshal(page)))
			}
			return seen.String()
		}
		Expect(strings.Contains(string(Must(json.Marshal(s.inbox))), value)).To(BeTrue(), "the card's agent gets the form's values")
		for _, outsider := range []*Actor{s.As("robin"), s.As("writer"), s.as(s.app())} {
			Expect(s.leaks(seenBy(outsider), canary)).To(BeEmpty())
		}
		s.Grant(s.ID("sam"), s.ID("Support"), schemas.LevelRead)
		reader := seenBy(s.As("sam"))
		Expect(strings.Contains(reader, text) && strings.Contains(reader, label)).To(BeTrue(), "a reader sees messages and cards")
		Expect(s.leaks(reader, value, response, binding, reason, password, argument)).To(BeEmpty())
	})
})
