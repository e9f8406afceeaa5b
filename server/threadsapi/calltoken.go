package threadsapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
	"example.com/assent/store/threads"
)

// createRunCallToken gives a run's agent the token with which it makes tool calls for the run's starter.
func createRunCallToken(ctx context.Context, r *api.Request, in schemas.TokenRenewal) (none schemas.Token, err error) {
	use, err := checkToken(ctx, r, schemas.RunStart{InvocationToken: in.InvocationToken})
	if err != nil {
		return none, err
	}
	if use.denial != nil {
		return none, use.denial
	}
	run := use.res.Run
	if run.State == schemas.RunQueued || !run.EndedAt.IsZero() || !run.CancelRequestedAt.IsZero() {
		return none, schemas.NewProblem(schemas.CodeInvalidStateTransition, "only a started run that was not asked to cancel makes calls")
	}
	started, err := threads.StartRequest(ctx, r.Tx, run)
	if err != nil {
		return none, err
	}
	token, err := signin.IssueRunToken(ctx, r.Change, run.TriggeredBy, directory.CallScope{
		AgentID: run.AgentID, ChannelID: use.res.Thread.ChannelID, RunID: run.ID, Credential: started.Credential, StepUpMillis: started.StepUpMillis,
	})
	*r.Authz.Details() = signin.TokenDetails(token)
	return token, err
}
