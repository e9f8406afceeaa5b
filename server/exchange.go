package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// exchange turns an ID token of the company's own sign-in into a session.
func exchange(c *call, in schemas.ExchangeRequest) (none schemas.Session, err error) {
	verifier, err := c.server.issuer.verifier(c.ctx, c.server.store)
	if err != nil {
		return none, err
	}
	var claims struct {
		AuthTime float64 `json:"auth_time"`
	}
	token, err := verifier.Verify(c.ctx, in.IDToken)
	// The library marks this failure, which is the issuer's and not the token's, only by its text.
	if err != nil && strings.Contains(err.Error(), "fetching keys") {
		return none, fmt.Errorf("%w: the keys of auth.oidc.issuer cannot be fetched", store.ErrUnavailable)
	}
	if err != nil || token.Claims(&claims) != nil || strings.ContainsRune(token.Subject, 0) {
		return none, c.refuseSignIn()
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
	if err := c.checkIssuer(c.Principal(user).LinkedBy, user); err != nil {
		return none, err
	}
	// A time from the future would be a step-up that never ages.
	var steppedUpAt schemas.Time
	if claims.AuthTime > 0 && claims.AuthTime <= float64(c.Now.Add(c.Settings().Auth.ClockLeeway).Unix()) {
		steppedUpAt = schemas.At(time.Unix(int64(claims.AuthTime), 0))
	}
	if err := c.signInAs(user, steppedUpAt, "exchange"); err != nil {
		return none, err
	}
	if err := c.UseExternalID(user); err != nil {
		return none, err
	}
	return c.OpenSession(user, steppedUpAt, schemas.At(token.Expiry)), nil
}

// issuer is discovered at its first use, so that its outage keeps no node from starting.
type issuer struct {
	discovered atomic.Pointer[oidc.IDTokenVerifier]
}

const issuerTimeout = 10 * time.Second

func (i *issuer) verifier(ctx context.Context, st *store.Store) (*oidc.IDTokenVerifier, error) {
	config := st.Settings.Auth.OIDC
	if config.Issuer == "" {
		return nil, schemas.NewProblem(schemas.CodeFeatureDisabled, "auth.oidc.issuer is not set")
	}
	if verifier := i.discovered.Load(); verifier != nil {
		return verifier, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout}), config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("%w: discovering auth.oidc.issuer: %w", store.ErrUnavailable, err)
	}
	verifier := provider.Verifier(&oidc.Config{ClientID: config.Audience, Now: st.Clock})
	i.discovered.Store(verifier)
	return verifier, nil
}
