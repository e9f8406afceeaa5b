package chaos_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// conversation plays both sides of one thread: the people, and the agent's work on their runs.
type conversation struct {
	*load

	agent             *agent
	starter, approver *person
	grantee           schemas.ID
	channel, thread   schemas.ID
	chance            *rand.Rand
	pause             time.Duration

	run schemas.ID
	// spent holds the run's tokens that have been used.
	spent []string
	// refusedAtResume says that a revocation was met by a token, and so not by a hand-over.
	refusedAtResume bool
}

type person struct {
	actor

	grant   schemas.ID // zero while they have no right
	revoked time.Time
}

func (c *conversation) carryOn() {
	for !c.closing.Load() {
		if err := c.oneRun(); err != nil {
			c.complain(fmt.Errorf("run %s, webhook %t: %w", c.run, c.agent.byWebhook, err))
			break
		}
	}
	c.endGap(c.starter)
	c.endGap(c.approver)
}

// oneRun has a few plain questions, and may end with one that goes wrong.
func (c *conversation) oneRun() error {
	steps := []func() error{func() error { return cmp.Or(c.admit(c.starter), c.admit(c.approver)) }, c.leaveToExpire, c.start}
	for range c.chance.IntN(8) {
		steps = append(steps, c.race)
	}
	endings := []func() error{c.race, c.ignore, c.clickAtExpiry, c.revokeApprover, c.revokeStarter, c.shun}
	for _, step := range append(steps, endings[c.chance.IntN(len(endings))], c.end) {
		if time.Sleep(c.pause); c.closing.Load() && c.run.IsZero() {
			return nil
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) start() error {
	request := schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: apitest.Mention(c.agent.id) + " please"}
	message, err := insist(c.ledger, func() (schemas.Message, error) { return c.starter.CreateMessage(ctx, c.thread, request) })
	if err != nil {
		return fmt.Errorf("triggering: %w", err)
	}
	c.run = message.TriggeredRunID
	return c.await("the invocation", func(event schemas.Event) (bool, error) {
		if event.Type != schemas.EventAgentInvocation {
			return false, nil
		}
		_, err := once(c.load, c.agent.StartRun, c.run, apitest.Using(event.InvocationToken))
		if refusal(err) == schemas.CodeInvocationTokenInvalid {
			return false, nil // a newer one is on its way
		}
		c.spent = []string{event.InvocationToken}
		return true, err
	})
}

func (c *conversation) end() error {
	run, err := c.look()
	if err == nil && run.EndedAt.IsZero() {
		finish := schemas.RunFinish{State: schemas.RunCancelled}
		if run.State == schemas.RunRunning {
			finish.State = schemas.RunCompleted
		}
		_, err = once(c.load, c.agent.FinishRun, c.run, finish)
	}
	if err != nil {
		return fmt.Errorf("finishing: %w", err)
	}
	c.run = schemas.ID{}
	return nil
}

func (c *conversation) look() (schemas.Run, error) {
	return insist(c.ledger, func() (schemas.Run, error) { return c.owner.GetRun(ctx, c.run) })
}

// await shows the run's events to handle until it has had enough.
func (c *conversation) await(what string, handle func(schemas.Event) (done bool, err error)) error {
	for deadline := time.After(patience); ; {
		select {
		case <-deadline:
			run, _ := c.look()
			return fmt.Errorf("%s never came; the run is %s %s", what, run.State, run.StateReason)
		case event := <-c.agent.mailboxes[c.thread]:
			if p := about(event); cmp.Or(p.RunID, p.Interaction.RunID) != c.run {
				continue
			}
			if done, err := handle(event); err != nil {
				return fmt.Errorf("after %s: %w", what, err)
			} else if done {
				return nil
			}
		}
	}
}

// post sends a card of the current run, if there is one. Anyone with the right may press "once" or "deny".
func (c *conversation) post(lasts time.Duration) (schemas.Message, error) {
	request := schemas.MessageCreate{
		ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I go on?", RunID: c.run, Components: schemas.ApprovalButtons(),
	}
	request.Components[buttonOnce].RestrictedTo, request.Components[buttonDeny].RestrictedTo = schemas.RestrictedAny, schemas.RestrictedAny
	expiry := schemas.At(time.Now().Add(lasts))
	for i := range request.Components {
		request.Components[i].ExpiresAt = expiry
	}
	card, err := insist(c.ledger, func() (schemas.Message, error) { return c.agent.CreateMessage(ctx, c.thread, request) })
	if outlived(err, expiry) {
		return c.post(lasts)
	}
	if err != nil {
		return card, fmt.Errorf("posting a card: %w", err)
	}
	c.write(func() { c.cards = append(c.cards, card) })
	return card, nil
}

// outlived reports whether a request was refused because an outage lasted until its expiry.
func outlived(err error, expiry schemas.Time) bool {
	return refusal(err) == schemas.CodeValidationFailed && time.Now().After(expiry.Time)
}

// leaveToExpire makes a card and a grant that nothing but their time will end.
func (c *conversation) leaveToExpire() error {
	if c.chance.IntN(3) > 0 {
		return nil
	}
	card, err := c.post(brief)
	if err != nil {
		return err
	}
	c.write(func() { c.unheeded = append(c.unheeded, card.ID) })
	expiry := schemas.At(time.Now().Add(brief))
	grant, err := c.grant(c.grantee, expiry)
	if outlived(err, expiry) {
		return nil
	}
	c.write(func() { c.lapsing = append(c.lapsing, grant) })
	return err
}

func (c *conversation) grant(to schemas.ID, until schemas.Time) (schemas.ID, error) {
	key := client.IdempotencyKey(schemas.NewID().String())
	grant, err := insist(c.ledger, func() (schemas.Grant, error) {
		return c.owner.CreateGrant(ctx, schemas.GrantCreate{
			Subject: schemas.Subject{Kind: schemas.SubjectUser, ID: to}, Target: schemas.Target{Kind: schemas.TargetChannel, ID: c.channel},
			Level: schemas.LevelTrigger, Capabilities: []schemas.Capability{schemas.CapabilityApproveActions}, ExpiresAt: until, Reason: why,
		}, key)
	})
	if err != nil {
		err = fmt.Errorf("granting: %w", err)
	}
	return grant.ID, err
}

func (c *conversation) admit(p *person) (err error) {
	if p.grant.IsZero() {
		c.endGap(p)
		p.grant, err = c.grant(p.id, schemas.Time{})
	}
	return err
}

func (c *conversation) revoke(p *person) error {
	if _, err := once(c.load, c.owner.RevokeGrant, p.grant, schemas.ReasonBody{Reason: why}); err != nil {
		return fmt.Errorf("revoking: %w", err)
	}
	p.grant, p.revoked = schemas.ID{}, time.Now()
	return nil
}

func (c *conversation) endGap(p *person) {
	if !p.revoked.IsZero() {
		c.write(func() { c.gaps = append(c.gaps, gap{p.id, p.revoked, time.Now()}) })
		p.revoked = time.Time{}
	}
}
