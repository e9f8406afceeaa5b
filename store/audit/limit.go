package audit

import (
	"time"

	"example.com/assent/internal/keyring"
	"example.com/assent/internal/quota"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// OpOverLimit marks the entry of denials that are counted without their resources and details.
const OpOverLimit = "over_limit"

// denialLimit keeps denials on ever new IDs from filling the disk, since the log is never pruned.
type denialLimit struct {
	window time.Duration
	// recent tells a new denial from a repeat, which makes no entry of its own.
	recent  *quota.Quota[string]
	entries *quota.Quota[denier]
}

// denier keeps the denials in channels apart, so that an actor cannot hide those by first asking for what does not exist.
type denier struct {
	actor     schemas.ID
	inChannel bool
}

func newDenialLimit(s settings.Audit) *denialLimit {
	return &denialLimit{s.DenyAggregateWindow, quota.New[string](1, s.DenyAggregateWindow), quota.New[denier](s.MaxDenialsPerHour, time.Hour)}
}

// admit returns the key under which a denial is counted, and for how long. Past its actor's limit, it
// first takes from the entry what could make it differ from the last.
func (l *denialLimit) admit(e *schemas.AuditEntry) (key string, window time.Duration) {
	who, now := denier{e.ActorID, !e.Details.ChannelID.IsZero()}, e.OccurredAt.Time
	if !l.entries.Left(who, now) {
		e.Resource.ID, e.Details = schemas.ID{}, schemas.AuditDetails{Op: OpOverLimit}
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
