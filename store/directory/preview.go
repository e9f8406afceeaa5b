package directory

import (
	"iter"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

const (
	// maxPreviewItems bounds the changes, and apart from them the hints, of one preview.
	maxPreviewItems = 1000
	// maxPreviewPairs bounds its work, which is people times places even if it finds nothing.
	maxPreviewPairs = 100_000
)

// pair is a principal at a place.
type pair struct{ Principal, Place schemas.ID }

// Preview says what creating grant would change.
func (v View) Preview(grant *Grant) schemas.GrantPreview {
	delta := v.withGrant(grant)
	if violation, broken := delta.violation(); broken {
		return schemas.GrantPreview{DenialReason: violation.Reason}
	}
	preview := schemas.GrantPreview{Allowed: true}
	budget := maxPreviewPairs
	pairs := func(principals, places []schemas.ID) iter.Seq[pair] {
		return func(yield func(pair) bool) {
			for i := range len(places) * len(principals) {
				if budget--; budget < 0 || !yield(pair{principals[i%len(principals)], places[i/len(principals)]}) {
					return
				}
			}
		}
	}
	grantees, places := v.Grantees(grant.SubjectID), v.Below(grant.TargetID)
	holdingIn := func(view View) func(pair) holding {
		return func(at pair) holding { return holding(HoldingOf(view.Standing(ServerCheck(at.Principal), at.Place))) }
	}
	shown := places
	if grant.TargetID == Instance {
		shown = append([]schemas.ID{Instance}, places...)
	}
	for change := range engine.Compare(pairs(grantees, shown), holdingIn(v), holdingIn(delta.After)) {
		if len(preview.Changes) == maxPreviewItems {
			preview.Truncated = true
			break
		}
		preview.Changes = append(preview.Changes, schemas.AccessChange{
			Principal: v.Principal(change.Question.Principal).PrincipalRef, Place: v.Target(change.Question.Place),
			Before: schemas.Holding(change.Before), After: schemas.Holding(change.After),
		})
	}

	hints := hinter{View: delta.After, given: map[hintKey]bool{}, readsMore: map[pair]bool{}}
	switch {
	case v.Is(grant.SubjectID, schemas.PrincipalAgent):
		for _, place := range v.OperatedBy(grant.SubjectID) {
			hints.inspect(pairs(v.Audience(place), []schemas.ID{place}), false)
		}
	case grant.Level == schemas.LevelTrigger:
		hints.inspect(pairs(grantees, places), true)
	}
	preview.Hints, preview.Truncated = hints.hints, preview.Truncated || budget < 0 || len(hints.hints) == maxPreviewItems
	return preview
}

type holding schemas.Holding

func (h holding) Equal(other holding) bool {
	return h.Level == other.Level && slices.Equal(h.Capabilities, other.Capabilities)
}

// hinter gives each kind of hint once per channel, naming the first person that it applies to.
type hinter struct {
	View
	hints     []schemas.PreviewHint
	given     map[hintKey]bool
	readsMore map[pair]bool // by person, with the agent in place of the place
}

type hintKey struct {
	code    string
	channel schemas.ID
}

func (h *hinter) inspect(pairs iter.Seq[pair], reportDenials bool) {
	for at := range pairs {
		if len(h.hints) == maxPreviewItems {
			return
		}
		if h.Channel(at.Place) == nil {
			continue
		}
		agent := h.OperatorOf(at.Place)
		decision := h.Decide(Question{Caller: ServerCheck(at.Principal), Action: "agent.invoke", Place: at.Place, Mentioned: true})
		switch {
		case !decision.Allowed && reportDenials:
			h.give(decision.Reason, at, agent, "trigger would not let this person set an agent to work in this channel")
		case decision.Allowed && h.agentReadsMore(agent, at.Principal):
			h.give("agent_reads_more", at, agent, "this person could trigger an agent that reads channels which they may not read")
		}
	}
}

func (h *hinter) give(code string, at pair, agent schemas.ID, detail string) {
	if key := (hintKey{code, at.Place}); !h.given[key] {
		h.given[key] = true
		h.hints = append(h.hints, schemas.PreviewHint{
			Code: code, ChannelID: at.Place, AgentID: agent, PrincipalID: at.Principal, Detail: detail,
		})
	}
}

func (h *hinter) agentReadsMore(agent, person schemas.ID) bool {
	more, known := h.readsMore[pair{person, agent}]
	if !known {
		reads := func(principal, channel schemas.ID) bool {
			return h.Decide(Question{Caller: ServerCheck(principal), Action: "message.read", Place: channel}).Allowed
		}
		more = slices.ContainsFunc(h.Reach(agent).Channels(), func(channel schemas.ID) bool {
			return !reads(person, channel) && reads(agent, channel)
		})
		h.readsMore[pair{person, agent}] = more
	}
	return more
}
