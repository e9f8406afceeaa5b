package agent_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

// This agent asks before it deploys, and works on at most ten runs at a time. It needs a server.
func Example() {
	deploy := func(ctx context.Context, run *agent.Run) error {
		answer, err := run.Ask(ctx, agent.Question{Text: "Deploy to production?", ExpiresIn: 10 * time.Minute})
		if err != nil {
			return err
		}
		if !answer.Approved() {
			return run.Reply(ctx, "Not deployed.")
		}
		return run.Reply(ctx, "Deployed.")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	api := client.New(os.Getenv("ASSENT_URL"), os.Getenv("ASSENT_TOKEN"))
	if err := (agent.Agent{Client: api, Handle: deploy, MaxRuns: 10}).Serve(ctx); err != nil {
		log.Println(err)
	}
}

// An agent that offers "Allow for this session" must remember the answer itself.
func ExampleRun_Ask() {
	handle := func(ctx context.Context, run *agent.Run) error {
		var allowed bool
		for _, host := range []string{"a.example.com", "b.example.com"} {
			if !allowed {
				answer, err := run.Ask(ctx, agent.Question{Text: "Restart " + host + "?", OfferSession: true})
				if err != nil || !answer.Approved() {
					return err
				}
				allowed = answer.Choice == schemas.ChoiceSession
			}
			if err := run.Reply(ctx, "Restarted "+host+"."); err != nil {
				return err
			}
		}
		return nil
	}

	api := client.New(os.Getenv("ASSENT_URL"), os.Getenv("ASSENT_TOKEN"))
	log.Println(agent.Agent{Client: api, Handle: handle}.Serve(context.Background()))
}

// Only a click that allows is an approval. The zero Answer, which comes with an error, is none.
func ExampleAnswer_Approved() {
	for _, answer := range []agent.Answer{{Outcome: agent.Approved}, {Outcome: agent.FollowedUp}, {}} {
		fmt.Printf("%q %t\n", answer.Outcome, answer.Approved())
	}
	// Output:
	// "approved" true
	// "followed_up" false
	// "" false
}
