package calls

import (
	"time"

	"example.com/assent/internal/quota"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Quota bounds the bytes of the calls that are stored in a day. It is not a token's, since a person
// can make more of those, and not the person's alone, since one agent must not stop their others.
type Quota = quota.Quota[workingPair]

type workingPair struct{ principal, agent schemas.ID }

// NewQuota returns a quota of calls.max_stored_bytes_per_day.
func NewQuota(s settings.Calls) *Quota {
	return quota.New[workingPair](s.MaxStoredBytesPerDay, 24*time.Hour)
}

// rowBytes is about what a call takes without its text, with its event and its audit entry.
const rowBytes = 2 << 10

// hasRoom counts a new call against the quota, unless that is used up.
func (e *evaluation) hasRoom(c *Call, q *Quota) bool {
	size := rowBytes + len(c.Arguments) + len(c.EffectiveArguments) + len(c.Note)
	return q.Take(workingPair{e.token.PrincipalID, e.token.CallScope.AgentID}, size, e.auth.Tx.Now.Time)
}
