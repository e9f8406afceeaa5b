package proof_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A term reads facts. Its text may ask for expressions of a kind, as in <long>.
type term struct{ kind, text, dials string }

// The terms of a theme bear on each other. Many fail on some requests, as no validator has seen them.
var themes = [][]term{
	{
		{"user", "context.user", "context.user"},
		{"user", "resource.owner", "Doc:d.owner"},
		{"user", "<user>.boss", "Member:a.boss Member:b.boss"},
		{"user", `Member::"z"`, "Member:z.#exists"},
		{"user", `Member::"s"`, ""},
		{"bool", "<user> has boss", "Member:a.boss Member:b.boss"},
		{"bool", "<user>.flag", "Member:a.flag Member:b.flag"},
		{"bool", "<user> == <user>", "context.user"},
		{"long", "<user>.level", "Member:a.level Member:b.level"},
		{"bool", "resource.readers.contains(<user>)", "Doc:d.readers"},
		{"bool", "resource.readers.contains(context.group)", "Doc:d.readers"},
		{"bool", "<user> in resource.readers", "Doc:d.readers"},
		{"bool", "resource.readers == [<user>, <user>]", "Doc:d.readers"},
	},
	{
		{"user", "context.user", "context.user"},
		{"user", `Member::"z"`, "Member:z.#exists"},
		{"group", "context.group", "context.group"},
		{"bool", "<user> in <group>", "Member:a.#in Group:g.#in"},
		{"bool", "<user> is Member in <group>", "Member:a.#in Member:b.#in"},
		{"bool", "<group> in <group>", "Group:g.#in"},
		{"bool", "<user> in [<group>, <group>]", "Member:a.#in Group:g.#in"},
		{"bool", "<user> in context.groups", "Member:a.#in Group:g.#in context.groups"},
		{"bool", "<group> in context.groups", "Group:g.#in context.groups"},
		{"bool", "context.groups.contains(<group>)", "context.groups"},
		{"bool", `<user> in Org::"o"`, "Member:a.#in Group:g.#in Group:h.#in"},
		{"bool", `<group> in Org::"o"`, "Group:g.#in Group:h.#in"},
	},
	{
		{"user", "context.user", "context.user"},
		{"strings", "context.names", "context.names"},
		{"strings", "context.modes", "context.modes"},
		{"strings", "<user>.labels", "Member:a.labels Member:b.labels"},
		{"string", "context.name", "context.name"},
		{"string", "context.mode", "context.mode"},
		{"string", "<user>.nick", "Member:a.nick Member:b.nick"},
		{"bool", "<user> has nick", "Member:a.nick Member:b.nick"},
		{"bool", "context.nested.contains(<strings>)", "context.nested"},
		{"bool", "[<strings>].containsAll(context.nested)", "context.nested"},
		{"bool", `context.color == Color::"red"`, "context.color"},
	},
	{
		{"long", "context.n", "context.n"},
		{"long", "principal.level", "Member:a.level"},
		{"long", "context.rec.k", "context.rec"},
		{"long", "principal.getTag(<string>)", "Member:a.#tags"},
		{"string", "context.mode", "context.mode"},
		{"bool", "principal.hasTag(<string>)", "Member:a.#tags"},
		{"bool", "context has rec", "context.rec"},
		{"bool", "context has rec.k", "context.rec"},
		{"bool", "context.rec == {k: <long>}", "context.rec"},
		{"bool", "context.pairs.contains(context.rec)", "context.rec context.pairs"},
		{"bool", "context.pairs.containsAny([{k: <long>}])", "context.pairs"},
	},
	{
		{"time", "context.at", "context.at"},
		{"span", "context.span", "context.span"},
		{"bool", "<time> < <time>", "context.at"},
		{"bool", "<time>.offset(<span>) >= <time>", "context.at"},
		{"bool", "<time>.durationSince(<time>) <= <span>", "context.at"},
		{"bool", "<time>.toTime() > <span>", "context.at"},
		{"bool", "<time>.toDate() == <time>", "context.at"},
		{"long", "<span>.toHours()", "context.span"},
		{"bool", `context.price.lessThan(decimal("-0.25"))`, "context.price"},
		{"bool", `context.price.greaterThanOrEqual(decimal("1.25"))`, "context.price"},
	},
	{
		{"string", "context.path", "context.path"},
		{"string", "context.path", "context.path"},
		{"string", "context.name", "context.name"},
		{"string", "context.mode", "context.mode"},
		{"strings", "context.names", "context.names"},
		{"bool", `<string> like <pattern>`, "context.name"},
		{"bool", `context.path like <pattern>`, "context.path"},
		{"bool", `(context.path like <pattern> && context.path like <pattern>)`, "context.path"},
		{"bool", `(context.path like <pattern> && !(context.path like <pattern>))`, "context.path"},
		{"bool", `(context.path like "x*" && context.path like "*x" && !(context.path like "x*x"))`, "context.path"},
		{"bool", `(context.path == context.name && context.name like <pattern>)`, "context.path context.name"},
	},
	inexact: {
		{"string", "context.name", "context.name"},
		{"string", "context.mode", "context.mode"},
		{"bool", `<string> like "x*"`, "context.name"},
		{"bool", `<string> like "*y"`, "context.name"},
		{"bool", `context.ip.isLoopback()`, "context.ip"},
		{"bool", `context.ip.isInRange(ip("10.0.0.0/8"))`, "context.ip"},
		{"bool", `context.ip == ip("::1")`, "context.ip"},
		{"bool", `duration(<string>) == <span>`, "context.name"},
		{"long", "(context.n * principal.level)", "context.n Member:a.level"},
	},
}

// inexact is the theme whose operations the encoder leaves unknown.
const inexact = 6

var (
	constants = map[string][]string{
		"bool":    {"true", "false", `action in Action::"some"`},
		"long":    {"0", "1", "2", "(-1)", maxLong},
		"string":  {`"x"`, `"y"`},
		"pattern": {`"*"`, `""`, `"xy"`, `"x*"`, `"*x"`, `"*y"`, `"xy*"`, `"x*x"`, `"x*y"`, `"*x*"`, `"*y*"`, `"*xy*"`, `"*yx*"`, `"*x*y*"`, `"*y*x*"`, `"*\**"`},
		"strings": {`["x"]`, `["x", "y"]`},
		"user":    {"principal", "principal", `Member::"a"`},
		"group":   {`Group::"g"`, `Group::"h"`, `Group::"s"`},
		"time":    {`datetime("1970-01-01")`, `datetime("2030-01-01")`},
		"span":    {`duration("1h")`, `duration("-30m")`},
	}
	operations = map[string][]string{
		"bool":    {"(<bool> && <bool>)", "(<bool> || <bool>)", "!(<bool>)", "(if <bool> then <bool> else <bool>)", "((<bool>) == (<bool>))"},
		"long":    {"(<long> + <long>)", "(<long> - <long>)", "(-(<long>))", "(<long> * 2)", "(-3 * <long>)", "(if <bool> then <long> else <long>)"},
		"string":  {"(if <bool> then <string> else <string>)"},
		"strings": {"[<string>, <string>]", "(if <bool> then <strings> else <strings>)"},
		"user":    {"(if <bool> then <user> else <user>)"},
	}
	// tests make conditions of the values that a generator has terms for.
	tests = map[string][]string{
		"long":    {"<long> < <long>", "<long> <= <long>", "<long> > <long>", "<long> >= <long>", "<long> == <long>"},
		"string":  {"<string> == <string>", "<string> != <string>", "<strings>.contains(<string>)"},
		"strings": {"<strings>.contains(<string>)", "<strings>.containsAll(<strings>)", "<strings>.containsAny(<strings>)", "<strings>.isEmpty()", "<strings> == <strings>"},
		"user":    {"<user> == <user>"},
		"group":   {"<group> == <group>"},
		"time":    {"<time> <= <time>"},
		"span":    {"<span> < <span>"},
	}
)

// A generator writes random policies over few enough facts to try them all.
type generator struct {
	*rand.Rand
	theme  int
	wired  bool
	terms  map[string][]string
	turned []string
}

func newGenerator(seed uint64, all dials) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), terms: map[string][]string{}}
	g.theme, g.wired = g.IntN(len(themes)), g.IntN(4) == 0
	if g.wired {
		g.turned = []string{"Member:a.boss"}
	}
	for range 5 {
		t := oneOf(g, themes[g.theme])
		turned := slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.turned, strings.Fields(t.dials)))))
		requests := 1
		for _, dial := range turned {
			requests *= len(all[dial])
		}
		if requests <= 400 {
			g.turned, g.terms[t.kind] = turned, append(g.terms[t.kind], t.text)
			if t.kind != "bool" {
				g.terms["bool"] = append(g.terms["bool"], oneOf(g, tests[t.kind]), oneOf(g, tests[t.kind]))
			}
		}
	}
	return g
}

func oneOf[T any](g *generator, options []T) T { return options[g.IntN(len(options))] }

func (g *generator) expression(kind string, depth int) string {
	options := constants[kind]
	switch {
	case depth > 0 && operations[kind] != nil && g.IntN(3) == 0:
		options = operations[kind]
	case depth > -2 && g.terms[kind] != nil && (g.IntN(3) > 0 || kind == "bool" && g.IntN(4) > 0):
		options = g.terms[kind]
	}
	text := oneOf(g, options)
	for _, hole := range []string{"bool", "long", "string", "strings", "user", "group", "time", "span", "pattern"} {
		for strings.Contains(text, "<"+hole+">") {
			text = strings.Replace(text, "<"+hole+">", g.expression(hole, depth-1), 1)
		}
	}
	return text
}

// A draft is a policy in parts.
type draft struct {
	head       string
	conditions []string
}

func (d draft) String() string { return d.head + " " + strings.Join(d.conditions, " ") + ";" }

func (g *generator) condition() string {
	return fmt.Sprintf("%s { %s }", oneOf(g, []string{"when", "when", "unless"}), g.expression("bool", 2))
}

func (g *generator) draft() draft {
	effect := oneOf(g, []string{"permit", "permit", "@audit permit", `@reason("a") forbid`, `@reason("b") forbid`, `@reason("a") @outcome("not_found") forbid`})
	action := oneOf(g, []string{`in Action::"all"`, `in Action::"all"`, `in Action::"some"`, `== Action::"write"`})
	var conditions []string
	if g.wired && g.IntN(2) == 0 {
		return draft{
			fmt.Sprintf("%s (principal, action %s, resource)", effect, oneOf(g, []string{`== Standing::Action::"x"`, `in Standing::Action::"standing"`})),
			[]string{oneOf(g, []string{g.condition(), `when { context.mode == "y" }`, "when { principal == resource.owner }", "when { principal has boss }"})},
		}
	} else if g.wired {
		conditions = []string{oneOf(g, []string{
			`when { context.holds.contains("x") }`, `unless { context.holds.isEmpty() }`,
			`when { context has boss_holds && context.holds.containsAll(context.boss_holds) }`, `unless { context.boss_holds.contains("y") }`,
		})}
	}
	for len(conditions) == 0 || g.IntN(3) == 0 {
		conditions = append(conditions, g.condition())
	}
	return draft{fmt.Sprintf("%s (principal, action %s, resource)", effect, action), conditions}
}

func (g *generator) property() draft {
	return draft{oneOf(g, []string{"forbid", "forbid", "permit"}) + ` (principal, action in Action::"all", resource)`, []string{g.condition(), g.condition()}}
}

// pair returns a set of policies and a small edit of it, which often means the same.
func (g *generator) pair() (before, after []draft) {
	for len(before) < 2 || len(before) < 5 && g.IntN(2) == 0 {
		before = append(before, g.draft())
	}
	after = slices.Clone(before)
	for edits := 1 + g.IntN(2); edits > 0; edits-- {
		i := g.IntN(len(after))
		conditions := slices.Clone(after[i].conditions)
		switch g.IntN(6) {
		case 0:
			after = append(after, g.draft())
		case 1:
			after = slices.Delete(after, i, min(i+1, len(after)-1))
		case 2:
			after[0], after[i] = after[i], after[0]
		case 3:
			after[i].conditions = slices.Insert(conditions, g.IntN(len(conditions)+1), g.condition())
		case 4:
			conditions[g.IntN(len(conditions))] = g.condition()
			after[i].conditions = conditions
		case 5:
			slices.Reverse(conditions)
			after[i].conditions = conditions
		}
	}
	return before, after
}
