package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// post is a message as a page shows it. With controls it is a card.
type post struct {
	schemas.Message
	Text     string
	Controls []control
	// The header of a card. Nothing in it is the agent's wording.
	RunID                   schemas.ID
	Who, Capability, Expiry []term
	// Open is whether anyone can still answer.
	Open bool
	// Place names the channel, on a page that has several.
	Place string
}

// control is a component with its definition read, and with what the viewer may do with it.
type control struct {
	schemas.Component
	Button     schemas.ButtonDefinition
	Select     schemas.SelectDefinition
	Fields     schemas.FormDefinition
	Form       form
	Seen       int64
	UsedByName string
	WhyNot     string
	// Meaning is the approval that a button gives, where its label says anything else.
	Meaning string
}

// term is a condition on answering, and the controls that it is For unless that is all of them.
type term struct {
	Text string
	At   schemas.Time
	For  []string
}

// clicks returns the questions that decide how the controls of messages look.
func clicks(messages []schemas.Message) (questions []question) {
	for _, message := range messages {
		for _, component := range message.Components {
			if component.State == schemas.ComponentActive {
				questions = append(questions, clickOn(component))
			}
		}
	}
	return questions
}

func clickOn(c schemas.Component) question { return question{"interaction.create", "component", c.ID} }

// newCard prepares a message that has components. The run is the zero one if it is bound to none.
func (v *pageView) newCard(message schemas.Message, run schemas.Run, denied verdicts) (card post, err error) {
	card = post{Message: message, Text: message.ContentMD, RunID: message.Components[0].RunID}
	for _, component := range message.Components {
		c, err := v.newControl(component, denied[clickOn(component)])
		if err != nil {
			return card, err
		}
		c.Seen = message.Version
		card.Controls, card.Open = append(card.Controls, c), card.Open || c.State == schemas.ComponentActive
	}
	who := map[schemas.Restriction]string{
		schemas.RestrictedAny: "Anyone who may trigger the agent", schemas.RestrictedOwner: "An owner", schemas.RestrictedRunStarter: "An owner",
	}
	if !run.TriggeredBy.IsZero() {
		var starter string
		starter, err = v.Name(run.TriggeredBy)
		who[schemas.RestrictedRunStarter] = starter + ", who started the run, or an owner"
	}
	card.Who = terms(message, func(c schemas.Component) term { return term{Text: who[restrictionOf(c)]} })
	card.Capability = terms(message, func(c schemas.Component) term { return term{Text: cmp.Or(string(c.RequiredCapability), "None")} })
	card.Expiry = terms(message, func(c schemas.Component) term { return term{At: c.ExpiresAt} })
	return card, err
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

func (v *pageView) newControl(component schemas.Component, denial string) (c control, err error) {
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
		c.WhyNot = "This is " + string(c.State) + "."
	case denial == "component_restricted" && restrictionOf(component) == schemas.RestrictedOwner:
		c.WhyNot = "Only for owners."
	case denial != "":
		c.WhyNot = because(denial)
	}
	if !c.UsedBy.IsZero() {
		c.UsedByName, err = v.Name(c.UsedBy)
	}
	return c, err
}

// PicksOne reports whether a select takes exactly one option.
func (c control) PicksOne() bool { return *c.Select.MinValues == 1 && *c.Select.MaxValues == 1 }

// State changes when the post must be drawn anew. Until then a live page leaves it alone.
func (p post) State() string {
	state := []string{fmt.Sprint(p.Version)}
	for _, c := range p.Controls {
		state = append(state, c.WhyNot)
	}
	return strings.Join(state, "|")
}
