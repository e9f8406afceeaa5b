package world

import (
	"iter"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// maxPreviewItems bounds the changes, and apart from them the hints, of one preview.
const maxPreviewItems = 1000

// Seat is a principal at a place.
type Seat struct{ Principal, Place schemas.ID }

// Seats yields each of principals at each of places.
func Seats(principals, places []schemas.ID) iter.Seq[Seat] {
	return func(yield func(Seat) bool) {
		for _, place := range places {
			for _, principal := range principals {
				if !yield(Seat{principal, place}) {
					return
				}
			}
		}
	}
}

// Preview says what creating grant would change.
func (v View) Preview(grant *Grant) schemas.GrantPreview {
	delta := v.WithGrant(grant)
	if violation, broken := delta.Violation(); broken {
		return schemas.GrantPreview{DenialReason: violation.Reason}
	}
	preview := schemas.GrantPreview{Allowed: true}
	grantees, places := sorted(v.Grantees(grant.SubjectID)), v.Below(grant.TargetID)
	holdingIn := func(view View) func(Seat) holding {
		return func(seat Seat) holding { return holding(HoldingOf(view.Standing(ServerCheck(seat.Principal), seat.Place))) }
	}
	shown := places
	if grant.TargetID == Instance {
		shown = append([]schemas.ID{Instance}, places...)
	}
	for change := range engine.Compare(Seats(grantees, shown), holdingIn(v), holdingIn(delta.After)) {
		if len(preview.Changes) == maxPreviewItems {
			preview.Truncated = true
			break
		}
		preview.Changes = append(preview.Changes, schemas.AccessChange{
			Principal: v.Principal(change.Question.Principal).PrincipalRef, Place: v.Target(change.Question.Place),
			Before: schemas.Holding(change.Before), After: schemas.Holding(change.After),
		})
	}

	hints := hinter{View: delta.After, given: map[hintKey]bool{}, readsMore: map[Seat]bool{}}
	switch {
	case v.Is(grant.SubjectID, schemas.PrincipalAgent):
		for _, place := range v.OperatedBy(grant.SubjectID) {
			hints.look(Seats(v.Audience(place), []schemas.ID{place}), false)
		}
	case grant.Level == schemas.LevelTrigger:
		hints.look(Seats(grantees, places), true)
	}
	preview.Hints = hints.hints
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
	readsMore map[Seat]bool // by person, with the agent in place of the place
}

type hintKey struct {
	code    string
	channel schemas.ID
}

func (h *hinter) look(seats iter.Seq[Seat], reportDenials bool) {
	for seat := range seats {
		if len(h.hints) == maxPreviewItems {
			return
		}
		if h.Channel(seat.Place) == nil {
			continue
		}
		agent := h.OperatorOf(seat.Place)
		decision := h.Decide(Question{Caller: ServerCheck(seat.Principal), Action: "agent.invoke", Place: seat.Place, Mentioned: true})
		switch {
		case !decision.Allowed && reportDenials:
			h.give(decision.Reason, seat, agent, "trigger would not let this person set an agent to work in this channel")
		case decision.Allowed && h.agentReadsMore(agent, seat.Principal):
			h.give("agent_reads_more", seat, agent, "this person could trigger an agent that reads channels which they may not read")
		}
	}
}

func (h *hinter) give(code string, seat Seat, agent schemas.ID, detail string) {
	if key := (hintKey{code, seat.Place}); !h.given[key] {
		h.given[key] = true
		h.hints = append(h.hints, schemas.PreviewHint{
			Code: code, ChannelID: seat.Place, AgentID: agent, PrincipalID: seat.Principal, Detail: detail,
		})
	}
}

func (h *hinter) agentReadsMore(agent, person schemas.ID) bool {
	more, known := h.readsMore[Seat{person, agent}]
	if !known {
		reads := func(principal, channel schemas.ID) bool {
			return h.Decide(Question{Caller: ServerCheck(principal), Action: "message.read", Place: channel}).Allowed
		}
		more = slices.ContainsFunc(h.Reach(agent).Channels(), func(channel schemas.ID) bool {
			return !reads(person, channel) && reads(agent, channel)
		})
		h.readsMore[Seat{person, agent}] = more
	}
	return more
}
