package server

import (
	"cmp"
	"errors"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

// The kinds of resources outside threads. Those inside are the [store.Locator]s.
const (
	kindInstance = "instance"
	kindSpace    = "space"
	kindChannel  = "channel"
	kindUser     = "user"
	kindAgent    = "agent"
	kindApp      = "app"
	kindGroup    = "group"
	kindToken    = "token"
	kindGrant    = "grant"
)

// question makes q the caller's, and about the operation's action unless it names another.
func (c *call) question(q world.Question) world.Question {
	q.Caller, q.Action = c.caller, cmp.Or(q.Action, c.op.Action)
	return q
}

// authorize refuses the call unless the rules allow q.
func (c *call) authorize(q world.Question) error { return c.Authorize(c.question(q)) }

// authorizeAtInstance is for operations that concern no particular place or principal.
func (c *call) authorizeAtInstance() error { return c.authorize(world.Question{}) }

// allows filters a list.
func (c *call) allows(q world.Question) bool { return c.Allows(c.question(q)) }

// id returns the ID in the path. What is not an ID names nothing, like any unknown one.
func (c *call) id() schemas.ID { return idOrNowhere(c.gin.Param("id")) }

func idOrNowhere(text string) schemas.ID {
	if id, err := schemas.ParseID(text); err == nil && !id.IsZero() {
		return id
	}
	return world.Nowhere
}

// concerns names what the audit will say the call was about.
func (c *call) concerns(kind string, id schemas.ID) {
	c.Resource = schemas.AuditResource{Kind: kind, ID: id}
}

// authorizeIf decides q, and only then says that the resource does not exist. So whoever may not
// know of it gets the same answer either way.
func (c *call) authorizeIf(exists bool, q world.Question) error {
	if err := c.authorize(q); err != nil {
		return err
	}
	if !exists {
		return notFound()
	}
	return nil
}

// authorizeOn decides the operation on a principal of one kind.
func (c *call) authorizeOn(kind schemas.PrincipalKind, id schemas.ID) error {
	c.concerns(string(kind), id)
	if !c.Is(id, kind) {
		return c.authorizeIf(false, world.Question{})
	}
	return c.authorize(world.Question{About: id})
}

// find reads the scene that the path names, and decides the operation in it.
func (c *call) find(in store.Locator) (*store.Scene, error) { return c.enter(c.Find, in) }

// lock is find for an operation that changes something.
func (c *call) lock(in store.Locator) (*store.Scene, error) { return c.enter(c.Lock, in) }

func (c *call) enter(load func(store.Locator, schemas.ID) (*store.Scene, error), in store.Locator) (*store.Scene, error) {
	scene, err := load(in, c.id())
	if err != nil {
		return nil, err
	}
	return scene, c.authorizeIn(scene, in, c.op.Action)
}

func (c *call) authorizeIn(scene *store.Scene, in store.Locator, action string) error {
	c.concerns(string(in), c.id())
	err := c.authorizeIf(scene.Exists(action), scene.Question(c.caller, action))
	if denial, denied := errors.AsType[*store.DeniedError](err); denied && scene.Card != nil {
		denial.Entry.Details = scene.AuditDetails()
	}
	return err
}

// mayRead refuses the call unless the caller may read a resource.
func (c *call) mayRead(resource schemas.AuditResource) error {
	q, err := c.locate("", resource.Kind, resource.ID)
	if err != nil {
		return err
	}
	switch resource.Kind {
	case kindInstance:
		q.Action = c.op.Action // there is no reading the instance, so the operation's own need stands in
	case kindToken:
		q.Action = "token.list"
	case string(store.InComponent):
		q.Action = "message.read"
	default:
		q.Action = resource.Kind + ".read"
	}
	return c.authorize(q)
}

// because checks the reason that a person gave, and notes it for the audit.
func (c *call) because(reason string) error {
	c.Details().Reason = reason
	return schemas.CheckReason(reason, c.Settings().Audit.ReasonMaxChars)
}

// inFuture refuses an expiry that has passed. The zero time is no expiry.
func (c *call) inFuture(expiresAt schemas.Time) error {
	if expiresAt.Reached(c.Now) {
		return schemas.Invalid("/expires_at", schemas.FindingInvalid, "must lie in the future")
	}
	return nil
}
