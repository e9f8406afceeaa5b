package schemas

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The values of an approval card's buttons.
const (
	ChoiceOnce    = "once"
	ChoiceSession = "session"
	ChoiceAlways  = "always"
	ChoiceDeny    = "deny"
)

// ApprovalButtons returns the four buttons of an approval card. Each one's custom ID is its value.
func ApprovalButtons() []ComponentCreate {
	button := func(value, label string, style ButtonStyle, needs Capability, who Restriction) ComponentCreate {
		return ComponentCreate{
			CustomID:           value,
			Type:               ComponentButton,
			Definition:         jsontext.Value(`{"label":"` + label + `","style":"` + string(style) + `","value":"` + value + `"}`),
			RequiredCapability: needs,
			RestrictedTo:       who,
		}
	}
	return []ComponentCreate{
		button(ChoiceOnce, "Allow once", StylePrimary, CapabilityApproveActions, RestrictedRunStarter),
		button(ChoiceSession, "Allow for this session", StyleSecondary, CapabilityApproveActions, RestrictedRunStarter),
		button(ChoiceAlways, "Always allow", StyleSecondary, CapabilityApproveActions, RestrictedOwner),
		button(ChoiceDeny, "Deny", StyleDanger, "", RestrictedRunStarter),
	}
}

// ButtonValue returns the value of a button, and "" for any other component.
func (c Component) ButtonValue() string {
	var button ButtonDefinition
	if c.Type != ComponentButton || json.Unmarshal(c.Definition, &button) != nil {
		return ""
	}
	return button.Value
}

// Approves reports whether choice is one of the three ways to allow.
func Approves(choice string) bool {
	return choice == ChoiceOnce || choice == ChoiceSession || choice == ChoiceAlways
}

// Choice returns what a click on the component counts as, or "". Unlike any other value it is not
// free text, and so may go into audit entries and tokens. A button approves only if it requires
// approve_actions, since that is how the rules know an approval.
func (c Component) Choice() string {
	value := c.ButtonValue()
	if value == ChoiceDeny || Approves(value) && c.RequiredCapability == CapabilityApproveActions {
		return value
	}
	return ""
}

// IsApproval reports whether the message is a card with a component that requires approve_actions.
func (m Message) IsApproval() bool {
	return slices.ContainsFunc(m.Components, func(c Component) bool { return c.RequiredCapability == CapabilityApproveActions })
}

// CardDigest returns the SHA-256, in hex, of what a card shows. Audit entries hold it, so its input
// can never change: the canonical JSON (RFC 8785) of the card's ID, text and definitions.
func (m Message) CardDigest() string {
	shown := struct {
		ID          ID               `json:"id"`
		ContentMD   string           `json:"content_md"`
		Definitions []jsontext.Value `json:"definitions"`
	}{ID: m.ID, ContentMD: m.ContentMD}
	for _, c := range m.Components {
		shown.Definitions = append(shown.Definitions, c.Definition)
	}
	encoded, _ := json.Marshal(shown) // all of it was decoded from JSON
	sum := sha256.Sum256(canonical(encoded))
	return hex.EncodeToString(sum[:])
}

// StateAt returns the state at now, which is expired from ExpiresAt on even if no job has stored that yet.
func (c Component) StateAt(now Time) ComponentState {
	if c.State == ComponentActive && c.ExpiresAt.Reached(now) {
		return ComponentExpired
	}
	return c.State
}

// CanBecome reports whether the card's agent may ask for state. The state that the component has at
// now is always allowed. card holds the components of the same message.
func (c Component) CanBecome(state ComponentState, card []Component, now Time) bool {
	switch current := c.StateAt(now); {
	case current == ComponentActive && state == ComponentDisabled:
		return true
	case current == ComponentDisabled && state == ComponentActive:
		// A card that was decided must not be decided a second time.
		decided := c.SingleUse && slices.ContainsFunc(card, func(other Component) bool {
			return other.SingleUse && other.State == ComponentUsed
		})
		return !decided && !c.ExpiresAt.Reached(now)
	default:
		return current == state
	}
}
