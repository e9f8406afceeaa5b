package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

// script is what an agent asks, and what it says when it may. None of them does anything.
type script struct{ question, done string }

var scripts = map[string]script{
	"pilot":     {"May I refund order 1042 (49.00 EUR)?", "I refunded order 1042."},
	"writer":    {"May I send the spring newsletter to 1,200 subscribers?", "I sent the newsletter."},
	"runner":    {"May I run `make deploy` against staging?", "I deployed to staging."},
	"assistant": {"May I share this week's notes with the team?", "I shared the notes."},
}

// Agent returns one of the example world's [Agents], an ordinary client of the API. It keeps an
// "Always allow" in dir.
func (ids IDs) Agent(handle string, api *client.Client, dir string) agent.Agent {
	s := &scriptedAgent{script: scripts[handle], refunds: handle == "pilot", alwaysFile: filepath.Join(dir, handle+".always-allowed")}
	a := agent.Agent{Client: api, Handle: s.handle, Continue: s.conclude}
	if project, ok := ids["Project-A"]; ok && handle == "runner" {
		a.Readiness = []schemas.ProjectReadiness{{ChannelID: project, Ready: true}}
	}
	return a
}

// scriptedAgent asks its one question, unless an earlier answer still holds.
type scriptedAgent struct {
	script
	// refunds says that the agent makes a tool call for a message that names an order and an amount.
	refunds bool
	// alwaysFile exists once an owner has allowed it for good.
	alwaysFile string
	// sessions is the set of those in which it was allowed.
	sessions sync.Map
}

// session is one person's requests in one thread, until the agent stops.
type session struct{ thread, person schemas.ID }

func sessionOf(run *agent.Run) session { return session{run.ThreadID, run.Message.Author.ID} }

func (s *scriptedAgent) handle(ctx context.Context, run *agent.Run) error {
	if order, amount, ok := refundRequest(run.Message.ContentMD); ok && s.refunds {
		return refund(ctx, run, order, amount)
	}
	if _, err := os.Stat(s.alwaysFile); err == nil {
		return run.Reply(ctx, "An owner has allowed this always. "+s.done)
	}
	if _, allowed := s.sessions.Load(sessionOf(run)); allowed {
		return run.Reply(ctx, "This is allowed for this session. "+s.done)
	}
	answer, err := run.Ask(ctx, agent.Question{Text: s.question, OfferSession: true, OfferAlways: true})
	if err != nil {
		return err
	}
	return s.conclude(ctx, run, answer)
}

func (s *scriptedAgent) conclude(ctx context.Context, run *agent.Run, answer agent.Answer) error {
	switch {
	case answer.Outcome == agent.Denied:
		return run.Reply(ctx, "Denied, so I did nothing.")
	case !answer.Approved():
		return run.Reply(ctx, "I got no approval, so I did nothing.")
	case answer.Choice == schemas.ChoiceSession:
		s.sessions.Store(sessionOf(run), true)
	case answer.Choice == schemas.ChoiceAlways:
		if err := os.WriteFile(s.alwaysFile, nil, 0o600); err != nil {
			return err
		}
	}
	return run.Reply(ctx, fmt.Sprintf("Approved (%s). %s", answer.Choice, s.done))
}
