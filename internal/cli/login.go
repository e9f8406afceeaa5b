package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"example.com/assent/schemas"
)

// Login signs in and saves the session. With an enrollment code, or an address that is an enrollment link,
// it enrolls. Without an address it goes where the last session was.
func (t *Terminal) Login(ctx context.Context, address, handle, code string) error {
	last, _ := readSaved() // a damaged file is about to be replaced
	address, linked, err := parseAddress(cmp.Or(address, os.Getenv("ASSENT_URL"), last.URL))
	if err != nil {
		return err
	}
	s := t.connect(address, "")
	// Before anyone types a password.
	if _, err := s.api.GetHealth(ctx); err != nil {
		return fmt.Errorf("no Assent answers at %s: %w", address, err)
	}
	var opened schemas.Session
	if code = cmp.Or(strings.TrimSpace(code), linked); code != "" {
		opened, err = s.enroll(ctx, code)
	} else {
		opened, err = s.signIn(ctx, handle, true)
	}
	if err != nil {
		return err
	}
	// The TOTP secret is never given again, so it is shown even if the session cannot be saved.
	notSaved := saved{URL: address, Token: opened.SessionToken}.save()
	if notSaved == nil && last.Token != "" {
		_ = t.connect(last.URL, last.Token).api.Logout(ctx) // it may have ended long ago
	}
	shown := struct {
		URL        string               `json:"url"`
		Principal  schemas.PrincipalRef `json:"principal"`
		TOTPSecret string               `json:"totp_secret,omitzero"`
		TOTPURI    string               `json:"totp_uri,omitzero"`
	}{address, opened.Principal, opened.TOTPSecret, opened.TOTPURI}
	return errors.Join(notSaved, t.print(shown, func(w io.Writer) {
		fmt.Fprintf(w, "Signed in to %s as %s.\n", address, opened.Principal.Handle)
		if opened.TOTPSecret != "" {
			fmt.Fprintf(w, "Add this key to your authenticator app now. It is shown once, and you cannot sign in without it.\n\n  %s\n  %s\n", opened.TOTPSecret, opened.TOTPURI)
		}
	}))
}

const (
	minPassword       = 12
	badEnrollmentCode = "the enrollment code is wrong, used or expired"
)

// enroll has someone at a terminal show that their authenticator has the key, before the code is spent.
// A program keeps the key itself, and gets it with the session.
func (s *Session) enroll(ctx context.Context, code string) (opened schemas.Session, err error) {
	offer, err := s.api.BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: code})
	if err != nil {
		return opened, ifUnauthenticated(err, badEnrollmentCode)
	}
	in := schemas.EnrollRequest{Code: code, CommandLine: true}
	if in.Password, err = s.ask(ctx, fmt.Sprintf("New password for %s, of at least %d characters", printable(offer.Handle), minPassword), true); err != nil {
		return opened, err
	}
	if _, interactive := terminalOf(s.In); !interactive {
		opened, err = s.api.Enroll(ctx, in)
		return opened, ifUnauthenticated(err, badEnrollmentCode)
	}
	if utf8.RuneCountInString(in.Password) < minPassword { // the server would say so only after the key is set up
		return opened, errors.New("that password is too short; the code is still good")
	}
	if again, err := s.ask(ctx, "The same again", true); err != nil || again != in.Password {
		return opened, cmp.Or(err, errors.New("the passwords differ; the code is still good"))
	}
	s.say("Add this key to your authenticator app.\n\n  %s\n  %s\n", offer.TOTPSecret, offer.TOTPURI)
	err = s.withCode(ctx, func(totp string) (err error) {
		in.TOTPSecret, in.TOTPCode = offer.TOTPSecret, totp
		opened, err = s.api.Enroll(ctx, in)
		return err
	})
	return opened, ifUnauthenticated(err, badEnrollmentCode)
}

// signIn opens a session, which is the command line's if it will be saved.
func (s *Session) signIn(ctx context.Context, handle string, toSave bool) (none schemas.Session, err error) {
	in := schemas.LoginRequest{Handle: handle, CommandLine: toSave}
	if handle == "" {
		in.Handle, err = s.ask(ctx, "Handle", false)
	}
	if in.Handle = strings.TrimSpace(in.Handle); err == nil {
		in.Password, err = s.ask(ctx, "Password", true)
	}
	if err == nil {
		in.TOTPCode, err = s.askCode(ctx)
	}
	if err != nil {
		return none, err
	}
	opened, err := s.api.As("").Login(ctx, in)
	return opened, ifUnauthenticated(err, "the handle, the password or the code is wrong; each code works once, and an account that the company manages signs in to the console only")
}

// Logout ends the saved session, and removes its file.
func (t *Terminal) Logout(ctx context.Context) error {
	last, err := readSaved()
	if err != nil || last.Token == "" {
		return err
	}
	if err := t.connect(last.URL, last.Token).api.Logout(ctx); err != nil && !schemas.IsProblem(err, schemas.CodeUnauthenticated) {
		return err
	}
	path, err := savedPath()
	return cmp.Or(err, os.Remove(path))
}
