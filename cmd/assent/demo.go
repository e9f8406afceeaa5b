package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/internal/atomicfile"
	"example.com/assent/internal/demo"
	"example.com/assent/server/client"
	"example.com/assent/server/console"
	"example.com/assent/store"
	"example.com/assent/store/threads"
)

// newDemoLog writes to file, and leaves the terminal to errors and the link.
func newDemoLog(file, terminal io.Writer, level slog.Level) *slog.Logger {
	return slog.New(slog.NewMultiHandler(
		slog.NewJSONHandler(file, &slog.HandlerOptions{Level: level}),
		slog.NewTextHandler(terminal, &slog.HandlerOptions{Level: slog.LevelError}),
	))
}

func (d *dev) logPath() string { return filepath.Join(d.dir, "assent.log") }

// newConsoleDemo lets the console sign the example world's people in, for a key that dies with the process.
func (d *dev) newConsoleDemo() *console.Demo {
	return &console.Demo{Key: rand.Text(), People: demo.People, SignIn: func(ctx context.Context, handle string) (string, error) {
		example, err := demo.Load(ctx, d.store)
		if err != nil {
			return "", err
		}
		return demo.SignIn(ctx, d.store, example[handle])
	}}
}

// startDemo loads the example world, starts its agents, and returns the text that says how to sign in to it.
func (d *dev) startDemo(ctx context.Context, group *errgroup.Group) (string, error) {
	example, err := demo.LoadShop(ctx, d.store, d.policies == "")
	if err != nil {
		return "", fmt.Errorf("loading the example world: %w", err)
	}
	for _, handle := range demo.Agents {
		if err := d.startAgent(ctx, group, example, handle); err != nil {
			return "", fmt.Errorf("starting the agent %s: %w", handle, err)
		}
	}
	view, err := d.store.Directory.View(ctx)
	if err != nil {
		return "", err
	}
	env := fmt.Appendf(nil, "API=%s/api/v1\n", d.info.URL)
	if general := view.Channel(example["General"]); general != nil {
		env = fmt.Appendf(env, "THREAD=%s\n", general.MainThreadID)
	}
	for _, handle := range demo.Agents {
		env = fmt.Appendf(env, "%s=%s\n", strings.ToUpper(handle), example[handle])
	}
	for _, person := range demo.People {
		session, err := demo.SignIn(ctx, d.store, example[person])
		if err != nil {
			return "", err
		}
		env = fmt.Appendf(env, "%s=%s\n", strings.ToUpper(person), session)
	}
	token, err := d.startShop(ctx, group, example, view)
	if err != nil {
		return "", fmt.Errorf("starting the shop: %w", err)
	}
	var connect string
	if token != "" {
		env = fmt.Appendf(env, "GATEWAY=%s\nCALL_TOKEN=%s\n", d.info.GatewayURL, token)
		connect = fmt.Sprintf("\nThis connects an MCP client to a shop behind the gateway, as Alex's agent. Ask it to refund 250 for order 7:\n\n"+
			"  claude mcp add --transport http shop %s/mcp/shop --header \"Authorization: Bearer %s\"\n", d.info.GatewayURL, token)
	}
	path := filepath.Join(d.dir, "demo.env")
	return fmt.Sprintf("\nTo call the API as Alex, Sam, Robin or the owner, load their sessions:\n\n  . %s\n%s\n"+
		"This link signs you in to the console as Alex, and lets you switch to the others:\n\n  %s\n",
		path, connect, d.info.URL+d.consoleDemo.Link("alex")), atomicfile.Write(path, env)
}

// startAgent returns once the agent has reported in, so that its project is ready when dev is.
func (d *dev) startAgent(ctx context.Context, group *errgroup.Group, example demo.IDs, handle string) error {
	if example[handle].IsZero() {
		return nil // the owner has renamed it
	}
	token, err := demo.SignIn(ctx, d.store, example[handle])
	if err != nil {
		return err
	}
	// The data folder's lock shows that the last demo is gone, so there is no need to wait for its lease.
	err = d.store.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		threads.ExpireLease(tx, example[handle])
		return nil
	})
	if err != nil {
		return err
	}
	agent := example.Agent(handle, client.New(d.info.URL, token), d.dir)
	reported, report := context.WithTimeout(ctx, 5*time.Second)
	agent.Log, agent.Started = d.store.Log, report
	group.Go(func() error {
		defer report()
		// People disable agents to try the demo, and that must not stop the server.
		if err := agent.Serve(ctx); err != nil {
			d.store.Log.WarnContext(ctx, "an agent of the demo stays away until the next start", "agent", handle, "error", err)
		}
		return nil
	})
	<-reported.Done()
	return nil
}
