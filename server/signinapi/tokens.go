package signinapi

import (
	"cmp"
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

func createToken(ctx context.Context, r *api.Request, in schemas.TokenCreate) (none schemas.Token, err error) {
	count, err := signin.CountTokens(ctx, r.Tx, r.ID())
	if err != nil {
		return none, err
	}
	if err := authorizeOnHolder(r); err != nil {
		return none, err
	}
	if err := cmp.Or(r.CheckExpiry(in.ExpiresAt), count.CheckRoom(r.Settings.Auth.MaxTokens)); err != nil {
		return none, err
	}
	if in.ExpiresAt.IsZero() && r.Dir.Is(r.ID(), schemas.PrincipalUser) {
		in.ExpiresAt = r.Tx.Now.Plus(r.Settings.Auth.PersonalTokenTTL)
	}
	token := signin.CreateToken(r.Change, r.ID(), in)
	r.AuditAs(api.KindToken, token.ID)
	*r.Authz.Details() = signin.TokenDetails(token)
	return token, nil
}

func listTokens(ctx context.Context, r *api.Request) (none schemas.TokenList, err error) {
	if err := authorizeOnHolder(r); err != nil {
		return none, err
	}
	return api.Rows(ctx, r, signin.ListTokens, r.ID(), func(token schemas.Token) schemas.ID { return token.ID }).Page(r)
}

func authorizeOnHolder(r *api.Request) error {
	r.AuditAs("principal", r.ID())
	return r.AuthorizeIf(r.Dir.Principal(r.ID()) != nil, directory.Question{About: r.ID()})
}

func revokeToken(_ context.Context, r *api.Request) (api.Nothing, error) {
	var holder schemas.ID
	if credential := r.Dir.Credential(r.ID()); credential != nil && (credential.Kind == engine.ViaToken || credential.CallScope != nil) {
		holder = credential.PrincipalID
	}
	r.AuditAs(api.KindToken, r.ID())
	if err := r.AuthorizeIf(!holder.IsZero(), directory.Question{About: holder}); err != nil {
		return api.Nothing{}, err
	}
	*r.Authz.Details() = schemas.AuditDetails{TokenID: r.ID(), SubjectID: holder}
	signin.RevokeCredential(r.Change, r.ID())
	return api.Nothing{}, nil
}
