package api

import (
	"cmp"
	"context"
	"errors"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// The kinds of resources outside threads. Those inside are the values of [threads.Kind].
const (
	KindInstance = "instance"
	KindSpace    = "space"
	KindChannel  = "channel"
	KindUser     = "user"
	KindAgent    = "agent"
	KindApp      = "app"
	KindGroup    = "group"
	KindToken    = "token"
	KindGrant    = "grant"
)

// Question makes q the caller's, and about the operation's action unless it names another.
func (r *Request) Question(q directory.Question) directory.Question {
	q.Caller, q.Action = r.Caller, cmp.Or(q.Action, r.Op.Action)
	return q
}

// Authorize refuses the request unless the rules allow q.
func (r *Request) Authorize(q directory.Question) error { return r.Authz.Authorize(r.Question(q)) }

// AuthorizeAtInstance is for operations that concern no particular place or principal.
func (r *Request) AuthorizeAtInstance() error { return r.Authorize(directory.Question{}) }

// Allows reports whether the rules allow q. It leaves no trace, and does not count as the request's decision.
func (r *Request) Allows(q directory.Question) bool { return r.Dir.Allows(r.Question(q)) }

// AuditAs names what the audit will say the request was about.
func (r *Request) AuditAs(kind string, id schemas.ID) {
	r.Authz.Resource = schemas.AuditResource{Kind: kind, ID: id}
}

// AuditRefusal has a refusal that no rule made audited like a denial. The caller's answer stays the
// same, and any other error is returned as it is.
func (r *Request) AuditRefusal(err error, details schemas.AuditDetails) error {
	problem, refused := AsProblem(err)
	if !refused {
		return err
	}
	denial := r.Authz.Deny(r.Question(directory.Question{}), engine.Decision{Reason: cmp.Or(problem.Reason, string(problem.Code))})
	denial.Entry.Details = details
	return errors.Join(problem, denial)
}

// AuthorizeIf decides q, and only then says that the resource does not exist. So whoever may not
// know of it gets the same answer either way.
func (r *Request) AuthorizeIf(exists bool, q directory.Question) error {
	if err := r.Authorize(q); err != nil {
		return err
	}
	if !exists {
		return NotFound()
	}
	return nil
}

// AuthorizeOn decides the operation on a principal of one kind.
func (r *Request) AuthorizeOn(kind schemas.PrincipalKind, id schemas.ID) error {
	r.AuditAs(string(kind), id)
	if !r.Dir.Is(id, kind) {
		return r.AuthorizeIf(false, directory.Question{})
	}
	return r.Authorize(directory.Question{About: id})
}

// AuthorizeAt decides the operation at the space or channel that the path names, and returns that.
func (r *Request) AuthorizeAt(kind schemas.TargetKind) (schemas.ID, error) {
	r.AuditAs(string(kind), r.ID())
	place := r.Dir.PlaceOf(schemas.Target{Kind: kind, ID: r.ID()})
	return place, r.AuthorizeIf(place != directory.Nowhere, directory.Question{Place: place})
}

// mayRead refuses the request unless the caller may read a resource.
func (r *Request) mayRead(ctx context.Context, resource schemas.AuditResource) error {
	q, err := r.Locate(ctx, "", resource.Kind, resource.ID)
	if err != nil {
		return err
	}
	switch resource.Kind {
	case KindInstance:
		q.Action = r.Op.Action // there is no reading the instance, so the operation's own need stands in
	case KindToken:
		q.Action = "token.list"
	case string(threads.KindComponent):
		q.Action = "message.read"
	default:
		q.Action = resource.Kind + ".read"
	}
	return r.Authorize(q)
}
