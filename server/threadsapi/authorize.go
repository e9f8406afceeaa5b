package threadsapi

import (
	"context"
	"errors"
	"net/http"

	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/threads"
)

// find reads the resource that the path names, and decides the operation in it.
func find(ctx context.Context, r *api.Request, kind threads.Kind) (*threads.Resource, error) {
	res, err := threads.Find(ctx, r.Tx, kind, r.ID())
	if err != nil {
		return nil, err
	}
	return res, authorizeIn(r, res, kind, r.Op.Action)
}

// lock is find for an operation that changes something.
func lock(ctx context.Context, r *api.Request, kind threads.Kind) (*threads.Resource, error) {
	res, err := threads.Lock(ctx, r.Tx, r.Dir, kind, r.ID())
	if err != nil {
		return nil, err
	}
	return res, authorizeIn(r, res, kind, r.Op.Action)
}

func authorizeIn(r *api.Request, res *threads.Resource, in threads.Kind, action string) error {
	r.AuditAs(string(in), r.ID())
	err := r.AuthorizeIf(res.Exists(action), res.Question(r.Caller, action))
	if denial, denied := errors.AsType[*authz.DeniedError](err); denied && res.Card != nil {
		denial.Entry.Details = res.AuditDetails()
	}
	return err
}

// replay ends a request whose client ID or token was used before. It needs only the right to read.
func replay(r *api.Request, res *threads.Resource, in threads.Kind, sameRequest bool) error {
	action := "message.read"
	if in == threads.KindRun {
		action = "run.read"
	}
	if err := authorizeIn(r, res, in, action); err != nil {
		return err
	}
	if !sameRequest {
		return api.KeyReused()
	}
	r.Status, r.Replayed = http.StatusOK, true
	return nil
}
