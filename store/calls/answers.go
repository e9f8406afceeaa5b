package calls

import (
	"cmp"
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// answer is an answer with what is needed to decide it again.
type answer struct {
	schemas.CallAnswer
	StepUpMillis *int64 `json:"step_up_millis"`
}

// stands reports whether the answer counts as an approval now. Disabling a person, or replacing
// their credentials, voids it for good.
func (a answer) stands(dir *directory.View, c *Call) bool {
	return a.Choice != schemas.CallDeny && dir.Principal(a.PersonID).RevokedSince(a.CreatedAt).IsZero() &&
		c.Subject().stands(dir, a.PersonID, schemas.CallOnce, a.StepUpMillis)
}

// errNotWaiting is the refusal of an answer that comes too late.
var errNotWaiting = store.BadTransition.Refuse("", "the call no longer waits")

// Answer records a permitted answer to a locked call, and reports whether the person had not given it before.
func Answer(ctx context.Context, auth *authz.Authorizer, c *Call, person directory.Caller, in schemas.CallAnswerCreate) (added bool, err error) {
	tx, dir := auth.Tx, auth.Dir
	if _, live := c.token(dir); !live || c.StateAt(tx.Now) != schemas.CallWaiting {
		return false, errNotWaiting
	}
	if c.answered(dir, person.ID, in.Choice) {
		return false, nil
	}
	e, err := reopen(ctx, auth, c)
	if e == nil || err != nil {
		return false, cmp.Or(err, errNotWaiting)
	}
	given := answer{schemas.CallAnswer{PersonID: person.ID, Choice: in.Choice, Comment: in.Comment, CreatedAt: tx.Now}, person.StepUpMillis()}
	if remembers(in.Choice) {
		if !e.rememberable() {
			return false, store.Invalid.Refuse("/choice", "the rules do not let a remembered approval allow this call")
		}
		e.remember(c, given)
	}
	// It may take the place of the same answer that no longer counts. The audit has both.
	tx.Exec(`
		INSERT INTO call_answers VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (call_id, person_id, choice) DO UPDATE SET comment = $4, step_up_millis = $5, created_at = $6`,
		c.ID, given.PersonID, given.Choice, given.Comment, given.StepUpMillis, tx.Now)
	c.Given = append(slices.DeleteFunc(c.Given, func(earlier answer) bool { return earlier.is(person.ID, in.Choice) }), given)
	announce(tx, dir, c, schemas.EventCallAnswered)
	if in.Choice == schemas.CallDeny {
		end(tx, dir, c, schemas.CallDenied, ReasonDeniedByPerson)
		return true, nil
	}
	return true, e.review(ctx, c)
}

func (a answer) is(person schemas.ID, choice schemas.CallChoice) bool {
	return a.PersonID == person && a.Choice == choice
}

// answered reports whether a person has given this approval, and it still counts.
func (c *Call) answered(dir *directory.View, person schemas.ID, choice schemas.CallChoice) bool {
	return slices.ContainsFunc(c.Given, func(given answer) bool { return given.is(person, choice) && given.stands(dir, c) })
}

func remembers(choice schemas.CallChoice) bool {
	return choice == schemas.CallSession || choice == schemas.CallAlways
}

// Object returns a call as the API shows it to someone who may read it.
func (c *Call) Object(dir *directory.View, reader directory.Caller, baseURL string) schemas.Call {
	object := c.Call
	object.State, object.URL, object.Agent = c.StateAt(dir.Now), URL(baseURL, c.ID), dir.Principal(c.AgentID).PrincipalRef
	if requester := dir.Principal(c.RequesterID); requester != nil {
		object.Requester = &requester.PrincipalRef
	}
	for _, given := range c.Given {
		given.Person, given.Void = dir.Principal(given.PersonID).PrincipalRef, c.open() && !given.stands(dir, c)
		object.Answers = append(object.Answers, given.CallAnswer)
	}
	if _, live := c.token(dir); live && object.State == schemas.CallWaiting {
		object.Choices = slices.DeleteFunc([]schemas.CallChoice{schemas.CallOnce, schemas.CallSession, schemas.CallAlways, schemas.CallDeny},
			func(choice schemas.CallChoice) bool {
				if remembers(choice) && !c.Rememberable || c.answered(dir, reader.ID, choice) {
					return true
				}
				decision := dir.Decide(c.Subject().AnswerQuestion(reader, choice))
				return !decision.Allowed && decision.Outcome != engine.StepUpRequired
			})
	}
	return object
}
