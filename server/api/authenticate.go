package api

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
	"example.com/assent/store/threads"
)

// WrongCredential is the denial of a proof that failed.
var WrongCredential = engine.Decision{Outcome: engine.Unauthenticated, Reason: "unauthenticated"}

// authenticate catches up with the database, and finds out who is calling.
func (r *Request) authenticate(ctx context.Context) error {
	r.Caller = signin.Anonymous
	view, err := r.Store.Directory.View(ctx)
	if err != nil || r.Op.Public {
		return err
	}
	if decision := r.identify(view); !decision.Allowed {
		if wait := r.chain.limiter.TakeBadCredential(ctx, r.Gin.Request, r.Settings, r.Caller.CredentialID); wait > 0 {
			problem := r.TooMany(wait)
			problem.Reason = WrongCredential.Reason
			return problem
		}
		return r.separately(ctx, func(u backend.Unit) error { return r.RefuseCredential(u.Authz, decision) })
	}
	if token := r.Gin.GetHeader("Invocation-Token"); token != "" {
		return r.separately(ctx, func(u backend.Unit) error { return r.actFor(ctx, u, token) })
	}
	return nil
}

// identify sets the caller from the request's credential as view has it, and has the rules judge it.
func (r *Request) identify(view directory.View) (decision engine.Decision) {
	r.Caller, decision = signin.Identify(view, r.Gin.GetHeader("Authorization"))
	if principal := view.Principal(r.Caller.ID); principal != nil {
		r.origin.Actor = principal.PrincipalRef
	}
	return decision
}

// recheckCredential refuses a request whose credential ended while it waited for a lock.
func (r *Request) recheckCredential(tx *store.Tx, dir *directory.View) error {
	actingFor := r.Caller.ActingFor
	if decision := r.identify(*dir); !decision.Allowed {
		return r.RefuseCredential(&authz.Authorizer{Tx: tx, Dir: dir, Resource: schemas.AuditResource{Kind: KindInstance}}, decision)
	}
	r.Caller.ActingFor = actingFor
	return nil
}

// RefuseCredential answers 401 whatever outcome the rule names, so that no cause can be told from another.
func (r *Request) RefuseCredential(auth *authz.Authorizer, decision engine.Decision) error {
	decision.Outcome = engine.Unauthenticated
	return auth.Deny(r.Question(directory.Question{}), decision)
}

// separately runs a step of the chain in a transaction of its own.
func (r *Request) separately(ctx context.Context, step func(backend.Unit) error) error {
	return r.Store.Transact(ctx, r.origin, func(u backend.Unit) error {
		u.Authz.Resource = schemas.AuditResource{Kind: KindInstance}
		return step(u)
	})
}

// actFor narrows an agent to what the people of one of its runs hold. As that can only take rights
// away, any genuine token of an active run serves.
func (r *Request) actFor(ctx context.Context, u backend.Unit, token string) error {
	res := &threads.Resource{}
	if claims := threads.VerifyToken(*u.Dir, r.Caller.ID, token); claims != nil {
		var err error
		if res, err = threads.Find(ctx, u.Tx, threads.KindRun, claims.RunID); err != nil {
			return err
		}
	}
	if res.Run == nil || !res.Run.EndedAt.IsZero() {
		return u.Authz.Deny(r.Question(directory.Question{}), engine.Decision{Outcome: engine.TokenInvalid, Reason: "invalid"})
	}
	r.Caller.ActingFor = &directory.ActingFor{People: res.Run.ActsFor, Thread: res.Thread}
	threads.KeepAlive(u.Tx, r.Caller.ID, []schemas.ID{res.Run.ID})
	return nil
}
