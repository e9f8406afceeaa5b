package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const heldCalls = 5000

// measureGateway measures tool calls through the gateway and through a bare forwarder, before the same server.
func measureGateway(ctx context.Context, b *bench) {
	in := must(b.instance(ctx, baseSpaces))
	tokens := prepareGateway(ctx, b, in)
	tools := must(b.standIn(ctx, ""))
	defer tools.stop()
	callRates(ctx, b, in, tools, tokens)
	largeCallRates(ctx, b, in, tools, tokens)
	holdCalls(ctx, b, in, tools, tokens)
}

// prepareGateway pins the tools, and returns the call tokens.
func prepareGateway(ctx context.Context, b *bench, in instance) []string {
	ok(pinTools(ctx, b, in))
	n := must(b.serve(ctx, in, append(unlimited(), "ASSENT_AUTH_STEP_UP_MAX_AGE=24h")...))
	defer n.stop()
	return must(n.issueCallTokens(ctx))
}

// serveGateway starts a gateway before tools or, if that is nil, before a stand-in that it runs itself.
func serveGateway(ctx context.Context, b *bench, in instance, tools *process, env ...string) *process {
	server := fmt.Sprintf(`"command": %q, "env": {%q: "stdio"}`, must(os.Executable()), listenVariable)
	if tools != nil {
		server = fmt.Sprintf(`"url": "http://%s"`, tools.address)
	}
	file := filepath.Join(b.dir, "servers.json")
	ok(os.WriteFile(file, fmt.Appendf(nil, `{"mcpServers": {"server0": {%s, "shared": true}}}`, server), 0o600))
	return must(b.start(ctx, "/readyz", func(address string) *exec.Cmd {
		cmd := b.command(ctx, in, "gateway", "--servers", file, "--listen", address)
		cmd.Env = slices.Concat(cmd.Env, unlimited(), env)
		return cmd
	}))
}

// callBody has other arguments for each i, so that nothing about them can be remembered.
func callBody(body []byte, tool, i int, text, more string) []byte {
	n := strconv.Itoa(i)
	return appendAll(body, `{"jsonrpc":"2.0","id":`, n, `,"method":"tools/call","params":{"name":"tool`, strconv.Itoa(tool), `","arguments":{"order":"A-`, n, text, `","amount":125}`, more, `}}`)
}

func calling(server *process, tool int, text string, tokens []string) caller {
	result := idleResult("tools/call", fmt.Sprint("tool", tool))
	heads := make([]string, len(tokens))
	for i, token := range tokens {
		heads[i] = head(http.MethodPost, "/mcp/server0", token)
	}
	return posting(server, func(i int) string { return heads[i%len(heads)] },
		func(body []byte, i int) []byte { return callBody(body, tool, i, text, "") },
		func(answer []byte, i int) error {
			rest, found := bytes.CutPrefix(answer, []byte(`{"jsonrpc":"2.0","id":`+strconv.Itoa(i)+`,"result":`))
			if rest, closed := bytes.CutSuffix(rest, []byte("}")); !found || !closed || string(rest) != result {
				return fmt.Errorf("not the result of call %d: %.300s", i, answer)
			}
			return nil
		})
}

func callRates(ctx context.Context, b *bench, in instance, tools *process, tokens []string) {
	bare := must(b.standIn(ctx, tools.address))
	defer bare.stop()
	gateway, parent := serveGateway(ctx, b, in, tools), serveGateway(ctx, b, in, nil)
	defer gateway.stop()
	defer parent.stop()
	var c contest
	forwarded := c.add("A bare forwarder", bare, 16, calling(bare, 0, "", tokens))
	unattended := c.add("Gateway, unattended", gateway, 16, calling(gateway, 0, "", tokens))
	stored := c.add("Gateway, stored", gateway, 16, calling(gateway, unattendedTools, "", tokens))
	stdio := c.add("Gateway, before a program", parent, 16, calling(parent, 0, "", tokens))
	var toolhive [2]*trial
	for i, rules := range []int{pinnedTools, 1} {
		if b.toolhive == "" {
			break
		}
		peer := must(startToolHive(ctx, b, tools, rules))
		defer peer.stop()
		toolhive[i] = c.add(fmt.Sprint("ToolHive, rules: ", rules), peer, 16, calling(peer, 0, "", tokens))
	}
	ok(takeTurns(ctx, b, "gateway", &c))
	printTrials(c.trials)
	gateway.stop() // which stores the last outcomes
	b.compare("Unattended tool calls a second, 16 connections", unattended.result().rate, "ToolHive", toolhive[0].result().rate, atLeast(2))
	b.compare("The same", unattended.result().rate, "ToolHive with one rule", toolhive[1].result().rate, target{})
	b.compare("Stored tool calls a second, 16 connections", stored.result().rate, "ToolHive", toolhive[0].result().rate, atLeast(1))
	b.compare("Unattended tool calls a second, 16 connections", unattended.result().rate, "a bare forwarder", forwarded.result().rate, atLeast(0.84))
	b.compare("Stored tool calls a second, 16 connections", stored.result().rate, "a bare forwarder", forwarded.result().rate, atLeast(0.42))
	b.compare("Unattended calls a second to a server over stdio", stdio.result().rate, "over HTTP", unattended.result().rate, target{})
	ok(b.exec(ctx, in.database, fmt.Sprintf(
		`DO $$ BEGIN ASSERT (SELECT count(*) FROM calls WHERE outcome = 'succeeded') = %d, 'not every call was stored with its outcome'; END $$`, stored.load.first)))
}

// largeCallRates measures unattended calls that write or read a file.
func largeCallRates(ctx context.Context, b *bench, in instance, tools *process, tokens []string) {
	if b.toolhive == "" {
		return
	}
	gateway, peer := serveGateway(ctx, b, in, tools), must(startToolHive(ctx, b, tools, pinnedTools))
	defer gateway.stop()
	defer peer.stop()
	for _, call := range []struct {
		with, text string
		tool       int
	}{{"50 kB of arguments", sourceText(50_000), 0}, {"a result of 50 kB", "", fileTool}, {"a result of 2 MB", "", archiveTool}} {
		var c contest
		ours := c.add("Gateway, "+call.with, gateway, 16, calling(gateway, call.tool, call.text, tokens))
		theirs := c.add("ToolHive, "+call.with, peer, 16, calling(peer, call.tool, call.text, tokens))
		ok(takeTurns(ctx, b, "gateway, "+call.with, &c))
		printTrials(c.trials)
		b.compare("Unattended calls a second with "+call.with, ours.result().rate, "ToolHive", theirs.result().rate, atLeast(2))
	}
}

// holdCalls has a new node hold calls that ask for progress, each on a connection of its own.
func holdCalls(ctx context.Context, b *bench, in instance, tools *process, tokens []string) {
	log.Printf("gateway: holding %d calls", heldCalls)
	gateway := serveGateway(ctx, b, in, tools, "ASSENT_GATEWAY_HOLD=1h")
	defer gateway.stop()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	held := make([]*connection, heldCalls)
	hold := func(i int) (err error) {
		if held[i], err = dial(ctx, gateway); err != nil {
			return err
		}
		body := callBody(nil, firstWaitingTool, i, "", `,"_meta":{"progressToken":1}`)
		_, err = fmt.Fprintf(held[i], "%s%d\r\n\r\n%s", head(http.MethodPost, "/mcp/server0", tokens[i%len(tokens)]), len(body), body)
		return errors.Join(err, held[i].awaitProgress())
	}
	must(load{connections: 16, requests: heldCalls, open: unconnected(hold)}.run(ctx))
	for _, conn := range held { // Each is still held, and has been told so again.
		ok(conn.awaitProgress())
	}
	b.compare(fmt.Sprintf("Peak memory with %s calls held, MB", figure(heldCalls)), gateway.peakMB(), "the limit", 300, atMost(1))
}

func (c *connection) awaitProgress() error {
	for err := c.SetReadDeadline(time.Now().Add(time.Minute)); ; {
		var line []byte
		if err == nil {
			line, err = c.reader.ReadSlice('\n')
		}
		if err != nil || bytes.Contains(line, []byte("notifications/progress")) {
			return err
		}
		if bytes.Contains(line, []byte(`"jsonrpc"`)) {
			return fmt.Errorf("a call was not held: %s", line)
		}
	}
}
