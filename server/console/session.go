package console

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"example.com/assent/schemas"
)

const sessionCookie = "assent_session"

// isHTTPS reports whether the browser sees https. Anyone's X-Forwarded-Proto is believed, since it
// can only make that sender's own cookies stricter.
func (v *pageView) isHTTPS() bool {
	return v.r.TLS != nil || strings.HasPrefix(v.settings.PublicURL, "https:") || strings.HasPrefix(v.r.Header.Get("X-Forwarded-Proto"), "https")
}

// baseURL returns where the browser reaches this instance, without a slash at the end.
func (v *pageView) baseURL() string {
	scheme := "http://"
	if v.isHTTPS() {
		scheme = "https://"
	}
	return strings.TrimRight(cmp.Or(v.settings.PublicURL, scheme+v.r.Host), "/")
}

// newCookie returns a cookie that scripts cannot read and other sites cannot post with. Over https
// its name also keeps a neighbouring host from planting one.
func (v *pageView) newCookie(name, value string) *http.Cookie {
	cookie := &http.Cookie{Name: name, Value: value, Path: "/console", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if v.isHTTPS() {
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

// cookieValues reads a cookie that holds a query. What cannot be read of it is absent.
func (v *pageView) cookieValues(name string) url.Values {
	values, _ := url.ParseQuery(v.cookie(name))
	return values
}

// switchSession ends the browser's session, if it has one, and gives it another or none.
func (v *pageView) switchSession(token string) error {
	if v.cookie(sessionCookie) != "" {
		if err := v.client.Logout(v.r.Context()); err != nil && !schemas.IsProblem(err, schemas.CodeUnauthenticated) {
			return err
		}
	}
	http.SetCookie(v.w, v.newCookie(sessionCookie, token))
	for _, name := range []string{companyCookie, enrollmentCookie} {
		if v.cookie(name) != "" {
			http.SetCookie(v.w, v.newCookie(name, ""))
		}
	}
	v.client = v.client.As(token)
	return nil
}

// destination returns the parameter next, kept within the console.
func (v *pageView) destination(otherwise string) string { return within(v.Param("next"), otherwise) }

// within returns address if it is a page of the console, and the second argument if not.
func within(address, otherwise string) string {
	next, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(path.Clean(next.Path)+"/", home) {
		return otherwise
	}
	return (&url.URL{Path: path.Clean(next.Path), RawQuery: next.Query().Encode()}).String()
}

// returnToNext sends the browser to the page in the parameter next.
func returnToNext(v *pageView) error {
	v.next = v.destination(home)
	return nil
}

// withoutSpaces drops the spaces with which apps show a code, and mail breaks one.
func withoutSpaces(code string) string { return strings.Join(strings.Fields(code), "") }

func loginRequest(v *pageView, handle string) schemas.LoginRequest {
	return schemas.LoginRequest{
		Handle: handle, Password: v.field("password"), TOTPCode: withoutSpaces(v.field("totp_code")), AttemptID: idOf(v.field(attemptField)),
	}
}

func signIn(v *pageView) error {
	session, err := v.client.As("").Login(v.r.Context(), loginRequest(v, strings.TrimSpace(v.field("handle"))))
	if err != nil {
		return refusal(err, badSignIn)
	}
	if err := v.switchSession(session.SessionToken); err != nil {
		return err
	}
	return returnToNext(v)
}

func signOut(v *pageView) error {
	v.next = signInPath
	http.SetCookie(v.w, v.newCookie(demoCookie, ""))
	http.SetCookie(v.w, v.newCookie(formCookie, ""))
	return v.switchSession("")
}
