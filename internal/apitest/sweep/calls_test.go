package sweep_test

import (
	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// notes pins a tool that no rule names, so each call of it waits for one approval.
var notes = engine.Folder{
	engine.ManifestFile: "extends: builtin\n",
	"tools/notes.json":  `{"tools":[{"name":"add","inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}}]}`,
}

const argument = "canary-argument"

func (s *stage) callTokenBody() schemas.CallTokenCreate {
	return schemas.CallTokenCreate{AgentID: s.pilot.ID, ChannelID: s.world["General"], Name: "Laptop", ExpiresAt: s.later()}
}

// caller has a token of its own, so that its calls meet no limit and no remembered approval.
func (s *stage) caller() *Actor {
	return s.With(s.secret(Must(s.alex.CreateCallToken(ctx, s.callTokenBody())).Token))
}

var callBody = schemas.CallCreate{Tool: "notes/add", Arguments: []byte(`{"text":"` + argument + `"}`), Note: argument}

func (s *stage) waitingCall() (*Actor, schemas.CallDecision) {
	caller := s.caller()
	return caller, Must(caller.CreateCall(ctx, callBody))
}

func answerBody(call schemas.CallDecision, choice schemas.CallChoice) schemas.CallAnswerCreate {
	return schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest, Comment: argument}
}

func (s *stage) callScenarios() map[string]func() request {
	return map[string]func() request{
		"createCallToken": func() request { return by(s.alex, s.world["General"]).with(s.callTokenBody()) },
		"createRunCallToken": func() request {
			run, token := s.queued()
			Must(s.pilot.StartRun(ctx, run, Using(token)))
			return by(s.pilot, run).with(schemas.TokenRenewal{InvocationToken: token})
		},
		"createCall": func() request { return by(s.caller()).with(callBody) },
		"listCalls":  func() request { return by(s.alex) },
		"getCall": func() request {
			caller, call := s.waitingCall()
			return by(caller, call.ID)
		},
		"answerCall": func() request {
			_, call := s.waitingCall()
			return by(s.alex, call.ID).with(answerBody(call, schemas.CallDeny))
		},
		"withdrawCall": func() request {
			caller, call := s.waitingCall()
			return by(caller, call.ID).with(struct{}{})
		},
		"reportCall": func() request {
			caller, call := s.waitingCall()
			Must(s.alex.AnswerCall(ctx, call.ID, answerBody(call, schemas.CallOnce)))
			s.secret(Must(caller.CreateCall(ctx, callBody)).Receipt)
			return by(caller, call.ID).with(schemas.CallResult{Outcome: schemas.CallSucceeded})
		},
		"listRememberedApprovals": func() request { return by(s.alex) },
		"revokeRememberedApproval": func() request {
			_, call := s.waitingCall()
			Must(s.alex.AnswerCall(ctx, call.ID, answerBody(call, schemas.CallSession)))
			kept := Must(s.alex.ListRememberedApprovals(ctx, client.Query("limit", "1000"))).Items
			return by(s.alex, kept[len(kept)-1].ID)
		},
	}
}
