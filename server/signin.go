package server

import (
	"github.com/pquerna/otp/totp"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func enroll(c *call, in schemas.EnrollRequest) (none schemas.Session, err error) {
	// Only a real code is worth a hash, and no hash is worth holding the lock for.
	code, err := c.EnrollmentCode(in.Code)
	if err != nil {
		return none, err
	}
	if code.UserID.IsZero() {
		return none, c.refuseSignIn()
	}
	hash, err := c.hashPassword(in.Password)
	if err != nil {
		return none, err
	}
	if err := c.LockRights(); err != nil {
		return none, err
	}
	if code, err = c.EnrollmentCode(in.Code); err != nil {
		return none, err
	}
	if code.UserID.IsZero() {
		return none, c.refuseSignIn()
	}
	c.concerns(kindUser, code.UserID)
	if err := c.checkIssuer(code.IssuerID, code.UserID); err != nil {
		return none, err
	}
	if err := c.signInAs(code.UserID, schemas.Time{}, "enroll"); err != nil {
		return none, err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Assent", AccountName: c.Principal(code.UserID).Handle})
	if err != nil {
		return none, err
	}
	if err := c.Enroll(store.Login{UserID: code.UserID, PasswordHash: hash, TOTPSecret: key.Secret()}); err != nil {
		return none, err
	}
	session := c.OpenSession(code.UserID, schemas.Time{}, schemas.Time{})
	session.TOTPSecret, session.TOTPURI = key.Secret(), key.URL()
	return session, nil
}

// login bounds guessing without letting a stranger lock anyone out. Only attempts that have one of
// the two factors right can lock the account, and a stranger has neither. The answer to a failure
// depends on the count of all attempts alone, or it would tell that a factor was right.
func login(c *call, in schemas.LoginRequest) (none schemas.Session, err error) {
	attempts, informed := "login "+in.Handle, "informed login "+in.Handle
	wait, err := c.server.store.CountGuesses(c.ctx, attempts, 1)
	if err != nil {
		return none, err
	}
	user, err := c.FindUser(store.PrincipalFilter{Handle: in.Handle})
	if err != nil {
		return none, err
	}
	c.concerns(kindUser, user)
	right, err := c.proveFactors(user, in, informed)
	switch {
	case err != nil:
		return none, err
	case !right && wait > 0:
		return none, c.tooMany(wait)
	case !right:
		return none, c.refuseSignIn()
	}
	if err := c.signInAs(user, c.Now, "password"); err != nil {
		return none, err
	}
	c.ForgiveGuess(attempts)
	return c.OpenSession(user, c.Now, schemas.Time{}), nil
}

// proveFactors reports whether the password and the code are both right, and the account is not
// locked. An attempt with either of them right is counted against the account.
func (c *call) proveFactors(user schemas.ID, in schemas.LoginRequest, account string) (bool, error) {
	stored, err := c.Login(user)
	if err != nil {
		return false, err
	}
	rightPassword, err := c.passwordMatches(in.Password, stored.PasswordHash)
	if err != nil {
		return false, err
	}
	guesses := 0
	if _, rightCode := totpStep(stored.TOTPSecret, in.TOTPCode, c.Now); rightPassword || rightCode {
		guesses = 1
	}
	lockedFor, err := c.server.store.CountGuesses(c.ctx, account, guesses)
	if err != nil || lockedFor > 0 || !rightPassword {
		return false, err
	}
	return c.spendCode(stored, in.TOTPCode, account)
}

func stepUp(c *call, in schemas.StepUpRequest) (none schemas.StepUp, err error) {
	c.concerns(kindUser, c.caller.ID)
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	// Counted apart from logins, or a stranger's guesses could keep a signed-in owner from acting.
	account := "step-up " + c.caller.ID.String()
	switch wait, err := c.server.store.CountGuesses(c.ctx, account, 1); {
	case err != nil:
		return none, err
	case wait > 0:
		return none, c.tooMany(wait)
	}
	stored, err := c.Login(c.caller.ID)
	if err != nil {
		return none, err
	}
	right, err := c.spendCode(stored, in.TOTPCode, account)
	if err != nil {
		return none, err
	}
	if !right {
		return none, c.Deny(c.question(world.Question{}), wrongCredential)
	}
	c.StepUp(c.session)
	return schemas.StepUp{SteppedUpAt: c.Now}, nil
}

func logout(c *call) (nothing, error) {
	c.concerns(kindUser, c.caller.ID)
	if err := c.authorizeAtInstance(); err != nil {
		return nothing{}, err
	}
	c.RevokeCredential(c.session)
	return nothing{}, nil
}

func getMe(c *call) (schemas.Me, error) {
	me := c.Principal(c.caller.ID)
	return schemas.Me{ID: me.ID, Kind: me.Kind, Handle: me.Handle, DisplayName: me.DisplayName, Owner: !me.OwnerSince.IsZero()}, c.authorizeAtInstance()
}

// spendCode reports whether code is right and unused. If so, the directory is locked.
func (c *call) spendCode(stored store.Login, code, account string) (bool, error) {
	step, found := totpStep(stored.TOTPSecret, code, c.Now)
	if !found {
		return false, nil
	}
	if err := c.LockRights(); err != nil {
		return false, err
	}
	c.ForgiveGuess(account)
	return c.UseTOTPStep(stored, step)
}

// checkIssuer decides whether a way into an account that someone gave out, if anyone did, still holds.
func (c *call) checkIssuer(issuer, user schemas.ID) error {
	if issuer.IsZero() {
		return nil
	}
	check := c.Decide(world.Question{Caller: world.ServerCheck(issuer), Action: engine.CheckEnrollment, About: user})
	if !check.Allowed {
		return c.refuseCredential(c.Tx, check)
	}
	return nil
}

// signInAs decides whether a person who has proved who they are may have a session.
func (c *call) signInAs(user schemas.ID, steppedUpAt schemas.Time, method string) error {
	c.ActorID, c.Details().Op = user, method
	return c.Authorize(world.Question{Caller: callerOf(user, engine.ViaSession, steppedUpAt, c.Now), Action: c.op.Action})
}

var wrongCredential = engine.Decision{Outcome: engine.Unauthenticated, Reason: "unauthenticated"}

// refuseSignIn answers every failed proof alike.
func (c *call) refuseSignIn() error {
	if err := c.authorizeAtInstance(); err != nil {
		return err
	}
	return c.Deny(c.question(world.Question{}), wrongCredential) // even if a site's rules let nobody in particular pass
}
