package engine_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

func TestEngine(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "engine")
}

// overlay returns a folder over the built-in rules, with the rules and then pairs of name and text.
func overlay(rules string, files ...string) engine.Folder {
	folder := engine.Folder{"policy.yaml": "extends: builtin\n", "site.cedar": rules}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = files[i+1]
	}
	return folder
}

// forbidding returns a rule, all on one line, that forbids the actions of a scope on a condition.
func forbidding(actions, condition string) string {
	return `@id("site") @reason("site") forbid (principal, ` + actions + `, resource) when { ` + condition + " };\n"
}

const invoking = `action == Action::"agent.invoke"`

func load(folder engine.Folder) *engine.Rules {
	GinkgoHelper()
	rules, err := engine.Load(folder)
	Expect(err).NotTo(HaveOccurred())
	return rules
}

// findings returns the faults of a folder that must have some.
func findings(folder engine.Folder) (found engine.Findings) {
	GinkgoHelper()
	_, err := engine.Load(folder)
	Expect(err).To(BeAssignableToTypeOf(found))
	return err.(engine.Findings) //nolint:errorlint // Load does not wrap them.
}
