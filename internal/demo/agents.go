package demo

import (
	"context"
	"fmt"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

// What each agent asks, and what it says when it may. None of them does anything.
var scripts = map[string]struct{ question, done string }{
	"pilot":     {"May I refund order 1042 (49.00 EUR)?", "I refunded order 1042."},
	"writer":    {"May I send the spring newsletter to 1,200 subscribers?", "I sent the newsletter."},
	"runner":    {"May I run `make deploy` against staging?", "I deployed to staging."},
	"assistant": {"May I share this week's notes with the team?", "I shared the notes."},
}

// Agent returns one of the example world's [Agents], an ordinary client of the API.
func (w World) Agent(handle string, api *client.Client) agent.Agent {
	script := scripts[handle]
	conclude := func(ctx context.Context, run *agent.Run, answer agent.Answer) error {
		switch answer.Outcome {
		case agent.Approved:
			return run.Reply(ctx, fmt.Sprintf("Approved (%s). %s", answer.Choice, script.done))
		case agent.Denied:
			return run.Reply(ctx, "Denied, so I did nothing.")
		default:
			return run.Reply(ctx, "I got no approval, so I did nothing.")
		}
	}
	a := agent.Agent{Client: api, Continue: conclude, Handle: func(ctx context.Context, run *agent.Run) error {
		answer, err := run.Ask(ctx, agent.Question{Text: script.question})
		if err != nil {
			return err
		}
		return conclude(ctx, run, answer)
	}}
	if project, ok := w["Project-A"]; ok && handle == "runner" {
		a.Readiness = []schemas.ProjectReadiness{{ChannelID: project, Ready: true}}
	}
	return a
}
