package schemas_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

func TestSchemas(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schemas")
}

const (
	// canary stands for text that a caller sent, which no error may repeat.
	canary   = "CANARY"
	someID   = "01900000-0000-7000-8000-000000000001"
	otherID  = "01900000-0000-7000-8000-000000000002"
	maxDepth = 32
)

var (
	now    = schemas.At(time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC))
	limits = schemas.CardLimits{MaxContentBytes: 64, MaxComponents: 4, CustomIDMaxChars: 8, FormMaxFields: 6, DefaultTTL: time.Hour}
)

func operation(id string) *schemas.Operation {
	all := schemas.Operations()
	return all[slices.IndexFunc(all, func(op *schemas.Operation) bool { return op.ID == id })]
}

func problemOf(err error) *schemas.Problem {
	GinkgoHelper()
	var problem *schemas.Problem
	Expect(errors.As(err, &problem)).To(BeTrue(), "not a problem: %v", err)
	Expect(problem.Error()).NotTo(ContainSubstring(canary))
	return problem
}

// findings returns "POINTER CODE" for each finding of err.
func findings(err error) []string {
	GinkgoHelper()
	if err == nil {
		return nil
	}
	problem := problemOf(err)
	Expect(problem.Status).To(Equal(400))
	Expect(problem.Code).To(Equal(schemas.CodeValidationFailed))
	Expect(problem.Errors).NotTo(BeEmpty())
	var all []string
	for _, finding := range problem.Errors {
		Expect(finding.Detail).NotTo(BeEmpty())
		all = append(all, finding.Pointer+" "+finding.Code)
	}
	return all
}

// unsafeRunes returns every control character, bidirectional control and line separator.
func unsafeRunes() []rune {
	var all []rune
	for _, span := range [][2]rune{{0, 0x1f}, {0x7f, 0x9f}, {0x61c, 0x61c}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}} {
		for r := span[0]; r <= span[1]; r++ {
			all = append(all, r)
		}
	}
	return all
}
