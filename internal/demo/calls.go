package demo

import (
	"context"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// CallToken returns a token with which an agent makes calls for a person in a channel, as if they had
// just confirmed it. Only the demo and the tests may call it.
func CallToken(ctx context.Context, st *backend.Store, person, agent, channel schemas.ID) (bearer string, err error) {
	err = st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		change, err := directory.Lock(ctx, u.Tx, u.Dir)
		if err == nil {
			scope := directory.CallScope{AgentID: agent, ChannelID: channel, Credential: engine.ViaSession, StepUpMillis: new(int64)}
			bearer = signin.CreateCallToken(change, person, scope, "Demo", u.Tx.Now.Plus(30*24*time.Hour)).Token
		}
		return err
	})
	return bearer, err
}
