package signinapi

import (
	"context"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// login bounds guessing without letting a stranger lock anyone out. Only attempts that have one of
// the two factors right can lock the account, and a stranger has neither. The answer to a failure
// depends on the count of all attempts alone, or it would tell that a factor was right.
func login(ctx context.Context, r *api.Request, in schemas.LoginRequest) (none schemas.Session, err error) {
	in.Handle = strings.TrimPrefix(in.Handle, "@") // as a handle is shown
	attempts, informed := "login "+in.Handle, "informed login "+in.Handle
	wait, err := signin.CountGuesses(ctx, r.Store.DB, attempts, 1)
	if err != nil {
		return none, err
	}
	user, err := directory.FindUser(ctx, r.Tx, directory.PrincipalFilter{Handle: in.Handle})
	if err != nil {
		return none, err
	}
	r.AuditAs(api.KindUser, user)
	right, err := proveFactors(ctx, r, user, in, informed)
	switch {
	case err != nil:
		return none, err
	case !right && wait > 0:
		return none, r.TooMany(wait)
	case !right:
		return none, refuseSignIn(r)
	}
	if err := signInAs(r, user, r.Tx.Now, "password"); err != nil {
		return none, err
	}
	signin.ForgiveGuess(r.Tx, attempts)
	return openSession(r, user, r.Tx.Now, in.CommandLine), nil
}

func openSession(r *api.Request, user schemas.ID, steppedUpAt schemas.Time, commandLine bool) schemas.Session {
	if commandLine {
		steppedUpAt = schemas.Time{} // whoever reads the session's file would have the step-up too
	}
	return signin.OpenSession(r.Change, user, signin.SessionOptions{SteppedUpAt: steppedUpAt, CommandLine: commandLine})
}

// proveFactors reports whether the password and the code are both right, and the account is not
// locked. An attempt with either of them right is counted against the account.
func proveFactors(ctx context.Context, r *api.Request, user schemas.ID, in schemas.LoginRequest, account string) (bool, error) {
	stored, err := signin.FindLogin(ctx, r.Tx, user)
	if err != nil {
		return false, err
	}
	rightPassword, err := passwordMatches(ctx, r, in.Password, stored.PasswordHash)
	if err != nil {
		return false, err
	}
	guesses := 0
	if _, rightCode := totpStep(stored.TOTPSecret, in.TOTPCode, r.Tx.Now); rightPassword || rightCode {
		guesses = 1
	}
	lockedFor, err := signin.CountGuesses(ctx, r.Store.DB, account, guesses)
	if err != nil || lockedFor > 0 || !rightPassword {
		return false, err
	}
	return spendCode(ctx, r, stored, in.TOTPCode, in.AttemptID, account)
}

func stepUp(ctx context.Context, r *api.Request, in schemas.StepUpRequest) (none schemas.StepUp, err error) {
	r.AuditAs(api.KindUser, r.Caller.ID)
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	// Counted apart from logins, or a stranger's guesses could keep a signed-in owner from acting.
	account := "step-up " + r.Caller.ID.String()
	switch wait, err := signin.CountGuesses(ctx, r.Store.DB, account, 1); {
	case err != nil:
		return none, err
	case wait > 0:
		return none, r.TooMany(wait)
	}
	stored, err := signin.FindLogin(ctx, r.Tx, r.Caller.ID)
	if err != nil {
		return none, err
	}
	right, err := spendCode(ctx, r, stored, in.TOTPCode, in.AttemptID, account)
	if err != nil {
		return none, err
	}
	if !right {
		return none, r.Authz.Deny(r.Question(directory.Question{}), api.WrongCredential)
	}
	if r.Caller.Credential == engine.CLISession {
		return stepUpInNewSession(r), nil
	}
	signin.StepUp(r.Change, r.Caller.CredentialID)
	return schemas.StepUp{SteppedUpAt: r.Tx.Now}, nil
}

// stepUpInNewSession gives the step-up to a short session of its own. The command line keeps the caller's
// session in a file, and an agent that read it there could otherwise invite an approver.
func stepUpInNewSession(r *api.Request) schemas.StepUp {
	end := r.Tx.Now.Plus(r.Settings.Auth.StepUpMaxAge)
	if own := r.Dir.Credential(r.Caller.CredentialID); own != nil && own.ExpiresAt.Reached(end) {
		end = own.ExpiresAt
	}
	session := signin.OpenSession(r.Change, r.Caller.ID, signin.SessionOptions{SteppedUpAt: r.Tx.Now, NotAfter: end, CommandLine: true})
	return schemas.StepUp{SteppedUpAt: r.Tx.Now, SessionToken: session.SessionToken}
}

func logout(_ context.Context, r *api.Request) (api.Nothing, error) {
	r.AuditAs(api.KindUser, r.Caller.ID)
	if err := r.AuthorizeAtInstance(); err != nil {
		return api.Nothing{}, err
	}
	signin.RevokeCredential(r.Change, r.Caller.CredentialID)
	return api.Nothing{}, nil
}

func getMe(_ context.Context, r *api.Request) (schemas.Me, error) {
	me := r.Dir.Principal(r.Caller.ID)
	return schemas.Me{ID: me.ID, Kind: me.Kind, Handle: me.Handle, DisplayName: me.DisplayName, Owner: !me.OwnerSince.IsZero()}, r.AuthorizeAtInstance()
}

// spendCode reports whether code is right and unused. If so, the directory is locked.
func spendCode(ctx context.Context, r *api.Request, stored signin.Login, code string, attempt schemas.ID, account string) (bool, error) {
	step, found := totpStep(stored.TOTPSecret, code, r.Tx.Now)
	if !found {
		return false, nil
	}
	if err := r.LockDirectory(ctx); err != nil {
		return false, err
	}
	signin.ForgiveGuess(r.Tx, account)
	return signin.UseTOTPStep(ctx, r.Tx, stored, step, attempt)
}

// checkIssuer refuses an enrollment code or a linked identity whose issuer has since lost the right to give it.
func checkIssuer(r *api.Request, issuer, user schemas.ID) error {
	if issuer.IsZero() {
		return nil
	}
	check := r.Dir.Decide(directory.Question{Caller: directory.ServerCheck(issuer), Action: engine.CheckEnrollment, About: user})
	if !check.Allowed {
		return r.RefuseCredential(r.Authz, check)
	}
	return nil
}

// signInAs decides whether a person who has proved who they are may have a session.
func signInAs(r *api.Request, user schemas.ID, steppedUpAt schemas.Time, method string) error {
	r.Tx.Actor, r.Authz.Details().Op = r.Dir.Principal(user).PrincipalRef, method
	return r.Authz.Authorize(directory.Question{Caller: signin.CallerOf(user, engine.ViaSession, steppedUpAt, r.Tx.Now), Action: r.Op.Action})
}

// refuseSignIn answers every failed proof alike.
func refuseSignIn(r *api.Request) error {
	if err := r.AuthorizeAtInstance(); err != nil {
		return err
	}
	return r.Authz.Deny(r.Question(directory.Question{}), api.WrongCredential) // even if a site's rules allow an anonymous caller
}
