package server

import (
	"cmp"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
	"example.com/assent/workers"
)

// anonymous is the caller of a public operation, and of a request without a live credential.
var anonymous = world.Caller{Via: engine.ViaToken, Credential: engine.NoCredential}

// authenticate catches up with the database, and finds out who is calling.
func (c *call) authenticate() error {
	view, err := c.server.store.View(c.ctx)
	c.caller = anonymous
	if err != nil || c.op.Public {
		return err
	}
	if scheme, bearer, _ := strings.Cut(c.gin.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if credential := store.Authenticate(view, strings.TrimSpace(bearer)); credential != nil {
			c.session, c.origin.ActorID = credential.ID, credential.PrincipalID
			c.caller = callerOf(credential.PrincipalID, credential.Kind, credential.SteppedUpAt, view.Now)
			c.caller.Revoked = !credential.RevokedAt.IsZero()
		}
	}
	decision := view.Decide(world.Question{Caller: c.caller, Action: engine.CheckCredential})
	// A site can switch off any rule, but there is still nobody to serve.
	if decision.Outcome == engine.Unauthenticated || decision.Err != nil || c.caller.ID.IsZero() {
		decision.Allowed, decision.Outcome, decision.Reason = false, engine.Unauthenticated, cmp.Or(decision.Reason, "unauthenticated")
		return c.aside(func(tx *store.Tx) error { return tx.Deny(c.question(world.Question{}), decision) })
	}
	if token := c.gin.GetHeader("Invocation-Token"); token != "" {
		return c.aside(func(tx *store.Tx) error { return c.actFor(tx, token) })
	}
	return nil
}

func callerOf(principal schemas.ID, via engine.Via, steppedUpAt, now schemas.Time) world.Caller {
	caller := world.Caller{ID: principal, Via: via, Credential: via}
	if !steppedUpAt.IsZero() {
		caller.StepUpAge = new(max(now.Sub(steppedUpAt.Time), 0))
	}
	return caller
}

// aside runs a step of the chain in a transaction of its own.
func (c *call) aside(step func(*store.Tx) error) error {
	return c.server.store.Transact(c.ctx, c.origin, func(tx *store.Tx) error {
		tx.Resource = schemas.AuditResource{Kind: kindInstance}
		return step(tx)
	})
}

// actFor narrows an agent to what the people of one of its runs hold. As that can only take rights
// away, any genuine token of an active run serves.
func (c *call) actFor(tx *store.Tx, token string) error {
	scene := &store.Scene{}
	if claims := workers.Verify(tx.View, c.caller.ID, token); claims != nil {
		var err error
		if scene, err = tx.Find(store.InRun, claims.RunID); err != nil {
			return err
		}
	}
	if scene.Run == nil || !scene.Run.EndedAt.IsZero() {
		return tx.Deny(c.question(world.Question{}), engine.Decision{Outcome: engine.TokenInvalid, Reason: "invalid"})
	}
	c.caller.ActingFor = &world.ActingFor{People: scene.Run.ActsFor, Thread: scene.Thread}
	tx.KeepAlive(c.caller.ID, []schemas.ID{scene.Run.ID})
	return nil
}
