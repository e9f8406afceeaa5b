package calls

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// Token is a live call token.
type Token struct {
	*directory.Credential
	// Thread is that of the token's run, if it has one.
	Thread *schemas.Thread
}

// TokenOf returns the call token with which caller came, or a denial if that belongs to a run that is over.
func TokenOf(ctx context.Context, auth *authz.Authorizer, caller directory.Caller) (token Token, err error) {
	token.Credential = auth.Dir.Credential(caller.CredentialID)
	live := token.Credential != nil && token.CallScope != nil
	if live && !token.CallScope.RunID.IsZero() {
		token.Thread, err = store.One[*schemas.Thread](ctx, auth.Tx, selectThreadOfLiveRun, token.CallScope.RunID)
		live = token.Thread != nil
	}
	if err == nil && !live {
		err = denyEndedToken(auth, caller.ID)
	}
	return token, err
}

const selectThreadOfLiveRun = `
	SELECT to_json(t) FROM runs r JOIN threads t ON t.id = r.thread_id
	WHERE r.id = $1 AND ended_at IS NULL AND cancel_requested_at IS NULL`

func denyEndedToken(auth *authz.Authorizer, holder schemas.ID) error {
	q := directory.Question{Caller: directory.Caller{ID: holder}, Action: actionCreate}
	return auth.Deny(q, engine.Decision{Outcome: engine.Unauthenticated, Reason: reasonTokenEnded})
}

// token returns the token that made a call, unless that has ended.
func (c *Call) token(dir *directory.View) (_ Token, live bool) {
	credential := dir.Credential(c.TokenID)
	live = credential != nil && credential.RevokedAt.IsZero() && !credential.ExpiresAt.Reached(dir.Now) && !c.RunOver
	return Token{credential, c.Thread}, live
}

// requester returns the person for whom the agent works, or the zero ID.
func (t Token) requester() schemas.ID {
	if t.PrincipalID == t.CallScope.AgentID {
		return schemas.ID{}
	}
	return t.PrincipalID
}

// question returns the question for the token's calls. It decides its person's request again, as a hand-over does.
func (t Token) question(approvals engine.Approvals) directory.Question {
	scope := t.CallScope
	return directory.Question{
		Caller: directory.EarlierCaller(t.PrincipalID, scope.Credential, scope.StepUpMillis), Action: "agent.invoke",
		Place: scope.ChannelID, Thread: t.Thread, Agent: scope.AgentID, Stage: engine.StageDeliver, Mentioned: true, Approvals: approvals,
	}
}

// Refuses reports whether the rules deny this token every call of a tool, whatever its arguments.
func Refuses(dir *directory.View, token Token, tool *engine.Tool) bool {
	return dir.Rules.Refuses(tool, dir.Facts(token.question(engine.Approvals{}))) &&
		dir.Rules.Refuses(tool, dir.Facts(token.question(engine.Approvals{Remembered: true})))
}
