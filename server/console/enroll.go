package console

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image/png"
	"net/http"
	"net/url"
	"strings"

	"github.com/pquerna/otp"

	"example.com/assent/schemas"
)

// The browser keeps an enrollment that has begun, so that a reload shows the same key.
const (
	enrollmentCookie = "assent_enrollment"
	keyPath          = home + "enroll?step=key"
)

// enrollment is a code and the key that was offered for it. Neither counts yet.
type enrollment struct {
	code string
	Key  *otp.Key
}

func keptEnrollment(v *pageView) *enrollment {
	kept := v.cookieValues(enrollmentCookie)
	key, err := otp.NewKeyFromURL(kept.Get("key"))
	if err != nil || key.Secret() == "" {
		return nil
	}
	return &enrollment{code: kept.Get("code"), Key: key}
}

// loadEnrollment returns the enrollment at the second step.
func loadEnrollment(v *pageView) (any, error) {
	if begun := keptEnrollment(v); begun != nil && v.Param("step") == "key" && v.field("do") != "begin" {
		return begun, nil
	}
	return nil, nil //nolint:nilnil // the first step has nothing to load
}

func beginEnrollment(v *pageView) error {
	// Codes are in capitals and have no spaces, however they were passed on.
	code := strings.ToUpper(withoutSpaces(v.field("code")))
	offer, err := v.client.As("").BeginEnrollment(v.r.Context(), schemas.EnrollmentCreate{Code: code})
	if err != nil {
		return refusal(err, badEnrollmentCode)
	}
	if begun := keptEnrollment(v); begun == nil || begun.code != code {
		http.SetCookie(v.w, v.newCookie(enrollmentCookie, url.Values{"code": {code}, "key": {offer.TOTPURI}}.Encode()))
	}
	v.next = keyPath
	return nil
}

func enroll(v *pageView) error {
	begun := keptEnrollment(v)
	switch {
	case begun == nil:
		return &schemas.Problem{Status: http.StatusConflict, Title: "This enrollment is no longer open", Detail: "Sign in if you finished it, or enter your code again."}
	case v.field("secret") != begun.Key.Secret():
		return &schemas.Problem{Status: http.StatusConflict, Title: "Another tab has begun anew", Detail: "Add the key below in place of the earlier one."}
	case v.field("password") != v.field("repeat"):
		return schemas.Invalid("/repeat", schemas.FindingInvalid, "must be the same")
	}
	public, login := v.client.As(""), loginRequest(v, begun.Key.AccountName())
	session, err := public.Enroll(v.r.Context(), schemas.EnrollRequest{
		Code: begun.code, Password: login.Password, TOTPSecret: begun.Key.Secret(), TOTPCode: login.TOTPCode, AttemptID: login.AttemptID,
	})
	if schemas.IsProblem(err, schemas.CodeUnauthenticated) {
		// The first half of a double click may have spent the code, and the browser has dropped its answer.
		session, err = public.Login(v.r.Context(), login)
	}
	if err != nil {
		return refusal(err, badEnrollmentCode)
	}
	v.next = home
	return v.switchSession(session.SessionToken)
}

// QR returns the key as a picture.
func (e *enrollment) QR() (template.URL, error) {
	const pixels = 440
	picture, err := e.Key.Image(pixels, pixels)
	if err != nil {
		return "", schemas.NewProblem(schemas.CodeInternal, "the QR code cannot be drawn") // err may quote the secret
	}
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err
}
