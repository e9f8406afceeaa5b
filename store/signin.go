package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"example.com/assent/schemas"
)

// Login is what a person signs in with.
type Login struct {
	UserID       schemas.ID `json:"user_id"`
	PasswordHash string     `json:"password_hash"`
	TOTPSecret   string     `json:"totp_secret"`
}

// Login returns a person's password hash and TOTP secret, or the zero Login if they have not enrolled.
func (tx *Tx) Login(user schemas.ID) (Login, error) {
	login, err := one[Login](tx, `SELECT to_json(l) FROM logins l WHERE user_id = $1`, user)
	if err != nil || login.UserID.IsZero() {
		return Login{}, err
	}
	secret, err := tx.store.keys.open(user, login.TOTPSecret)
	login.TOTPSecret = string(secret)
	return login, err
}

// UseTOTPStep spends the code of one time step. It reports false if that was spent before, or if
// the person has enrolled anew since login was read.
func (tx *Tx) UseTOTPStep(login Login, step int64) (bool, error) {
	tx.begin()
	return one[bool](tx, `
		UPDATE logins SET used_totp_steps = array(SELECT s FROM unnest(used_totp_steps) s WHERE s > $3::bigint - 10) || $3::bigint
		WHERE user_id = $1 AND password_hash = $2 AND $3::bigint <> ALL (used_totp_steps)
		RETURNING to_json(true)`, login.UserID, login.PasswordHash, step)
}

// CountGuesses adds n attempts to an account before their result is acted on, so that attempts in
// parallel cannot overrun the limit. Past the limit it returns how long to wait. Adding none takes
// as long as adding one.
func (s *Store) CountGuesses(ctx context.Context, account string, n int) (wait time.Duration, err error) {
	err = s.Transact(ctx, Origin{}, func(tx *Tx) error {
		counted, err := one[struct {
			Count    int          `json:"count"`
			ResetsAt schemas.Time `json:"resets_at"`
		}](tx, `
			INSERT INTO guesses AS g VALUES ($1, $4, $3)
			ON CONFLICT (account) DO UPDATE SET
				count = CASE WHEN g.resets_at <= $2 THEN $4 ELSE g.count + $4 END,
				resets_at = CASE WHEN g.resets_at <= $2 THEN $3 ELSE g.resets_at END
			RETURNING to_json(g)`, s.accountKey(account), tx.Now, tx.Now.Plus(s.Settings.Auth.FailedAttemptWindow), n)
		if counted.Count > s.Settings.Auth.MaxFailedAttempts {
			wait = counted.ResetsAt.Sub(tx.Now.Time)
		}
		return err
	})
	return wait, err
}

// ForgiveGuess takes back the count of an attempt that was right. The wrong ones stay counted, or
// each sign-in would give a guesser a fresh allowance.
func (tx *Tx) ForgiveGuess(account string) {
	tx.exec(`UPDATE guesses SET count = count - 1 WHERE account = $1 AND count > 0`, tx.store.accountKey(account))
}

func (s *Store) accountKey(account string) string {
	return s.keys.mac("account", []byte(strings.ToLower(account)))
}

// EnrollmentCode says whom a code enrolls, and who issued it. The command line is the zero issuer.
type EnrollmentCode struct {
	UserID   schemas.ID `json:"user_id"`
	IssuerID schemas.ID `json:"issuer_id"`
}

// IssueEnrollmentCode returns a new code for a person, in the name of the transaction's actor. It
// replaces their earlier one, which may have gone astray.
func (tx *Tx) IssueEnrollmentCode(user schemas.ID) string {
	code := rand.Text()
	tx.exec(`DELETE FROM enrollment_codes WHERE user_id = $1`, user)
	tx.exec(`INSERT INTO enrollment_codes VALUES ($1, $2, $3, $4)`,
		Digest(code), user, tx.ActorID, tx.Now.Plus(tx.Settings().Auth.EnrollmentCodeTTL))
	return code
}

// EnrollmentCode looks up a code. It is zero if the code is unknown, used or expired.
func (tx *Tx) EnrollmentCode(code string) (EnrollmentCode, error) {
	return one[EnrollmentCode](tx,
		`SELECT to_json(c) FROM enrollment_codes c WHERE code_hash = $1 AND expires_at > $2`, Digest(code), tx.Now)
}

// Enroll gives a person new credentials, and ends all their earlier ones, sessions, tokens and codes.
// An owner who recovers loses their company identity too, as a thief may have set it and no other
// owner can take it away.
func (tx *Tx) Enroll(login Login) error {
	user := login.UserID
	tx.endAccess(user)
	tx.exec(`INSERT INTO logins (user_id, password_hash, totp_secret) VALUES ($1, $2, $3)`,
		user, login.PasswordHash, tx.store.keys.seal(user, []byte(login.TOTPSecret)))
	tx.exec(`
		UPDATE principals SET enrolled = true, external_id = CASE WHEN NOT enrolled OR owner_since IS NULL THEN external_id END
		WHERE id = $1`, user)
	return tx.settle()
}

// UseExternalID records that a person has taken possession of their account by company sign-in. If
// someone else linked it, that ends all earlier ways in, as a code does, so no takeover goes unnoticed.
func (tx *Tx) UseExternalID(user schemas.ID) error {
	person := tx.Principal(user)
	if !person.LinkedBy.IsZero() {
		tx.endAccess(user)
	} else if person.Enrolled {
		return nil
	}
	tx.exec(`UPDATE principals SET enrolled = true, linked_by = NULL WHERE id = $1`, user)
	return tx.settle()
}

// endAccess ends a person's password, and all that was issued before.
func (tx *Tx) endAccess(user schemas.ID) {
	tx.exec(`DELETE FROM logins WHERE user_id = $1`, user)
	tx.revokeIssued(user)
}

// revokeIssued ends a person's sessions, tokens and enrollment codes. The codes that they gave out
// end too, since whoever had one of the sessions may have kept those.
func (tx *Tx) revokeIssued(user schemas.ID) {
	tx.exec(`DELETE FROM enrollment_codes WHERE $1 IN (user_id, issuer_id)`, user)
	tx.exec(`UPDATE credentials SET revoked_at = $2 WHERE principal_id = $1 AND revoked_at IS NULL`, user, tx.Now)
}

// SetExternalID gives a person another company identity, or none, in the name of the transaction's
// actor. A change ends all their sessions and tokens, as the old identity may have made any of them.
func (tx *Tx) SetExternalID(user schemas.ID, externalID string) error {
	tx.exec(`
		WITH changed AS (
			UPDATE principals SET external_id = nullif($2, ''), linked_by = CASE WHEN $2 <> '' THEN nullif($4::uuid, id) END
			WHERE id = $1 AND coalesce(external_id, '') <> $2 RETURNING id)
		UPDATE credentials SET revoked_at = $3 WHERE principal_id = (SELECT id FROM changed) AND revoked_at IS NULL`,
		user, externalID, tx.Now, tx.ActorID)
	// Whoever sets an unused link again vouches for it.
	tx.exec(`UPDATE principals SET linked_by = nullif($2::uuid, id) WHERE id = $1 AND linked_by <> $2`, user, tx.ActorID)
	return tx.settle()
}

// ErrBootstrapped is the answer to a second bootstrap.
var ErrBootstrapped = errors.New("there is an owner already; `assent recover HANDLE` gives one a new enrollment code")

// Bootstrap creates the first owner, and returns their enrollment code.
func (tx *Tx) Bootstrap(in schemas.UserCreate) (code string, err error) {
	if err := tx.LockRights(); err != nil {
		return "", err
	}
	if len(tx.Owners()) > 0 {
		return "", ErrBootstrapped
	}
	owner, err := tx.CreateUser(in)
	if err != nil {
		return "", err
	}
	tx.AuditSystem("instance.bootstrap", schemas.AuditResource{Kind: "user", ID: owner}, schemas.AuditDetails{})
	return tx.IssueEnrollmentCode(owner), tx.SetOwner(owner, true)
}

// Recover returns a new enrollment code for an owner.
func (tx *Tx) Recover(handle string) (code string, err error) {
	if err := tx.LockRights(); err != nil {
		return "", err
	}
	owner, err := tx.FindUser(PrincipalFilter{Handle: handle})
	if err != nil {
		return "", err
	}
	if user := tx.Principal(owner); user == nil || user.OwnerSince.IsZero() || user.Status != schemas.StatusActive {
		return "", errors.New("no active owner has that handle")
	}
	tx.AuditSystem("owner.recover", schemas.AuditResource{Kind: "user", ID: owner}, schemas.AuditDetails{})
	return tx.IssueEnrollmentCode(owner), nil
}
