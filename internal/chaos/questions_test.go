package chaos_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// The positions of an approval card's buttons.
const (
	buttonOnce = iota
	buttonSession
	buttonAlways
	buttonDeny
)

// The lifetimes of what is meant to expire, and of what is not.
const (
	brief = time.Second
	ample = time.Hour
)

// race has three people click at once.
func (c *conversation) race() error {
	return c.ask(ample, func(card schemas.Message) error {
		return errors.Join(together(
			func() error { return c.click(c.starter.actor, card, buttonSession) },
			func() error { return c.click(c.approver.actor, card, buttonDeny) },
			func() error { return c.click(c.owner, card, buttonAlways) },
		)...)
	})
}

// ignore has nobody click until the card has expired.
func (c *conversation) ignore() error { return c.clickNearExpiry(time.Millisecond) }

// clickAtExpiry has a click race with the card's end.
func (c *conversation) clickAtExpiry() error {
	return c.clickNearExpiry(-time.Duration(c.chance.IntN(100)) * time.Millisecond)
}

func (c *conversation) clickNearExpiry(offset time.Duration) error {
	return c.ask(brief, func(card schemas.Message) error {
		time.Sleep(time.Until(card.Components[0].ExpiresAt.Add(offset)))
		return c.click(c.starter.actor, card, buttonOnce)
	})
}

// shun has a receiver refuse a click until the workers give up.
func (c *conversation) shun() error {
	return c.ask(ample, func(card schemas.Message) error {
		if c.agent.byWebhook {
			c.agent.shunned.Store(card.ID, true)
		}
		return c.click(c.starter.actor, card, buttonOnce)
	})
}

// revokeApprover takes the right away behind a click. The agent then uses the token that it may
// have got in time, or has forgotten it, so that the event falls due again.
func (c *conversation) revokeApprover() error {
	forgetful := c.chance.IntN(2) == 0
	return c.ask(ample, func(card schemas.Message) error {
		if err := cmp.Or(c.click(c.approver.actor, card, buttonOnce), c.revoke(c.approver)); err != nil || !forgetful {
			return err
		}
		mailbox := c.agent.mailboxes[c.thread]
		for range len(mailbox) {
			if event := <-mailbox; event.InvocationToken == "" {
				mailbox <- event
			}
		}
		return nil
	})
}

// revokeStarter takes the right away behind a click and behind the whole run. The agent may never
// get the click, and does not heed the request to cancel.
func (c *conversation) revokeStarter() error {
	err := c.ask(ample, func(card schemas.Message) error {
		if c.chance.IntN(2) == 0 {
			c.agent.shunned.Store(card.ID, true)
		}
		return cmp.Or(c.click(c.starter.actor, card, buttonOnce), c.revoke(c.starter))
	})
	for deadline := time.Now().Add(patience); err == nil; time.Sleep(200 * time.Millisecond) {
		var run schemas.Run
		switch run, err = c.look(); {
		case run.StateReason == "cancel_timeout":
			c.note(cancelTimedOut)
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("the run outlived its starter's right: %s %s", run.State, run.StateReason)
		}
	}
	return err
}

// ask posts a card, lets the people act, and returns when the run has resumed or has heard that it cannot.
func (c *conversation) ask(lasts time.Duration, people func(card schemas.Message) error) error {
	card, err := c.post(lasts)
	if err != nil {
		return err
	}
	wait := func() error {
		if _, err := once(c.load, c.agent.AwaitRunInput, c.run, schemas.RunAwait{MessageID: card.ID}); err != nil &&
			(refusal(err) != schemas.CodeInvalidStateTransition || !c.cancelling()) {
			return fmt.Errorf("awaiting input: %w", err)
		}
		return nil
	}
	act := func() error { return people(card) }
	if c.chance.IntN(4) == 0 {
		err = cmp.Or(act(), wait()) // people can be quicker than the agent
	} else {
		err = cmp.Or(wait(), act())
	}
	if err != nil {
		return err
	}
	if refused, err := c.resume(card, c.spent[c.chance.IntN(len(c.spent))]); refused == "" {
		return cmp.Or(err, errors.New("an old token resumed the run"))
	}
	c.note(replayRefused)
	return c.await("the outcome of card "+card.ID.String(), func(event schemas.Event) (bool, error) {
		switch p := about(event); {
		case event.Type == schemas.EventRunCancelRequested:
			return true, nil
		case event.Type == schemas.EventRunInputClosed && p.MessageID == card.ID:
			c.noteClosed(p.Reason)
			return true, nil
		case event.Type == schemas.EventInteractionCreated:
			// A repeat of an earlier question's answer is tried too, as by an agent that keeps no books.
			return c.useAnswer(card, event.InvocationToken)
		}
		return false, nil
	})
}

func (c *conversation) cancelling() bool {
	run, _ := c.look()
	return !run.CancelRequestedAt.IsZero()
}

func (c *conversation) noteClosed(reason string) {
	known := map[string]tally{"card_expired": expiryHeard, "access_revoked": stoppedAtDoor, "delivery_failed": givenUp}
	if what, ok := known[reason]; ok && (what != stoppedAtDoor || !c.refusedAtResume) {
		c.note(what)
	}
	c.refusedAtResume = false
}

// useAnswer presents a token, now and then twice at once, as two copies of an agent would.
func (c *conversation) useAnswer(card schemas.Message, token string) (resumed bool, err error) {
	refusals := make([]schemas.ProblemCode, 1+c.chance.IntN(4)/3)
	var tries []func() error
	for i := range refusals {
		tries = append(tries, func() (err error) {
			refusals[i], err = c.resume(card, token)
			return err
		})
	}
	if err := errors.Join(together(tries...)...); err != nil {
		return false, err
	}
	if slices.Contains(refusals, schemas.CodeAgentInvocationDenied) {
		c.refusedAtResume = true
		c.note(revokedRefused)
	}
	if resumed = slices.Contains(refusals, ""); resumed {
		if c.spent = append(c.spent, token); slices.Max(refusals) != "" {
			c.note(twinRefused)
		}
	}
	return resumed, nil
}

// resume returns the code of the refusal, or "" if the run went on.
func (c *conversation) resume(open schemas.Message, token string) (schemas.ProblemCode, error) {
	sent := time.Now()
	_, err := once(c.load, c.agent.ResumeRun, c.run, apitest.Using(token))
	switch code := refusal(err); code {
	case schemas.CodeInvocationTokenInvalid, schemas.CodeInvalidStateTransition, schemas.CodeAgentInvocationDenied:
		return code, nil
	}
	if err != nil {
		return "", fmt.Errorf("resuming: %w", err)
	}
	c.write(func() { c.resumes = append(c.resumes, resume{claimsOf(token), open.ID, sent}) })
	return "", nil
}

func (c *conversation) click(who actor, card schemas.Message, button int) error {
	request, sent := schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}, time.Now()
	interaction, err := insist(c.ledger, func() (schemas.Interaction, error) {
		return who.CreateInteraction(ctx, card.Components[button].ID, request)
	})
	switch code := refusal(err); {
	case err == nil:
		c.note(answered)
		c.write(func() { c.clicks = append(c.clicks, click{interaction, sent, c.agent.actor}) })
	case code == schemas.CodeComponentUsed && time.Now().After(card.Components[button].ExpiresAt.Time):
		c.note(tooLate)
	case code == schemas.CodeComponentUsed:
		c.note(lostRace)
	default:
		return fmt.Errorf("clicking: %w", err)
	}
	return nil
}

func together(steps ...func() error) []error {
	errs := make([]error, len(steps))
	var running sync.WaitGroup
	for i, step := range steps {
		running.Go(func() { errs[i] = step() })
	}
	running.Wait()
	return errs
}
