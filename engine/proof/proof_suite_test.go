package proof_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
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
