package mutate_test

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/cputime"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/coverage"
	"example.com/assent/engine/tools/mutate"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

var (
	actionInRule  = regexp.MustCompile(`Action::"[^"]+"`)
	actionInCase  = regexp.MustCompile(`action: (\[[^\]]*\]|[\w.:]+)`)
	nameInList    = regexp.MustCompile(`[\w.:]+`)
	expectWaiting = regexp.MustCompile(`expect: approval_required(, reason: \w+)?`)
)

// renamedActions returns the built-in schema's declarations of actions outside namespaces. Names in a
// namespace may not shadow those outside of it, so an action gets the prefix "c." and a group "c_".
func renamedActions() (all string) {
	actions, declaration, depth := engine.Builtin().Schema().Actions, "", 0
	for token := range engine.Lex(engine.BuiltinFolder()["assent.cedarschema"]) {
		word, name := token.Text, strings.Trim(token.Text, `"`)
		switch _, isAction := actions[types.NewEntityUID("Action", types.String(name))]; {
		case word == "{":
			depth++
		case word == "}":
			depth--
		case isAction && depth == 0 && strings.Contains(name, "."):
			word = `"c.` + name + `"`
		case isAction && depth == 0:
			word = "c_" + name
		}
		if declaration += word + " "; depth == 0 && word == ";" {
			if strings.Contains(declaration, " action ") {
				all += declaration + "\n"
			}
			declaration = " "
		}
	}
	return all
}

// wider returns the built-in folder with its actions, and their rules and cases, n times over. The
// copies share the entities and the standing rules, as the parts of one large product would.
func wider(n int) engine.Folder {
	base, folder := engine.BuiltinFolder(), engine.BuiltinFolder()
	for i := 1; i < n; i++ {
		space := fmt.Sprintf("Copy%d", i)
		folder[space+".cedarschema"] = "namespace " + space + " {\n" + renamedActions() + "}"
		// The copy of tool.call is no tool, so it cannot wait for approval and is allowed instead.
		folder[space+".cedar"] = fmt.Sprintf(`@id(%q) permit (principal, action == %[1]s::Action::"c.tool.call", resource);`, space)
		for _, rule := range engine.Builtin().All() {
			if strings.Contains(rule.Text, "Standing::") || strings.Contains(rule.Text, "Check::") {
				continue
			}
			text := actionInRule.ReplaceAllStringFunc(rule.Text, func(uid string) string {
				if strings.Contains(uid, ".") {
					return space + "::" + strings.Replace(uid, `"`, `"c.`, 1)
				}
				return space + "::" + strings.Replace(uid, `"`, `"c_`, 1)
			})
			folder[space+".cedar"] += strings.Replace(text, `@id("`, `@id("`+space, 1) + "\n"
		}
		for _, file := range base.Tests() {
			if cases.IsWorld(file) {
				continue
			}
			text := actionInCase.ReplaceAllStringFunc(base[file], func(list string) string {
				return nameInList.ReplaceAllStringFunc(list, func(name string) string {
					if !strings.Contains(name, ".") {
						return name
					}
					return space + "::c." + name
				})
			})
			text = expectWaiting.ReplaceAllString(text, "expect: allowed")
			folder["tests/"+space+path.Base(file)] = strings.ReplaceAll(text, "name: ", "name: "+space+" ")
		}
	}
	return folder
}

// deeper returns the built-in folder with every rule and case n times over, on the same actions. Each
// case then meets n times the rules.
func deeper(n int) engine.Folder {
	folder := engine.BuiltinFolder()
	for file, text := range engine.BuiltinFolder() {
		for i := 1; i < n && !cases.IsWorld(file); i++ {
			switch dir, name := path.Split(file); {
			case dir == "tests/":
				folder[fmt.Sprint(dir, i, name)] = strings.ReplaceAll(text, "name: ", fmt.Sprintf("name: copy %d ", i))
			case dir == "" && path.Ext(name) == ".cedar":
				folder[fmt.Sprint("copy", i, name)] = strings.ReplaceAll(text, `@id("`, fmt.Sprint(`@id("`, i))
			}
		}
	}
	return folder
}

// BenchmarkTools times what each command does, on the built-in folder and on two of ten times its size.
func BenchmarkTools(b *testing.B) {
	for _, size := range []struct {
		name   string
		folder engine.Folder
	}{{"builtin", engine.BuiltinFolder()}, {"wider", wider(10)}, {"deeper", deeper(10)}} {
		folder := size.folder
		check := func(b *testing.B) (*engine.Rules, []cases.Case) {
			rules, err := engine.Load(folder)
			if err != nil {
				b.Fatal(err)
			}
			list, err := cases.Load(rules)
			if err != nil {
				b.Fatal(err)
			}
			return rules, list
		}
		var (
			rules *engine.Rules
			list  []cases.Case
		)
		for _, tool := range []struct {
			name string
			run  func(b *testing.B) error
		}{
			{"check", func(b *testing.B) error { check(b); return nil }},
			{"test", func(*testing.B) error { return cases.Run(rules, list).Err() }},
			{"cover", func(*testing.B) error { return coverage.Measure(rules, list).Gaps().Err() }},
			{"mutate", func(b *testing.B) error { _, err := mutate.Run(b.Context(), rules, list, mutate.Options{}); return err }},
		} {
			if size.name == "deeper" && tool.name == "mutate" {
				continue // Each copy of a rule would hide the faults of the others.
			}
			b.Run(size.name+"/"+tool.name, func(b *testing.B) {
				if rules == nil {
					rules, list = check(b)
				}
				start := cputime.Used(b)
				for b.Loop() {
					if err := tool.run(b); err != nil {
						b.Fatal(err)
					}
				}
				cputime.Report(b, start)
				b.ReportMetric(float64(len(rules.All())), "rules")
				b.ReportMetric(float64(len(list)), "cases")
			})
		}
	}
}

// oneCase lets mutate run, and notices none of the mutants below.
const oneCase = "- {name: reads, who: alex, action: channel.read, resource: general, expect: allowed}"

// BenchmarkAddedRules reviews overlays of 20 and of 200 rules on one action, each with its own reason
// and with no case to notice its mutants. The growth is the ratio of the two times.
func BenchmarkAddedRules(b *testing.B) {
	for _, kind := range []struct{ name, condition string }{
		{"labels", `resource.labels.contains("a-#") && !principal.labels.contains("b-#")`},
		{"patterns", `principal.handle like "team-#-*" && !(principal.handle like "*-lead-#")`},
	} {
		for _, tool := range []struct {
			name string
			run  func(ctx context.Context, rules *engine.Rules, added int) error
		}{{"diff", diffAdded}, {"mutate", mutateAdded}} {
			b.Run(kind.name+"/"+tool.name, func(b *testing.B) {
				spent := map[int]time.Duration{}
				for b.Loop() {
					for _, n := range []int{20, 200} {
						folder := engine.Folder{"policy.yaml": "extends: builtin", "tests/a.yaml": oneCase}
						for i := range n {
							rule := `@id("r#") @reason("r#") forbid (principal, action == Action::"message.create", resource) when { ` + kind.condition + " };\n"
							folder["added.cedar"] += strings.ReplaceAll(rule, "#", strconv.Itoa(i))
						}
						start := cputime.Used(b)
						rules, err := engine.Load(folder)
						if err == nil {
							err = tool.run(b.Context(), rules, n)
						}
						if err != nil {
							b.Fatal(err)
						}
						spent[n] += cputime.Used(b) - start
					}
				}
				b.ReportMetric(spent[20].Seconds()/float64(b.N), "cpu-s/20-rules")
				b.ReportMetric(spent[200].Seconds()/float64(b.N), "cpu-s/200-rules")
				b.ReportMetric(float64(spent[200])/float64(spent[20]), "growth")
			})
		}
	}
}

func diffAdded(ctx context.Context, rules *engine.Rules, added int) error {
	d := proof.Compare(ctx, engine.Builtin(), rules)
	if r := report.OfDiff(report.Folder{Rules: engine.Builtin()}, report.Folder{Rules: rules}, d); len(r.Changes) != added || len(r.Undecided) > 0 {
		return fmt.Errorf("%d changes for %d rules, undecided: %v", len(r.Changes), added, r.Undecided)
	}
	return nil
}

func mutateAdded(ctx context.Context, rules *engine.Rules, _ int) error {
	list, err := cases.Load(rules)
	if err != nil {
		return err
	}
	results, err := mutate.Run(ctx, rules, list, mutate.Options{NewProver: func() mutate.Prover {
		d := proof.Distinguisher{Rules: rules}
		return func(ctx context.Context, m mutate.Mutant) mutate.Verdict {
			if difference, _ := d.Distinguish(ctx, m.Rules()); difference == nil {
				return mutate.Verdict{Status: mutate.Undecided}
			}
			return mutate.Verdict{Status: mutate.Survived}
		}
	}})
	if slices.ContainsFunc(results, func(r mutate.Result) bool { return r.Status != mutate.Survived }) {
		return errors.New("a mutant was not shown to differ")
	}
	return err
}

// pinned returns an overlay of 200 tools, each with a rule that has a threshold. The first raised
// thresholds are higher than the others.
func pinned(b *testing.B, raised int) *engine.Rules {
	b.Helper()
	folder := engine.Folder{
		"policy.yaml":  "extends: builtin\ntotals: {spent: {tools: [s/*], sum: amount, per: requester, window: 24h}}",
		"tests/a.yaml": oneCase,
	}
	var tools []string
	for i := range 200 {
		rule := []string{
			`permit (principal, action == Action::"s/t#", resource) when { context.input.path# like "/srv/#/*" && context.totals.spent.lessThan(LIMIT) };`,
			`@reason("r#") @outcome("approval_required") forbid (principal, action == Action::"s/t#", resource)
			when { context.input.amount.greaterThan(LIMIT) } unless { context.approvals.groups.contains("g#") };`,
		}[i%2]
		limit := `decimal("500.0")`
		if i < raised {
			limit = `decimal("600.0")`
		}
		fill := strings.NewReplacer("#", strconv.Itoa(i), "LIMIT", limit).Replace
		folder["rules.cedar"] += fill(`@id("r#") `+rule) + "\n"
		tools = append(tools, fill(`{"name": "t#", "inputSchema": {"type": "object", "required": ["amount", "path#"],
			"properties": {"amount": {"type": "number", "minimum": 0}, "path#": {"type": "string"}}}}`))
	}
	folder["tools/s.json"] = `{"tools": [` + strings.Join(tools, ",") + "]}"
	rules, err := engine.Load(folder)
	if err != nil {
		b.Fatal(err)
	}
	return rules
}

// BenchmarkPinnedTools reviews a folder of 200 tools and 200 rules.
func BenchmarkPinnedTools(b *testing.B) {
	rules := pinned(b, 0)
	diff := func(after *engine.Rules) func(context.Context) bool {
		return func(ctx context.Context) bool {
			r := report.OfDiff(report.Folder{Rules: rules}, report.Folder{Rules: after}, proof.Compare(ctx, rules, after))
			return r.Widens && len(r.Undecided) == 0
		}
	}
	for _, task := range []struct {
		name string
		run  func(context.Context) bool
	}{
		{"diff-one-threshold", diff(pinned(b, 1))},
		{"diff-all-thresholds", diff(pinned(b, 200))},
		{"prove", func(ctx context.Context) bool {
			return !slices.ContainsFunc(proof.Prove(ctx, rules), func(p proof.Proof) bool { return !p.Holds() }) && len(proof.IdleRules(ctx, rules)) == 0
		}},
		{"mutate", func(ctx context.Context) bool { return mutateAdded(ctx, rules, 0) == nil }},
	} {
		b.Run(task.name, func(b *testing.B) {
			start := cputime.Used(b)
			for b.Loop() {
				if !task.run(b.Context()) {
					b.Fatal("not the expected answer")
				}
			}
			cputime.Report(b, start)
		})
	}
}
