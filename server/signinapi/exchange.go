package signinapi

import (
	"context"
	"errors"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// exchange turns an ID token of the company's own sign-in into a session.
func (i *issuer) exchange(ctx context.Context, r *api.Request, in schemas.ExchangeRequest) (none schemas.Session, err error) {
	token, err := i.verify(ctx, r.Settings.Auth, r.Tx.Now.Time, in.IDToken)
	if errors.Is(err, errBadIDToken) {
		r.Store.Log.InfoContext(ctx, "exchange refused", "correlation_id", r.Tx.CorrelationID, "error", err)
		return none, refuseSignIn(r)
	}
	if err != nil {
		return none, err
	}
	if err := r.LockDirectory(ctx); err != nil {
		return none, err
	}
	user, err := directory.FindUser(ctx, r.Tx, directory.PrincipalFilter{ExternalID: token.Subject})
	if err != nil {
		return none, err
	}
	if user.IsZero() {
		return none, refuseSignIn(r)
	}
	r.AuditAs(api.KindUser, user)
	// A token's times have whole seconds.
	if token.IssuedAt.Before(r.Dir.Principal(user).DisabledAt.Truncate(time.Second)) {
		return none, refuseSignIn(r)
	}
	if err := checkIssuer(r, r.Dir.Principal(user).LinkedBy, user); err != nil {
		return none, err
	}
	// A time from the future would be a step-up that never ages.
	var steppedUpAt schemas.Time
	if token.AuthTime > 0 && token.AuthTime <= float64(r.Tx.Now.Add(r.Settings.Auth.ClockLeeway).Unix()) {
		steppedUpAt = schemas.At(time.Unix(int64(token.AuthTime), 0))
	}
	if err := signInAs(r, user, steppedUpAt, "exchange"); err != nil {
		return none, err
	}
	signin.UseExternalID(r.Change, user)
	return signin.OpenSession(r.Change, user, steppedUpAt, schemas.At(token.Expiry)), nil
}
