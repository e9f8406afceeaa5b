// Package issuertest stands for a company's sign-in, in tests and benchmarks.
package issuertest

import (
	"crypto"
	"fmt"
	"net/http/httptest"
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
	key       crypto.Signer
	algorithm string
}

// Start returns an issuer that offers one key and one algorithm.
func Start(key crypto.Signer, algorithm string) *Issuer {
	provider := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: KeyID, Algorithm: algorithm}},
		Algorithms: []string{algorithm},
	}
	i := &Issuer{httptest.NewServer(provider), key, algorithm}
	provider.SetIssuer(i.URL)
	return i
}

// Token returns an ID token for subject.
func (i *Issuer) Token(subject string, expiresAt time.Time) string {
	claims := fmt.Sprintf(`{"iss": %q, "aud": %q, "sub": %q, "exp": %d}`, i.URL, Audience, subject, expiresAt.Unix())
	return oidctest.SignIDToken(i.key, KeyID, i.algorithm, claims)
}
