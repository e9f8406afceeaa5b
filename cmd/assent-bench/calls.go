package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Of the pinned tools, each with a rule on its arguments, the first run unattended, the next are
// audited, and the rest wait for an approval.
const (
	pinnedTools, unattendedTools, auditedTools = 200, 100, 50
	firstWaitingTool                           = unattendedTools + auditedTools

	callTokens = 500
)

func toolName(i int) string { return fmt.Sprintf("server%d/tool%d", i%10, i) }

// pinTools applies a policy folder with those tools. It also has types, of which the script stores entities.
func pinTools(ctx context.Context, b *bench, in instance) error {
	const schema = `{"type":"object","required":["order","amount"],"properties":{"order":{"type":"string"},"amount":{"type":"integer"}}}`
	servers, rules := map[string][]string{}, ""
	for i := range pinnedTools {
		server, name, _ := strings.Cut(toolName(i), "/")
		servers[server] = append(servers[server], fmt.Sprintf(`{"name":%q,"inputSchema":%s}`, name, schema))
		effect, condition := "permit", "context.input.amount < 1000"
		if i >= firstWaitingTool {
			effect, condition = `@reason("held") @outcome("approval_required") forbid`, condition+" && context.approvals.count < 1"
		} else if i >= unattendedTools {
			effect = "@audit permit"
		}
		rules += fmt.Sprintf("@id(\"rule-%d\") %s (principal, action == Action::%q, resource) when { %s };\n", i, effect, toolName(i), condition)
	}
	files := map[string]string{"tools.cedar": rules, "drive.cedarschema": driveSchema, "drive.cedar": driveRules}
	for server, tools := range servers {
		files["tools/"+server+".json"] = `{"tools":[` + strings.Join(tools, ",") + `]}`
	}
	return b.apply(ctx, in, files)
}

// issueCallTokens has each of the first people issue one, for a channel in which they may trigger.
func (n *node) issueCallTokens(ctx context.Context) (tokens []string, err error) {
	err = attempt(func() {
		for i := range callTokens {
			reach := n.reach(i, trigger)
			channel := reach[i%len(reach)]
			tokens = append(tokens, must(n.as(n.people[i].id).CreateCallToken(ctx, schemas.CallTokenCreate{
				AgentID: n.agents[spaceOf(channel)].id, ChannelID: n.channels[channel].id, Name: "Benchmark",
			})).Token)
		}
	})
	return tokens, err
}

// makeCalls calls some of the tools in turn, with arguments that never repeat.
func (n *node) makeCalls(tokens []string, firstTool, tools int, want schemas.CallState) caller {
	heads, names, state := make([]string, len(tokens)), make([]string, tools), []byte(`"state":"`+want+`"`)
	for i, token := range tokens {
		heads[i] = head(http.MethodPost, "/api/v1/calls", token)
	}
	for i := range names {
		names[i] = toolName(firstTool + i)
	}
	return posting(n.process, func(i int) string { return heads[i%len(heads)] },
		func(body []byte, i int) []byte {
			body = appendAll(body, `{"tool":"`, names[i/len(heads)%tools], `","arguments":{"order":"`)
			body = append(strconv.AppendInt(body, int64(i), 10), `","amount":`...)
			return append(strconv.AppendInt(body, int64(i%1000), 10), "}}"...)
		},
		func(answer []byte, _ int) error {
			if !bytes.Contains(answer, state) {
				return fmt.Errorf("the call is not %s: %s", want, answer)
			}
			return nil
		})
}

// measureCalls measures tool calls over REST beside decisions and clicks.
func measureCalls(ctx context.Context, b *bench) {
	in := must(b.instance(ctx, baseSpaces))
	ok(pinTools(ctx, b, in))
	log.Printf("calls: preparing %d cards", b.cards)
	cards := must(prepareCards(ctx, b, in))
	// The clicks of each round need a copy of a database that nobody is connected to.
	own := must(b.copyOf(ctx, in))
	n := must(b.serve(ctx, own, append(unlimited(), "ASSENT_AUTH_STEP_UP_MAX_AGE=24h")...))
	defer n.stop()
	tokens := must(n.issueCallTokens(ctx))
	var c contest
	decisions := c.add("Single decisions", n.process, 64, n.evaluate(n.pairs(distinctPairs)))
	unattended := c.add("Unattended calls", n.process, 64, n.makeCalls(tokens, 0, unattendedTools, schemas.CallAllowed))
	stored := c.add("Stored calls", n.process, 16, n.makeCalls(tokens, unattendedTools, auditedTools, schemas.CallAllowed))
	clicks := &trial{name: "Clicks", load: load{connections: 16}}
	var earlyMB float64
	for round := range 3*b.rounds + 1 {
		log.Printf("calls: round %d of %d, after one to warm up", round, 3*b.rounds)
		ok(c.round(ctx, b.duration, round > 0))
		if round%3 == 1 {
			ok(clickOnce(ctx, b, clicks, in, cards))
			earlyMB = cmp.Or(earlyMB, n.peakMB())
		}
	}
	printTrials(append(c.trials, clicks))
	b.compare("Unattended calls a second, 64 connections", unattended.result().rate, "single decisions", decisions.result().rate, atLeast(0.7))
	b.compare(fmt.Sprintf("Peak memory after %s of them, MB", figure(float64(unattended.load.first))), n.peakMB(), "after two rounds", earlyMB, atMost(1.2))
	b.compare("Stored calls a second, 16 connections", stored.result().rate, "clicks", clicks.result().rate, atLeast(1))
	b.compare("From the last approval to the waiting caller, p99, ms", ms(n.approveCalls(ctx, tokens)), "limit", 50, atMost(1))
	b.compare("The hook from start to exit, ms", ms(timeHook(ctx, b, n, tokens[0])), "limit", 30, atMost(1))
	few, many := listWhileWaiting(ctx, b, n, tokens)
	b.compare("Listing what one person can answer, 5,000 waiting for others, ms", ms(many), "500 waiting", ms(few), atMost(1.2))
}

// approveCalls returns the p99 from the sending of an approval until the waiting caller is allowed the call.
func (n *node) approveCalls(ctx context.Context, tokens []string) time.Duration {
	var waits []time.Duration
	for i, token := range tokens {
		caller, body := n.api.As(token), schemas.CallCreate{Tool: toolName(firstWaitingTool), Arguments: []byte(`{"order":"held","amount":1}`)}
		call, allowed := must(caller.CreateCall(ctx, body)), make(chan error)
		go func() {
			allowed <- attempt(func() {
				must(caller.GetCall(ctx, call.ID, client.Query("wait", "30")))
				if state := must(caller.CreateCall(ctx, body)).State; state != schemas.CallAllowed {
					ok(fmt.Errorf("an approved call is %s", state))
				}
			})
		}()
		time.Sleep(5 * time.Millisecond) // for the poll to begin its wait
		began := time.Now()
		must(n.as(n.people[i].id).AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: call.Digest}))
		ok(<-allowed)
		waits = append(waits, time.Since(began))
	}
	return percentile(waits, 99)
}

// listWhileWaiting returns the median time of the list for someone who may trigger agents in every
// channel and approve in none, with 500 and with 5,000 calls waiting there.
func listWhileWaiting(ctx context.Context, b *bench, n *node, tokens []string) (few, many time.Duration) {
	bystander := n.staff[1].id
	must(n.as(n.staff[0].id).CreateGrant(ctx, grantBody(bystander, schemas.TargetInstance, schemas.ID{}, schemas.LevelTrigger)))
	hold := load{connections: 8, open: n.makeCalls(tokens, firstWaitingTool, pinnedTools-firstWaitingTool, schemas.CallWaiting)}
	listWith := func(waiting int) time.Duration {
		hold.first, hold.requests = hold.first+hold.requests, waiting-hold.first-hold.requests
		must(hold.run(ctx))
		ok(b.exec(ctx, n.database, "VACUUM ANALYZE calls"))
		lists := must(load{connections: 1, requests: 300, warmUp: 50, open: unconnected(func(int) error {
			_, err := n.as(bystander).ListCalls(ctx, client.Query("answerable", "true"))
			return err
		})}.run(ctx))
		return percentile(lists.latencies, 50)
	}
	return listWith(500), listWith(5000)
}

func (s *script) call() {
	ctx, person := s.ctx, s.person
	caller := s.api.As(must(person.CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: s.agentID, ChannelID: s.text, Name: "Benchmark"})).Token)
	body := schemas.CallCreate{Tool: toolName(0), Arguments: []byte(`{"order":"1042","amount":1}`)}
	must(caller.CreateCall(inCase(ctx, "unattended"), body))
	body.Arguments = []byte(`{"order":"1042","amount":5000}`)
	must(caller.WithdrawCall(ctx, must(caller.CreateCall(inCase(ctx, "waiting"), body)).ID))
	call := must(caller.CreateCall(inCase(ctx, "waiting"), body))
	s.asBoth(func(ctx context.Context, c *client.Client) {
		must(c.ListCalls(ctx, client.Query("answerable", "true")))
	})
	must(person.GetCall(ctx, call.ID))
	must(person.AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: schemas.CallSession, Digest: call.Digest}))
	must(caller.CreateCall(inCase(ctx, "approved"), body))
	must(caller.ReportCall(ctx, call.ID, schemas.CallResult{Outcome: schemas.CallSucceeded}))
	ok(person.RevokeRememberedApproval(ctx, must(person.ListRememberedApprovals(ctx)).Items[0].ID))
}
