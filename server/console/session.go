package console

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image/png"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/pquerna/otp"

	"example.com/assent/schemas"
)

const (
	sessionCookie = "assent_session"
	stepUpField   = "step_up_code"
)

// newCookie returns a cookie that scripts cannot read and other sites cannot post with. Over https
// its name also keeps a neighbouring host from planting one.
func (v *pageView) newCookie(name, value string) *http.Cookie {
	cookie := &http.Cookie{Name: name, Value: value, Path: "/console", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if v.r.TLS != nil || strings.HasPrefix(v.settings.PublicURL, "https:") {
		cookie.Name, cookie.Path, cookie.Secure = "__Host-"+name, "/", true
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

func (v *pageView) cookie(name string) string {
	cookie, err := v.r.Cookie(v.newCookie(name, "").Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// become ends the browser's session, if it has one, and gives it another or none.
func (v *pageView) become(token string) error {
	if v.cookie(sessionCookie) != "" {
		if err := v.client.Logout(v.ctx); err != nil && !schemas.IsProblem(err, schemas.CodeUnauthenticated) {
			return err
		}
	}
	http.SetCookie(v.w, v.newCookie(sessionCookie, token))
	v.client = v.client.As(token)
	return nil
}

// destination returns the parameter next if that is a page of the console, and else otherwise.
func (v *pageView) destination(otherwise string) string {
	next, err := url.Parse(v.Param("next"))
	if err != nil || !strings.HasPrefix(path.Clean(next.Path)+"/", home) {
		return otherwise
	}
	return (&url.URL{Path: path.Clean(next.Path), RawQuery: next.Query().Encode()}).String()
}

// goOn returns to where one was.
func goOn(v *pageView) error {
	v.next = v.destination(home)
	return nil
}

// digits drops the space with which authenticator apps show a code.
func digits(code string) string { return strings.Join(strings.Fields(code), "") }

func signIn(v *pageView) error {
	session, err := v.client.As("").Login(v.ctx, schemas.LoginRequest{
		Handle: strings.TrimSpace(v.field("handle")), Password: v.field("password"), TOTPCode: digits(v.field("totp_code")),
	})
	if err != nil {
		return wrong(err, "The handle, the password or the code is wrong")
	}
	if err := v.become(session.SessionToken); err != nil {
		return err
	}
	return goOn(v)
}

func signOut(v *pageView) error {
	v.next = signInPath
	http.SetCookie(v.w, v.newCookie(demoCookie, ""))
	return v.become("")
}

// wrong says what a refused credential means on the form at hand.
func wrong(err error, title string) error {
	if schemas.IsProblem(err, schemas.CodeUnauthenticated) {
		return &schemas.Problem{Status: http.StatusForbidden, Title: title}
	}
	return err
}

// enrollment is shown once: the server never gives the secret again.
type enrollment struct {
	Handle, Secret string
	QR             template.URL
}

func enroll(v *pageView) error {
	if v.field("password") != v.field("repeat") {
		return schemas.Invalid("/repeat", schemas.FindingInvalid, "must be the same")
	}
	session, err := v.client.As("").Enroll(v.ctx, schemas.EnrollRequest{Code: strings.TrimSpace(v.field("code")), Password: v.field("password")})
	if err != nil {
		return wrong(err, "This enrollment code is wrong, used or expired")
	}
	// The code is spent, so the secret is shown whatever else fails.
	shown := &enrollment{Handle: session.Principal.Handle, Secret: session.TOTPSecret}
	v.Result = shown
	if err := v.become(session.SessionToken); err != nil {
		return err
	}
	shown.QR, err = qrCode(session.TOTPURI)
	return err
}

func qrCode(uri string) (template.URL, error) {
	key, err := otp.NewKeyFromURL(uri)
	if err != nil {
		return "", schemas.NewProblem(schemas.CodeInternal, "the QR code cannot be drawn") // err quotes the secret
	}
	const pixels = 440
	picture, err := key.Image(pixels, pixels)
	if err != nil {
		return "", err
	}
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err
}

// stepUp confirms the session, if the form that was sent has a code for that.
func (v *pageView) stepUp() error {
	switch {
	case !v.r.PostForm.Has(stepUpField):
		return nil
	case v.IsDemoPerson():
		return v.becomeDemoPerson(v.Me.Handle)
	}
	_, err := v.client.StepUp(v.ctx, schemas.StepUpRequest{TOTPCode: digits(v.field(stepUpField))})
	return wrong(err, "That code is wrong, or has been used")
}
