package apitest

import (
	"context"

	. "github.com/onsi/ginkgo/v2"

	"example.com/assent/schemas"
)

// CallToken has a person issue a call token for an agent in a channel, and returns whoever holds it.
func (s *Site) CallToken(person *Actor, agent, channel string) *Actor {
	GinkgoHelper()
	token := Must(person.CreateCallToken(context.Background(), schemas.CallTokenCreate{AgentID: s.ID(agent), ChannelID: s.ID(channel), Name: "Test"}))
	return s.With(token.Token)
}

// Call makes a tool call with the actor's call token.
func (a *Actor) Call(tool, arguments string) schemas.CallDecision {
	GinkgoHelper()
	return Must(a.CreateCall(context.Background(), schemas.CallCreate{Tool: tool, Arguments: []byte(arguments)}))
}

// Answer answers a call that waits.
func (a *Actor) Answer(call schemas.CallDecision, choice schemas.CallChoice) (schemas.Call, error) {
	return a.AnswerCall(context.Background(), call.ID, schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest})
}
