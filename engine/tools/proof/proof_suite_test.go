package proof_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
)

func TestProof(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Proof")
}

func load(folder engine.Folder) *engine.Rules {
	GinkgoHelper()
	rules, err := engine.Load(folder)
	Expect(err).NotTo(HaveOccurred())
	return rules
}

// overlay returns the built-in rules with more laid over them, and those named disabled.
func overlay(rules string, disabled ...string) *engine.Rules {
	GinkgoHelper()
	manifest := "extends: builtin\ndisable:\n"
	for _, id := range disabled {
		manifest += "  - {id: " + id + ", reason: a test}\n"
	}
	return load(engine.Folder{"policy.yaml": manifest, "site.cedar": rules})
}

// edited returns a copy of a folder in which each old text is replaced by the one that follows it.
func edited(folder engine.Folder, oldAndNew ...string) engine.Folder {
	GinkgoHelper()
	folder = maps.Clone(folder)
	for pair := range slices.Chunk(oldAndNew, 2) {
		Expect(folder).To(ContainElement(ContainSubstring(pair[0])))
		for name, text := range folder {
			folder[name] = strings.ReplaceAll(text, pair[0], pair[1])
		}
	}
	return folder
}

// expectCase returns an example as a case, which must fit the schema.
func expectCase(rules *engine.Rules, example proof.Example) string {
	GinkgoHelper()
	text, err := cases.NewRenderer(rules).Render("example", example.Request, example.Decision)
	Expect(err).NotTo(HaveOccurred(), text)
	return text
}
