package proof_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/cputime"
	"example.com/assent/engine/tools/proof"
)

// tenants returns n copies of the built-in rules, each for the places with a label of its own, with
// the rule called dropped missing from the last.
func tenants(n int, dropped string) *engine.Rules {
	var rules []engine.Rule
	for tenant := range n {
		label := fmt.Sprint("tenant-", tenant)
		for _, rule := range engine.Builtin().All() {
			if tenant == n-1 && rule.ID == dropped {
				continue
			}
			policy := *rule.Policy
			policy.Conditions = slices.Clone(policy.Conditions)
			if n > 1 {
				policy.When(ast.Resource().Access("labels").Contains(ast.String(label)))
			}
			rule.ID, rule.Policy = rule.ID+"-"+label, &policy
			rules = append(rules, rule)
		}
	}
	return engine.Builtin().WithRules(rules)
}

// BenchmarkCompare drops a rule of one action, a standing rule that reaches nearly all, and none.
func BenchmarkCompare(b *testing.B) {
	for _, size := range []int{1, 10} {
		for _, dropped := range []string{"host-agent-owner-only", "granted-read", "nothing"} {
			b.Run(fmt.Sprintf("size=%dx/drop=%s", size, dropped), func(b *testing.B) {
				before, after := tenants(size, ""), tenants(size, dropped)
				defer cputime.Report(b, cputime.Used(b))
				for b.Loop() {
					if d := proof.Compare(b.Context(), before, after); len(d.Undecided) > 0 || d.Changed() == (dropped == "nothing") {
						b.Fatalf("%d changes, undecided: %v", len(d.Changes), d.Undecided)
					}
				}
			})
		}
	}
}

func BenchmarkProve(b *testing.B) {
	defer cputime.Report(b, cputime.Used(b))
	for b.Loop() {
		if slices.ContainsFunc(proof.Prove(b.Context(), engine.Builtin()), func(p proof.Proof) bool { return !p.Holds() }) {
			b.Fatal("a built-in property does not hold")
		}
	}
}

// BenchmarkReplay reads b.N records: -benchtime 1000000x replays a million.
func BenchmarkReplay(b *testing.B) {
	lines, err := recordsOf("message.create")
	if err != nil {
		b.Fatal(err)
	}
	rules := slices.DeleteFunc(slices.Clone(engine.Builtin().All()), func(r engine.Rule) bool { return r.ID == "needs-write" })
	log := &endlessLog{lines: lines, total: max(b.N, len(lines))}
	b.ResetTimer()
	impact, err := proof.Replay(b.Context(), engine.Builtin(), engine.Builtin().WithRules(rules), log)
	if err != nil || !impact.Widens() {
		b.Fatalf("the replay found no widening: %v", err)
	}
	b.ReportMetric(float64(log.heaps[0])/(1<<20), "early-heap-MiB")
	b.ReportMetric(float64(log.heaps[len(log.heaps)-1])/(1<<20), "late-heap-MiB")
}
