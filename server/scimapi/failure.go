package scimapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// badRequest returns a problem that is answered with a scimType.
func badRequest(kind scimerrors.ScimType, detail string) error {
	problem := schemas.NewProblem(schemas.CodeMalformedRequest, detail)
	problem.Reason = string(kind)
	return problem
}

// libraryProblem returns the problem of a request that the library has refused.
func libraryProblem(body []byte) error {
	var refusal scimerrors.ScimError
	switch err := json.Unmarshal(body, &refusal); {
	case err != nil, refusal.Status == http.StatusInternalServerError:
		return fmt.Errorf("the SCIM library failed with status %d", refusal.Status)
	case refusal.Status == http.StatusBadRequest:
		return badRequest(refusal.ScimType, refusal.Detail)
	}
	return &schemas.Problem{Status: refusal.Status, Title: http.StatusText(refusal.Status), Detail: refusal.Detail}
}

// failureOf puts a problem into SCIM's form. Providers show its detail to their administrators.
func failureOf(p *schemas.Problem) any {
	failure := scimerrors.ScimError{Status: p.Status}
	detail := []string{p.Title + ".", p.Detail}
	switch {
	case p.Code == schemas.CodeMalformedRequest:
		failure.ScimType = cmp.Or(scimerrors.ScimType(p.Reason), scimerrors.ScimTypeInvalidSyntax)
	case p.Code == schemas.CodeValidationFailed:
		failure.ScimType = scimerrors.ScimTypeInvalidValue
	case p.Reason != "":
		detail = append(detail, "Reason: "+p.Reason+".")
	case p.Code == schemas.CodeConflict:
		failure.ScimType = scimerrors.ScimTypeUniqueness
	}
	for _, finding := range p.Errors {
		detail = append(detail, finding.Pointer, finding.Detail+".")
	}
	failure.Detail = strings.Join(strings.Fields(strings.Join(detail, " ")), " ")
	return failure
}
