package apitest

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"example.com/assent/schemas"
)

// Failure returns the error of a call that has a result too, for the matchers below.
func Failure[T any](_ T, err error) error { return err }

// BeProblem matches an [Answer] or a client's error with that status and code, and reason if one is given.
func BeProblem(status int, code schemas.ProblemCode, reason ...string) types.GomegaMatcher {
	fields := []types.GomegaMatcher{HaveField("Status", status), HaveField("Code", code)}
	for _, want := range reason {
		fields = append(fields, HaveField("Reason", want))
	}
	return WithTransform(problemIn, And(fields...))
}

// BeInvalid matches a validation_failed problem that has a finding with that pointer and code.
func BeInvalid(pointer, code string) types.GomegaMatcher {
	finding := And(HaveField("Pointer", pointer), HaveField("Code", code))
	return And(BeProblem(http.StatusBadRequest, schemas.CodeValidationFailed), WithTransform(problemIn, HaveField("Errors", ContainElement(finding))))
}

func problemIn(actual any) (*schemas.Problem, error) {
	switch actual := actual.(type) {
	case Answer:
		var problem schemas.Problem
		if actual.Status < http.StatusBadRequest {
			return nil, fmt.Errorf("expected a problem, got %d %s", actual.Status, actual.Body)
		}
		return &problem, json.Unmarshal(actual.Body, &problem)
	case error:
		if problem, ok := errors.AsType[*schemas.Problem](actual); ok {
			return problem, nil
		}
	}
	return nil, fmt.Errorf("expected a problem, got %v", actual)
}
