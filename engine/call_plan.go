package engine

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/arguments"
	"example.com/assent/engine/internal/expr"
)

// ToolPlan is what the rules of one tool read of a call. A rule that reads its input, totals or
// shell is evaluated for each call; all others go through the cache.
type ToolPlan struct {
	tool     *Tool    // nil for [AnyTool]
	declared []*Total // all of the folder

	perCall   map[*Rule]bool
	selected  *arguments.Selection // of the input; nil if nothing reads it
	matched   [][]string           // the paths in the input that a rule matches with like
	shell     []string             // the path of the command
	totals    []plannedTotal
	context   map[types.String]bool // the attributes that those rules read; nil for all
	attribute map[types.String]bool // the names that they read of anything
}

type plannedTotal struct {
	CallTotal
	sum []string // the path of the amount, if the call adds one
}

// ToolPlan takes a pinned tool or [AnyTool].
func (r *Rules) ToolPlan(action types.EntityUID) *ToolPlan {
	slot := &r.toolPlans[r.schema.leafIndex[action]]
	plan := slot.Load()
	if plan == nil {
		plan = newToolPlan(r.Tool(string(action.ID)), r.For(action), r.totals)
		slot.Store(plan)
	}
	return plan
}

func newToolPlan(tool *Tool, rules []*Rule, totals []*Total) *ToolPlan {
	p := &ToolPlan{tool: tool, declared: totals, perCall: map[*Rule]bool{}, context: map[types.String]bool{}, attribute: map[types.String]bool{}}
	var paths [][]string
	for _, rule := range rules {
		condition := expr.Condition(rule.Policy)
		if !readsCall(condition) {
			continue
		}
		p.perCall[rule] = true
		for path, whole := range expr.ContextPaths(condition) {
			paths = append(paths, path)
			if inner, ok := below(path, inputAttribute); ok {
				p.selectInput(inner, whole)
			}
		}
		for node := range expr.Nodes(condition) {
			p.note(node)
		}
	}
	for _, path := range paths {
		if len(path) == 0 {
			p.context = nil
			break
		}
		p.context[types.String(path[0])] = true
	}

	if tool != nil && tool.Shell != "" {
		p.shell = tool.pathTo(tool.Shell)
		p.selectInput(p.shell, true)
	}
	for _, total := range totals {
		planned := plannedTotal{CallTotal: CallTotal{Total: total, Counted: tool != nil && total.Counts(tool)}}
		switch {
		case planned.Counted && total.Sum != "":
			planned.sum = tool.pathTo(total.Sum)
			p.selectInput(planned.sum, true)
		case planned.Counted:
			planned.Amount = One
		case !slices.ContainsFunc(paths, func(path []string) bool {
			inner, ok := below(path, totalsAttribute)
			return ok && (len(inner) == 0 || inner[0] == total.Name)
		}):
			continue
		}
		p.totals = append(p.totals, planned)
	}
	return p
}

func (p *ToolPlan) selectInput(path []string, whole bool) {
	if p.selected == nil {
		p.selected = new(arguments.Selection)
	}
	p.selected.Add(path, whole)
}

func (p *ToolPlan) note(node ast.IsNode) {
	switch node := node.(type) {
	case ast.NodeTypeAccess:
		p.attribute[node.Value] = true
	case ast.NodeTypeHas:
		p.attribute[node.Value] = true
	case ast.NodeTypeLike:
		for path, whole := range expr.ContextPaths(node.Arg) {
			if inner, ok := below(path, inputAttribute); ok && whole && !slices.ContainsFunc(p.matched, func(known []string) bool { return slices.Equal(known, inner) }) {
				p.matched = append(p.matched, inner)
			}
		}
	}
}

// below returns the rest of a path into an attribute of the context. The whole context leads into all.
func below(path []string, attribute types.String) (rest []string, ok bool) {
	if len(path) == 0 {
		return nil, true
	}
	return path[1:], path[0] == string(attribute)
}

// readsCall reports whether an expression reads what differs from call to call.
func readsCall(node ast.IsNode) bool {
	for path := range expr.ContextPaths(node) {
		if len(path) == 0 || slices.Contains(callAttributes, types.String(path[0])) {
			return true
		}
	}
	return false
}

// keep returns the attributes of a record that have one of the names, or with nil names all.
func keep(record types.Record, names map[types.String]bool) types.RecordMap {
	kept := types.RecordMap{}
	for name, value := range record.All() {
		if names == nil || names[name] {
			kept[name] = value
		}
	}
	return kept
}
