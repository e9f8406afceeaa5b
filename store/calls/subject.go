package calls

import (
	"iter"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/directory"
)

// Subject is what the rules see of a call or a remembered approval when someone wants to read, answer or end it.
type Subject struct {
	Tool                                     string
	RequesterID, AgentID, ChannelID, TokenID schemas.ID
	Thread                                   *schemas.Thread
}

// Subject returns the call as the subject of a question.
func (c *Call) Subject() Subject {
	return Subject{c.Tool, c.RequesterID, c.AgentID, c.ChannelID, c.TokenID, c.Thread}
}

// AnswerQuestion asks whether caller may give this answer.
func (s Subject) AnswerQuestion(caller directory.Caller, choice schemas.CallChoice) directory.Question {
	return directory.Question{
		Caller: caller, Action: "call.answer", Place: s.ChannelID, Thread: s.Thread, Agent: s.AgentID, Mentioned: true,
		Call: &directory.Call{Tool: s.Tool, RequesterID: s.RequesterID, Choice: choice},
	}
}

// Question asks whether caller may do any other action to the subject.
func (s Subject) Question(dir *directory.View, caller directory.Caller, action string) directory.Question {
	return directory.Question{Caller: caller, Action: action, Call: &directory.Call{
		Tool: s.Tool, RequesterID: s.RequesterID,
		Own:        !s.TokenID.IsZero() && s.TokenID == caller.CredentialID,
		Answerable: dir.Allows(s.AnswerQuestion(caller.InConsole(), schemas.CallDeny)),
	}}
}

// stands reports whether a person's earlier approval still counts: they must be allowed to give it now.
func (s Subject) stands(dir *directory.View, person schemas.ID, choice schemas.CallChoice, stepUpMillis *int64) bool {
	q := s.AnswerQuestion(directory.EarlierCaller(person, engine.ViaSession, stepUpMillis), choice)
	q.Stage = engine.StageDeliver
	return dir.Allows(q)
}

// Approvers yields the people who could approve the subject in a freshly confirmed session.
func (s Subject) Approvers(dir *directory.View) iter.Seq[schemas.ID] {
	return func(yield func(schemas.ID) bool) {
		fresh := new(int64)
		for _, person := range dir.Audience(s.ChannelID) {
			if s.stands(dir, person, schemas.CallOnce, fresh) && !yield(person) {
				return
			}
		}
	}
}
