package gateway

import (
	"context"
	"net/http"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

const actionCreate = "call.create"

var instance = schemas.AuditResource{Kind: "instance"}

// authenticate catches up with the database, and finds out who is calling.
func (x *exchange) authenticate(ctx context.Context) (directory.View, error) {
	view, err := x.Store.Directory.View(ctx)
	if err != nil {
		return view, err
	}
	if decision := x.identify(view); !decision.Allowed {
		if x.limiter.TakeBadCredential(ctx, x.http, &x.Store.Settings, x.caller.CredentialID) > 0 {
			return view, refuse(http.StatusTooManyRequests, codeRefused, "The gateway needs a live call token, and too many requests from this address had none.")
		}
		return view, x.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return x.refuseCredential(u.Tx, u.Dir, decision) })
	}
	x.actor = view.Principal(x.caller.ID).PrincipalRef
	return view, nil
}

func (x *exchange) identify(view directory.View) (decision engine.Decision) {
	x.caller, decision = signin.Identify(view, x.http.Header.Get("Authorization"))
	return decision
}

// recheck refuses a request whose token ended while it waited for a lock.
func (x *exchange) recheck(tx *store.Tx, dir *directory.View) error {
	if decision := x.identify(*dir); !decision.Allowed {
		return x.refuseCredential(tx, dir, decision)
	}
	return nil
}

// refuseCredential leads to 401 whatever outcome the rule names, so that no cause can be told from another.
func (x *exchange) refuseCredential(tx *store.Tx, dir *directory.View, decision engine.Decision) error {
	decision.Outcome = engine.Unauthenticated
	auth := authz.Authorizer{Tx: tx, Dir: dir, Resource: instance}
	return auth.Deny(directory.Question{Caller: x.caller, Action: actionCreate}, decision)
}

// withToken runs work in a transaction, if the caller may make calls. One that only decides uses no connection.
func (x *exchange) withToken(ctx context.Context, work func(context.Context, backend.Unit, calls.Token) error) error {
	ctx = directory.WithRecheck(ctx, x.recheck)
	return x.Store.Transact(ctx, store.Origin{Actor: x.actor}, func(u backend.Unit) error {
		u.Authz.Resource = instance
		if err := u.Authz.Authorize(directory.Question{Caller: x.caller, Action: actionCreate}); err != nil {
			return err
		}
		token, err := calls.TokenOf(ctx, u.Authz, x.caller)
		if err != nil {
			return err
		}
		return work(ctx, u, token)
	})
}
