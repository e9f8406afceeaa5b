package calls

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// evaluation is one call with everything that its decision rests on, as of now.
type evaluation struct {
	auth   *authz.Authorizer
	token  Token
	tool   string
	parsed *engine.ToolCall
	// These are filled by the reads that queueFacts adds.
	totals     []engine.Amount
	remembered []remembered
}

func newEvaluation(auth *authz.Authorizer, token Token, tool string, arguments []byte) *evaluation {
	limits := engine.CallLimits{MaxBytes: auth.Tx.Settings.Calls.MaxArgumentBytes, MaxDepth: auth.Tx.Settings.HTTP.MaxJSONDepth}
	return &evaluation{auth: auth, token: token, tool: tool, parsed: auth.Dir.Rules.ParseCall(tool, arguments, limits)}
}

func (e *evaluation) queueFacts() {
	if e.parsed.Invalid == nil {
		e.queueTotals()
		e.queueRemembered()
	}
}

func (e *evaluation) decide(approvals engine.Approvals) engine.Decision {
	return e.auth.Dir.DecideCall(e.token.question(approvals), e.parsed, e.totals)
}

// enforce is decide for the decision that the caller gets.
func (e *evaluation) enforce(approvals engine.Approvals, decision engine.Decision) {
	e.auth.ObserveCall(e.token.question(approvals), &authz.Call{Name: e.tool, Parsed: e.parsed, Totals: e.totals}, decision)
}

// newCall returns the call as it would be stored.
func (e *evaluation) newCall(note string) *Call {
	scope := e.token.CallScope
	c := &Call{Thread: e.token.Thread, Call: schemas.Call{
		TokenID: e.token.ID, RequesterID: e.token.requester(), AgentID: scope.AgentID, ChannelID: scope.ChannelID, RunID: scope.RunID,
		Digest: e.parsed.Digest, Arguments: e.parsed.Arguments, EffectiveArguments: e.effectiveArguments(), Note: note, CreatedAt: e.auth.Tx.Now,
	}}
	// The name of a tool that is not pinned is the caller's own text, which must stay out of the audit.
	if tool := e.parsed.Tool; tool != nil {
		c.Tool, c.Description = tool.Name, tool.Description
	}
	if c.Thread != nil {
		c.ThreadID = c.Thread.ID
	}
	return c
}

func (e *evaluation) effectiveArguments() jsontext.Value {
	if effective := e.parsed.WithDefaults(); !bytes.Equal(effective, e.parsed.Arguments) {
		return effective
	}
	return nil
}

// approvals are those that stand for a call, with the people who gave them.
type approvals struct {
	engine.Approvals
	people, rememberedBy []schemas.ID
}

func (a *approvals) add(dir *directory.View, c *Call, person schemas.ID) {
	if slices.Contains(a.people, person) {
		return
	}
	a.people = append(a.people, person)
	a.Count++
	if person != c.RequesterID {
		a.Others++
		a.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Groups, dir.GroupNames(person)))))
	}
}

func (e *evaluation) standing(c *Call) (a approvals) {
	dir := e.auth.Dir
	for _, given := range c.Given {
		if given.stands(dir, c) {
			a.add(dir, c, given.PersonID)
		}
	}
	for _, r := range e.remembered {
		if c.Subject().stands(dir, r.ApproverID, r.Choice, r.StepUpMillis) {
			a.Remembered, a.rememberedBy = true, append(a.rememberedBy, r.ApproverID)
		}
	}
	return a
}

// noteWait sets what a waiting call shows, and reports whether that is news.
func (e *evaluation) noteWait(c *Call, a approvals, decision engine.Decision) (changed bool) {
	var needs []schemas.CallNeed
	for _, need := range e.parsed.Needs(decision) {
		needs = append(needs, schemas.CallNeed{Rule: need.Rule, Reason: need.Reason, Text: need.Text})
	}
	rememberable, unapprovable := e.rememberable(), !e.approvable(c, a)
	changed = !slices.Equal(needs, c.Needs) || rememberable != c.Rememberable || unapprovable != c.Unapprovable
	c.Reason, c.Needs, c.Rememberable, c.Unapprovable = decision.Reason, needs, rememberable, unapprovable
	return changed
}

func (e *evaluation) rememberable() bool { return e.decide(engine.Approvals{Remembered: true}).Allowed }

// approvable reports whether the call would be allowed if enough of those who may approve it did.
func (e *evaluation) approvable(c *Call, a approvals) bool {
	for person := range c.Subject().Approvers(e.auth.Dir) {
		if a.add(e.auth.Dir, c, person); e.decide(a.Approvals).Allowed {
			return true
		}
	}
	return false
}

// auditDenial records a denial by the rules, or by a limit.
func (e *evaluation) auditDenial(ctx context.Context, c *Call, decision engine.Decision) error {
	denial := e.auth.Deny(e.auditQuestion(), decision)
	denial.Entry.Resource, denial.Entry.Details = schemas.AuditResource{Kind: Kind, ID: c.ID}, c.AuditDetails()
	return e.auth.AuditDenial(ctx, denial)
}

const actionCreate = "call.create"

func (e *evaluation) auditQuestion() directory.Question {
	return directory.Question{Caller: directory.Caller{ID: e.token.PrincipalID}, Action: actionCreate}
}
