package signin

import (
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
)

// Anonymous is the caller of a public operation, and of a request without a live credential.
var Anonymous = directory.Caller{Via: engine.ViaToken, Credential: engine.NoCredential}

// Identify returns whose credential an Authorization header has, as of view, and what the rules say of that.
func Identify(view directory.View, authorization string) (directory.Caller, engine.Decision) {
	scheme, bearer, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		bearer = ""
	}
	caller := Anonymous
	if credential := Authenticate(view, strings.TrimSpace(bearer)); credential != nil {
		caller = CallerOf(credential.PrincipalID, credential.Kind, credential.SteppedUpAt, view.Now)
		if credential.CommandLine {
			caller.Credential = engine.CLISession
		}
		caller.CredentialID, caller.Revoked = credential.ID, !credential.RevokedAt.IsZero()
	}
	decision := view.Decide(directory.Question{Caller: caller, Action: engine.CheckCredential})
	if decision.Allowed && caller.ID.IsZero() {
		// A site can switch off any rule, but there is still nobody to serve.
		decision = engine.Decision{Outcome: engine.Unauthenticated, Reason: "unauthenticated"}
	}
	return caller, decision
}

// AsOf returns the caller of a request that has waited, with the step-up that their credential has now.
func AsOf(view directory.View, caller directory.Caller) directory.Caller {
	if credential := view.Credential(caller.CredentialID); credential != nil {
		caller.StepUpAge = CallerOf(caller.ID, credential.Kind, credential.SteppedUpAt, view.Now).StepUpAge
	}
	return caller
}

// CallerOf returns the caller of a request with a credential of that kind.
func CallerOf(principal schemas.ID, kind engine.Via, steppedUpAt, now schemas.Time) directory.Caller {
	caller := directory.Caller{ID: principal, Via: kind, Credential: kind}
	if kind == engine.CallToken {
		caller.Via = engine.ViaToken
	}
	if !steppedUpAt.IsZero() {
		caller.StepUpAge = new(max(now.Sub(steppedUpAt.Time), 0))
	}
	return caller
}
