package schemas

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var problemKinds = map[ProblemCode]struct {
	status int
	title  string
}{
	CodeMalformedRequest:       {http.StatusBadRequest, "The request cannot be read"},
	CodeValidationFailed:       {http.StatusBadRequest, "The request is not valid"},
	CodeCursorInvalid:          {http.StatusBadRequest, "The cursor is not valid"},
	CodeUnauthenticated:        {http.StatusUnauthorized, "A valid credential is needed"},
	CodeStepUpRequired:         {http.StatusUnauthorized, "The session needs a fresh confirmation"},
	CodeForbidden:              {http.StatusForbidden, "This is not permitted"},
	CodeAgentInvocationDenied:  {http.StatusForbidden, "The agent may not be set to work"},
	CodeChannelReadOnly:        {http.StatusForbidden, "The channel is closed to writing"},
	CodeScopeMissing:           {http.StatusForbidden, "The app lacks a scope"},
	CodeInvocationTokenInvalid: {http.StatusForbidden, "The invocation token is not valid"},
	CodeFeatureDisabled:        {http.StatusForbidden, "This feature is switched off"},
	CodeNotFound:               {http.StatusNotFound, "Not found"},
	CodeMethodNotAllowed:       {http.StatusMethodNotAllowed, "The path does not take this method"},
	CodeConflict:               {http.StatusConflict, "The request conflicts with what is stored"},
	CodeAlreadyStarted:         {http.StatusConflict, "The run has already started"},
	CodeComponentUsed:          {http.StatusConflict, "The component is no longer active"},
	CodeInvalidStateTransition: {http.StatusConflict, "This state cannot be reached from the current one"},
	CodeBillingModeMismatch:    {http.StatusConflict, "The billing mode is not the one in the token"},
	CodeToolClassMismatch:      {http.StatusConflict, "The tool class is higher than the one in the token"},
	CodeLastOwner:              {http.StatusConflict, "An active owner must remain"},
	CodeI1Violation:            {http.StatusConflict, "Only its holder may be able to trigger a personal agent"},
	CodeResyncRequired:         {http.StatusGone, "These events are no longer kept"},
	CodeVersionConflict:        {http.StatusPreconditionFailed, "The version is not the current one"},
	CodePayloadTooLarge:        {http.StatusRequestEntityTooLarge, "The request is too large"},
	CodeUnsupportedMediaType:   {http.StatusUnsupportedMediaType, "The body must be application/json"},
	CodeIdempotencyKeyReuse:    {http.StatusUnprocessableEntity, "The key was used for another request"},
	CodePreconditionRequired:   {http.StatusPreconditionRequired, "If-Match must name a version"},
	CodeRateLimited:            {http.StatusTooManyRequests, "Too many requests"},
	CodeInternal:               {http.StatusInternalServerError, "The server failed"},
	CodeUnavailable:            {http.StatusServiceUnavailable, "The service is not available"},
}

// NewProblem returns the problem for code. The detail, which may be empty, must not repeat what the
// caller sent. A code outside the contract is a fault of the server, and is answered as one.
func NewProblem(code ProblemCode, detail string) *Problem {
	kind, known := problemKinds[code]
	if !known {
		return NewProblem(CodeInternal, detail)
	}
	return &Problem{
		Type: "urn:assent:problem:" + string(code), Title: kind.title, Status: kind.status, Code: code, Detail: detail,
	}
}

// Error puts the problem and its findings on one line.
func (p *Problem) Error() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s (%d", p.Title, p.Status)
	if p.Code != "" { // a proxy's refusal has none
		line.WriteString(" " + string(p.Code))
	}
	if p.Reason != "" {
		line.WriteString(", " + p.Reason)
	}
	line.WriteString(")")
	if p.Detail != "" {
		line.WriteString(": " + p.Detail)
	}
	for _, finding := range p.Errors {
		fmt.Fprintf(&line, "; %q %s (%s)", finding.Pointer, finding.Detail, finding.Code)
	}
	return line.String()
}

// The codes of findings.
const (
	FindingRequired          = "required"
	FindingUnknownMember     = "unknown_member"
	FindingTooLong           = "too_long"
	FindingLimitReached      = "limit_reached"
	FindingInvalidCharacters = "invalid_characters"
	FindingInvalidFormat     = "invalid_format"
	FindingNotUUIDv7         = "not_uuid_v7"
	FindingNotEnabled        = "not_enabled"
	FindingValuesInvalid     = "interaction_values_invalid"
	FindingInvalid           = "invalid"
)

// maxFindings keeps the answer to a bad request small, whatever the size of the request.
const maxFindings = 100

// Findings collects what is wrong with a request, so that the caller learns all of it at once.
type Findings []FieldError

// Add records a finding. Only the first one for a pointer is kept, as later ones follow from it.
func (f *Findings) Add(pointer, code, detail string) {
	if len(*f) < maxFindings && !slices.ContainsFunc(*f, func(e FieldError) bool { return e.Pointer == pointer }) {
		*f = append(*f, FieldError{Pointer: pointer, Code: code, Detail: detail})
	}
}

// Err returns nil without findings, and otherwise a validation_failed problem that lists them.
func (f *Findings) Err() error {
	if len(*f) == 0 {
		return nil
	}
	problem := NewProblem(CodeValidationFailed, "")
	problem.Errors = *f
	return problem
}

// Invalid returns a validation_failed problem with one finding.
func Invalid(pointer, code, detail string) error {
	return (&Findings{{Pointer: pointer, Code: code, Detail: detail}}).Err()
}

// member returns the pointer to a member whose name the caller chose. For a name that is not fit to
// be shown it returns the pointer to the object.
func member(pointer, name string) string {
	const maxNameBytes = 200
	if len(name) > maxNameBytes || !isPlain(name) {
		return pointer
	}
	return string(jsontext.Pointer(pointer).AppendToken(name))
}

// item returns the pointer to an element of an array.
func item(pointer string, index int) string { return fmt.Sprintf("%s/%d", pointer, index) }

// IsProblem reports whether err is a [*Problem] with one of the codes.
func IsProblem(err error, codes ...ProblemCode) bool {
	problem, ok := errors.AsType[*Problem](err)
	return ok && slices.Contains(codes, problem.Code)
}
