package server

import (
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
	"example.com/assent/workers"
)

// anonymous is the caller of a public operation, and of a request without a live credential.
var anonymous = world.Caller{Via: engine.ViaToken, Credential: engine.NoCredential}

// authenticate catches up with the database, and finds out who is calling. From then on, each lock
// that the request takes in any transaction is followed by the same check.
func (c *call) authenticate() error {
	c.ctx, c.caller = c.gin.Request.Context(), anonymous
	view, err := c.server.store.View(c.ctx)
	if err != nil || c.op.Public {
		return err
	}
	if decision := c.identify(view); !decision.Allowed {
		return c.aside(func(tx *store.Tx) error { return c.refuseCredential(tx, decision) })
	}
	c.ctx = store.WithRecheck(c.ctx, c.recheckCredential)
	if token := c.gin.GetHeader("Invocation-Token"); token != "" {
		return c.aside(func(tx *store.Tx) error { return c.actFor(tx, token) })
	}
	return nil
}

// identify sets the caller from the request's credential as view has it, and has the rules judge it.
func (c *call) identify(view world.View) engine.Decision {
	c.caller = anonymous
	if scheme, bearer, _ := strings.Cut(c.gin.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if credential := store.Authenticate(view, strings.TrimSpace(bearer)); credential != nil {
			c.session, c.origin.ActorID = credential.ID, credential.PrincipalID
			c.caller = callerOf(credential.PrincipalID, credential.Kind, credential.SteppedUpAt, view.Now)
			c.caller.Revoked = !credential.RevokedAt.IsZero()
		}
	}
	decision := view.Decide(world.Question{Caller: c.caller, Action: engine.CheckCredential})
	if decision.Allowed && c.caller.ID.IsZero() {
		return wrongCredential // a site can switch off any rule, but there is still nobody to serve
	}
	return decision
}

// recheckCredential refuses a request whose credential ended while it waited for a lock.
func (c *call) recheckCredential(tx *store.Tx) error {
	actingFor := c.caller.ActingFor
	if decision := c.identify(tx.View); !decision.Allowed {
		tx.Resource = schemas.AuditResource{Kind: kindInstance}
		return c.refuseCredential(tx, decision)
	}
	c.caller.ActingFor = actingFor
	return nil
}

// refuseCredential answers 401 whatever outcome the rule names, so that no cause can be told from another.
func (c *call) refuseCredential(tx *store.Tx, decision engine.Decision) error {
	decision.Outcome = engine.Unauthenticated
	return tx.Deny(c.question(world.Question{}), decision)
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
