//go:build scale

package main_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var headcount = flag.Int("people", 10_000, "the size of the company, at least 100; each person has 5 grants and 50 audit entries")

// companyFile has the people in 50 groups, 20 spaces of 10 channels, and the grants.
func companyFile() string {
	var file strings.Builder
	lines := func(heading string, n int, line func(i int) string) {
		file.WriteString(heading + ":\n")
		for i := range n {
			file.WriteString("  " + line(i) + "\n")
		}
	}
	lines("people", *headcount, func(i int) string { return fmt.Sprintf("p%d: {name: Person %[1]d, email: p%[1]d@example.com}", i) })
	lines("groups", 50, func(i int) string {
		var members []string
		for member := i; member < *headcount; member += 50 {
			members = append(members, fmt.Sprint("p", member))
		}
		return fmt.Sprintf("G%d: [%s]", i, strings.Join(members, ", "))
	})
	lines("agents", 1, func(int) string { return "pilot: {tool_class: scoped}" })
	lines("spaces", 20, func(i int) string {
		return fmt.Sprintf("S%d: {operator: pilot, channels: {C0, C1, C2, C3, C4, C5, C6, C7, C8, C9}}", i)
	})
	lines("grants", 5**headcount, func(i int) string {
		channel := (i/5 + i%5*41) % 200
		return fmt.Sprintf("- {to: p%d, at: S%d/C%d, level: trigger}", i/5, channel/10, channel%10)
	})
	return file.String()
}

// peakMemory watches a process on Linux to its end, and returns kilobytes. Its rusage would include the test's own.
func peakMemory(pid int) (peak int) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(rest, &peak); err != nil {
			return peak
		}
	}
}

// These print what they measure, with default settings and a database that waits for its disk.
var _ = Describe("At a company's size", Label("scale"), func() {
	var (
		dev   *binarytest.Dev
		api   *client.Client
		owner desk
	)
	BeforeEach(func() {
		dev = binarytest.StartDev(filepath.Join(GinkgoT().TempDir(), "data"), nil)
		session := Must(client.New(dev.URL, "").Enroll(ctx, schemas.EnrollRequest{Code: dev.EnrollmentCode, Password: "correct horse battery"}))
		api, owner = client.New(dev.URL, session.SessionToken), newDesk("ASSENT_URL="+dev.URL, "ASSENT_TOKEN="+session.SessionToken)
		Must(api.StepUp(ctx, schemas.StepUpRequest{TOTPCode: Must(totp.GenerateCode(session.TOTPSecret, time.Now()))}))
	})
	timed := func(name string, work func()) {
		began := time.Now()
		work()
		fmt.Printf("%s: %.1f s\n", name, time.Since(began).Seconds())
	}

	It("applies a file", func() {
		file := companyFile()
		timed("apply", func() {
			Expect(owner.setup("apply", file)).To(prints(0, fmt.Sprintf("Done: %d added", 7**headcount+271)))
		})
		timed("plan again", func() { Expect(owner.setup("plan", file)).To(gexec.Exit(0)) })
		timed("export", func() { Expect(owner.output("", "setup", "export")).To(ContainSubstring("p%d", *headcount-1)) })
	})

	It("goes on after a kill", func() {
		path := filepath.Join(owner.home, "company.yaml")
		Expect(os.WriteFile(path, []byte(companyFile()), 0o600)).To(Succeed())
		first := binarytest.Start(owner.env, "setup", "apply", path)
		Eventually(func() []schemas.Grant { return Must(api.ListGrants(ctx)).Items }, binarytest.Patience, 200*time.Millisecond).ShouldNot(BeEmpty())
		first.Kill().Wait(binarytest.Patience)
		owner.output("", "setup", "apply", path)
		grants := 0
		for grant, err := range client.All(ctx, api.ListGrants, client.Query("limit", "1000")) {
			Must(grant, err)
			grants++
		}
		Expect(grants).To(Equal(5 * *headcount))
	})

	It("filters and exports the audit log", func() {
		entries := 50 * *headcount
		db := Must(pgx.Connect(ctx, dev.Env["ASSENT_DATABASE_URL"]))
		defer db.Close(ctx)
		// One entry a second. Each ID is in 50 of them, and 50 early ones are denials.
		Must(db.Exec(ctx, fmt.Sprintf(`
			INSERT INTO audit_entries (seq, occurred_at, actor_id, action, resource_kind, resource_id, decision, deny_reason, count,
				policy_ids, policy_digest, correlation_id, details, nonce, after_seq, mac, link)
			SELECT 100 + n, '2020-01-01Z'::timestamptz + n * interval '1 s', id, 'call.answer', 'call', id, CASE WHEN n <= 50 THEN 'deny' ELSE 'allow' END,
				'', 1, '{audited}', hash, gen_random_uuid(), json_build_object('channel_id', id, 'run_id', id, 'message_id', id, 'choice', 'once'),
				gen_random_uuid(), 0, hash, hash
			FROM generate_series(1, %d) n, LATERAL (SELECT md5((n / 50)::text)::uuid AS id, repeat(md5(n::text), 2) AS hash) made;
			ANALYZE audit_entries`, entries)))
		middle := func(seconds int) string {
			return time.Date(2020, 1, 1, 0, 0, entries/2+seconds, 0, time.UTC).Format(time.RFC3339)
		}
		const id = "c4ca4238-a0b9-2382-0dcc-509a6f75849b"
		for _, filter := range [][]string{
			{},
			{"decision", "deny"},
			{"actor_id", id},
			{"channel_id", id},
			{"run_id", id},
			{"card_id", id},
			{"call_id", id},
			{"since", middle(0), "after", "0"},
			{"until", middle(0)},
			{"since", middle(0), "until", middle(50)},
		} {
			query := []client.Option{client.Query("limit", "50")}
			for pair := range slices.Chunk(filter, 2) {
				query = append(query, client.Query(pair[0], pair[1]))
			}
			var took []time.Duration
			for range 9 {
				began := time.Now()
				Expect(Must(api.ListAudit(ctx, query...)).Items).To(HaveLen(50))
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			fmt.Printf("50 entries by %v: %s\n", filter, took[4].Round(100*time.Microsecond))
		}
		for _, format := range []string{"jsonl", "csv"} {
			path := filepath.Join(owner.home, format)
			timed("export as "+format, func() {
				cmd := owner.command("audit", "export", "--format", format)
				cmd.Stdout = Must(os.Create(path))
				Expect(cmd.Start()).To(Succeed())
				fmt.Printf("peak memory: %d MB\n", peakMemory(cmd.Process.Pid)>>10)
				Expect(cmd.Wait()).To(Succeed())
			})
			Expect(bytes.Count(Must(os.ReadFile(path)), []byte("\n"))).To(BeNumerically(">", entries))
		}
	})
})
