package engine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"

	"example.com/assent/engine/internal/expr"
)

// ruleCheck finds the faults of one rule. cedar-go's validator names a fault once for each kind of
// request and gives no position, so each is located among the rule's tokens and reported once.
type ruleCheck struct {
	rule      *Rule
	schema    *Schema
	folder    Folder
	validator *validate.Validator
	tools     []*Tool

	findings Findings
	reported map[string]bool // the faults so far, by name or position
}

func (c *ruleCheck) run(isRule bool) Findings {
	c.reported = map[string]bool{}
	c.checkAnnotations(isRule)
	c.checkTools(isRule)
	messages := validationErrors(c.validator, c.rule.Policy)
	if isRule && !c.schema.Served() { // Cedar only warns of a rule that can never apply.
		messages = slices.DeleteFunc(messages, isNotApplicable)
	}
	c.checkNames(len(messages) > 0, isRule)
	unknownName := slices.ContainsFunc(messages, unrecognized.MatchString)
	for _, message := range messages {
		if (!unknownName || !isNotApplicable(message)) && !c.findings.full() {
			c.explain(message)
		}
	}
	if len(messages) > 0 && len(c.findings) == 0 { // However it is worded, an invalid rule must not load.
		c.report(0, messages[0])
	}
	return c.findings
}

// report adds a finding at an offset in the rule's text, or at its start if that is negative.
func (c *ruleCheck) report(offset int, message string) {
	c.findings = append(c.findings, c.folder.findingAt(c.rule.File, c.rule.Policy.Position.Offset+max(0, offset), message))
}

func (c *ruleCheck) reportOnce(fault string, offset int, message string) {
	if !c.reported[fault] {
		c.reported[fault] = true
		c.report(offset, message)
	}
}

// validationErrors returns the validator's distinct messages, sorted.
func validationErrors(validator *validate.Validator, policy *ast.Policy) []string {
	// cedar-go checks each clause apart, whereas in Cedar `when { x has y }` guards the next.
	joined := *policy
	if len(policy.Conditions) > 1 {
		all := ast.True()
		for _, clause := range policy.Conditions {
			body := ast.NewNode(clause.Body)
			if clause.Condition == ast.ConditionUnless {
				body = ast.Not(body)
			}
			all = all.And(body)
		}
		joined.Conditions = []ast.ConditionType{{Condition: ast.ConditionWhen, Body: all.AsIsNode()}}
	}
	err := validator.Policy("", &joined)
	if err == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(strings.SplitSeq(err.Error(), "\n")))
}

func isNotApplicable(message string) bool {
	return strings.HasPrefix(message, "unable to find an applicable action")
}

var (
	unrecognized = regexp.MustCompile("^unrecognized (action|entity type) `(.*)`$")
	badAttribute = regexp.MustCompile("^(unable to guarantee safety of access to optional )?attribute `([^`]*)`")
)

// explain reports one of the validator's messages.
func (c *ruleCheck) explain(message string) {
	if m := badAttribute.FindStringSubmatch(message); m != nil {
		path := strings.Split(m[2], ".")
		name := path[len(path)-1]
		if m[1] != "" {
			c.reportOnce("optional "+m[2], c.find(path...), fmt.Sprintf("%q is optional; test for it with `has %s` before reading it", m[2], name))
		} else {
			c.reportOnce("attribute "+name, c.find(path...), message+"; narrow the rule's scope, or test with `is` or `has` first")
		}
		return
	}
	switch m := unrecognized.FindStringSubmatch(message); {
	case m != nil && m[1] == "action":
		c.explainAction(m[2])
	case m != nil:
		c.checkType(types.EntityType(m[2]))
	case isNotApplicable(message):
		c.report(c.find("principal"), "the rule can never apply: none of its actions is for such a principal and resource")
	default:
		// What a message says after its first words may differ by the type of the principal.
		offset, words := c.findClause(message), strings.Fields(message)
		c.reportOnce(fmt.Sprint(offset, words[:min(len(words), 4)]), offset, message)
	}
}

func (c *ruleCheck) explainAction(written string) {
	var uid types.EntityUID
	_ = uid.UnmarshalCedar([]byte(written)) // The validator printed it.
	message := "unknown action " + written
	ids := map[types.String]types.EntityUID{}
	for _, known := range slices.SortedFunc(maps.Keys(c.schema.Actions), expr.CompareUIDs) {
		if _, taken := ids[known.ID]; !taken || known.Type == uid.Type {
			ids[known.ID] = known
		}
	}
	if meant := Nearest(uid.ID, maps.Keys(ids)); meant != "" {
		message += fmt.Sprintf("; did you mean %s?", ids[meant])
	}
	c.report(c.find("Action", string(uid.ID)), message)
}

// find returns the offset of the last of some names that follow each other in the rule, after its
// annotations. Failing that it tries without the first, and in the end returns -1.
func (c *ruleCheck) find(names ...string) int {
	var words []Lexeme
	inBody := false
	for token := range Lex(c.rule.Text) {
		inBody = inBody || token.Text == "permit" || token.Text == "forbid"
		if inBody && token.Text != "has" && (token.Text[0] == '"' || inWord(token.Text[0])) {
			words = append(words, token)
		}
	}
	for ; len(names) > 0; names = names[1:] {
		for end := len(names); end <= len(words); end++ {
			if slices.EqualFunc(words[end-len(names):end], names, Lexeme.spells) {
				return words[end-1].Offset
			}
		}
	}
	return -1
}

// findClause returns the offset of the first condition with which the validator gives the message.
func (c *ruleCheck) findClause(message string) int {
	policy, clauses := *c.rule.Policy, c.rule.Policy.Conditions
	n := sort.Search(len(clauses), func(n int) bool {
		policy.Conditions = clauses[:n]
		return slices.Contains(validationErrors(c.validator, &policy), message)
	})
	depth, opened := 0, false
	for token := range Lex(c.rule.Text) {
		if opened && n == 0 {
			return token.Offset
		}
		switch opened = false; token.Text {
		case "{":
			if depth++; depth == 1 {
				n, opened = n-1, true
			}
		case "}":
			depth--
		}
	}
	return -1
}
