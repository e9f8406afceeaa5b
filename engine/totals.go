package engine

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine/internal/arguments"
	"example.com/assent/engine/internal/sets"
)

// Total is a running count or sum over the allowed calls of some tools.
type Total struct {
	Name   string
	Tools  []string // their names, sorted
	Sum    string   // the dotted path of the argument that is summed, or "" for a count
	Per    Per
	Window time.Duration

	decimal bool // whether rules read it as a decimal, and not as a Long
}

// Per says whose calls a total takes together.
type Per string

// The values of [Per].
const (
	PerRequester Per = "requester"
	PerAgent     Per = "agent"
	PerChannel   Per = "channel"
	PerToken     Per = "token"
)

var pers = []Per{PerRequester, PerAgent, PerChannel, PerToken}

// Amount is a part of a total, in ten-thousandths. Counts and whole numbers have the same unit as
// decimals, so that what is stored stays right when an argument changes its type.
type Amount int64

// One is what a call adds to a count.
const One Amount = 10_000

// Totals returns the totals that policy.yaml declares.
func (r *Rules) Totals() []*Total { return r.totals }

// Counts reports whether the calls of a tool add to the total.
func (t *Total) Counts(tool *Tool) bool {
	_, found := slices.BinarySearch(t.Tools, tool.Name)
	return found
}

// Includes reports whether the total takes in all that another does, and so is never the lower one.
func (t *Total) Includes(other *Total) bool {
	return t.Sum == other.Sum && t.Per == other.Per && t.Window >= other.Window && sets.Subset(other.Tools, t.Tools)
}

// Equal reports whether both have the same name and always the same amount. Either may be nil.
func (t *Total) Equal(other *Total) bool {
	return t != nil && other != nil && t.Name == other.Name && t.Sum == other.Sum && t.Per == other.Per && t.Window == other.Window && slices.Equal(t.Tools, other.Tools)
}

// value returns an earlier amount plus a call's, as rules read it. It stops at the largest Amount.
func (t *Total) value(before, added Amount) types.Value {
	sum := min(max(before, 0), math.MaxInt64-added) + added
	if !t.decimal {
		return types.Long(sum/One + min(sum%One, 1))
	}
	decimal, _ := types.NewDecimal(int64(sum), -arguments.Places) // Every int64 is one.
	return decimal
}

func (t *Total) attribute() resolved.Attribute {
	attribute, what := resolved.Attribute{Type: resolved.LongType{}}, "The number of allowed calls"
	if t.decimal {
		attribute.Type = decimalType
	}
	if t.Sum != "" {
		what = "The sum of " + t.Sum + " over the allowed calls"
	}
	doc := fmt.Sprintf("%s of %s, per %s, in the last %s.", what, strings.Join(t.Tools, ", "), t.Per, types.NewDuration(t.Window))
	attribute.Annotations = resolved.Annotations{"doc": types.String(doc)}
	return attribute
}

const decimalType resolved.ExtensionType = "decimal"

var identifier = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

func (r *manifestReader) readTotals(set *toolSet, node *yaml.Node) {
	for _, pair := range r.pairs(node, "a name for each total, with its tools, per and window") {
		before := len(r.findings)
		keys := r.mapping(pair[1], "tools", "sum", "per", "window")
		total := &Total{Name: pair[0].Value, Sum: scalar(keys["sum"]), Per: Per(scalar(keys["per"]))}
		window, err := types.ParseDuration(scalar(keys["window"]))
		if err == nil {
			total.Window, err = window.Duration()
		}
		switch {
		case len(r.findings) > before:
		case !identifier.MatchString(total.Name):
			r.report(pair[0], "the name of a total has up to 64 letters, digits and _, and starts with no digit")
		case keys["tools"] == nil || keys["per"] == nil || keys["window"] == nil:
			r.report(pair[0], "a total needs tools, per and window")
		case !slices.Contains(pers, total.Per):
			r.report(keys["per"], fmt.Sprintf("unknown per %q%s", keys["per"].Value, hintOrList(total.Per, pers)))
		case err != nil || total.Window <= 0:
			r.report(keys["window"], "expected a duration, such as 90m, 24h or 7d")
		default:
			for _, tool := range r.toolsNamed(set, keys["tools"]) {
				total.Tools = append(total.Tools, tool.Name)
				if keys["sum"] != nil && r.argumentType(tool, keys["sum"], "a number", resolved.LongType{}, decimalType) == decimalType {
					total.decimal = true
				}
			}
			total.Tools = slices.Compact(slices.Sorted(slices.Values(total.Tools)))
		}
		set.totals = append(set.totals, total)
	}
}

func (r *manifestReader) readShell(set *toolSet, node *yaml.Node) {
	for _, pair := range r.pairs(node, "the name of each tool, with that of its argument") {
		for _, tool := range r.toolsNamed(set, pair[0]) {
			r.argumentType(tool, pair[1], "a string", resolved.StringType{})
			tool.Shell = scalar(pair[1])
		}
	}
}

// pairs returns the keys and values of a mapping with free keys, which may be missing or empty.
func (r *manifestReader) pairs(node *yaml.Node, expected string) (pairs [][]*yaml.Node) {
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		r.report(node, "expected "+expected)
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		if seen[pair[0].Value] {
			r.report(pair[0], fmt.Sprintf("%q is already defined", pair[0].Value))
		}
		seen[pair[0].Value], pairs = true, append(pairs, pair)
	}
	return pairs
}

// toolsNamed returns the tools of one name or of a list. "SERVER/*" names all of a server's.
func (r *manifestReader) toolsNamed(set *toolSet, node *yaml.Node) (tools []*Tool) {
	names := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		names = node.Content
	}
	for _, item := range names {
		before, name := len(tools), scalar(item)
		for _, tool := range set.tools {
			if server, all := strings.CutSuffix(name, "/*"); name == tool.Name || all && server == tool.Server {
				tools = append(tools, tool)
			}
		}
		if len(tools) == before {
			r.report(item, fmt.Sprintf("no tool in %s/ is named %q%s", ToolsDir, name, hintOrList(name, slices.Sorted(maps.Keys(set.toolByName)))))
		}
	}
	return tools
}

// argumentType returns the type of the argument that a node names, and reports one that is not wanted.
func (r *manifestReader) argumentType(tool *Tool, node *yaml.Node, wanted string, valid ...resolved.IsType) resolved.IsType {
	name := scalar(node)
	switch member := tool.schema.Member(tool.pathTo(name)); {
	case member == nil:
		input, _ := tool.schema.Cedar().(resolved.RecordType)
		r.report(node, fmt.Sprintf("%s has no argument %q%s", tool.Name, node.Value, hintOrList(types.String(name), slices.Sorted(maps.Keys(input)))))
	case !slices.Contains(valid, member.Cedar()):
		r.report(node, fmt.Sprintf("the argument %q of %s is not %s", name, tool.Name, wanted))
	default:
		return member.Cedar()
	}
	return nil
}

// pathTo splits a dotted path, unless an argument has that very name.
func (t *Tool) pathTo(dotted string) []string {
	if whole := []string{dotted}; t.schema.Member(whole) != nil {
		return whole
	}
	return strings.Split(dotted, ".")
}
