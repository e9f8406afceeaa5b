package instanceapi

import (
	"context"
	"encoding/base64"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/signing"
)

func getHealth(_ context.Context, r *api.Request) (schemas.Health, error) {
	return schemas.Health{Status: "ok"}, r.AuthorizeAtInstance()
}

// getReadiness is reached only if the chain could read the database.
func getReadiness(ctx context.Context, r *api.Request) (schemas.Readiness, error) {
	if r.Draining() {
		return schemas.Readiness{}, schemas.NewProblem(schemas.CodeUnavailable, "this node is shutting down")
	}
	if err := r.Store.DB.CheckWritable(ctx); err != nil {
		return schemas.Readiness{}, err
	}
	return schemas.Readiness{Status: "ok", PolicyDigest: r.Dir.Rules.Digest()}, r.AuthorizeAtInstance()
}

func getOpenAPI(_ context.Context, r *api.Request) (api.Document, error) {
	return api.Document{ContentType: "application/yaml", Body: schemas.OpenAPI}, r.AuthorizeAtInstance()
}

func getJWKS(_ context.Context, r *api.Request) (schemas.JWKS, error) {
	return jwks(r), r.AuthorizeAtInstance()
}

func rotateSigningKey(ctx context.Context, r *api.Request, in schemas.KeyRotation) (none schemas.JWKS, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	if err := r.CheckReason(in.Reason); err != nil {
		return none, err
	}
	r.Authz.Details().Mode = string(in.Mode)
	signing.Rotate(r.Change, in.Mode)
	err = r.Change.Apply(ctx)
	return jwks(r), err
}

func jwks(r *api.Request) (set schemas.JWKS) {
	for _, key := range r.Dir.SigningKeys(r.Tx.Now) {
		set.Keys = append(set.Keys, schemas.JWK{
			Kty: "OKP", Crv: "Ed25519", Alg: "EdDSA", Use: "sig", Kid: key.ID.String(), X: base64.RawURLEncoding.EncodeToString(key.PublicKey),
		})
	}
	return set
}
