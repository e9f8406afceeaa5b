package signinapi

import (
	"context"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/signin"
)

// beginEnrollment offers a key for the authenticator. It stores nothing, so it can be repeated, and
// whoever has seen the code learns nothing of the key that the person ends up with.
func beginEnrollment(ctx context.Context, r *api.Request, in schemas.EnrollmentCreate) (none schemas.Enrollment, err error) {
	code, err := checkEnrollmentCode(ctx, r, in.Code)
	if err != nil {
		return none, err
	}
	if err := signInAs(r, code.UserID, schemas.Time{}, "begin_enrollment"); err != nil {
		return none, err
	}
	key, err := newTOTPKey(r, code.UserID)
	if err != nil {
		return none, err
	}
	return schemas.Enrollment{Handle: r.Dir.Principal(code.UserID).Handle, TOTPSecret: key.Secret(), TOTPURI: key.URL()}, nil
}

func enroll(ctx context.Context, r *api.Request, in schemas.EnrollRequest) (none schemas.Session, err error) {
	// Hashing the password is slow, so it comes after a first check of the code, and before the lock.
	if _, err := checkEnrollmentCode(ctx, r, in.Code); err != nil {
		return none, err
	}
	step, confirmed := totpStep(in.TOTPSecret, in.TOTPCode, r.Tx.Now)
	switch {
	case in.TOTPSecret == "" && in.TOTPCode != "":
		return none, schemas.Invalid("/totp_secret", schemas.FindingRequired, "must be given with totp_code")
	case in.TOTPSecret != "" && !confirmed:
		return none, schemas.Invalid("/totp_code", schemas.FindingInvalid, "is not the one that this key gives now")
	}
	login := signin.Login{TOTPSecret: in.TOTPSecret}
	if login.PasswordHash, err = hashPassword(ctx, r, in.Password); err != nil {
		return none, err
	}
	if err := r.LockDirectory(ctx); err != nil {
		return none, err
	}
	code, err := checkEnrollmentCode(ctx, r, in.Code)
	if err != nil {
		return none, err
	}
	login.UserID = code.UserID
	if !confirmed {
		return enrollUnconfirmed(r, login, code, in.CommandLine)
	}
	if err := signInAs(r, login.UserID, r.Tx.Now, "enroll"); err != nil {
		return none, err
	}
	signin.Enroll(r.Change, login, code)
	_, err = signin.UseTOTPStep(ctx, r.Tx, login, step, in.AttemptID)
	return openSession(r, login.UserID, r.Tx.Now, in.CommandLine), err
}

// enrollUnconfirmed serves a program that keeps the key itself, and so has no authenticator to confirm.
func enrollUnconfirmed(r *api.Request, login signin.Login, code signin.EnrollmentCode, commandLine bool) (none schemas.Session, err error) {
	if err := signInAs(r, login.UserID, schemas.Time{}, "enroll"); err != nil {
		return none, err
	}
	key, err := newTOTPKey(r, login.UserID)
	if err != nil {
		return none, err
	}
	login.TOTPSecret = key.Secret()
	signin.Enroll(r.Change, login, code)
	session := openSession(r, login.UserID, schemas.Time{}, commandLine)
	session.TOTPSecret, session.TOTPURI = key.Secret(), key.URL()
	return session, nil
}

// checkEnrollmentCode looks up a code, and refuses one that is not valid.
func checkEnrollmentCode(ctx context.Context, r *api.Request, text string) (signin.EnrollmentCode, error) {
	code, err := signin.FindEnrollmentCode(ctx, r.Tx, text)
	if err != nil {
		return code, err
	}
	if code.UserID.IsZero() || r.Dir.Principal(code.UserID) == nil {
		return code, refuseSignIn(r)
	}
	r.AuditAs(api.KindUser, code.UserID)
	return code, checkIssuer(r, code.IssuerID, code.UserID)
}

func newTOTPKey(r *api.Request, user schemas.ID) (*otp.Key, error) {
	return totp.Generate(totp.GenerateOpts{Issuer: "Assent", AccountName: r.Dir.Principal(user).Handle})
}
