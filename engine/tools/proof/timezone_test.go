package proof_test

import (
	"bytes"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
)

var _ = It("does not take a change of the time zone for no change", func(ctx SpecContext) {
	folder := engine.Folder{
		"policy.yaml":  "extends: builtin\ntimezone: UTC",
		"site.cedar":   `@id("early") @reason("early") forbid (principal, action == Action::"message.read", resource) when { context.time.hour < 8 };`,
		"tests/a.yaml": "- {name: x, who: alex, action: message.read, resource: general, facts: {context.time.now: 2030-01-07T07:30:00Z}, expect: denied}",
	}
	before, after := load(folder), load(edited(folder, "UTC", "Europe/Berlin"))
	diff := proof.Compare(ctx, before, after)
	Expect(diff.Edits).To(ConsistOf(And(HaveField("Old", "UTC"), HaveField("New", "Europe/Berlin"))))
	Expect(diff.Undecided).To(ConsistOf(HaveField("Cause", ContainSubstring("time zone"))))
	Expect(engine.Comparison{Before: before, After: after}.DecidesAlike("message.read")).To(BeFalse())

	list, err := cases.Load(before)
	Expect(err).NotTo(HaveOccurred())
	line, err := json.Marshal(engine.Record{Request: list[0].Request})
	Expect(err).NotTo(HaveOccurred())
	impact, err := proof.Replay(ctx, before, after, bytes.NewReader(line))
	Expect(err).NotTo(HaveOccurred())
	Expect(impact.Counts).To(ConsistOf(HaveField("Direction", proof.Widens)))
})
