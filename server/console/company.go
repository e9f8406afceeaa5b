package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"example.com/assent/internal/issuer"
	"example.com/assent/schemas"
)

// Company sign-in is OpenID Connect's authorization code flow. It ends in an ID token, which the
// console trades at the API as any app would.
const (
	companyPath  = home + "company"
	callbackPath = companyPath + "/callback"

	// flowCookie holds what the answer of the issuer must match. A second click on the link replaces
	// it, and the browser then follows only the second.
	flowCookie = "assent_flow"
	// companyCookie says that the session came from the issuer, and so is confirmed there.
	companyCookie = "assent_company"
)

// Company returns the name of the issuer, or nothing if there is none.
func (v *pageView) Company() string {
	if v.settings.Auth.OIDC.Issuer == "" {
		return ""
	}
	return v.settings.Auth.OIDC.Name
}

// ByCompany reports whether the viewer signed in at the issuer.
func (v *pageView) ByCompany() bool { return v.Company() != "" && v.cookie(companyCookie) != "" }

// CompanyLink returns the address that leads through the issuer to next. It is for a link, since the
// pages' policy lets no form lead to another site.
func (v *pageView) CompanyLink(next string, stepUp bool) string {
	query := url.Values{"next": {next}}
	if stepUp {
		query.Set("step_up", "1")
	}
	return companyPath + "?" + query.Encode()
}

func oauthConfig(v *pageView) (*oauth2.Config, error) {
	config := v.settings.Auth.OIDC
	provider, err := v.issuer.Provider(v.r.Context(), config.Issuer)
	if err != nil {
		return nil, err
	}
	endpoint := provider.Endpoint()
	if config.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID: config.Audience, ClientSecret: config.ClientSecret, Endpoint: endpoint,
		RedirectURL: v.baseURL() + callbackPath,
		// Entra ID names oid only with the scope profile.
		Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}, nil
}

func leaveForIssuer(v *pageView) error {
	flow := url.Values{
		"state": {rand.Text()}, "nonce": {rand.Text()}, "verifier": {oauth2.GenerateVerifier()},
		"next": {v.destination(home)}, "step_up": {v.Param("step_up")},
	}
	config, err := oauthConfig(v)
	if err != nil {
		return failAtIssuer(v, flow, issuerUnreachable, err)
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(flow.Get("nonce")), oauth2.S256ChallengeOption(flow.Get("verifier"))}
	if flow.Get("step_up") != "" {
		options = append(options, oauth2.SetAuthURLParam("max_age", "0"))
	}
	http.SetCookie(v.w, v.newCookie(flowCookie, flow.Encode()))
	v.redirect(config.AuthCodeURL(flow.Get("state"), options...))
	return nil
}

// rateLimiter is an API that also counts requests which do not reach it.
type rateLimiter interface {
	CountPublic(*http.Request) (wait time.Duration)
}

func returnFromIssuer(v *pageView) error {
	flow := v.cookieValues(flowCookie)
	if state := flow.Get("state"); state == "" || state != v.Param("state") {
		return failAtIssuer(v, flow, flowNotOurs, errors.New("the browser has no cookie with this state: is it at public_url, and was this its latest attempt?"))
	}
	// Anyone can make up a flow, and would use up the issuer's limit for this client.
	if limiter, ok := v.api.(rateLimiter); ok {
		if delay := limiter.CountPublic(v.r); delay > 0 {
			return offerAnotherTry(v, flow, tooMany(int(math.Ceil(delay.Seconds()))))
		}
	}
	http.SetCookie(v.w, v.newCookie(flowCookie, ""))
	idToken, err := redeem(v, flow)
	if err != nil {
		return failAtIssuer(v, flow, issuerRefused, err)
	}
	session, err := v.client.As("").Exchange(v.r.Context(), schemas.ExchangeRequest{IDToken: idToken})
	if err == nil {
		err = v.switchSession(session.SessionToken)
	}
	if err != nil {
		return failAtIssuer(v, flow, *problemOf(refusal(err, noAccount)), fmt.Errorf("the API refused, with correlation_id %s: %w", problemOf(err).CorrelationID, err))
	}
	http.SetCookie(v.w, v.newCookie(companyCookie, "1"))
	v.redirect(within(flow.Get("next"), home))
	return nil
}

// redeem trades the issuer's answer for an ID token that belongs to this flow. The API verifies the rest of it.
func redeem(v *pageView, flow url.Values) (string, error) {
	if code := v.Param("error"); code != "" {
		return "", fmt.Errorf("the issuer answered %.100q: %.300q", code, v.Param("error_description"))
	}
	config, err := oauthConfig(v)
	if err != nil {
		return "", err
	}
	tokens, err := config.Exchange(issuer.Context(v.r.Context()), v.Param("code"), oauth2.VerifierOption(flow.Get("verifier")))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its own text can be a whole body
		return "", fmt.Errorf("the token endpoint answered %d %.100q; invalid_client means auth.oidc.audience or auth.oidc.client_secret",
			refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return "", err
	}
	idToken, _ := tokens.Extra("id_token").(string)
	var claims struct {
		jwt.RegisteredClaims
		Nonce    string          `json:"nonce"`
		AuthTime jwt.NumericDate `json:"auth_time"`
	}
	_, _, err = jwt.NewParser().ParseUnverified(idToken, &claims)
	switch {
	case err != nil || claims.IssuedAt == nil:
		return "", errors.New("the token endpoint gave no ID token that can be read")
	case claims.Nonce != flow.Get("nonce"):
		return "", errors.New("the ID token has another nonce than was sent")
	// Both times are the issuer's, so no clock of ours is in this.
	case flow.Get("step_up") != "" && claims.IssuedAt.Sub(claims.AuthTime.Time) > v.settings.Auth.StepUpMaxAge:
		return "", errors.New("the ID token has no recent auth_time, though max_age asked for one")
	}
	return idToken, nil
}

// failAtIssuer offers another try. The cause is for the operator, who finds it by the ID that the page shows.
func failAtIssuer(v *pageView, flow url.Values, shown schemas.Problem, cause error) error {
	shown.CorrelationID = cmp.Or(shown.CorrelationID, schemas.NewID().String())
	slog.WarnContext(v.r.Context(), "company sign-in failed", "correlation_id", shown.CorrelationID, "error", cause)
	return offerAnotherTry(v, flow, shown)
}

func offerAnotherTry(v *pageView, flow url.Values, shown schemas.Problem) error {
	v.Problem, v.Page = &shown, v.CompanyLink(within(flow.Get("next"), home), flow.Get("step_up") != "")
	return v.render("company")
}
