package threads

import (
	"crypto/ed25519"
	"errors"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/signing"
)

// Token is a signed invocation token. It is never stored, only its ID.
type Token struct {
	ID        schemas.ID
	JWT       string
	ExpiresAt schemas.Time
}

// SignToken makes the token that goes with a delivery which was just decided again.
func SignToken(tx *store.Tx, dir *directory.View, res *Resource, d *Delivery) (token Token, err error) {
	// A JWT counts in whole seconds.
	issuedAt := tx.Now.Truncate(time.Second)
	token = Token{ID: schemas.NewID(), ExpiresAt: schemas.At(issuedAt.Add(max(tx.Settings.Agent.InvocationTokenTTL.Round(time.Second), time.Second)))}
	choice := choiceOf(tx, res, d)
	if schemas.Approves(choice) && useBy(tx, d).Reached(token.ExpiresAt) {
		// Rounded up, so that the event comes again, to be failed, only when its time is up.
		token.ExpiresAt = schemas.At(useBy(tx, d).Add(time.Second - time.Millisecond).Truncate(time.Second))
	}
	agent, person := dir.Principal(d.AgentID), d.Request.PersonID
	claims := schemas.InvocationClaims{
		Issuer: signing.Issuer(tx.Settings), Audience: agent.ID, Subject: person,
		ID: token.ID, IssuedAt: issuedAt.Unix(), ExpiresAt: token.ExpiresAt.Unix(),
		RunID: d.RunID, TriggerKind: schemas.TriggerKindInteraction, InteractionID: d.InteractionID, Choice: choice,
		ThreadID: res.Thread.ID, ChannelID: res.Thread.ChannelID, SpaceID: dir.Channel(res.Thread.ChannelID).SpaceID,
		Level:       directory.HoldingOf(dir.Standing(directory.ServerCheck(person), res.Thread.ChannelID)).Level,
		BillingMode: agent.BillingMode, ToolClass: toolClassOf(dir, agent),
		PermissionVersion: dir.Version.Permissions,
	}
	if d.InteractionID.IsZero() {
		claims.TriggerKind, claims.MessageID = schemas.TriggerKindMessage, d.MessageID
	}
	token.JWT, err = signing.Sign(tx, dir, schemas.InvocationTokenType, claims)
	return token, err
}

// choiceOf returns the token's claim of the choice, on which a service may act without asking Assent. It is empty if the
// run was asked to cancel, if the card was deleted so that the right to that choice cannot be decided again, or if an
// approval has expired.
func choiceOf(tx *store.Tx, res *Resource, d *Delivery) string {
	choice := d.Request.Choice
	if d.Component == nil || !res.ActiveRun.CancelRequestedAt.IsZero() || schemas.Approves(choice) && useBy(tx, d).Reached(tx.Now) {
		return ""
	}
	return choice
}

// toolClassOf returns the class that an agent's tokens name.
func toolClassOf(dir *directory.View, agent *directory.Principal) schemas.ToolClass {
	if agent.ReportedToolClass == "" || dir.Allows(directory.Question{Caller: directory.ServerCheck(agent.ID), Action: engine.CheckToolClass}) {
		return agent.ToolClass
	}
	return agent.ReportedToolClass
}

// VerifyToken returns the claims of a token that this instance signed for agent, or nil. Whether the
// token is still good is for the rules to say.
func VerifyToken(view directory.View, agent schemas.ID, token string) *schemas.InvocationClaims {
	claims, err := schemas.ParseInvocationToken(token, func(keyID string) (ed25519.PublicKey, error) {
		for _, key := range view.SigningKeys(view.Now) {
			if key.ID.String() == keyID {
				return key.PublicKey, nil
			}
		}
		return nil, errors.New("unknown key")
	})
	if err != nil || claims.Audience != agent {
		return nil
	}
	return claims
}
