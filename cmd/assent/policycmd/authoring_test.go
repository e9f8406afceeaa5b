package policycmd_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"example.com/assent/cmd/assent/policycmd"
	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

const (
	repository = "../../.."
	approvals  = repository + "/examples/production-approvals"
)

// policy runs the command, expects an exit status, and returns its output followed by its error.
func policy(status int, args ...string) string {
	GinkgoHelper()
	var out bytes.Buffer
	cmd := policycmd.New(nil)
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.Execute()
	policycmd.PrintUsageError(&out, args, err)
	if err != nil && !strings.Contains(strings.ReplaceAll(strings.Join(args, " "), "=", " "), "--format json") {
		out.WriteString(err.Error())
	}
	Expect(policycmd.ExitStatus(err)).To(Equal(status), "%v\n%s", err, &out)
	return out.String()
}

func contents(file string) string {
	GinkgoHelper()
	data, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// edit replaces old by changed in a file. It never leaves the file half written.
func edit(file, old, changed string) {
	GinkgoHelper()
	Expect(contents(file)).To(ContainSubstring(old))
	Expect(os.WriteFile(file+"~", []byte(strings.Replace(contents(file), old, changed, 1)), 0o600)).To(Succeed())
	Expect(os.Rename(file+"~", file)).To(Succeed())
}

var _ = Describe("An author's new folder", func() {
	BeforeEach(func() {
		GinkgoT().Chdir(GinkgoT().TempDir())
		policy(0, "init", "policies")
	})

	It("passes every tool as it is", func() {
		Expect(policy(0, "check")).To(ContainSubstring("no findings"))
		Expect(policy(0, "test", "--cover")).To(Equal("1 of 1 rules matched, 2 of 2 conditions seen both true and false\n3 cases passed\n"))
		Expect(policy(0, "mutate")).To(HavePrefix("6 mutants: 6 killed"))
		Expect(policy(0, "explain", "--case", "a quiet channel")).To(ContainSubstring("Denied by quiet-channels (rules.cedar:2)"))
		Expect(contents("policies/tests/cases.schema.json")).To(Equal(policy(0, "schema")))
	})

	It("is never overwritten", func() {
		edit("policies/rules.cedar", `"quiet"`, `"mine"`)
		Expect(policy(2, "init", "policies")).To(ContainSubstring("already holds policy files"))
		Expect(policy(2, "export", "builtin", "policies")).To(ContainSubstring("already holds policy files"))
		Expect(contents("policies/rules.cedar")).To(ContainSubstring(`"mine"`))
	})

	It("gets findings with paths that an editor can follow", func() {
		edit("policies/rules.cedar", "resource.labels", "resource.lables")
		Expect(policy(1, "check")).To(MatchRegexp(`^policies/rules.cedar:9:\d+: .*did you mean "labels"`))
		Expect(policy(2, "test")).To(HavePrefix("policies/rules.cedar:9:"))
		Expect(policy(2, "test", "--format", "json")).To(ContainSubstring(`"file": "policies/rules.cedar"`))
	})

	It("reports an action that nothing permits, in any Cedar project", func() {
		Expect(os.WriteFile("s.cedarschema", []byte("entity E;\naction go appliesTo { principal: E, resource: E };"), 0o600)).To(Succeed())
		Expect(os.RemoveAll("policies")).To(Succeed())
		Expect(policy(1, "check", ".")).To(HavePrefix("s.cedarschema:2:8: nothing permits"))
	})

	It("has its cases checked too", func() {
		edit("policies/tests/rules.yaml", "who: alex", "who: alx")
		Expect(policy(1, "check")).To(HavePrefix(`policies/tests/rules.yaml:13:10: nothing in the world is named "alx"; did you mean "alex"?`))
	})

	It("does not pass without cases, or with a pattern that matches none", func() {
		Expect(policy(0, "test", "--run", "^owners")).To(Equal("1 case passed\n"))
		Expect(policy(1, "test", "--run", "nothing")).To(ContainSubstring("no case matches"))
		Expect(os.RemoveAll("policies/tests")).To(Succeed())
		Expect(policy(1, "test")).To(ContainSubstring("no cases"))
		Expect(policy(1, "mutate")).To(ContainSubstring("no cases"))
	})

	It("explains a failure, on the terminal and in JUnit", func() {
		edit("policies/rules.cedar", `"quiet"`, `"silent"`)
		edit("policies/tests/rules.yaml", "a quiet channel", "a <quiet> & calm channel")
		Expect(policy(1, "test", "--junit", "junit.xml", "--lcov", "lcov.info")).To(And(
			ContainSubstring("expected: forbidden (channel_is_quiet)\n  actual:   allowed"),
			ContainSubstring(`forbid quiet-channels: resource.labels.contains("silent") is false`),
			HaveSuffix("1 of 3 cases failed")))
		var report struct {
			Cases []struct {
				Name    string `xml:"name,attr"`
				Failure string `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		Expect(xml.Unmarshal([]byte(contents("junit.xml")), &report)).To(Succeed())
		Expect(report.Cases).To(HaveExactElements(
			HaveField("Failure", ""),
			And(HaveField("Name", HaveSuffix("<quiet> & calm channel")), HaveField("Failure", ContainSubstring("quiet-channels"))),
			HaveField("Failure", "")))
		Expect(contents("lcov.info")).To(HavePrefix("SF:policies/rules.cedar\n"))
	})

	It("fails mutate when a case is missing", func() {
		edit("policies/tests/rules.yaml", "who: owner\n    facts:\n      general.labels: [quiet]", "who: owner")
		Expect(policy(1, "mutate")).To(HavePrefix("SURVIVED policies/rules.cedar:10:10: quiet-channels: drop `unless {"))
	})

	It("is tested again on each change", func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		out, done := gbytes.NewBuffer(), make(chan error, 1)
		cmd := policycmd.New(nil)
		cmd.SetArgs([]string{"test", "--watch"})
		cmd.SetOut(out)
		cmd.SetErr(out)
		go func() { done <- cmd.ExecuteContext(ctx) }()
		Eventually(out, "20s").Should(gbytes.Say("3 cases passed"))
		edit("policies/rules.cedar", "forbid (", "forbid ((")
		Eventually(out, "20s").Should(gbytes.Say("policies/rules.cedar:4:"))
		edit("policies/rules.cedar", "forbid ((", "forbid (")
		Eventually(out, "20s").Should(gbytes.Say("3 cases passed"))
		cancel()
		Eventually(done, "20s").Should(Receive(BeNil()))
	})

	It("explains a line of the decision log by today's rules", func(ctx context.Context) {
		_, list, err := policycmd.Source("policies").LoadCases(ctx)
		Expect(err).NotTo(HaveOccurred())
		line, err := json.Marshal(engine.Record{Digest: "older", Request: list[1].Request, Decision: engine.Decision{Allowed: true}})
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile("log", []byte("\uFEFF"+string(line)+"\r\n{}\n"), 0o600)).To(Succeed())
		Expect(policy(0, "explain", "--record", "log", "--line", "1")).To(And(
			HavePrefix("Recorded: allowed, by other rules than these"), ContainSubstring("Denied by quiet-channels")))
		Expect(policy(2, "explain", "--record", "log")).To(ContainSubstring("choose one with --line"))
		Expect(policy(2, "explain", "--record", "log", "--line", "2")).To(ContainSubstring("line 2: not a decision record"))
		Expect(policy(2, "explain", "--record", "log", "--line", "3")).To(ContainSubstring("no record on line 3"))
	})

	It("exports to a folder that stands alone, with the same rules in the same order", func(ctx context.Context) {
		edit("policies/policy.yaml", "extends: builtin", "extends: builtin\ndisable: [{id: agents-read-no-users, reason: \"two\\nlines\"}]")
		Expect(os.Rename("policies/rules.cedar", "policies/00-first.cedar")).To(Succeed())
		Expect(os.WriteFile("policies/assent.cedarschema", []byte(`action "reaction.add" in [needs_write] appliesTo { principal: User, resource: Place, context: Context };`), 0o600)).To(Succeed())
		policy(0, "export", "policies", "alone")
		texts := func(source policycmd.Source) (texts []string) {
			rules, err := source.Load(ctx)
			Expect(err).NotTo(HaveOccurred())
			Expect(rules.Manifest().Overlay).To(Equal(source == "policies"))
			for _, rule := range rules.All() {
				texts = append(texts, rule.Text)
			}
			return texts
		}
		Expect(texts("alone")).To(Equal(texts("policies")))
		Expect(policy(0, "test", "alone")).To(Equal("3 cases passed\n"))
		Expect(policy(0, "reference", "alone")).To(ContainSubstring("| `reaction.add` | `needs_write` |"))
	})

	It("can be read from a git revision, whatever its attributes hide", func() {
		Expect(os.WriteFile(".gitattributes", []byte("*.cedar export-ignore\n"), 0o600)).To(Succeed())
		for _, args := range []string{"init -q", "add .", "-c user.name=Alex -c user.email=alex@example.com -c commit.gpgsign=false commit -qm rules"} {
			Expect(exec.Command("git", strings.Fields(args)...).Run()).To(Succeed())
		}
		Expect(os.RemoveAll("policies")).To(Succeed())
		Expect(policy(0, "test", "HEAD:policies")).To(Equal("3 cases passed\n"))
		Expect(policy(2, "test", "HEAD:elsewhere")).To(ContainSubstring("neither a folder nor one in git"))
		Expect(policy(2, "test", "--", "--help:policies")).To(ContainSubstring("neither a folder nor one in git"))
	})

	DescribeTable("answers in JSON",
		func(status int, line string) {
			Expect(jsontext.Value(policy(status, strings.Fields(line+" --format json")...)).IsValid()).To(BeTrue())
		},
		Entry(nil, 0, "init other"), Entry(nil, 0, "export builtin other"), Entry(nil, 0, "check"), Entry(nil, 0, "test --cover"),
		Entry(nil, 0, "explain --case owners"), Entry(nil, 0, "mutate"), Entry(nil, 0, "reference"), Entry(nil, 2, "check missing"),
	)

	DescribeTable("refuses bad arguments",
		func(line, want string) { Expect(policy(2, strings.Fields(line)...)).To(ContainSubstring(want)) },
		Entry(nil, "tset", "unknown command"),
		Entry(nil, "test missing", `there is no folder "missing"`),
		Entry(nil, "test policies/rules.cedar", "is a file"),
		Entry(nil, "test --format xml", "must be one of text, json"),
		Entry(nil, "test --run (", "--run"),
		Entry(nil, "test builtin --watch", "needs a directory"),
		Entry(nil, "explain --case members", "2 cases have"),
	)
})

//go:generate env UPDATE_DOCS=1 go test -count=1 . "-ginkgo.focus=current reference"

var _ = Describe("The repository", func() {
	It("has built-in rules without findings", func() { policy(0, "check", repository+"/policies") })

	It("has an example that is fully tested, and is the one in the manual", func(ctx context.Context) {
		policy(0, "check", approvals)
		Expect(policy(0, "test", approvals, "--cover")).To(HavePrefix("2 of 2 rules matched, 13 of 13 conditions"))
		policy(0, "mutate", approvals)

		manual := contents(repository + "/docs/writing-policies.md")
		Expect(manual).To(ContainSubstring(contents(approvals + "/approvals.cedar")))
		_, shown, _ := strings.Cut(manual, "```yaml\n")
		shown, _, _ = strings.Cut(shown, "```")
		Expect(shown).To(ContainSubstring("cases:"))
		Expect(contents(approvals + "/tests/approvals.yaml")).To(HavePrefix(shown))
		rules, list, err := policycmd.Source(approvals).LoadCases(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(cases.Run(rules, list)).To(ContainElement(HaveField("Got.Reason", "own_run_in_production")))
	})

	It("has a current reference", func() {
		file, want := filepath.Join(repository, "docs", "policy-reference.md"), policy(0, "reference")
		if os.Getenv("UPDATE_DOCS") == "1" {
			Expect(os.WriteFile(file, []byte(want), 0o644)).To(Succeed())
		}
		Expect(contents(file)).To(Equal(want), "run make generate")
	})
})
