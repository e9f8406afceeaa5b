package schemas

import (
	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
)

// ReceiptType is the typ header of a call's receipt.
const ReceiptType = "call-receipt+jwt"

// ReceiptClaims is what a receipt says: that the call with this digest was allowed at IssuedAt. Its
// Subject is the requester, or the agent if that works for nobody, and its ID is the call's.
type ReceiptClaims struct {
	jwt.RegisteredClaims
	CallID      ID     `json:"call_id"`
	Tool        string `json:"tool"`
	Digest      string `json:"digest"`
	RequesterID ID     `json:"requester_id,omitzero"`
	AgentID     ID     `json:"agent_id"`
	ChannelID   ID     `json:"channel_id"`
	ApproverIDs []ID   `json:"approver_ids,omitempty"`
}

// decodePlain reads the usual call without the validator, which would cost more than deciding it.
// It reports false, and leaves c empty, for any body that needs a closer look.
func (c *CallCreate) decodePlain(body []byte) bool {
	const maxToolBytes = 512
	if json.Unmarshal(body, c, json.RejectUnknownMembers(true)) == nil && c.Tool != "" && len(c.Tool) <= maxToolBytes && isPlain(c.Tool) && c.Note == "" {
		return true
	}
	*c = CallCreate{}
	return false
}
