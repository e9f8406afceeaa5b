package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// checkNames finds the typos that still leave valid Cedar. A mistyped name after `has` or `is`, or a
// mistyped string, makes a condition always false, and so a forbid that never matches, or a
// property that always holds. Only the rules of a plain Cedar project may test for an attribute that no type has.
func (c *ruleCheck) checkNames(invalid, isRule bool) {
	for _, uid := range namedIn(c.rule.Policy) {
		c.checkEnum(uid)
	}
	declared := c.schema.declaredFor(c.rule.Policy)
	for node := range expr.Nodes(expr.Condition(c.rule.Policy)) {
		switch n := node.(type) {
		case ast.NodeTypeAccess:
			if invalid {
				c.checkAttribute(declared(n.Arg), n.StrOpNode)
			}
		case ast.NodeTypeIs:
			c.checkType(n.EntityType)
		case ast.NodeTypeIsIn:
			c.checkType(n.EntityType)
		case ast.NodeTypeHas:
			if c.schema.Served() || !isRule {
				c.checkAttribute(declared(n.Arg), n.StrOpNode)
			}
		}
		for fact, literal := range comparedStrings(node) {
			if values := c.schema.commonValues(declared(fact)); values != nil && !slices.Contains(values, literal) && !c.findings.full() {
				path := expr.Path(fact)
				message := fmt.Sprintf("%q is no value of %s%s", literal, strings.Join(path, "."), hintOrList(literal, values))
				c.reportOnce(message, c.find(path[len(path)-1], literal), message)
			}
		}
	}
}

// checkAttribute reports a name that the owner has in no request that the rule covers.
func (c *ruleCheck) checkAttribute(owners []resolved.Attribute, use ast.StrOpNode) {
	known, composite := map[string]bool{}, false
	for _, owner := range owners {
		switch owner.Type.(type) {
		case resolved.EntityType, resolved.RecordType:
			composite = true
			addKeys(known, c.schema.shape(owner.Type))
		}
	}
	if name := string(use.Value); composite && !known[name] && !c.reported["untyped "+name] {
		path := expr.Path(use.Arg)
		message := fmt.Sprintf("%s has no attribute %q%s", strings.Join(path, "."), name, hintOrList(name, slices.Sorted(maps.Keys(known))))
		c.reportOnce(message, c.find(append(path, name)...), message)
		c.reported["attribute "+name] = true
	}
}

func (c *ruleCheck) checkEnum(uid types.EntityUID) {
	enum, ok := c.schema.Enums[uid.Type]
	if !ok || slices.Contains(enum.Values, uid) || c.findings.full() {
		return
	}
	var ids []string
	for _, value := range enum.Values {
		ids = append(ids, string(value.ID))
	}
	c.report(c.find(string(uid.ID)), fmt.Sprintf("%q is no value of %s%s", string(uid.ID), uid.Type, hintOrList(string(uid.ID), ids)))
}

func (c *ruleCheck) checkType(name types.EntityType) {
	known := map[string]bool{}
	addKeys(known, c.schema.Entities)
	addKeys(known, c.schema.Enums)
	for action := range c.schema.Actions {
		known[string(action.Type)] = true
	}
	if !known[string(name)] {
		message := fmt.Sprintf("unknown entity type %q%s", name, Hint(string(name), maps.Keys(known)))
		c.reportOnce(message, c.find(strings.Split(string(name), "::")...), message)
	}
}
