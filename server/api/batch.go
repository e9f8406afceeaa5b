package api

import (
	"context"
	"strconv"

	"github.com/gin-gonic/gin"

	"example.com/assent/schemas"
)

// change is one call in a batch, decoded.
type change struct {
	op      *schemas.Operation
	handler Handler
	path    gin.Params
	in      any
}

// batchResults is [schemas.ChangeResults] before its results are encoded.
type batchResults struct {
	Results []any `json:"results"`
}

// Batch returns the handler that runs many calls of these routes in one change of the directory.
// Each has its own handler, decision and audit entry. They share the lock and the commit.
func Batch(routes Routes) Handler {
	return Changing(Handler{
		decode: func(r *Request, body []byte) (any, error) { return decodeChanges(r, routes, body) },
		run:    func(ctx context.Context, r *Request, in any) (any, error) { return runChanges(ctx, r, in.([]change)) },
	})
}

func decodeChanges(r *Request, routes Routes, body []byte) ([]change, error) {
	var batch schemas.Changes
	if err := r.Op.Decode(body, r.Settings.HTTP.MaxJSONDepth, &batch); err != nil {
		return nil, err
	}
	defer func(op *schemas.Operation) { r.Op = op }(r.Op)
	changes := make([]change, len(batch.Changes))
	for i, sent := range batch.Changes {
		r.Op = schemas.OperationByID(sent.Operation)
		in, err := routes[r.Op.ID].decode(r, sent.Body)
		if err != nil {
			return nil, &changeError{i, err}
		}
		path := gin.Params{{Key: "id", Value: sent.ID.String()}, {Key: "user_id", Value: sent.UserID.String()}}
		changes[i] = change{r.Op, routes[r.Op.ID], path, in}
	}
	return changes, nil
}

func runChanges(ctx context.Context, r *Request, changes []change) (answer batchResults, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return answer, err
	}
	op, auth := r.Op, r.Authz
	defer func() { r.Op, r.Authz, r.Status, r.batched = op, auth, op.SuccessStatus, false }()
	r.batched = true
	for i, c := range changes {
		if i > 0 && r.Tx.OnTrial() {
			break // whether the others are allowed may depend on the first
		}
		if i > 0 && c.op != changes[i-1].op {
			if err := r.Change.Apply(ctx); err != nil {
				return answer, err
			}
		}
		r.Op, r.Gin.Params, r.Authz = c.op, c.path, auth.Another(schemas.AuditResource{Kind: KindInstance})
		value, err := c.handler.run(ctx, r, c.in)
		if err != nil {
			return answer, &changeError{i, err}
		}
		if !r.Authz.Authorized() {
			return answer, errUndecided
		}
		answer.Results = append(answer.Results, value)
	}
	return answer, nil
}

// CheckInvariants has a broken invariant refuse the request now, while the audit still names what was
// asked about. A batch checks many changes at once instead, which is most of its speed.
func (r *Request) CheckInvariants(ctx context.Context) error {
	if r.batched {
		return nil
	}
	return r.Change.Apply(ctx)
}

// changeError is the failure of one change in a batch.
type changeError struct {
	index int
	error
}

func (e *changeError) Unwrap() error { return e.error }

// pointTo makes the change's problem say which change it is about.
func (e *changeError) pointTo(problem *schemas.Problem) {
	pointer := "/changes/" + strconv.Itoa(e.index)
	for i := range problem.Errors {
		problem.Errors[i].Pointer = pointer + "/body" + problem.Errors[i].Pointer
	}
	if problem.Errors == nil {
		problem.Errors = []schemas.FieldError{{Pointer: pointer, Code: string(problem.Code), Detail: "was refused"}}
	}
}
