package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine/internal/arguments"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/internal/shell"
)

// CallLimits bound the JSON of a call's arguments.
type CallLimits struct{ MaxBytes, MaxDepth int }

// ToolCall is a tool with its arguments, as one set of rules reads them. It never changes.
type ToolCall struct {
	// Tool is nil if none of that name is pinned.
	Tool *Tool
	// Arguments is what was sent, without spaces, with members sorted by code point, and with each
	// number as written. It is nil if that was not an object in strict JSON.
	Arguments jsontext.Value
	// Digest is the SHA-256, in hex, of {"arguments":ARGUMENTS,"tool":"NAME"}.
	Digest string
	// Invalid is set if the call is denied before any rule is asked.
	Invalid *InvalidCall
	// Totals are those that the call adds to, and those that its rules read.
	Totals []CallTotal

	rules  *Rules
	plan   *ToolPlan
	action types.EntityUID
	object arguments.Object
	input  types.Record // only what the rules and totals read
	shell  types.Value
}

// CallTotal is a total with what one call adds to it, which is never negative.
type CallTotal struct {
	*Total
	Counted bool // whether the call's tool is one of the total's
	Amount  Amount
}

// InvalidCall says why a call reaches no rule. It quotes no value, but its pointer has names that the
// caller chose, so it is for the caller and not for logs.
type InvalidCall struct {
	Reason  string // ReasonUnknownTool, ReasonInvalidArguments or ReasonAmbiguousPath
	Pointer string // into the arguments
	Detail  string // such as "is required"
}

// maxPointerBytes limits how much of a caller's own text an answer repeats.
const maxPointerBytes = 256

func invalidArguments(fault *arguments.Fault) *InvalidCall {
	if fault == nil {
		return nil
	}
	pointer := jsontext.Pointer(fault.Pointer)
	for len(pointer) > maxPointerBytes || strings.ContainsFunc(string(pointer), func(r rune) bool { return !unicode.IsPrint(r) }) {
		pointer = pointer.Parent()
	}
	return &InvalidCall{ReasonInvalidArguments, string(pointer), fault.Detail}
}

// ParseCall reads a call. If the tool is unknown or the arguments are unfit, the result says so in
// Invalid, and its decision is a denial.
func (r *Rules) ParseCall(name string, text []byte, limits CallLimits) *ToolCall {
	c := &ToolCall{Tool: r.Tool(name), rules: r, action: AnyTool}
	object, fault := arguments.Parse(text, limits.MaxBytes, limits.MaxDepth)

	const prefix = `{"arguments":`
	canonical := append(make([]byte, 0, min(len(text), limits.MaxBytes)+len(name)+32), prefix...)
	if fault == nil {
		canonical = arguments.AppendCanonical(canonical, object)
		c.object, c.Arguments = object, slices.Clip(canonical[len(prefix):])
	} else {
		canonical = append(canonical, "null"...)
	}
	canonical, _ = jsontext.AppendQuote(append(canonical, `,"tool":`...), name) // No pinned name is invalid UTF-8.
	digest := sha256.Sum256(append(canonical, '}'))
	c.Digest = hex.EncodeToString(digest[:])

	if c.Tool == nil {
		c.Invalid = &InvalidCall{Reason: ReasonUnknownTool, Detail: "no tool of this name is pinned"}
		return c
	}
	c.action, c.plan = c.Tool.Action, r.ToolPlan(c.Tool.Action)
	if fault == nil {
		fault = c.Tool.schema.Validate(object)
	}
	if fault == nil && c.plan.selected != nil {
		c.input, fault = c.Tool.schema.Record(object, c.plan.selected)
	}
	if c.Invalid = invalidArguments(fault); c.Invalid == nil {
		c.Invalid = c.derive()
	}
	return c
}

// WithDefaults returns the arguments as the rules see them: with the default of each omitted one.
func (c *ToolCall) WithDefaults() jsontext.Value {
	if c.Invalid != nil {
		return c.Arguments
	}
	return arguments.AppendCanonical(nil, c.Tool.schema.WithDefaults(c.object))
}

// derive computes the shell facts and the totals from the input, or returns why the input is invalid.
func (c *ToolCall) derive() *InvalidCall {
	if c.plan.shell != nil {
		command, _ := expr.At(c.input, c.plan.shell...).(types.String)
		facts := shell.Read(string(command))
		c.shell = types.NewRecord(types.RecordMap{"programs": stringSet(facts.Programs), "plain": types.Boolean(facts.Plain)})
	}
	c.Totals = make([]CallTotal, len(c.plan.totals))
	var invalid *InvalidCall
	for i, total := range c.plan.totals {
		if c.Totals[i] = total.CallTotal; total.sum == nil {
			continue
		}
		// A tool may take a missing amount to mean all of it, as in a full refund.
		if value := expr.At(c.input, total.sum...); value == nil {
			invalid = &InvalidCall{ReasonInvalidArguments, pointerTo(total.sum), "is required, since a total sums it"}
		} else if amount, fits := arguments.Scaled(value); fits {
			c.Totals[i].Amount = Amount(max(amount, 0))
		} else {
			invalid = &InvalidCall{ReasonInvalidArguments, pointerTo(total.sum), "must be under 922337203685477, since a total sums it"}
		}
	}
	for _, path := range c.plan.matched {
		if invalid == nil && hasParentSegment(expr.At(c.input, path...)) {
			invalid = &InvalidCall{ReasonAmbiguousPath, pointerTo(path), `must not have ".." as a path segment, since a rule matches it with a pattern`}
		}
	}
	return invalid
}

// parentSegment matches ".." as file systems and URL parsers read it. The latter also decode it, and
// drop tabs and line ends.
var parentSegment = regexp.MustCompile(`(?i)(^|[/\\]|%2f|%5c)([\t\r\n]*(\.|%2e)){2}($|[/\\?#;\s]|%2f|%5c)`)

// hasParentSegment reports whether a value has a string with ".." as a path segment.
func hasParentSegment(value types.Value) bool {
	switch value := value.(type) {
	case types.String:
		suspect := strings.Count(string(value), ".") > 1 || strings.Contains(string(value), "%")
		return suspect && parentSegment.MatchString(string(value))
	case types.Record:
		return slices.ContainsFunc(slices.Collect(value.Values()), hasParentSegment)
	}
	return false
}

func pointerTo(path []string) string {
	var pointer jsontext.Pointer
	for _, name := range path {
		pointer = pointer.AppendToken(name)
	}
	return string(pointer)
}

// addTo adds the call's input, shell and totals to a context, the totals only if wanted has them or
// is nil. before has an amount for each of Totals.
func (c *ToolCall) addTo(context types.RecordMap, before []Amount, wanted map[types.String]bool) {
	context[inputAttribute] = c.input
	if c.shell != nil {
		context[shellAttribute] = c.shell
	}
	if wanted != nil && !wanted[totalsAttribute] {
		return
	}
	totals := make(types.RecordMap, len(c.Totals))
	for i, total := range c.Totals {
		totals[types.String(total.Name)] = total.value(before[i], total.Amount)
	}
	context[totalsAttribute] = types.NewRecord(totals)
}

// Defaults returns the arguments that have a default, as rules read them.
func (t *Tool) Defaults() types.Record { return t.schema.Defaults() }

// WholeRequest returns the request that [ToolCall.Decide] answers, with the arguments, to be explained.
func (c *ToolCall) WholeRequest(facts *Facts, before []Amount) (Request, error) {
	request, err := c.Request(facts)
	if err != nil || c.Invalid != nil {
		return request, err
	}
	context := maps.Collect(request.Context.All())
	c.addTo(context, before, nil)
	request.Context = types.NewRecord(context)
	return request, nil
}
