package api

import (
	"context"
	"errors"

	"example.com/assent/engine"
	"example.com/assent/internal/batch"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
)

// NotFound is the answer for what does not exist.
func NotFound() error { return schemas.NewProblem(schemas.CodeNotFound, "") }

// problem is the one place where errors become answers. What it does not know, it logs and hides.
func (r *Request) problem(ctx context.Context, err error) answer {
	problem, known := AsProblem(err)
	denial, denied := errors.AsType[*authz.DeniedError](err)
	switch {
	case known:
	case denied:
		problem = problemOf(denial.Decision)
	case errors.Is(err, context.Canceled):
		problem = schemas.NewProblem(schemas.CodeUnavailable, "")
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, batch.ErrStopped), errors.Is(err, context.DeadlineExceeded):
		r.Store.LimitedLog.WarnContext(ctx, "unavailable", "operation", r.Op.ID, "correlation_id", r.origin.CorrelationID, "error", err)
		problem = schemas.NewProblem(schemas.CodeUnavailable, "")
	default:
		r.Store.Log.ErrorContext(ctx, "internal error", "operation", r.Op.ID, "correlation_id", r.origin.CorrelationID, "error", err)
		problem = schemas.NewProblem(schemas.CodeInternal, "")
	}
	if failed, ok := errors.AsType[*changeError](err); ok {
		failed.pointTo(problem)
	}
	problem.CorrelationID = r.origin.CorrelationID
	if r.protocol != nil {
		return answer{Status: problem.Status, ContentType: r.protocol.MediaType, Body: store.JSON(r.protocol.Failure(problem))}
	}
	return answer{Status: problem.Status, ContentType: "application/problem+json", Body: store.JSON(problem)}
}

// problemOf answers a denial as its rule's @outcome says.
func problemOf(decision engine.Decision) *schemas.Problem {
	problem := schemas.NewProblem(schemas.ProblemCode(decision.Outcome), "")
	// A conflict that has a code of its own shows its reason there too.
	if own := schemas.ProblemCode(decision.Reason); decision.Outcome == engine.Conflict && own.Valid() {
		if named := schemas.NewProblem(own, ""); named.Status == problem.Status {
			problem = named
		}
	}
	// These two must not tell their causes apart.
	if decision.Outcome != engine.NotFound && decision.Outcome != engine.Unauthenticated {
		problem.Reason = decision.Reason
	}
	return problem
}

// duplicateDetails says what a caller's request ran into, by unique index.
var duplicateDetails = map[string]string{
	"principals_handle_key":              "the handle is taken",
	"principals_external_id_key":         "the external_id is taken",
	"provisioned_users_user_name_key":    "the userName is taken",
	"groups_name_key":                    "the name is taken",
	"project_bindings_workspace_ref_key": "another forum is bound to this workspace_ref",
}

var codeOf = map[store.ErrorKind]schemas.ProblemCode{
	store.Conflict: schemas.CodeConflict, store.BadTransition: schemas.CodeInvalidStateTransition,
	store.Used: schemas.CodeComponentUsed, store.Gone: schemas.CodeResyncRequired,
}

// AsProblem returns the problem that err is or, as a refusal of the store, stands for.
func AsProblem(err error) (*schemas.Problem, bool) {
	return errors.AsType[*schemas.Problem](fromStore(err))
}

// fromStore turns a refusal of the store into its problem, and leaves other errors as they are.
func fromStore(err error) error {
	e, refused := errors.AsType[*store.Error](err)
	switch {
	case !refused, e.Kind == store.Duplicate && duplicateDetails[e.Name] == "":
		return err
	case e.Kind == store.Duplicate:
		return schemas.NewProblem(schemas.CodeConflict, duplicateDetails[e.Name])
	case e.Kind == store.Invalid:
		return schemas.Invalid(e.Name, schemas.FindingInvalid, e.Detail)
	case e.Kind == store.TooLong:
		return schemas.Invalid(e.Name, schemas.FindingTooLong, e.Detail)
	}
	problem := schemas.NewProblem(codeOf[e.Kind], e.Detail)
	problem.Reason = e.Name
	return problem
}
