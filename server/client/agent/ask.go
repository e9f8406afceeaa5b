package agent

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Question is an approval card, with the buttons "Allow once" and "Deny".
type Question struct {
	// Text says, in Markdown, what the agent wants to do.
	Text string
	// AnyApprover lets anyone with approve_actions approve, and not only the run's starter.
	AnyApprover bool
	// OfferSession and OfferAlways add "Allow for this session" and "Always allow". Set them only if
	// the agent remembers that [Answer.Choice], since nothing else does.
	OfferSession, OfferAlways bool
	// The card closes ExpiresIn after it is posted, or at ExpiresAt, whichever is sooner. Without
	// either it lasts for the server's component.default_ttl.
	ExpiresIn time.Duration
	ExpiresAt time.Time
}

// Outcome is what became of a question.
type Outcome string

// The outcomes of a question.
const (
	// Approved is a click on one of the card's ways to allow.
	Approved Outcome = "approved"
	// Denied is any other click on the card.
	Denied Outcome = "denied"
	// FollowedUp is a message instead of a click. [Run.FollowUps] has it if it is the starter's, or else the next run does.
	FollowedUp Outcome = "followed_up"
	// Closed means that the card expired or was deleted, or that whoever clicked has lost the right.
	// The run can reply and ask again. Unless a later question is answered, it ends as failed, with the
	// reason input_closed.
	Closed Outcome = "closed"
)

// Answer is the end of a question. The zero Answer, which comes with every error, is no approval.
type Answer struct {
	Outcome Outcome `json:"outcome"`
	// Choice is the button's value: once, session, always or deny. To remember it is up to the agent.
	Choice string `json:"choice,omitzero"`
	// By is the person who answered.
	By schemas.ID `json:"by,omitzero"`
}

// Approved reports whether the agent may do what it asked.
func (a Answer) Approved() bool { return a.Outcome == Approved }

// Ask posts an approval card and waits for the answer. If ctx ends first, the card is withdrawn, with
// the same effect on the run as [Closed].
func (r *Run) Ask(ctx context.Context, question Question) (Answer, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(r.ctx, func() { stop(context.Cause(r.ctx)) })()
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return Answer{}, context.Cause(ctx)
	}

	r.dropEvents() // nothing that came before a question answers it
	// Up to the wait, only the run's end interrupts: a call cut short leaves the run's state unknown.
	card, err := r.post(r.ctx, func() schemas.MessageCreate {
		return schemas.MessageCreate{Kind: schemas.MessageCard, RunID: r.ID, ContentMD: question.Text, Components: question.buttons()}
	})
	if err != nil {
		return Answer{}, err
	}
	answer, err := r.await(ctx, card.ID)
	if err != nil {
		r.withdraw(card)
		return Answer{}, err
	}
	return answer, nil
}

func (q Question) buttons() (buttons []schemas.ComponentCreate) {
	expiresAt := q.ExpiresAt
	if at := time.Now().Add(q.ExpiresIn); q.ExpiresIn != 0 && (expiresAt.IsZero() || at.Before(expiresAt)) {
		expiresAt = at
	}
	for _, button := range schemas.ApprovalButtons() {
		if button.CustomID == schemas.ChoiceSession && !q.OfferSession || button.CustomID == schemas.ChoiceAlways && !q.OfferAlways {
			continue
		}
		button.ExpiresAt = schemas.At(expiresAt)
		if q.AnyApprover && button.RestrictedTo == schemas.RestrictedRunStarter {
			button.RestrictedTo = schemas.RestrictedAny
		}
		buttons = append(buttons, button)
	}
	return buttons
}

func (r *Run) await(ctx context.Context, card schemas.ID) (Answer, error) {
	r.waiting.Store(true)
	err := r.loop.retry(r.ctx, r.loop.Client, func(ctx context.Context, c *client.Client) error {
		_, err := c.AwaitRunInput(ctx, r.ID, schemas.RunAwait{MessageID: card, StatusLine: "Waiting for approval"})
		return err
	})
	if err != nil {
		return Answer{}, r.noteCancellation(err)
	}
	for ctx.Err() == nil {
		if e, ok := r.take(); ok {
			if answer, err := r.resumeIfAnswer(e, card); err != nil || answer.Outcome != "" {
				return answer, err
			}
			continue
		}
		select {
		case <-r.arrived:
		case <-ctx.Done():
		}
	}
	return Answer{}, context.Cause(ctx)
}

// resumeIfAnswer resumes the run if an event answers the card. Otherwise it returns the zero Answer.
func (r *Run) resumeIfAnswer(e event, card schemas.ID) (Answer, error) {
	answer := Answer{Outcome: FollowedUp, By: e.claims.Subject}
	switch {
	case e.kind == schemas.EventRunInputClosed && e.card == card:
		return Answer{Outcome: Closed}, nil
	case e.kind == schemas.EventInteractionCreated && e.card == card:
		answer.Outcome, answer.Choice = Denied, e.claims.Choice
		if schemas.Approves(answer.Choice) {
			answer.Outcome = Approved
		}
	case e.kind != schemas.EventAgentFollowup:
		return Answer{}, nil
	}
	err := r.proceed(r.ctx, e, (*client.Client).ResumeRun)
	if schemas.IsProblem(err, schemas.CodeInvocationTokenInvalid, schemas.CodeAgentInvocationDenied) {
		// The server follows up with a newer token, a newer answer, or word that the card is closed.
		return Answer{}, nil
	}
	if err == nil && answer.Outcome != FollowedUp {
		err = r.respond(r.ctx, e.claims.InteractionID, schemas.InteractionAcknowledged)
	}
	if err == nil {
		err = context.Cause(r.ctx)
	}
	if err != nil {
		return Answer{}, r.noteCancellation(err)
	}
	return answer, nil
}

// respond gives a click its final state.
func (r *Run) respond(ctx context.Context, click schemas.ID, state schemas.InteractionState) error {
	return r.loop.retry(ctx, r.loop.Client, func(ctx context.Context, c *client.Client) error {
		_, err := c.RespondToInteraction(ctx, click, schemas.InteractionRespond{State: state})
		return err
	})
}

// noteCancellation stops the run if a refusal shows that it is over, which can be known before the
// event that says so has come.
func (r *Run) noteCancellation(err error) error {
	if !schemas.IsProblem(err, schemas.CodeInvalidStateTransition) {
		return err
	}
	r.stop(ErrCancelled)
	return ErrCancelled
}

// withdraw disables a card for which nobody waits any more, so that no click on it looks like an approval.
func (r *Run) withdraw(card schemas.Message) {
	for _, button := range card.Components {
		// It fails if the card was answered or the run is over, and then there is nothing to do.
		_ = r.loop.retry(r.ctx, r.loop.Client, func(ctx context.Context, c *client.Client) error {
			_, err := c.UpdateComponent(ctx, button.ID, schemas.ComponentUpdate{State: new(schemas.ComponentDisabled)}, client.IfMatch(button.Version))
			return err
		})
	}
}
