package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// card is a card as a page shows it. Its text and the definitions of its controls are the agent's wording.
type card struct {
	schemas.Card
	Place                   string
	Controls                []control
	Who, Capability, Expiry []term
	// Open is whether anyone can still answer, and Until when that ends.
	Open    bool
	Until   schemas.Time
	Refusal *schemas.Problem
}

// control is a component with its definition read, and with what the viewer may do with it.
type control struct {
	schemas.Component
	Button schemas.ButtonDefinition
	Select schemas.SelectDefinition
	Fields schemas.FormDefinition
	Form   form
	Seen   int64
	WhyNot string
	// Meaning is the approval that a button gives, where its label says anything else.
	Meaning string
}

// term is a condition on answering, and the controls that it is For unless that is all of them.
type term struct {
	Text string
	At   schemas.Time
	For  []string
}

// clicks returns the questions that decide how the controls of cards look.
func clicks(cards []schemas.Card) (questions []question) {
	for _, c := range cards {
		for _, component := range c.Message.Components {
			if component.State == schemas.ComponentActive {
				questions = append(questions, clickOn(component))
			}
		}
	}
	return questions
}

func clickOn(c schemas.Component) question { return question{"interaction.create", "component", c.ID} }

var needed = map[schemas.Capability]string{"": "No further right", schemas.CapabilityApproveActions: "The right to approve actions"}

func newCard(v *pageView, found schemas.Card, denied verdicts) (_ *card, err error) {
	c, message := &card{Card: found}, found.Message
	for _, component := range message.Components {
		shown, err := newControl(v, component, denied[clickOn(component)])
		if err != nil {
			return nil, err
		}
		shown.Seen = message.Version
		c.Controls, c.Refusal = append(c.Controls, shown), cmp.Or(c.Refusal, v.Refusal(shown.Form.Key))
		if component.State == schemas.ComponentActive && component.ExpiresAt.After(c.Until.Time) {
			c.Open, c.Until = true, component.ExpiresAt
		}
	}
	who := map[schemas.Restriction]string{
		schemas.RestrictedAny: "Anyone who may trigger the agent", schemas.RestrictedOwner: "An owner", schemas.RestrictedRunStarter: "An owner",
	}
	if c.Starter != nil {
		who[schemas.RestrictedRunStarter] = c.Starter.DisplayName + ", who started the run, or an owner"
	}
	c.Who = terms(message, func(c schemas.Component) term { return term{Text: who[restrictionOf(c)]} })
	c.Capability = terms(message, func(c schemas.Component) term {
		return term{Text: cmp.Or(needed[c.RequiredCapability], "The right to "+string(c.RequiredCapability))}
	})
	c.Expiry = terms(message, func(c schemas.Component) term { return term{At: c.ExpiresAt} })
	if c.Message.ContentMD, err = v.WithNames(message.ContentMD); err != nil {
		return nil, err
	}
	c.Place, err = channelName(v, c.ChannelID)
	return c, err
}

// restrictionOf takes into account that "Always allow" is for owners, whatever its button says.
func restrictionOf(c schemas.Component) schemas.Restriction {
	if c.Choice() == schemas.ChoiceAlways {
		return schemas.RestrictedOwner
	}
	return c.RestrictedTo
}

func terms(card schemas.Message, of func(schemas.Component) term) (found []term) {
	for n, component := range card.Components {
		t := of(component)
		i := slices.IndexFunc(found, func(other term) bool { return other.Text == t.Text && other.At.Equal(t.At.Time) })
		if i < 0 {
			i, found = len(found), append(found, t)
		}
		found[i].For = append(found[i].For, cmp.Or(component.Choice(), fmt.Sprintf("control %d", n+1)))
	}
	if len(found) == 1 {
		found[0].For = nil
	}
	return found
}

func newControl(v *pageView, component schemas.Component, reason string) (c control, err error) {
	c = control{Component: component, Form: v.Form(component.ID.String())}
	definition := map[schemas.ComponentType]any{schemas.ComponentButton: &c.Button, schemas.ComponentSelect: &c.Select, schemas.ComponentForm: &c.Fields}
	if json.Unmarshal(c.Definition, definition[c.Type]) != nil {
		return c, fmt.Errorf("component %s has a definition that cannot be read", c.ID) // the cause would quote it
	}
	for _, usual := range schemas.ApprovalButtons() {
		var button schemas.ButtonDefinition
		if usual.CustomID == c.Choice() && json.Unmarshal(usual.Definition, &button) == nil && button.Label != c.Button.Label {
			c.Meaning = button.Label
		}
	}
	switch {
	case c.State != schemas.ComponentActive:
		c.WhyNot = because("component_inactive")
		c.Form.values = nil // what was not sent must not pass for the answer that was
	case reason == "component_restricted" && restrictionOf(component) == schemas.RestrictedOwner:
		c.WhyNot = "Only for owners."
	case reason != "":
		c.WhyNot = because(reason)
	}
	return c, nil
}

// PicksOne reports whether a select takes exactly one option.
func (c control) PicksOne() bool { return *c.Select.MinValues == 1 && *c.Select.MaxValues == 1 }

// Count says how many options a select takes.
func (c control) Count() string {
	if *c.Select.MinValues == *c.Select.MaxValues {
		return fmt.Sprint(*c.Select.MaxValues)
	}
	return fmt.Sprintf("%d to %d", *c.Select.MinValues, *c.Select.MaxValues)
}

// Control returns the control that an answer was given with.
func (c *card) Control(answer schemas.CardAnswer) control {
	return c.Controls[slices.IndexFunc(c.Controls, func(other control) bool { return other.ID == answer.ComponentID })]
}

// Closure says in a word and a sentence why a card is no longer open.
func (c *card) Closure() (closure struct{ Word, Why string }) {
	has := func(state schemas.ComponentState) bool {
		return slices.ContainsFunc(c.Controls, func(other control) bool { return other.State == state })
	}
	switch {
	case !c.Message.DeletedAt.IsZero():
		closure.Word, closure.Why = "Deleted", "This card was deleted."
	case has(schemas.ComponentUsed):
		closure.Word = "Closed"
	case has(schemas.ComponentExpired):
		closure.Word, closure.Why = "Expired", "Its time ran out."
	case c.Run != nil && (c.Run.State == schemas.RunCancelled || !c.Run.CancelRequestedAt.IsZero()):
		closure.Word, closure.Why = "Cancelled", "Its run was cancelled."
	case c.Run != nil && !c.Run.EndedAt.IsZero():
		closure.Word, closure.Why = "Closed", "Its run has ended."
	default:
		closure.Word, closure.Why = "Closed", "The agent took it back, or someone replied with a message."
	}
	return closure
}

// Revision changes when the card must be drawn anew.
func (c *card) Revision() (string, error) {
	var whyNot []string
	for _, shown := range c.Controls {
		whyNot = append(whyNot, shown.WhyNot)
	}
	return revision(c.Message.Version, c.Answers, c.Open, c.Closure(), whyNot)
}
