package authz

import (
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
)

// Reauthorize is Authorize for a request whose use is in the audit already, such as a poll that has waited.
func (a *Authorizer) Reauthorize(q directory.Question) error {
	if decision := a.Evaluate(q); !decision.Allowed {
		return a.Deny(q, decision)
	}
	a.authorized = true
	return nil
}

// Another returns an authorizer for a further use in the same transaction, with an audit entry of its own.
func (a *Authorizer) Another(resource schemas.AuditResource) *Authorizer {
	other := *a
	other.Resource, other.authorized, other.entry, other.details = resource, false, nil, nil
	return &other
}
