package console

import (
	"slices"

	"example.com/assent/schemas"
)

// toolCall is a call as a page shows it. Only its note is the agent's wording.
type toolCall struct {
	schemas.Call
	Input   *argument
	Place   string
	Form    form
	Buttons []callButton
	// WhyNot says why the viewer cannot allow a call that waits.
	WhyNot  string
	Refusal *schemas.Problem
}

type callButton struct {
	Choice       schemas.CallChoice
	Label, Style string
	Disabled     bool
}

var callButtons = []callButton{
	{Choice: schemas.CallOnce, Label: "Allow once", Style: "primary"},
	{Choice: schemas.CallSession, Label: "Allow this tool for this session"},
	{Choice: schemas.CallAlways, Label: "Always allow this tool"},
	{Choice: schemas.CallDeny, Label: "Deny", Style: "danger"},
}

func newCall(v *pageView, call schemas.Call) (_ *toolCall, err error) {
	c := &toolCall{Call: call, Form: v.Form(call.ID.String()), Refusal: v.Refusal(call.ID.String())}
	if len(call.Choices) == 0 {
		c.Form.values = nil // a comment that was not sent must not pass for part of the answer
	}
	for _, button := range callButtons {
		button.Disabled = !slices.Contains(call.Choices, button.Choice)
		// A button that the viewer has used keeps its place.
		if !button.Disabled || button.Choice == schemas.CallOnce || button.Choice == schemas.CallDeny || hasGiven(v, call, button.Choice) {
			c.Buttons = append(c.Buttons, button)
		}
	}
	if c.Open() && c.Buttons[0].Disabled && !hasGiven(v, call, schemas.CallOnce) {
		c.WhyNot = "You may not approve this call."
	}
	if c.Input, err = argumentsOf(call); err != nil {
		return nil, err
	}
	c.Place, err = channelName(v, call.ChannelID)
	return c, err
}

// hasGiven reports whether the viewer has answered a call that way, and that still counts.
func hasGiven(v *pageView, call schemas.Call, choice schemas.CallChoice) bool {
	return slices.ContainsFunc(call.Answers, func(a schemas.CallAnswer) bool {
		return a.PersonID == v.Me.ID && a.Choice == choice && !a.Void
	})
}

// Open reports whether the call still waits for answers.
func (c *toolCall) Open() bool { return c.State == schemas.CallWaiting }

// Revision changes when the call must be drawn anew.
func (c *toolCall) Revision() (string, error) {
	return revision(c.State, c.Outcome, c.Needs, c.Answers, c.Choices, c.Unapprovable, c.ExpiresAt)
}

// answerCall answers the call whose ID is in the field named form.
func answerCall(v *pageView) error {
	id, choice := idOf(v.field("form")), schemas.CallChoice(v.field("choice"))
	_, err := v.client.AnswerCall(v.r.Context(), id, schemas.CallAnswerCreate{Choice: choice, Digest: v.field("digest"), Comment: v.field("comment")})
	if !schemas.IsProblem(err, schemas.CodeInvalidStateTransition) {
		return err
	}
	if call, err := v.client.GetCall(v.r.Context(), id); err == nil && hasGiven(v, call, choice) {
		return nil // the second half of a double click
	}
	return tooLate()
}
