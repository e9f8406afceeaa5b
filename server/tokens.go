package server

import (
	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func createToken(c *call, in schemas.TokenCreate) (none schemas.Token, err error) {
	if err := c.authorizeOnHolder(); err != nil {
		return none, err
	}
	if err := c.inFuture(in.ExpiresAt); err != nil {
		return none, err
	}
	token := c.CreateToken(c.id(), in)
	c.concerns(kindToken, token.ID)
	*c.Details() = schemas.AuditDetails{TokenID: token.ID, SubjectID: token.PrincipalID, ExpiresAt: token.ExpiresAt}
	return token, nil
}

func listTokens(c *call) (none schemas.TokenList, err error) {
	if err := c.authorizeOnHolder(); err != nil {
		return none, err
	}
	return listing[schemas.ID, schemas.Token, schemas.Token]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.Token, error) { return c.Tokens(c.id(), span) },
		key:   func(token schemas.Token) schemas.ID { return token.ID },
		show:  asIs[schemas.Token],
	}.page(c)
}

func (c *call) authorizeOnHolder() error {
	c.concerns("principal", c.id())
	return c.authorizeIf(c.Principal(c.id()) != nil, world.Question{About: c.id()})
}

func revokeToken(c *call) (nothing, error) {
	var holder schemas.ID
	if credential := c.Credential(c.id()); credential != nil && credential.Kind == engine.ViaToken {
		holder = credential.PrincipalID
	}
	c.concerns(kindToken, c.id())
	if err := c.authorizeIf(!holder.IsZero(), world.Question{About: holder}); err != nil {
		return nothing{}, err
	}
	*c.Details() = schemas.AuditDetails{TokenID: c.id(), SubjectID: holder}
	c.RevokeCredential(c.id())
	return nothing{}, nil
}
