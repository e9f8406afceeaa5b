package schemas

import (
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

// Choice returns a button's value if it is one of an approval card's four, and otherwise "". Unlike
// any other value it is not free text, and so may go into audit entries and tokens.
func (c Component) Choice() string {
	switch value := c.ButtonValue(); value {
	case ChoiceOnce, ChoiceSession, ChoiceAlways, ChoiceDeny:
		return value
	default:
		return ""
	}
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
