package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/assent/internal/claudecode"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// hookOutage is how long the hook tries a server that has not answered. Someone is watching it.
const hookOutage = 2 * time.Second

func hookCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "hook claude-code",
		Short: "Decide Claude Code's tool calls, as its PreToolUse hook",
		Long: `Ask the server at ASSENT_URL to decide the PreToolUse event on standard input, using ASSENT_CALL_TOKEN.

The exit status is 0 only if the call is allowed. Otherwise it is 2, which blocks the tool.`,
		// Cobra would exit with 0 for "--help", and the tool would run.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			// The tool also runs if a signal ends the hook, so these stay caught until the exit.
			signals := make(chan os.Signal, 1)
			signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
			flags := cmd.Flags()
			switch err := flags.Parse(args); {
			case err != nil:
				return err
			case flags.Changed("help"):
				return helpWithoutYes(cmd, "allowed")
			case flags.NArg() != 1 || flags.Arg(0) != claudecode.Server:
				return errors.New("name the agent: assent hook claude-code")
			case timeout <= 0:
				return errors.New("--timeout must be positive")
			}
			if err := new(hook).run(cmd.Context(), cmd.InOrStdin(), timeout, signals); err != nil {
				return fmt.Errorf("the tool has not run: %w", err)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), claudecode.Allow)
			return err
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 50*time.Second, "block the tool after this `TIME`; keep it below the hook's timeout in Claude Code")
	return cmd
}

// hook decides one event. A model reads its errors, so they say what to do next.
type hook struct {
	waiting atomic.Pointer[schemas.CallDecision]
}

// run returns nil only for an allowed call, and in time even if standard input never ends.
func (h *hook) run(ctx context.Context, stdin io.Reader, timeout time.Duration, signals <-chan os.Signal) error {
	decided := make(chan error, 1)
	go func() {
		defer func() {
			// GOTRACEBACK can turn a panic into a death by signal.
			if value := recover(); value != nil {
				decided <- fmt.Errorf("the hook panicked: %v", value)
			}
		}()
		decided <- h.decide(ctx, stdin)
	}()
	select {
	case err := <-decided:
		return err
	case received := <-signals:
		return fmt.Errorf("the hook got the signal %q", received)
	case <-time.After(timeout):
	}
	if waiting := h.waiting.Load(); waiting != nil {
		return errors.New(describeWait(*waiting) +
			"\nGive the user this link. Once it is approved, use the tool again with exactly the same input, its description included")
	}
	return fmt.Errorf("no decision came within %s", timeout)
}

func (h *hook) decide(ctx context.Context, stdin io.Reader) error {
	event, err := readCallInput(stdin)
	if err != nil {
		return err
	}
	call, err := claudecode.ParseEvent(event)
	if err != nil {
		return err
	}
	api, err := callClient()
	if err != nil {
		return err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	began := time.Now()
	_, err = api.Call(ctx, call, client.CallTrace{
		Waiting: func(waiting schemas.CallDecision) { h.waiting.Store(&waiting) },
		Retrying: func(err error) {
			if h.waiting.Load() == nil && time.Since(began) > hookOutage && !schemas.IsProblem(err, schemas.CodeRateLimited) {
				giveUp(fmt.Errorf("the server does not answer: %w", err))
			}
		},
	})
	if refused, ok := errors.AsType[*client.NotAllowedError](err); ok {
		advice := "Tell the user, rather than try another way"
		if refused.Pointer != "" {
			advice = "Correct that and try again"
		}
		return fmt.Errorf("the call of %s was %w\n%s", call.Tool, refused, advice)
	}
	return blameVariable(err)
}
