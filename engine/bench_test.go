package engine_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"example.com/assent/engine"
)

const siteCondition = `principal.groups.contains("contractors") && resource.labels.contains("production") &&
	(context.time.hour < 8 || context.time.now > datetime("2031-01-01"))`

func BenchmarkDecide(b *testing.B) {
	site, err := engine.Load(overlay(forbidding(invoking, siteCondition)))
	if err != nil {
		b.Fatal(err)
	}
	pairs := make([]*engine.Facts, 256)
	for i := range pairs {
		pairs[i] = invocation()
	}
	builtin := engine.Builtin()
	run := func(name string, allowed func(*engine.Facts) bool) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if !allowed(pairs[i%len(pairs)]) {
					b.Fatal("denied")
				}
			}
		})
	}
	run("cached", func(facts *engine.Facts) bool { return builtin.Decide(facts).Allowed })
	run("cached with a site rule", func(facts *engine.Facts) bool { return site.Decide(facts).Allowed })
	run("cached standing", func(facts *engine.Facts) bool { return len(builtin.Standing(facts).Holds) > 0 })
	run("uncached", func(facts *engine.Facts) bool { return uncached(builtin, facts).Allowed })
}

// manyTools has 200 tools and 200 rules. Even tools have a rule on an argument, and odd ones on a group.
func manyTools() engine.Folder {
	var tools []string
	var rules strings.Builder
	for i := range 200 {
		tools = append(tools, fmt.Sprintf(`{"name": "t%d", "inputSchema": {"type": "object", "required": ["order", "amount"],
			"properties": {"order": {"type": "string"}, "amount": {"type": "number"}}}}`, i))
		condition := [...]string{`context.input.amount.lessThan(decimal("100.0")) && `, ""}[i%2] + `principal.groups.contains("staff")`
		fmt.Fprintf(&rules, `@id("r%d") permit (principal, action == Action::"s/t%[1]d", resource) when { %s };`, i, condition)
	}
	return overlay(rules.String(), "tools/s.json", `{"tools": [`+strings.Join(tools, ",")+`]}`)
}

// BenchmarkCall makes unattended calls whose arguments never repeat. Compare it with BenchmarkDecide/cached.
func BenchmarkCall(b *testing.B) {
	rules, err := engine.Load(manyTools())
	if err != nil {
		b.Fatal(err)
	}
	facts := invocation()
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	run := func(name string, firstTool int, decide bool) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var text []byte
			for i := 0; b.Loop(); i++ {
				text = append(strconv.AppendInt(append(text[:0], `{"order": "A-`...), int64(i), 10), `", "amount": 12.5}`...)
				call := rules.ParseCall(rules.Tools()[(2*i+firstTool)%200].Name, text, callLimits)
				if call.Invalid != nil || decide && !call.Decide(facts, nil).Allowed {
					b.Fatal("denied")
				}
			}
			b.ReportMetric(heap(), "heap-MB")
		})
	}
	run("parse alone", 1, false)
	run("no rule reads the arguments", 1, true)
	run("a rule reads them", 0, true)
}

func BenchmarkLoad(b *testing.B) {
	for name, folder := range map[string]engine.Folder{
		"built-in folder": engine.BuiltinFolder(),
		"200 tools":       manyTools(),
		"overlay":         overlay(forbidding(invoking, siteCondition)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := engine.Load(folder); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
