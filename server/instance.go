package server

import (
	"encoding/base64"

	"example.com/assent/schemas"
)

func getHealth(c *call) (schemas.Health, error) {
	return schemas.Health{Status: "ok"}, c.authorizeAtInstance()
}

// getReadiness is reached only if the chain could read the database.
func getReadiness(c *call) (schemas.Readiness, error) {
	select {
	case <-c.server.draining:
		return schemas.Readiness{}, schemas.NewProblem(schemas.CodeUnavailable, "this node is shutting down")
	default:
		return schemas.Readiness{Status: "ok", PolicyDigest: c.Rules.Digest()}, c.authorizeAtInstance()
	}
}

func getOpenAPI(c *call) (document, error) {
	return document{"application/yaml", schemas.OpenAPI}, c.authorizeAtInstance()
}

func getJWKS(c *call) (schemas.JWKS, error) { return c.jwks(), c.authorizeAtInstance() }

func rotateSigningKey(c *call, in schemas.KeyRotation) (none schemas.JWKS, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	if err := c.because(in.Reason); err != nil {
		return none, err
	}
	c.Details().Mode = string(in.Mode)
	err = c.RotateSigningKey(in.Mode)
	return c.jwks(), err
}

func (c *call) jwks() (set schemas.JWKS) {
	for _, key := range c.SigningKeys(c.Now) {
		set.Keys = append(set.Keys, schemas.JWK{
			Kty: "OKP", Crv: "Ed25519", Alg: "EdDSA", Use: "sig", Kid: key.ID.String(), X: base64.RawURLEncoding.EncodeToString(key.PublicKey),
		})
	}
	return set
}
