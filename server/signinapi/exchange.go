package signinapi

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// exchange turns an ID token of the company's own sign-in into a session. The caller is not told why
// a token is refused, so the log says it.
func (e *exchanger) exchange(ctx context.Context, r *api.Request, in schemas.ExchangeRequest) (schemas.Session, error) {
	session, err := e.signIn(ctx, r, in.IDToken)
	_, denied := errors.AsType[*authz.DeniedError](err)
	if !denied && !errors.Is(err, errBadIDToken) {
		return session, err
	}
	r.Store.LimitedLog.InfoContext(ctx, "exchange refused", "correlation_id", r.Tx.CorrelationID, "error", err)
	if denied {
		return session, err
	}
	return session, refuseSignIn(r)
}

func (e *exchanger) signIn(ctx context.Context, r *api.Request, raw string) (session schemas.Session, err error) {
	token, err := e.verify(ctx, r.Settings.Auth, r.Tx.Now.Time, raw)
	if err != nil {
		return session, err
	}
	err = api.Change(ctx, r, func() (err error) {
		session, err = openCompanySession(ctx, r, token)
		return err
	})
	return session, err
}

func openCompanySession(ctx context.Context, r *api.Request, token *idToken) (none schemas.Session, err error) {
	user, err := directory.FindUser(ctx, r.Tx, directory.PrincipalFilter{ExternalID: token.person})
	if err != nil {
		return none, err
	}
	person := r.Dir.Principal(user)
	if person == nil {
		return none, fmt.Errorf("%w: nobody has its %s, %q, as external_id", errBadIDToken, r.Settings.Auth.OIDC.SubjectClaim, token.person)
	}
	r.AuditAs(api.KindUser, user)
	// A token's times have whole seconds.
	if token.IssuedAt.Before(person.DisabledAt.Truncate(time.Second)) {
		return none, fmt.Errorf("%w: it was issued before its person was disabled", errBadIDToken)
	}
	if person.LinkWithdrawn && !person.LinkedBy.IsZero() {
		return none, fmt.Errorf("%w: its person, or the owner who linked them, has lost their credentials since, so an owner must set the external_id again", errBadIDToken)
	}
	if err := checkIssuer(r, person.LinkedBy, user); err != nil {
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
	end := schemas.At(token.Expiry)
	if end.Reached(r.Tx.Now) { // it was accepted only thanks to the leeway
		end = end.Plus(r.Settings.Auth.ClockLeeway)
	}
	return signin.OpenSession(r.Change, user, signin.SessionOptions{SteppedUpAt: steppedUpAt, NotAfter: end}), nil
}
