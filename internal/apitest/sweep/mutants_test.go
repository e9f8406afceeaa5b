package sweep_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// node is any part of the OpenAPI document.
type node map[string]any

var document = sync.OnceValue(func() (root map[string]any) {
	Expect(yaml.Unmarshal(schemas.OpenAPI, &root)).To(Succeed())
	return root
})

func asNode(v any) node {
	n, _ := v.(map[string]any)
	if ref, ok := n["$ref"].(string); ok {
		return node(document()).at(strings.Split(ref, "/")[1:]...)
	}
	return n
}

func (n node) at(path ...string) node {
	for _, name := range path {
		n = asNode(n[name])
	}
	return n
}

// A canary that no name may hold, so that it is stored only where any text may be.
const badCanary = canary + "\u202e"

const dropped = ""

// Values go by the type that the document gives a member. Each member also gets those for any type.
var (
	oddAnywhere = []string{dropped, `null`, `"` + badCanary + `"`, `[{"a":"` + badCanary + `"}]`, `1e1000001`}
	oddByType   = map[string][]string{
		"string":    {`""`, `"canary\u0000"`, `"canary\ud800"`, `"` + strings.Repeat(badCanary, 4000) + `"`},
		"uuid":      {`"00000000-0000-0000-0000-000000000000"`, `"ffffffff-ffff-ffff-ffff-ffffffffffff"`, `"01900000-0000-7000-8000-000000000000"`},
		"date-time": {`"0000-01-01T00:00:00+23:59"`, `"0001-01-01T00:00:00Z"`, `"9999-12-31T23:59:59.999Z"`, `"9999-12-31T23:59:59-23:59"`, `"2999-12-31T23:59:60Z"`},
		"integer":   {`-1`, `0`, `0.5`, `1e2`, `2147483648`, `9223372036854775807`, `9223372036854775808`, `1e308`},
		"boolean":   {`true`, `false`},
		"array":     {`[]`, `[null]`, `[` + strings.Repeat(`"a",`, 2000) + `"a"]`},
		"object":    {`{}`, `{"unknown":"` + badCanary + `"}`, `{"\u0000":1}`, strings.Repeat(`{"a":`, 50) + `1` + strings.Repeat(`}`, 50)},
	}
	oddTexts = []string{badCanary, "\xff", "0", "-1", "9223372036854775808", "0000-01-01T00:00:00+23:59", strings.Repeat(badCanary, 1000)}
	oddIDs   = []string{"canary", "%00", "%ff", "00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"}
)

// mutant spoils a valid request in one way.
type mutant func(request) request

// mutants yields each way to spoil an operation's request, with a description.
func mutants(op *schemas.Operation, sample request) iter.Seq2[string, mutant] {
	all := map[string]mutant{}
	described := node(document()).at("paths", op.Path, strings.ToLower(op.Method))
	if op.HasBody {
		members(described.at("requestBody", "content", "application/json", "schema"), Parse[any]([]byte(sample.body)), nil, func(path []string, kind string) {
			for i, odd := range slices.Concat(oddAnywhere, oddByType[kind]) {
				all[fmt.Sprintf("body %v #%d %.40s", path, i, odd)] = func(r request) request {
					tree := Must(json.Marshal(put(Parse[any]([]byte(r.body)), path, odd != dropped)))
					r.body = strings.Replace(string(tree), `"`+marker+`"`, odd, 1)
					return r
				}
			}
		})
	}
	parameters, _ := described["parameters"].([]any)
	for _, p := range append(parameters, map[string]any{"in": "header", "name": "Invocation-Token"}, map[string]any{"in": "header", "name": "Authorization"}) {
		name, in := asNode(p)["name"].(string), asNode(p)["in"]
		odds := append(slices.Clone(oddTexts), "\x00")
		if in == "header" {
			odds = []string{"Bearer " + badCanary, "\xff", strings.Repeat(canary, 1000)}
		}
		for _, odd := range odds {
			all[fmt.Sprintf("%s %s %.40q", in, name, odd)] = func(r request) request {
				if in == "header" {
					r.headers = append(slices.Clone(r.headers), name, odd)
				} else {
					r.query = "?" + name + "=" + url.QueryEscape(odd)
				}
				return r
			}
		}
	}
	for i := range strings.Count(op.Path, "{") {
		for _, odd := range oddIDs {
			all[fmt.Sprintf("path %d %s", i, odd)] = func(r request) request {
				r.path = strings.Replace(r.path, r.ids[i].String(), odd, 1)
				return r
			}
		}
	}
	return func(yield func(string, mutant) bool) {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !yield(name, all[name]) {
				return
			}
		}
	}
}

// members visits every member that the schema describes or the sample has, with its format or type.
func members(schema node, sample any, path []string, visit func(path []string, kind string)) {
	kind, _ := schema["type"].(string)
	if format, _ := schema["format"].(string); oddByType[format] != nil {
		kind = format
	}
	inner := map[string]any{}
	for name := range schema.at("properties") {
		inner[name] = nil
	}
	switch sample := sample.(type) {
	case map[string]any:
		kind = "object"
		maps.Copy(inner, sample)
	case []any:
		for i, item := range sample {
			members(schema.at("items"), item, append(slices.Clip(path), fmt.Sprint(i)), visit)
		}
		kind = "array"
	case float64:
		kind = "integer"
	}
	visit(path, cmp.Or(kind, "string"))
	for name, member := range inner {
		members(schema.at("properties", name), member, append(slices.Clip(path), name), visit)
	}
}

const marker = "the odd value goes here"

// put sets the marker at path, or else takes away what is there.
func put(tree any, path []string, keep bool) any {
	if len(path) == 0 {
		return marker
	}
	if list, ok := tree.([]any); ok {
		i := int(path[0][0] - '0')
		if list[i] = put(list[i], path[1:], keep); len(path) == 1 && !keep {
			return slices.Delete(list, i, i+1)
		}
		return list
	}
	object, ok := tree.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	if object[path[0]] = put(object[path[0]], path[1:], keep); len(path) == 1 && !keep {
		delete(object, path[0])
	}
	return object
}
