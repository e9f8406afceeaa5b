package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// argument is a random JSON Schema, with what the test alone knows of it.
type argument struct {
	kind               string // a JSON type, or "" for one that rules cannot read
	nullable, required bool
	fallback           any
	element            *argument
	members            map[string]*argument
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) schema(kind string, depth int) *argument {
	a := &argument{kind: kind, members: map[string]*argument{}}
	inner := func(kinds ...string) *argument {
		kinds = append(kinds, "string", "integer", "number", "boolean")
		if depth > 0 {
			kinds = append(kinds, "array", "object", "object")
		}
		return g.schema(pick(g, kinds...), depth-1)
	}
	switch kind {
	case "array":
		a.element = inner()
	case "object":
		for range 1 + g.IntN(3) {
			member := inner("")
			if member.nullable, member.required = g.IntN(4) == 0, g.IntN(3) == 0; g.IntN(3) == 0 {
				member.fallback = g.value(member, false)
			}
			a.members[pick(g, "a", "b", "k", "é", "a.b", "__entity", "__extn", "id", "type")] = member
		}
	}
	return a
}

func (g generator) write(a *argument) map[string]any {
	schema := map[string]any{"type": a.kind}
	switch a.kind {
	case "":
		schema["type"] = []string{"string", "integer"}
	case "array":
		schema["items"] = g.write(a.element)
	case "object":
		properties, required := map[string]any{}, []string{}
		for _, name := range slices.Sorted(maps.Keys(a.members)) {
			if properties[name] = g.write(a.members[name]); a.members[name].required {
				required = append(required, name)
			}
		}
		schema["properties"], schema["required"] = properties, required
	}
	if a.nullable {
		schema = map[string]any{pick(g, "anyOf", "oneOf"): []any{schema, map[string]any{"type": "null"}}}
	}
	if a.fallback != nil {
		schema["default"] = a.fallback
	}
	return schema
}

// value returns one that fits, or with sloppy one that now and then does not.
func (g generator) value(a *argument, sloppy bool) any {
	if sloppy && g.IntN(25) == 0 {
		return pick[any](g, nil, "1", true, json.Number("0.00001"), json.Number("9223372036854775808"), []any{}, map[string]any{"K": 1})
	}
	if sloppy && a.nullable && g.IntN(4) == 0 {
		return nil
	}
	switch a.kind {
	case "boolean":
		return g.IntN(2) == 0
	case "integer":
		return pick[json.Number](g, "0", "-0", "7", "-7.0", "12e2", "9007199254740993", "-9223372036854775808")
	case "number":
		return pick[json.Number](g, "0.1", "-0.0001", "5", "1.50000", "25E-3", "922337203685477.5807", "-922337203685477.5808")
	case "array":
		elements := []any{}
		for range g.IntN(3) {
			elements = append(elements, g.value(a.element, sloppy))
		}
		return elements
	case "object":
		object := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(a.members)) {
			if a.members[name].required || g.IntN(2) == 0 {
				object[name] = g.value(a.members[name], sloppy)
			}
		}
		return object
	}
	return pick(g, "", "User", "1", "<é\n\"\\>", "\U0001F600\u2028")
}

// cedar is what rules must see of a value that is shown.
func (a *argument) cedar(shown any) types.Value {
	switch a.kind {
	case "string":
		return types.String(shown.(string))
	case "boolean":
		return types.Boolean(shown.(bool))
	case "array":
		var elements []types.Value
		for _, element := range shown.([]any) {
			elements = append(elements, a.element.cedar(element))
		}
		return types.NewSet(elements...)
	case "object":
		record := types.RecordMap{}
		for name, member := range shown.(map[string]any) {
			if a.members[name].kind != "" && member != nil {
				record[types.String(name)] = a.members[name].cedar(member)
			}
		}
		for name, member := range a.members {
			if member.fallback != nil {
				Expect(shown).To(HaveKey(name))
			}
		}
		return types.NewRecord(record)
	}
	exact, _ := new(big.Rat).SetString(string(shown.(json.Number)))
	if a.kind == "integer" {
		Expect(exact.IsInt() && exact.Num().IsInt64()).To(BeTrue())
		return types.Long(exact.Num().Int64())
	}
	places, _ := exact.FloatPrec()
	decimal, err := types.ParseDecimal(exact.FloatString(max(1, places)))
	Expect(err).NotTo(HaveOccurred())
	return decimal
}

func encoded(value any, indent string) string {
	text, err := json.MarshalIndent(value, "", indent)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func decoded(text []byte) (value any) {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	Expect(decoder.Decode(&value)).To(Succeed())
	return value
}

var _ = It("Random arguments are refused, or reach the rules with exactly the values that are shown", func() {
	g := generator{rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 1))}
	limits := engine.CallLimits{MaxBytes: 1 << 20, MaxDepth: 16}
	var reached, refused int
	for range 80 {
		schema := g.schema("object", 2)
		tools := encoded(map[string]any{"tools": []any{map[string]any{"name": "t", "inputSchema": g.write(schema)}}}, "")
		rules := load(overlay(permitting("context.input == context.input"), "tools/s.json", tools))
		for i := range 8 {
			sent := []byte(encoded(g.value(schema, i > 0), pick(g, "", "\t")))
			call := rules.ParseCall("s/t", sent, limits)
			if call.Invalid != nil && i > 0 {
				refused++
				continue
			}
			Expect(call.Invalid).To(BeNil(), "%s\n%s", tools, sent)
			if decoded(sent) != nil {
				Expect(decoded(call.Arguments)).To(Equal(decoded(sent)))
			}
			Expect(rules.ParseCall("s/t", call.Arguments, limits).Digest).To(Equal(call.Digest))

			all := slices.Clone(rules.All())
			all[len(all)-1].Policy = ast.Permit().ActionEq(call.Tool.Action).
				When(ast.Context().Access("input").Equal(ast.Value(schema.cedar(decoded(call.WithDefaults())))))
			decision := first(rules.WithRules(all).ParseCall("s/t", sent, limits), invocation())
			Expect(decision.Allowed).To(BeTrue(), fmt.Sprintf("%s\n%s\n%+v", tools, sent, decision))
			reached++
		}
	}
	Expect(reached).To(BeNumerically(">", 300))
	Expect(refused).To(BeNumerically(">", 10))
})
