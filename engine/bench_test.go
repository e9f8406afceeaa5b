package engine_test

import (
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

func BenchmarkLoad(b *testing.B) {
	for name, folder := range map[string]engine.Folder{
		"built-in folder": engine.BuiltinFolder(),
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
