// Package issuertest stands for a company's sign-in, in tests and benchmarks.
package issuertest

import (
	"crypto"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// What an issuer's tokens name as their audience, and as their key.
const (
	Audience = "assent"
	KeyID    = "1"
)

// Issuer is an OpenID Connect provider on loopback.
type Issuer struct {
	*httptest.Server
	provider  atomic.Pointer[oidctest.Server]
	key       crypto.Signer
	algorithm string
	flows
}

// Start returns an issuer that offers one key and one algorithm.
func Start(key crypto.Signer, algorithm string) *Issuer {
	i := &Issuer{algorithm: algorithm}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { i.provider.Load().ServeHTTP(w, r) })
	mux.HandleFunc("/auth", i.authorize)
	mux.HandleFunc("POST /token", i.redeem)
	i.Server = httptest.NewServer(mux)
	i.ReplaceKey(key)
	return i
}

// ReplaceKey withdraws the issuer's key, and offers another.
func (i *Issuer) ReplaceKey(key crypto.Signer) {
	provider := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: KeyID, Algorithm: i.algorithm}},
		Algorithms: []string{i.algorithm},
	}
	provider.SetIssuer(i.URL)
	i.key = key
	i.provider.Store(provider)
}

// Token returns an ID token for subject.
func (i *Issuer) Token(subject string, expiresAt time.Time) string {
	claims := fmt.Sprintf(`{"iss": %q, "aud": %q, "sub": %q, "exp": %d}`, i.URL, Audience, subject, expiresAt.Unix())
	return oidctest.SignIDToken(i.key, KeyID, i.algorithm, claims)
}
