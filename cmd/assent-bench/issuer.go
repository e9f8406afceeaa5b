package main

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// issuer stands for a company's sign-in.
type issuer struct {
	*httptest.Server
	key *rsa.PrivateKey
}

func startIssuer() (*issuer, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	i := &issuer{httptest.NewServer(provider), key}
	provider.SetIssuer(i.URL)
	return i, nil
}

func (i *issuer) settings() []string {
	return []string{"ASSENT_AUTH_OIDC_ISSUER=" + i.URL, "ASSENT_AUTH_OIDC_AUDIENCE=assent"}
}

func (i *issuer) token(subject string) string {
	claims := fmt.Sprintf(`{"iss": %q, "aud": "assent", "sub": %q, "exp": %d}`, i.URL, subject, time.Now().Add(time.Hour).Unix())
	return oidctest.SignIDToken(i.key, "1", oidc.RS256, claims)
}
