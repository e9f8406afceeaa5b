package signinapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// issuer is the company's OpenID Connect provider. It is discovered at its first use, so that its
// outage keeps no node from starting.
type issuer struct {
	discovered atomic.Pointer[oidc.Provider]
}

const issuerTimeout = 10 * time.Second

// errBadIDToken marks a refusal that is the token's fault. No error that wraps it quotes the token.
var errBadIDToken = errors.New("not an ID token of this client")

// idToken is a verified token, with the claims that the library does not read.
type idToken struct {
	*oidc.IDToken `json:"-"`

	AuthTime        float64 `json:"auth_time"`
	AuthorizedParty string  `json:"azp"`
	ClientID        string  `json:"client_id"`

	// Issuers sign other tokens with the same key and audience, and mark them in these ways.
	Scope    any    `json:"scope"`     // access tokens of RFC 9068
	Scp      any    `json:"scp"`       // those of Entra ID and Okta
	TokenUse string `json:"token_use"` // Cognito
	Type     string `json:"typ"`       // Keycloak
	Events   any    `json:"events"`    // logout tokens
}

// verify accepts this client's ID tokens, by OpenID Connect Core 1.0 section 3.1.3.7, and nothing else.
func (i *issuer) verify(ctx context.Context, config settings.Auth, now time.Time, raw string) (*idToken, error) {
	ctx = oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout})
	provider, err := i.provider(ctx, config.OIDC.Issuer)
	if err != nil {
		return nil, err
	}
	// A verifier keeps a key that the issuer has withdrawn, so each token gets a new one.
	verifier := provider.VerifierContext(ctx, &oidc.Config{ClientID: config.OIDC.Audience, Now: func() time.Time { return now }})
	verified, err := verifier.Verify(ctx, raw)
	// The library marks this failure, which is the issuer's and not the token's, only by its text.
	if err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
		return nil, fmt.Errorf("%w: the keys of auth.oidc.issuer cannot be fetched", store.ErrUnavailable)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: its signature, issuer, audience or lifetime is wrong", errBadIDToken)
	}
	token := &idToken{IDToken: verified}
	envelope, _, err := jwt.NewParser().ParseUnverified(raw, jwt.MapClaims{}) // the library does not show the header
	if err != nil || verified.Claims(token) != nil || strings.ContainsRune(token.Subject, 0) {
		return nil, fmt.Errorf("%w: its claims are malformed", errBadIDToken)
	}
	mediaType, _ := envelope.Header["typ"].(string)
	ours := func(client string) bool { return client == config.OIDC.Audience }
	untrusted := func(client string) bool {
		return !ours(client) && !slices.Contains(config.OIDC.TrustedAudiences, client)
	}
	switch {
	case !absentOr(mediaType, "JWT", "application/jwt") || !absentOr(token.Type, "ID", "JWT") || !absentOr(token.TokenUse, "id") ||
		token.Scope != nil || token.Scp != nil || token.Events != nil:
		return nil, fmt.Errorf("%w: it is an access token, or of another kind", errBadIDToken)
	case token.AuthorizedParty != "" && !ours(token.AuthorizedParty), token.ClientID != "" && !ours(token.ClientID):
		return nil, fmt.Errorf("%w: it was issued to another client", errBadIDToken)
	case slices.ContainsFunc(token.Audience, untrusted):
		return nil, fmt.Errorf("%w: it names an audience that auth.oidc.trusted_audiences lacks", errBadIDToken)
	case len(token.Audience) > 1 && token.AuthorizedParty == "":
		return nil, fmt.Errorf("%w: it has several audiences and no azp", errBadIDToken)
	case token.IssuedAt.After(now.Add(config.ClockLeeway)):
		return nil, fmt.Errorf("%w: it was issued in the future", errBadIDToken)
	}
	return token, nil
}

// absentOr reports whether value is empty or, in any letter case, one of those allowed.
func absentOr(value string, allowed ...string) bool {
	return value == "" || slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) })
}

func (i *issuer) provider(ctx context.Context, url string) (*oidc.Provider, error) {
	if url == "" {
		return nil, schemas.NewProblem(schemas.CodeFeatureDisabled, "auth.oidc.issuer is not set")
	}
	if provider := i.discovered.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%w: discovering auth.oidc.issuer: %w", store.ErrUnavailable, err)
	}
	i.discovered.Store(provider)
	return provider, nil
}
