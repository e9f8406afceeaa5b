package callsapi

import (
	"cmp"
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

func createCallToken(ctx context.Context, r *api.Request, in schemas.CallTokenCreate) (none schemas.Token, err error) {
	r.AuditAs(api.KindChannel, in.ChannelID)
	channel := r.Dir.PlaceOf(schemas.Target{Kind: schemas.TargetChannel, ID: in.ChannelID})
	q := directory.Question{Place: channel, Agent: in.AgentID, Mentioned: true}
	holder, scope := r.Caller.ID, directory.CallScope{
		AgentID: in.AgentID, ChannelID: channel, Credential: r.Caller.Credential, StepUpMillis: r.Caller.StepUpMillis(),
	}
	if in.Autonomous {
		q.Action, holder = "call_token.create_autonomous", in.AgentID
		scope.Credential, scope.StepUpMillis = engine.NoCredential, nil
	}
	count, err := signin.CountTokens(ctx, r.Tx, holder)
	if err != nil {
		return none, err
	}
	if err := r.AuthorizeIf(channel != directory.Nowhere, q); err != nil {
		return none, err
	}
	if !r.Dir.Is(in.AgentID, schemas.PrincipalAgent) {
		return none, schemas.Invalid("/agent_id", schemas.FindingInvalid, "must be the ID of an existing agent")
	}
	if err := cmp.Or(r.CheckExpiry(in.ExpiresAt), count.CheckRoom(r.Settings.Auth.MaxTokens)); err != nil {
		return none, err
	}
	token := signin.CreateCallToken(r.Change, holder, scope, in.Name, cmp.Or(in.ExpiresAt, r.Tx.Now.Plus(r.Settings.Calls.TokenTTL)))
	r.AuditAs(api.KindToken, token.ID)
	*r.Authz.Details() = signin.TokenDetails(token)
	return token, nil
}
