package issuertest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

// ClientSecret is the secret of the client [Audience].
const ClientSecret = "the secret of the test client"

// flows is the authorization code flow. Like a real issuer it remembers who has signed in and when,
// and shows its form again only for max_age.
type flows struct {
	// Now is the issuer's clock, and Edit changes the claims of the ID tokens that follow. Both may be nil.
	Now  func() time.Time
	Edit func(jwt.MapClaims)

	mu       sync.Mutex
	subject  string
	authTime time.Time
	requests map[string]url.Values // by code
}

func (f *flows) now() time.Time {
	if f.Now == nil {
		return time.Now()
	}
	return f.Now()
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	request := r.URL.Query()
	answer := url.Values{"state": {request.Get("state")}}
	switch login := r.PostFormValue("login"); {
	case r.Method == http.MethodPost && login == "":
		answer.Set("error", "access_denied")
	case login != "":
		i.subject, i.authTime = login, i.now()
	case i.subject == "" || request.Has("max_age"):
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, `<form method="post"><input name="login"><input name="password"><button type="submit">Sign in</button></form>`)
		return
	}
	if !answer.Has("error") {
		if i.requests == nil {
			i.requests = map[string]url.Values{}
		}
		answer.Set("code", rand.Text())
		i.requests[answer.Get("code")] = request
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+answer.Encode(), http.StatusSeeOther)
}

func (i *Issuer) redeem(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if client, secret, _ := r.BasicAuth(); client != Audience || secret != url.QueryEscape(ClientSecret) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error": "invalid_client"}`)
		return
	}
	request := i.requests[r.PostFormValue("code")]
	delete(i.requests, r.PostFormValue("code"))
	if request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) ||
		request.Get("redirect_uri") != r.PostFormValue("redirect_uri") {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant"}`)
		return
	}
	claims := jwt.MapClaims{
		"iss": i.URL, "aud": Audience, "sub": i.subject, "nonce": request.Get("nonce"),
		"iat": i.now().Unix(), "exp": i.now().Add(time.Hour).Unix(),
	}
	if request.Has("max_age") {
		claims["auth_time"] = i.authTime.Unix()
	}
	if i.Edit != nil {
		i.Edit(claims)
	}
	token := jwt.NewWithClaims(jwt.GetSigningMethod(i.algorithm), claims)
	token.Header["kid"] = KeyID
	signed, err := token.SignedString(i.key)
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	fmt.Fprintf(w, `{"access_token": "unused", "token_type": "Bearer", "id_token": %q}`, signed)
}
