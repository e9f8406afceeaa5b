package conditions_test

import (
	"fmt"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/conditions"
)

func rule(clauses string) *engine.Rule {
	GinkgoHelper()
	rules, err := engine.Load(engine.Folder{
		"s.cedarschema": "entity E; action go appliesTo { principal: E, resource: E, context: { a: Bool, b: Bool, c: Bool, s: String, r?: { x?: Long } } };",
		"r.cedar":       "@note(\"{\") permit (principal, action, resource)\n" + clauses + ";",
	})
	Expect(err).NotTo(HaveOccurred())
	return &rules.All()[0]
}

var _ = DescribeTable("The conditions of a rule",
	func(clauses string, want ...string) {
		r := rule(clauses)
		parsed := conditions.Of(r)
		got := []string{}
		for _, clause := range parsed {
			for e := range clause.Body.Conditions() {
				got = append(got, fmt.Sprintf("%d:%d %s", e.Line, e.Column, e.Text))
			}
		}
		Expect(got).To(Equal(want))

		By("coming to what Cedar does, on every input")
		for bits := range 8 {
			env := eval.Env{Entities: types.EntityMap{}, Context: types.NewRecord(types.RecordMap{
				"a": types.Boolean(bits&1 > 0), "b": types.Boolean(bits&2 > 0), "c": types.Boolean(bits&4 > 0), "s": types.String(""),
			})}
			value, _ := conditions.Match(parsed, env, func(*conditions.Expr, conditions.Value) {})
			Expect(value).To(Equal(conditions.Test(eval.PolicyToNode(r.Policy).AsIsNode(), env)))
		}
	},
	Entry("are none without clauses", ""),
	Entry("follow precedence", "when { context.a || context.b && !context.c }", "2:8 context.a", "2:21 context.b", "2:35 context.c"),
	Entry("look through brackets", "unless { !((context.a || context.b) && (context.c)) }", "2:13 context.a", "2:26 context.b", "2:41 context.c"),
	Entry("keep a bracketed chain apart", "when { (context.a && context.b) && context.c }", "2:9 context.a", "2:22 context.b", "2:36 context.c"),
	Entry("take a chained has as one", "when { context has r.x && context.r.x > 1 } unless { context has r.x }",
		"2:8 context has r.x", "2:27 context.r.x > 1", "2:54 context has r.x"),
	Entry("split nested ifs", "when { if if context.a then context.b else context.c then if context.b then true else false else context.a || context.c }",
		"2:14 context.a", "2:29 context.b", "2:44 context.c", "2:62 context.b", "2:77 true", "2:87 false", "2:98 context.a", "2:111 context.c"),
	Entry("stop at a comparison", "when { !context.a == (context.b && context.c) }", "2:8 !context.a == (context.b && context.c)"),
	Entry("pass over strings and comments", "when { context.s == \"é && }\" && // || x\n  [1,\n 2]\n .contains(1) }", `2:8 context.s == "é && }"`, "3:3 [1, 2].contains(1)"),
)

var _ = It("puts every built-in expression together again as it was parsed", func() {
	var rebuild func(*conditions.Expr) ast.IsNode
	rebuild = func(e *conditions.Expr) ast.IsNode {
		if len(e.Parts) == 0 {
			return e.Node
		}
		var operands []ast.IsNode
		for _, part := range e.Parts {
			operands = append(operands, rebuild(part))
		}
		return e.With(operands)
	}
	for _, r := range engine.Builtin().All() {
		clauses := conditions.Of(&r)
		Expect(clauses).To(HaveLen(len(r.Policy.Conditions)))
		for i, clause := range clauses {
			Expect(rebuild(clause.Body)).To(Equal(r.Policy.Conditions[i].Body))
		}
	}
})
