package calls

import (
	"cmp"

	"github.com/golang-jwt/jwt/v5"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/signing"
)

// Receipt returns the signed proof that a stored call was allowed. For any other result it is empty.
func (r Result) Receipt(tx *store.Tx, dir *directory.View) (string, error) {
	c := r.released
	if c == nil {
		return "", nil
	}
	return signing.Sign(tx, dir, schemas.ReceiptType, schemas.ReceiptClaims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: signing.Issuer(tx.Settings), Subject: cmp.Or(c.RequesterID, c.AgentID).String(), ID: c.ID.String(),
			IssuedAt: jwt.NewNumericDate(tx.Now.Time), ExpiresAt: jwt.NewNumericDate(tx.Now.Add(tx.Settings.Calls.ReceiptTTL)),
		},
		CallID: c.ID, Tool: c.Tool, Digest: c.Digest, RequesterID: c.RequesterID, AgentID: c.AgentID, ChannelID: c.ChannelID, ApproverIDs: r.approvers,
	})
}
