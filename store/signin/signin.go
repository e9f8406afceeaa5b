// Package signin holds the ways in: passwords and codes, sessions and tokens.
package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/assent/engine"
	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Login is what a person signs in with.
type Login struct {
	UserID       schemas.ID `json:"user_id"`
	PasswordHash string     `json:"password_hash"`
	TOTPSecret   string     `json:"totp_secret"`
}

// FindLogin returns a person's password hash and TOTP secret, or the zero Login if they have not enrolled.
func FindLogin(ctx context.Context, tx *store.Tx, user schemas.ID) (Login, error) {
	login, err := store.One[Login](ctx, tx, `SELECT to_json(l) FROM logins l WHERE user_id = $1`, user)
	if err != nil || login.UserID.IsZero() {
		return Login{}, err
	}
	secret, err := tx.Keys.Open(user, login.TOTPSecret)
	login.TOTPSecret = string(secret)
	return login, err
}

// UseTOTPStep spends the code of one time step. It reports false if another attempt has spent it, or
// if the person has enrolled anew since login was read. The zero attempt is like no other.
func UseTOTPStep(ctx context.Context, tx *store.Tx, login Login, step int64, attempt schemas.ID) (bool, error) {
	var use string
	if !attempt.IsZero() {
		use = keyring.Digest(fmt.Sprint(attempt, " ", step))
	}
	tx.Begin()
	return store.One[bool](ctx, tx, `
		UPDATE logins SET last_use = nullif($4, ''),
			used_totp_steps = array(SELECT s FROM unnest(used_totp_steps) s WHERE s > $3::bigint - 10 AND s <> $3::bigint) || $3::bigint
		WHERE user_id = $1 AND password_hash = $2 AND ($3::bigint <> ALL (used_totp_steps) OR last_use = $4)
		RETURNING to_json(true)`, login.UserID, login.PasswordHash, step, use)
}

// CountGuesses adds n attempts to an account before their result is acted on, so that attempts in
// parallel cannot overrun the limit. Past the limit it returns how long to wait. Adding none takes
// as long as adding one.
func CountGuesses(ctx context.Context, db *store.DB, account string, n int) (wait time.Duration, err error) {
	err = db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		counted, err := store.One[struct {
			Count    int          `json:"count"`
			ResetsAt schemas.Time `json:"resets_at"`
		}](ctx, tx, `
			INSERT INTO guesses AS g VALUES ($1, $4, $3)
			ON CONFLICT (account) DO UPDATE SET
				count = CASE WHEN g.resets_at <= $2 THEN $4 ELSE g.count + $4 END,
				resets_at = CASE WHEN g.resets_at <= $2 THEN $3 ELSE g.resets_at END
			RETURNING to_json(g)`, accountKey(tx, account), tx.Now, tx.Now.Plus(tx.Settings.Auth.FailedAttemptWindow), n)
		if counted.Count > tx.Settings.Auth.MaxFailedAttempts {
			wait = counted.ResetsAt.Sub(tx.Now.Time)
		}
		return err
	})
	return wait, err
}

// ForgiveGuess takes back the count of an attempt that was right. The wrong ones stay counted, or
// each sign-in would give a guesser a fresh allowance.
func ForgiveGuess(tx *store.Tx, account string) {
	tx.Exec(`UPDATE guesses SET count = count - 1 WHERE account = $1 AND count > 0`, accountKey(tx, account))
}

func accountKey(tx *store.Tx, account string) string {
	return tx.Keys.MAC("account", []byte(strings.ToLower(account)))
}

// EnrollmentCode says whom a code enrolls, and who issued it. The command line is the zero issuer.
type EnrollmentCode struct {
	UserID   schemas.ID `json:"user_id"`
	IssuerID schemas.ID `json:"issuer_id"`
}

// IssueEnrollmentCode returns a new code for a person, in the name of the transaction's actor. It
// replaces their earlier one, which may have gone astray.
func IssueEnrollmentCode(tx *store.Tx, user schemas.ID) string {
	code := rand.Text()
	tx.Exec(`DELETE FROM enrollment_codes WHERE user_id = $1`, user)
	tx.Exec(`INSERT INTO enrollment_codes VALUES ($1, $2, $3, $4)`,
		keyring.Digest(code), user, tx.Actor.ID, tx.Now.Plus(tx.Settings.Auth.EnrollmentCodeTTL))
	return code
}

// FindEnrollmentCode looks up a code. It is zero if the code is unknown, used or expired.
func FindEnrollmentCode(ctx context.Context, tx *store.Tx, code string) (EnrollmentCode, error) {
	return store.One[EnrollmentCode](ctx, tx,
		`SELECT to_json(c) FROM enrollment_codes c WHERE code_hash = $1 AND expires_at > $2`, keyring.Digest(code), tx.Now)
}

// Enroll gives a person new credentials. It ends their earlier ones, their sessions, tokens and codes, and
// an unused identity link. A code from the command line also clears their company identity and their
// provisioning app, as a thief may have set those and no other owner can remove them.
func Enroll(c *directory.Change, login Login, code EnrollmentCode) {
	user, recovered := login.UserID, code.IssuerID.IsZero()
	endAccess(c, user)
	c.Tx.Exec(`INSERT INTO logins (user_id, password_hash, totp_secret) VALUES ($1, $2, $3)`,
		user, login.PasswordHash, c.Tx.HoldKeys().Seal(user, []byte(login.TOTPSecret)))
	c.Tx.Exec(`
		UPDATE principals SET enrolled = true, link_withdrawn = link_withdrawn OR enrolled AND linked_by IS NOT NULL,
			external_id = CASE WHEN NOT (enrolled AND $2) THEN external_id END
		WHERE id = $1`, user, recovered)
	if recovered {
		SetManager(c, user, schemas.ID{})
	}
}

// UseExternalID records that a person has taken possession of their account by company sign-in. If
// someone else linked it, that ends all earlier ways in, as a code does, so no takeover goes unnoticed.
func UseExternalID(c *directory.Change, user schemas.ID) {
	person := c.Dir.Principal(user)
	if !person.LinkedBy.IsZero() {
		endAccess(c, user)
	} else if person.Enrolled {
		return
	}
	c.Tx.Exec(`UPDATE principals SET enrolled = true, linked_by = NULL WHERE id = $1`, user)
}

// endAccess ends a person's password, and all that was issued before.
func endAccess(c *directory.Change, user schemas.ID) {
	c.Tx.Exec(`DELETE FROM logins WHERE user_id = $1`, user)
	directory.RevokeIssued(c, user)
}

// SetExternalID gives a person another company identity, or none, in the name of the transaction's
// actor. A change ends all their sessions and tokens, as the old identity may have made any of them.
// If there was one, what they have vouched for ends too.
func SetExternalID(c *directory.Change, user schemas.ID, externalID string) {
	if person := c.Dir.Principal(user); person != nil && person.ExternalID != "" && person.ExternalID != externalID {
		directory.RevokeVouched(c, user)
	}
	c.Tx.Exec(`
		WITH changed AS (
			UPDATE principals SET external_id = nullif($2, ''), linked_by = CASE WHEN $2 <> '' THEN nullif($4::uuid, id) END
			WHERE id = $1 AND coalesce(external_id, '') <> $2 RETURNING id)
		UPDATE credentials SET revoked_at = $3 WHERE principal_id = (SELECT id FROM changed) AND revoked_at IS NULL`,
		user, externalID, c.Tx.Now, c.Tx.Actor.ID)
	// Whoever sets an unused link again vouches for it.
	c.Tx.Exec(`
		UPDATE principals SET link_withdrawn = false, linked_by = CASE WHEN linked_by IS NOT NULL THEN nullif($2::uuid, id) END
		WHERE id = $1`, user, c.Tx.Actor.ID)
}

// SetManager hands a person to a provisioning app, or takes them back with the zero ID. The company
// then decides who gets in, so a handover ends the person's password and all that was issued before.
func SetManager(c *directory.Change, user, app schemas.ID) {
	if c.Dir.Principal(user).ManagedBy == app {
		return
	}
	if !app.IsZero() {
		endAccess(c, user)
	}
	c.Tx.Exec(`DELETE FROM provisioned_users WHERE user_id = $1`, user)
	c.Tx.Exec(`UPDATE principals SET managed_by = $2 WHERE id = $1`, user, app)
}

// ErrBootstrapped is the answer to a second bootstrap.
var ErrBootstrapped = errors.New("there is an owner already; `assent recover HANDLE` gives one a new enrollment code")

// Bootstrap creates the first owner, and returns their enrollment code.
func Bootstrap(ctx context.Context, tx *store.Tx, dir *directory.View, in schemas.UserCreate) (code string, err error) {
	c, err := directory.Lock(ctx, tx, dir)
	if err != nil {
		return "", err
	}
	if len(dir.Owners()) > 0 {
		return "", ErrBootstrapped
	}
	owner := directory.CreateUser(c, in)
	directory.SetOwner(c, owner, true)
	c.Audit("instance.bootstrap", schemas.AuditResource{Kind: "user", ID: owner}, schemas.AuditDetails{})
	return IssueEnrollmentCode(tx, owner), nil
}

// Recover returns a new enrollment code for an owner.
func Recover(ctx context.Context, tx *store.Tx, dir *directory.View, handle string) (code string, err error) {
	c, err := directory.Lock(ctx, tx, dir)
	if err != nil {
		return "", err
	}
	owner, err := directory.FindUser(ctx, tx, directory.PrincipalFilter{Handle: handle})
	if err != nil {
		return "", err
	}
	if !dir.Allows(directory.Question{Caller: directory.ServerCheck(owner), Action: engine.CheckRecovery}) {
		return "", errors.New("no active owner has that handle")
	}
	c.Audit("owner.recover", schemas.AuditResource{Kind: "user", ID: owner}, schemas.AuditDetails{})
	return IssueEnrollmentCode(tx, owner), nil
}
