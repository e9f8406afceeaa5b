// Package conditions takes a rule apart into the conditions that its author wrote, each with its text
// and position. Explanations, coverage and mutants all speak of these.
package conditions

import (
	"iter"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// Clause is one when or unless of a rule.
type Clause struct {
	When bool
	Body *Expr
}

// Keyword returns "when" or "unless".
func (c Clause) Keyword() string {
	if c.When {
		return "when"
	}
	return "unless"
}

// Expr is a boolean expression. It is a condition if it has no parts.
type Expr struct {
	Text         string // on one line, without comments
	Line, Column int
	Node         ast.IsNode
	// Parts are the operands of a chain of && or of ||, of a !, or of an if.
	Parts []*Expr
}

// Conditions yields the conditions within e, from left to right.
func (e *Expr) Conditions() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.each(yield) }
}

func (e *Expr) each(yield func(*Expr) bool) bool {
	if len(e.Parts) == 0 {
		return yield(e)
	}
	return !slices.ContainsFunc(e.Parts, func(part *Expr) bool { return !part.each(yield) })
}

// With returns the node that e would be with other operands. Only a chain may be given fewer.
func (e *Expr) With(operands []ast.IsNode) ast.IsNode {
	node, join := ast.NewNode(operands[0]), ast.Node.And
	switch e.Node.(type) {
	case ast.NodeTypeNot:
		return ast.Not(node).AsIsNode()
	case ast.NodeTypeIfThenElse:
		return ast.NodeTypeIfThenElse{If: operands[0], Then: operands[1], Else: operands[2]}
	case ast.NodeTypeOr:
		join = ast.Node.Or
	}
	for _, operand := range operands[1:] {
		node = join(node, ast.NewNode(operand))
	}
	return node.AsIsNode()
}

// Of returns the clauses of a rule as it was loaded. cedar-go keeps no positions within a policy, so
// its tree is walked in step with the rule's text.
func Of(rule *engine.Rule) []Clause {
	var clauses []Clause
	tokens := scan(rule)
	for i := 0; i < len(tokens) && len(clauses) < len(rule.Policy.Conditions); i += tokens[i].span {
		if tokens[i].Text == "{" {
			clause := rule.Policy.Conditions[len(clauses)]
			clauses = append(clauses, Clause{bool(clause.Condition), match(clause.Body, tokens[i+1:i+tokens[i].span-1])})
		}
	}
	return clauses
}

type token struct {
	engine.Lexeme
	line, column int
	span         int // the tokens up to and with its closing bracket, or 1
}

func scan(rule *engine.Rule) (tokens []token) {
	line, column, offset := rule.Line, rule.Column, 0
	var open []int
	for lexeme := range engine.Lex(rule.Text) {
		line, column = engine.Advance(line, column, rule.Text[offset:lexeme.Offset])
		offset = lexeme.Offset
		tokens = append(tokens, token{lexeme, line, column, 1})
		switch lexeme.Text {
		case "(", "[", "{":
			open = append(open, len(tokens)-1)
		case ")", "]", "}":
			start := open[len(open)-1]
			tokens[start].span, open = len(tokens)-start, open[:len(open)-1]
		}
	}
	return tokens
}

// match pairs a node with the tokens that it was parsed from.
func match(node ast.IsNode, tokens []token) *Expr {
	for tokens[0].Text == "(" && tokens[0].span == len(tokens) {
		tokens = tokens[1 : len(tokens)-1]
	}
	e := &Expr{Text: text(tokens), Line: tokens[0].line, Column: tokens[0].column, Node: node}
	switch node := node.(type) {
	case ast.NodeTypeAnd:
		e.Parts = chain(node, split(tokens, "&&"))
	case ast.NodeTypeOr:
		e.Parts = chain(node, split(tokens, "||"))
	case ast.NodeTypeNot:
		e.Parts = []*Expr{match(node.Arg, tokens[1:])}
	case ast.NodeTypeIfThenElse:
		test, branches := cutIf(tokens[1:], "then")
		then, otherwise := cutIf(branches, "else")
		e.Parts = []*Expr{match(node.If, test), match(node.Then, then), match(node.Else, otherwise)}
	}
	return e
}

// chain unwinds a tree that leans to the left. "x has a.b" is such a tree too, but one condition.
func chain(node ast.IsNode, operands [][]token) []*Expr {
	if len(operands) == 1 {
		return nil
	}
	parts := make([]*Expr, len(operands))
	for i := len(operands) - 1; i > 0; i-- {
		pair := expr.Operands(node)
		node, parts[i] = pair[0], match(pair[1], operands[i])
	}
	parts[0] = match(node, operands[0])
	return parts
}

// split cuts at each operator outside of brackets.
func split(tokens []token, operator string) (operands [][]token) {
	start := 0
	for i := 0; i < len(tokens); i += tokens[i].span {
		if tokens[i].Text == operator {
			operands, start = append(operands, tokens[start:i]), i+1
		}
	}
	return append(operands, tokens[start:])
}

// cutIf cuts at the keyword that belongs to no inner if.
func cutIf(tokens []token, keyword string) (before, after []token) {
	i := 0
	for inner := 0; tokens[i].Text != keyword || inner > 0; i += tokens[i].span {
		switch tokens[i].Text {
		case "if":
			inner++
		case keyword:
			inner--
		}
	}
	return tokens[:i], tokens[i+1:]
}

func text(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 {
			last := tokens[i-1]
			tight := slices.Contains([]string{"(", "[", "."}, last.Text) || slices.Contains([]string{")", "]", "."}, t.Text)
			if t.Offset > last.Offset+len(last.Text) && !tight {
				b.WriteByte(' ')
			}
		}
		b.WriteString(strings.ReplaceAll(t.Text, "\n", `\n`))
	}
	return b.String()
}
