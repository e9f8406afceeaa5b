package signinapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"

	"example.com/assent/internal/issuer"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// exchanger trades the ID tokens of the company's provider for sessions.
type exchanger struct{ discovery issuer.Discovery }

const googleHost = "accounts.google.com"

// errBadIDToken marks a refusal that is the token's fault. Errors that wrap it quote only a verified subject.
var errBadIDToken = errors.New("the ID token signs nobody in")

// idToken is a verified token, with the claims that the library does not read.
type idToken struct {
	*oidc.IDToken `json:"-"`

	// person is the claim that auth.oidc.subject_claim names.
	person string

	NotBefore       float64 `json:"nbf"`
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
func (e *exchanger) verify(ctx context.Context, config settings.Auth, now time.Time, raw string) (*idToken, error) {
	if config.OIDC.Issuer == "" {
		return nil, schemas.NewProblem(schemas.CodeFeatureDisabled, "auth.oidc.issuer is not set")
	}
	ctx = issuer.Context(ctx)
	provider, err := e.discovery.Provider(ctx, config.OIDC.Issuer)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	// A verifier keeps a key that the issuer has withdrawn, so each token gets a new one.
	// The library's checks of the claims know no leeway, and their messages quote the token.
	verifier := provider.VerifierContext(ctx, &oidc.Config{SkipIssuerCheck: true, SkipClientIDCheck: true, SkipExpiryCheck: true})
	verified, err := verifier.Verify(ctx, raw)
	// The library marks this failure, which is the issuer's and not the token's, only by its text.
	if err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
		return nil, fmt.Errorf("%w: the keys of auth.oidc.issuer cannot be fetched", store.ErrUnavailable)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: it is not signed with a key and an algorithm that the issuer offers", errBadIDToken)
	}
	token := &idToken{IDToken: verified}
	claims := jwt.MapClaims{}
	envelope, _, err := jwt.NewParser().ParseUnverified(raw, claims) // the library does not show the header
	token.person, _ = claims[config.OIDC.SubjectClaim].(string)
	if err != nil || verified.Claims(token) != nil || strings.ContainsRune(token.person, 0) {
		return nil, fmt.Errorf("%w: its claims are malformed", errBadIDToken)
	}
	mediaType, _ := envelope.Header["typ"].(string)
	ours := func(client string) bool { return client == config.OIDC.Audience }
	untrusted := func(client string) bool {
		return !ours(client) && !slices.Contains(config.OIDC.TrustedAudiences, client)
	}
	latest := now.Add(config.ClockLeeway)
	switch {
	// Google documents this one other spelling of itself.
	case token.Issuer != config.OIDC.Issuer && (token.Issuer != googleHost || config.OIDC.Issuer != "https://"+googleHost):
		return nil, fmt.Errorf("%w: its iss is not auth.oidc.issuer", errBadIDToken)
	case !slices.ContainsFunc(token.Audience, ours):
		return nil, fmt.Errorf("%w: its aud lacks auth.oidc.audience", errBadIDToken)
	case !token.Expiry.Add(config.ClockLeeway).After(now):
		return nil, fmt.Errorf("%w: it has expired, or the clocks differ by more than auth.clock_leeway", errBadIDToken)
	case token.person == "":
		return nil, fmt.Errorf("%w: it has no text in the claim %s", errBadIDToken, config.OIDC.SubjectClaim)
	case !absentOr(mediaType, "JWT", "application/jwt") || !absentOr(token.Type, "ID", "JWT") || !absentOr(token.TokenUse, "id") ||
		token.Scope != nil || token.Scp != nil || token.Events != nil:
		return nil, fmt.Errorf("%w: it is an access token, or of another kind", errBadIDToken)
	case token.AuthorizedParty != "" && !ours(token.AuthorizedParty), token.ClientID != "" && !ours(token.ClientID):
		return nil, fmt.Errorf("%w: it was issued to another client", errBadIDToken)
	case slices.ContainsFunc(token.Audience, untrusted):
		return nil, fmt.Errorf("%w: it names an audience that auth.oidc.trusted_audiences lacks", errBadIDToken)
	case len(token.Audience) > 1 && token.AuthorizedParty == "":
		return nil, fmt.Errorf("%w: it has several audiences and no azp", errBadIDToken)
	case token.IssuedAt.After(latest), token.NotBefore > float64(latest.Unix()):
		return nil, fmt.Errorf("%w: it is from the future, by more than auth.clock_leeway", errBadIDToken)
	}
	return token, nil
}

// absentOr reports whether value is empty or, in any letter case, one of those allowed.
func absentOr(value string, allowed ...string) bool {
	return value == "" || slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) })
}
