package audit

import (
	"time"

	"example.com/assent/internal/keyring"
	"example.com/assent/internal/quota"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// OpOverLimit marks the entry of denials that are counted together, without most of their details.
const OpOverLimit = "over_limit"

// denialLimit keeps denials on ever new IDs from filling the disk, since the log is never pruned.
type denialLimit struct {
	window time.Duration
	// recent tells a new denial from a repeat, which makes no entry of its own.
	recent  *quota.Quota[string]
	entries *quota.Quota[denier]
}

// denier is the key of the limit that a denial counts against. Denials in channels are counted separately, so that an
// actor cannot hide them by first asking for things that do not exist. So are those of each agent that calls in a
// person's name.
type denier struct {
	actor, agent schemas.ID
	inChannel    bool
}

func newDenialLimit(s settings.Audit) *denialLimit {
	return &denialLimit{s.DenyAggregateWindow, quota.New[string](1, s.DenyAggregateWindow), quota.New[denier](s.MaxDenialsPerHour, time.Hour)}
}

// admit returns the key under which a denial is counted, and for how long. Once the actor is past their limit,
// it first clears the fields that they could vary endlessly, such as the resource's ID.
func (l *denialLimit) admit(e *schemas.AuditEntry) (key string, window time.Duration) {
	who, now := denier{e.ActorID, e.Details.AgentID, !e.Details.ChannelID.IsZero()}, e.OccurredAt.Time
	if !l.entries.Left(who, now) {
		// Without an actor, the resource is the account that someone tried to sign in to, which exists.
		if !e.ActorID.IsZero() {
			e.Resource.ID = schemas.ID{}
		}
		e.Details = schemas.AuditDetails{Op: OpOverLimit, AgentID: e.Details.AgentID, Tool: e.Details.Tool}
		return keyOf(e), max(l.window, time.Hour)
	}
	if key = keyOf(e); l.recent.Take(key, 1, now) {
		l.entries.Take(who, 1, now)
	}
	return key, l.window
}

func keyOf(e *schemas.AuditEntry) string {
	return keyring.Digest(string(store.JSON([]any{e.ActorID, e.Action, e.Resource, e.DenyReason, e.Details})))
}
