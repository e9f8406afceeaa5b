package ops_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/server/monitor"
	"example.com/assent/store/authz"
)

var _ = Describe("The listener for operators", func() {
	var (
		site     *Site
		redis    *link
		stopping chan struct{}
	)
	get := func(path string, needs ...monitor.Need) (int, string) {
		answer := httptest.NewRecorder()
		monitor.Handler(site.Store, site.Redis, stopping, needs...).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
		return answer.Code, string(Must(io.ReadAll(answer.Body)))
	}
	BeforeEach(func() {
		redis, stopping = &link{}, make(chan struct{})
		site = New(func(s *settings.Settings) { s.Ops.Listen, s.Redis.URL = "127.0.0.1:0", redis.through(s.Redis.URL) })
		site.Store.Observers = append(site.Store.Observers, monitor.CountDecisions())
		site.Clock.Stop()
	})

	It("shows decisions, latency, queues and the rules in force, without IDs or content", func() {
		alex, pilot := site.As("alex"), site.As("pilot")
		_, card := AskApproval(alex, pilot, site.Thread("General"))
		site.Exec(`DELETE FROM deliveries WHERE run_id IS NULL`)
		Expect(Failure(alex.Click(card.Components[2]))).To(HaveOccurred())
		Must(alex.Click(card.Components[0]))
		alex.Do("GET", "canary", nil)
		Expect(alex.Do("POST", "/access/v1/evaluation",
			`{"subject":{"type":"user","id":"`+alex.ID.String()+`"},"action":{"name":"canary"},"resource":{"type":"instance","id":"instance"}}`,
		).Status).To(Equal(http.StatusOK))
		site.Clock.Advance(49 * time.Hour)

		_, metrics := get("/metrics")
		for _, line := range []string{
			`assent_decisions_total{action="interaction.create",decision="deny",reason="component_restricted"} 1`,
			`assent_decisions_total{action="interaction.create",decision="allow",reason=""} 1`,
			`assent_decisions_total{action="unknown",decision="deny",reason="unknown_action"} 1`,
			`assent_request_duration_seconds_count{operation="createInteraction",status="4xx"} 1`,
			`assent_queue_depth{queue="inboxes"} 1`, `assent_queue_age_seconds{queue="inboxes"} 176400`,
			`assent_queue_depth{queue="webhooks"} 0`, `assent_queue_age_seconds{queue="webhooks"} 0`,
			`assent_queue_age_seconds{queue="jobs"} 90000`,
			`assent_policy_info{digest="` + engine.Builtin().Digest() + `"} 1`,
			`assent_up{service="postgresql"} 1`, `assent_up{service="redis"} 1`,
		} {
			Expect(metrics).To(ContainSubstring(line + "\n"))
		}
		Expect(metrics).NotTo(MatchRegexp(`canary|alex|[0-9a-f]{8}-[0-9a-f]{4}-`))
	})

	DescribeTable("counts a Redis that takes no writes as down, and a worker as not ready", func(fault, mend []any) {
		Expect(site.Redis.Do(ctx, fault...).Err()).To(Succeed())
		_, metrics := get("/metrics")
		node, _ := get("/readyz")
		worker, _ := get("/readyz", monitor.Redis(site.Redis))
		Expect(site.Redis.Do(ctx, mend...).Err()).To(Succeed())
		Expect(metrics).To(ContainSubstring(`assent_up{service="redis"} 0`))
		Expect([]int{node, worker}).To(Equal([]int{http.StatusOK, http.StatusServiceUnavailable}))
		worker, _ = get("/readyz", monitor.Redis(site.Redis))
		Expect(worker).To(Equal(http.StatusOK))
	},
		Entry("when it is full", []any{"CONFIG", "SET", "maxmemory", 1}, []any{"CONFIG", "SET", "maxmemory", 0}),
		Entry("when it lacks its replicas", []any{"CONFIG", "SET", "min-replicas-to-write", 1}, []any{"CONFIG", "SET", "min-replicas-to-write", 0}),
	)

	It("is not ready while the database cannot grow, which it tries once in five seconds", func() {
		ready := func() (statuses [2]int) {
			statuses[0], _ = get("/readyz")
			statuses[1] = site.With("").Do("GET", "/readyz", nil).Status
			site.Clock.Advance(5 * time.Second)
			return statuses
		}
		for range 3 {
			Expect(ready()).To(HaveEach(http.StatusOK))
		}
		Expect(site.Texts(`SELECT (pg_relation_size('write_probes') / 8192)::text`)).To(Equal([]string{"3"}))

		site.Exec(`
			CREATE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
			CREATE TRIGGER disk_full BEFORE INSERT ON write_probes EXECUTE FUNCTION disk_full()`)
		_, metrics := get("/metrics")
		Expect(metrics).To(ContainSubstring(`assent_up{service="postgresql"} 0`))
		Expect(ready()).To(HaveEach(http.StatusServiceUnavailable))
		site.Exec(`DROP TRIGGER disk_full ON write_probes`)
		Expect(ready()).To(HaveEach(http.StatusOK))
	})

	It("is ready without Redis, but not while it stops or without its database", func() {
		status := func(path string) int {
			code, _ := get(path)
			return code
		}
		redis.refuse()
		code, readiness := get("/readyz")
		Expect(code).To(Equal(http.StatusOK))
		Expect(readiness).To(ContainSubstring(engine.Builtin().Digest()))
		close(stopping)
		Expect(status("/readyz")).To(Equal(http.StatusServiceUnavailable))

		stopping = nil
		site.Exec(`DROP TABLE fact_changes`)
		Expect(status("/readyz")).To(Equal(http.StatusServiceUnavailable))
		Expect(status("/healthz")).To(Equal(http.StatusOK))
		_, metrics := get("/metrics")
		Expect(metrics).To(And(ContainSubstring(`assent_up{service="postgresql"} 0`), ContainSubstring(`assent_up{service="redis"} 0`)))
	})
})

func BenchmarkCountDecisions(b *testing.B) {
	for name, decision := range map[string]engine.Decision{"allowed": {Allowed: true}, "denied": {Reason: "no_grant"}} {
		b.Run(name, func(b *testing.B) {
			count, seen := monitor.CountDecisions(), authz.Observation{Rules: engine.Builtin(), Action: "agent.invoke", Decision: decision}
			for b.Loop() {
				count(seen)
			}
		})
	}
}
