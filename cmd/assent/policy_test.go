package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("assent policy, with a database", func() {
	var (
		site             *Site
		dir, decisionLog string
		env              []string
	)
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		decisionLog = filepath.Join(dir, "decisions.jsonl")
		site = New(func(s *settings.Settings) { s.DecisionLog.Path = decisionLog })
		s := site.Store.Settings
		env = []string{"ASSENT_DATABASE_URL=" + s.Database.URL, "ASSENT_REDIS_URL=" + s.Redis.URL, "ASSENT_SECRET_KEY=" + s.SecretKey}
	})
	write := func(folder engine.Folder) string {
		for name, text := range folder {
			path := filepath.Join(dir, "policies", name)
			Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
			Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		}
		return filepath.Join(dir, "policies")
	}
	digest := func() string { return Must(site.With("").GetReadiness(ctx)).PolicyDigest }

	It("follows the manual from an empty folder to a refused approval", func() {
		const page = "docs/writing-policies.md"
		steps := blocks(page, "sh")
		shell(dir, env, steps[0])
		write(engine.Folder{"approvals.cedar": blocks(page, "cedar")[0], "tests/approvals.yaml": blocks(page, "yaml")[0]})
		shell(dir, env, steps[1]+steps[2])
		Expect(shell(dir, env, steps[len(steps)-1])).To(And(
			ContainSubstring(digest()), ContainSubstring(`label "production"`), ContainSubstring(`group "Contractors"`)))
		Expect(site.Audit("policy.apply")).To(HaveExactElements(HaveField("PolicyDigest", digest())))

		alex, sam, pilot, thread := site.As("alex"), site.As("sam"), site.As("pilot"), site.Thread("General")
		Must(site.As("owner").SetSpaceLabels(ctx, site.ID("Support"), schemas.LabelsUpdate{Labels: []string{"production"}, Reason: "Live"}))
		site.Grant(sam.ID, site.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		run, _ := StartRun(alex, pilot, thread)
		button := schemas.ApprovalButtons()[0]
		button.RestrictedTo = schemas.RestrictedAny
		once := pilot.PostCard(thread, run.ID, button).Components[0]
		Must(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))

		Expect(Failure(alex.Click(once))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "own_run_in_production"))
		Must(sam.Click(once))
		Expect(Must(pilot.ResumeRun(ctx, run.ID, Using(pilot.Take(schemas.EventInteractionCreated).InvocationToken))).State).To(Equal(schemas.RunRunning))

		By("replaying the decision log against the built-in rules")
		folder := filepath.Join(dir, "policies")
		Expect(binarytest.Run(nil, "policy", "diff", folder, folder, "--replay", decisionLog)).To(gexec.Exit(0))
		Expect(binarytest.Run(nil, "policy", "diff", folder, "builtin", "--replay", decisionLog)).To(And(gexec.Exit(1), gbytes.Say("own_run_in_production")))

		Expect(binarytest.Run(env, "policy", "apply", "builtin")).To(gexec.Exit(0))
		Expect(digest()).To(Equal(engine.Builtin().Digest()))
	})

	DescribeTable("keeps the old rules and says why", func(folder engine.Folder, status int, why string) {
		session := binarytest.Run(env, "policy", "apply", write(folder))
		Expect(session).To(gexec.Exit(status))
		Expect(string(session.Out.Contents()) + string(session.Err.Contents())).To(ContainSubstring(why))
		Expect(digest()).To(Equal(engine.Builtin().Digest()))
	},
		Entry("for a typo", Overlay(`@id("a") @reason("a") forbid (principal, action == Action::"dm.craete", resource);`), 2, "dm.create"),
		Entry("for a case that fails", engine.Folder{
			engine.ManifestFile: "extends: builtin\n",
			"tests/a.yaml":      "cases: [{name: wishful, who: sam, action: space.create, resource: instance, expect: allowed}]\n",
		}, 1, "wishful"),
		Entry("for a broken property", engine.Folder{
			engine.ManifestFile: "extends: builtin\ndisable: [{id: host-agent-owner-only, reason: Trust}]\n",
		}, 1, "host"),
	)

	It("names who would lose an action where, and writes nothing", func() {
		folder := write(Overlay(`
			@id("alex-stays-out") @reason("stays_out")
			forbid (principal, action == Action::"message.create", resource) when { principal.handle == "alex" };`))
		Must(site.As("alex").CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{site.ID("sam")}}))
		readOnly := []string{env[0] + "&default_transaction_read_only=on"}
		session := binarytest.Run(readOnly, "policy", "diff", "builtin", folder, "--live")
		Expect(session).To(gexec.Exit(1))
		Expect(string(session.Out.Contents())).To(And(
			ContainSubstring("alex in Support/General"), ContainSubstring("alex in Support/Escalations"), Not(ContainSubstring("sam in"))))
		Expect(binarytest.Run(readOnly, "policy", "diff", "builtin", "builtin", "--live")).To(gexec.Exit(0))
	})

	It("names who could call a tool unattended, and says what depends on arguments", func() {
		pinning := func(rule string) string {
			folder := Overlay(rule)
			folder["tools/shop.json"] = `{"tools": [{"name": "refund", "inputSchema": {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}}]}`
			own := filepath.Join(GinkgoT().TempDir(), "policies")
			Expect(os.Rename(write(folder), own)).To(Succeed())
			return own
		}
		const permit = `@id("a") permit (principal, action == Action::"shop/refund", resource) when { principal.handle == "alex" && %s };`
		waits, small := pinning(fmt.Sprintf(permit, "context.approvals.remembered")), pinning(fmt.Sprintf(permit, "context.input.amount < 5"))
		session := binarytest.Run(env, "policy", "diff", waits, pinning(fmt.Sprintf(permit, "principal.active")), "--live")
		Expect(session).To(gexec.Exit(1))
		Expect(string(session.Out.Contents())).To(And(
			ContainSubstring("WIDENS: waiting for approval -> allowed"), ContainSubstring("alex in Support/General"), Not(ContainSubstring("sam in"))))
		Expect(binarytest.Run(env, "policy", "diff", waits, small, "--live")).To(And(gexec.Exit(3), gbytes.Say("depends on arguments")))
		Expect(binarytest.Run(env, "policy", "diff", small, small, "--live")).To(gexec.Exit(0))
	})
})
