package server

import (
	"errors"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// exchange turns an ID token of the company's own sign-in into a session.
func exchange(c *call, in schemas.ExchangeRequest) (none schemas.Session, err error) {
	token, err := c.server.issuer.verify(c.ctx, c.Settings().Auth, c.Now.Time, in.IDToken)
	if errors.Is(err, errBadIDToken) {
		c.server.store.Log.InfoContext(c.ctx, "exchange refused", "correlation_id", c.CorrelationID, "error", err)
		return none, c.refuseSignIn()
	}
	if err != nil {
		return none, err
	}
	if err := c.LockRights(); err != nil {
		return none, err
	}
	user, err := c.FindUser(store.PrincipalFilter{ExternalID: token.Subject})
	if err != nil {
		return none, err
	}
	if user.IsZero() {
		return none, c.refuseSignIn()
	}
	c.concerns(kindUser, user)
	// A token's times have whole seconds.
	if token.IssuedAt.Before(c.Principal(user).DisabledAt.Truncate(time.Second)) {
		return none, c.refuseSignIn()
	}
	if err := c.checkIssuer(c.Principal(user).LinkedBy, user); err != nil {
		return none, err
	}
	// A time from the future would be a step-up that never ages.
	var steppedUpAt schemas.Time
	if token.AuthTime > 0 && token.AuthTime <= float64(c.Now.Add(c.Settings().Auth.ClockLeeway).Unix()) {
		steppedUpAt = schemas.At(time.Unix(int64(token.AuthTime), 0))
	}
	if err := c.signInAs(user, steppedUpAt, "exchange"); err != nil {
		return none, err
	}
	if err := c.UseExternalID(user); err != nil {
		return none, err
	}
	return c.OpenSession(user, steppedUpAt, schemas.At(token.Expiry)), nil
}
