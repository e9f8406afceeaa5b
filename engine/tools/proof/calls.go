package proof

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/proof/symbolic"
)

// This file has what a proof knows of tool calls beyond their Cedar schema.

var (
	approvalCount  = contextAt("approvals", "count")
	approvalOthers = contextAt("approvals", "others")
	remembered     = contextAt("approvals", "remembered")

	// callInvariants hold for every call that the server decides.
	callInvariants = []ast.Node{
		contextAt("via").Equal(ast.String("server")),
		contextAt("stage").Equal(ast.String("deliver")),
		contextAt("mentioned"),
		approvalOthers.GreaterThanOrEqual(ast.Long(0)).And(approvalOthers.LessThan(ast.Long(math.MaxInt32))),
		// Only a person can approve their own call.
		approvalCount.Equal(approvalOthers).Or(ast.Principal().Is("User").And(approvalCount.Equal(approvalOthers.Add(ast.Long(1))))),
		approvalOthers.NotEqual(ast.Long(0)).Or(contextAt("approvals", "groups").IsEmpty()),
	}
)

// maxTotal is where a total stops growing, as a whole number.
const maxTotal = math.MaxInt64/types.Long(engine.One) + 1

func contextAt[S ~string](path ...S) ast.Node {
	node := ast.Context()
	for _, name := range path {
		node = node.Access(types.String(name))
	}
	return node
}

func argument(path []string) ast.Node { return contextAt(append([]string{"input"}, path...)...) }

// field returns a fact of the request, which is absent where reading it fails.
func (e *encoder) field(node ast.Node) symbolic.Field {
	value, fails := e.given.Eval(node.AsIsNode())
	return symbolic.Field{Present: fails.Not(), Value: value}
}

func (e *encoder) holds(condition ast.Node) bit {
	holds, _ := e.given.Test(condition.AsIsNode())
	return holds
}

// assumeCall confines the request to the calls that can reach one of the sets of rules.
func (req *unknownRequest) assumeCall() {
	action, reachable := req.first.action, no
	var sides []*encoder
	for _, rules := range req.space.all {
		if rules.Schema().IsTool(action) {
			sides = append(sides, req.encoder(rules))
		}
	}
	for _, e := range sides {
		for _, invariant := range callInvariants {
			// A folder that stands alone can have a schema without the fact.
			holds, fails := e.given.Test(invariant.AsIsNode())
			req.c.Assert(req.c.Or(holds, fails))
		}
		checks := e.rules.ToolPlan(action).InputChecks()
		e.assumeTotals(action, checks)
		reachable = req.c.Or(reachable, e.passes(checks))
	}
	req.c.Assert(reachable)
	if len(sides) == 2 {
		sides[0].assumeSameCall(sides[1])
	}
	req.state.PreferFirst(sides[0].holds(remembered).Not()) // An approval by someone makes a plainer example.
}

// unattended returns whether a call that was not allowed is allowed now, with no approval.
func (tc *typeComparison) unattended(before, after Result) bit {
	if before.Allowed || !after.Allowed || !tc.after.Schema().IsTool(tc.action) {
		return no
	}
	return tc.encoder(tc.after).holds(approvalCount.Equal(ast.Long(0)).And(ast.Not(remembered)))
}

func (e *encoder) assumeTotals(action types.EntityUID, checks engine.InputChecks) {
	tool := e.rules.Tool(string(action.ID))
	for _, total := range e.rules.Totals() {
		value, least := e.field(contextAt("totals", total.Name)).Value, types.Long(0)
		if tool != nil && total.Counts(tool) && total.Sum == "" {
			least = 1
		}
		e.c.Assert(e.c.And(e.view.AtMost(e.view.Literal(least), value), e.view.AtMost(value, e.view.Literal(maxTotal))))
		if path, summed := checks.Sums[total.Name]; summed {
			amount := e.field(argument(path))
			e.c.Assert(e.c.Implies(amount.Present, e.view.AtMost(amount.Value, value)))
		}
	}
}

// passes returns whether the input keeps to its bounds, and has the arguments that totals sum.
func (e *encoder) passes(checks engine.InputChecks) bit {
	passes := yes
	for _, name := range slices.Sorted(maps.Keys(checks.Sums)) {
		passes = e.c.And(passes, e.field(argument(checks.Sums[name])).Present)
	}
	for _, bound := range checks.Bounds {
		f, within := e.field(argument(bound.Path)), yes
		if bound.Min != nil {
			within = e.view.AtMost(e.view.Literal(bound.Min), f.Value)
		}
		if bound.Max != nil {
			within = e.c.And(within, e.view.AtMost(f.Value, e.view.Literal(bound.Max)))
		}
		passes = e.c.And(passes, e.c.Implies(f.Present, within))
	}
	return passes
}

// assumeSameCall relates the facts that two sets of rules read differently, and so do not share.
func (e *encoder) assumeSameCall(other *encoder) {
	e.c.Assert(e.view.SameNumbers(e.field(argument(nil)), other.field(argument(nil))))
	for _, pair := range [][2]*encoder{{e, other}, {other, e}} {
		for _, total := range pair[0].rules.Totals() {
			if wider := totalNamed(pair[1].rules, total.Name); wider != nil && wider.Includes(total) {
				value := contextAt("totals", total.Name)
				e.c.Assert(e.view.AtMost(pair[0].field(value).Value, pair[1].field(value).Value))
			}
		}
	}
}

func totalNamed(rules *engine.Rules, name string) *engine.Total {
	if i := slices.IndexFunc(rules.Totals(), func(t *engine.Total) bool { return t.Name == name }); i >= 0 {
		return rules.Totals()[i]
	}
	return nil
}

// sharedSchema returns the schema of the rules without the facts of a call that the other rules read
// differently: an argument of another type, a total of other calls, the programs of another argument.
// Each side gets its own unknown for those.
func sharedSchema(rules, other *engine.Rules) *resolved.Schema {
	if rules.Schema() == other.Schema() {
		return rules.Schema().Schema
	}
	shared := *rules.Schema().Schema
	shared.Actions = maps.Clone(shared.Actions)
	for uid, action := range shared.Actions {
		if !rules.Schema().IsTool(uid) || !other.Schema().IsTool(uid) {
			continue
		}
		context, theirs := maps.Clone(action.AppliesTo.Context), contextOf(other.Schema(), uid)
		for _, name := range []types.String{"input", "totals"} {
			if a, ok := context[name]; ok {
				context[name], _ = symbolic.WithoutConflicts(a, theirs[name])
			}
		}
		totals, _ := context["totals"].Type.(resolved.RecordType)
		maps.DeleteFunc(totals, func(name types.String, _ resolved.Attribute) bool {
			return !totalNamed(rules, string(name)).Equal(totalNamed(other, string(name)))
		})
		if tool := rules.Tool(string(uid.ID)); tool != nil && tool.Shell != other.Tool(tool.Name).Shell {
			delete(context, "shell")
		}
		action.AppliesTo = &resolved.AppliesTo{Principals: action.AppliesTo.Principals, Resources: action.AppliesTo.Resources, Context: context}
		shared.Actions[uid] = action
	}
	return &shared
}

// hasParentSegment returns whether an argument that a rule matches with like has ".." as a path segment. The
// engine also refuses other spellings of that, which a proof takes for ordinary text.
func (e *encoder) hasParentSegment(action types.EntityUID) bit {
	found, rest := no, types.Wildcard{}
	if !e.rules.Schema().IsTool(action) {
		return no
	}
	for _, path := range e.rules.ToolPlan(action).InputChecks().Patterned {
		for _, parts := range [][]any{{".."}, {"../", rest}, {rest, "/.."}, {rest, "/../", rest}} {
			found = e.c.Or(found, e.holds(argument(path).Like(types.NewPattern(parts...))))
		}
	}
	return found
}

// callExample decides a call as the server would. The solver chose the facts about a shell command
// apart from the command, so the example gets a command with those facts if that keeps its result.
func callExample(rules *engine.Rules, request engine.Request) Example {
	input := expr.RecordAt(request.Context, "input")
	_, request.Invalid = rules.ToolPlan(request.Action).FirstCall(input)
	example := Example{request, rules.Evaluate(request)}
	tool := rules.Tool(string(request.Action.ID))
	if tool == nil || tool.Shell == "" {
		return example
	}
	var commands []string
	programs, _ := expr.At(request.Context, "shell", "programs").(types.Set)
	for program := range programs.All() {
		commands = append(commands, string(program.(types.String)))
	}
	slices.Sort(commands)
	command := strings.Join(commands, " && ")
	if expr.At(request.Context, "shell", "plain") != types.True {
		command = strings.TrimSpace(command + " > file")
	}
	input = expr.With(input, types.String(command), tool.ShellPath()...)
	derived, invalid := rules.ToolPlan(request.Action).FirstCall(input)
	request.Context = expr.With(expr.With(request.Context, input, "input"), expr.At(derived, "shell"), "shell")
	if request.Invalid = invalid; rules.Evaluate(request).Equal(example.Decision) {
		return Example{request, rules.Evaluate(request)}
	}
	return example
}
