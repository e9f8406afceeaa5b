package policycmd_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"example.com/assent/cmd/assent/policycmd"
	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

const operators = repository + "/examples/host-agent-operators"

var _ = Describe("A reviewer", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		Expect(os.CopyFS(dir, os.DirFS(operators))).To(Succeed())
	})
	write := func(name, text string) string {
		GinkgoHelper()
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}

	It("finds the example of a loosening tested and proven", func() {
		policy(0, "test", operators)
		Expect(policy(0, "mutate", operators)).To(ContainSubstring(" 0 survived, 0 undecided"))
		Expect(policy(0, "prove", operators)).To(ContainSubstring("0 broken, 0 undecided, 1 waived"))
	})

	It("sees what the manual shows", func() {
		GinkgoT().Chdir(repository)
		out := policy(1, "diff", "builtin", "examples/host-agent-operators")
		entries, manual := strings.Split(out, "\n\n"), contents("docs/reviewing-policies.md")
		Expect(manual).To(ContainSubstring(entries[0] + "\n\n" + entries[1]))
		for _, property := range engine.Builtin().Properties() {
			Expect(manual).To(ContainSubstring("| `" + property.ID + "` |"))
		}
		Expect(out).To(ContainSubstring("Assumes the built-in rules " + engine.Builtin().Digest()[:12]))
	})

	It("reads of a raised threshold what the manual shows", func() {
		manual, shop := contents(repository+"/docs/reviewing-policies.md"), os.DirFS(repository+"/examples/shop")
		for _, name := range []string{"before", "shop"} {
			Expect(os.CopyFS(filepath.Join(dir, name), shop)).To(Succeed())
		}
		write("shop/rules.cedar", strings.Replace(contents(dir+"/shop/rules.cedar"), `"500.0"`, `"1000.0"`, 1))
		GinkgoT().Chdir(dir)
		entry, _, _ := strings.Cut(policy(1, "diff", "before", "shop"), "    - name:")
		Expect(manual).To(ContainSubstring("```text\n" + entry + "```"))
	})

	It("gets examples that pass as cases of the new rules, and fail under the old", func() {
		var r report.Diff
		Expect(json.Unmarshal([]byte(policy(1, "diff", "builtin", dir, "--format", "json")), &r)).To(Succeed())
		Expect(r.Changes).NotTo(BeEmpty())
		var examples string
		for _, c := range r.Changes {
			examples += c.Examples[0].Case
		}
		write("tests/operators.yaml", examples)
		rules, list, err := policycmd.Source(dir).LoadCases(context.Background())
		Expect(err).NotTo(HaveOccurred())
		Expect(cases.Run(rules, list).Err()).To(Succeed())
		Expect(cases.Run(engine.Builtin(), list).Failures()).To(HaveLen(len(r.Changes)))
	})

	It("gets an exit status that follows --fail-on", func() {
		Expect(policy(0, "diff", operators, dir)).To(ContainSubstring("No change."))
		write("more.cedar", `@id("no-dms") @reason("no_dms") forbid (principal, action == Action::"dm.create", resource);`)
		Expect(policy(3, "diff", operators, dir, "--timeout", "1ns", "--fail-on", "widening")).To(ContainSubstring("time limit of 1ns"))
		policy(1, "diff", operators, dir)
		policy(0, "diff", operators, dir, "--fail-on", "widening")
		Expect(policy(1, "diff", dir, operators, "--fail-on", "widening", "--format", "markdown")).To(HavePrefix("## This change widens access"))
		policy(2, "diff", operators, dir, "--fail-on", "narrowing")
		policy(2, "diff", operators, filepath.Join(dir, "missing"))
	})

	It("is shown the counterexample when the waiver is missing", func(ctx SpecContext) {
		manifest, _, _ := strings.Cut(contents(dir+"/policy.yaml"), "waive:")
		write("policy.yaml", manifest)
		refusal := And(ContainSubstring("BROKEN  host-agents-work-only-for-owners"), ContainSubstring("groups: [Runner operators]"))
		Expect(policy(1, "prove", dir)).To(refusal)
		policy(3, "prove", dir, "--timeout", "1ns")

		var out bytes.Buffer
		Expect(policycmd.ExitStatus(policycmd.Apply(ctx, &policycmd.Output{Writer: &out}, policycmd.Source(dir), nil))).To(Equal(1))
		Expect(out.String()).To(refusal)
	})

	It("is given cases that kill every surviving mutant", func() {
		write("tests/operators.yaml", "- {name: one, who: alex, action: self.read, resource: instance, expect: allowed}")
		var r struct {
			Mutants []struct {
				Suggestion string `json:"suggestion"`
			} `json:"mutants"`
		}
		Expect(json.Unmarshal([]byte(policy(1, "mutate", dir, "--suggest", "--format", "json")), &r)).To(Succeed())
		var suggestions string
		for _, mutant := range r.Mutants {
			suggestions += mutant.Suggestion
		}
		write("tests/suggested.yaml", suggestions)
		policy(0, "mutate", dir)
	})

	It("is told why a mutant gets no case", func() {
		dir = GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(dir, "tests"), 0o700)).To(Succeed())
		// In a case, "in" gives an entity's parents, so no case can set this attribute.
		write("schema.cedarschema", `entity User in [User] { "in"?: Bool }; action enter appliesTo { principal: User, resource: User };`)
		write("rules.cedar", `permit (principal, action, resource) when { principal has "in" };`)
		write("tests/a.yaml", "- {name: one, world: {User: {alex: {}}}, who: alex, action: enter, resource: alex, expect: denied}")
		Expect(policy(1, "mutate", dir, "--suggest")).To(ContainSubstring("drop the rule\n    no case can be written for it: "))
		Expect(policy(1, "mutate", dir)).NotTo(ContainSubstring("no case can be written"))
	})

	It("replays a decision log", func(ctx SpecContext) {
		_, list, err := policycmd.Source(dir).LoadCases(ctx)
		Expect(err).NotTo(HaveOccurred())
		line, err := json.Marshal(engine.Record{Request: list[0].Request})
		Expect(err).NotTo(HaveOccurred())
		log := write("decisions.jsonl", strings.Repeat(string(line)+"\n", 5))
		Expect(policy(1, "diff", "builtin", dir, "--replay", log)).To(And(HavePrefix("WIDENS"), ContainSubstring("decisions: 5"), ContainSubstring("example: line 3")))
		Expect(policy(0, "diff", dir, dir, "--replay", log)).To(ContainSubstring("No change among the 5 decisions"))
		Expect(policy(2, "diff", dir, dir, "--replay", dir+"/policy.yaml")).To(ContainSubstring("policy.yaml: line 1: not a decision record"))
	})

	It("gets the same report from a live comparison", func() {
		var out bytes.Buffer
		cmd := policycmd.New(func(*cobra.Command, *engine.Rules, *engine.Rules) (*proof.Impact, error) {
			impact := &proof.Impact{Compared: 9}
			impact.Add("agent.invoke", engine.Decision{Reason: "no_grant", Outcome: engine.NotFound}, engine.Decision{Allowed: true}, proof.Sample{Label: "robin in Tools"}, 1)
			return impact, nil
		})
		cmd.SetArgs([]string{"diff", "builtin", dir, "--live", "--format", "markdown"})
		cmd.SetOut(&out)
		Expect(policycmd.ExitStatus(cmd.Execute())).To(Equal(1))
		Expect(out.String()).To(And(ContainSubstring("among the 9 decisions"), ContainSubstring("`robin in Tools`")))
	})
})
