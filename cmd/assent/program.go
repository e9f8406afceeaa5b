package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/assent/internal/procgroup"
	"example.com/assent/schemas"
	"example.com/assent/server/client/agent"
)

const (
	// stopGrace is the time between SIGTERM and SIGKILL, well within agent.cancel_grace.
	stopGrace = 3 * time.Second
	// maxReplyBytes is the default of message.max_content_bytes.
	maxReplyBytes = 256 << 10
	cutNotice     = "\n\n(The rest of the output was cut off.)"
	// callTokenWait is how long a program's start waits for its call token.
	callTokenWait = 5 * time.Second
)

// program is the command line that `assent agent` runs once for each run.
type program []string

func (p program) handle(ctx context.Context, run *agent.Run) error {
	questions, err := serveQuestions(run)
	if err != nil {
		return err
	}
	defer questions.close()
	var out output
	cmd := exec.CommandContext(ctx, p[0], p[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(run.Message.ContentMD), &out, os.Stderr
	cmd.Env = append(environment(), socketVariable+"="+questions.socket, "ASSENT_RUN_ID="+run.ID.String(), "ASSENT_THREAD_ID="+run.ThreadID.String())
	// This also hides a token that the agent's own process has, which is for someone else.
	cmd.Env = append(cmd.Env, callTokenVariable+"="+callToken(ctx, run))
	wait, result := procgroup.Start(cmd, stopGrace)
	if result == nil {
		result = wait()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := out.post(ctx, run); err != nil {
		return err
	}
	if exit, ok := errors.AsType[*exec.ExitError](result); ok {
		if !exit.Exited() {
			return agent.ReasonError("killed")
		}
		return agent.ReasonError(fmt.Sprintf("exit_status_%d", exit.ExitCode()))
	}
	if result == nil && questions.failed.Load() {
		// To the program that looked like a no, but nobody was asked.
		return agent.ReasonError("ask_failed")
	}
	return result
}

// callToken returns the run's call token, or nothing: many programs make no calls.
func callToken(ctx context.Context, run *agent.Run) string {
	ctx, stop := context.WithTimeout(ctx, callTokenWait)
	defer stop()
	token, err := run.CallToken(ctx)
	if err != nil {
		fmt.Fprintf(os.Stderr, "assent: the run %s has no call token: %v\n", run.ID, err)
	}
	return token
}

// environment is this process's own without the agent's token, and with a PATH that leads to `assent ask`.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, tokenVariable+"=") })
	if self, err := os.Executable(); err == nil {
		path := append(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(self))
		env = append(env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	return env
}

// output keeps the start of what a program writes, and lets it write on.
type output struct {
	kept []byte
	cut  bool
}

func (o *output) Write(p []byte) (int, error) {
	room := maxReplyBytes - len(o.kept)
	o.kept, o.cut = append(o.kept, p[:min(len(p), room)]...), o.cut || len(p) > room
	return len(p), nil
}

// post replies with the output, unless it is blank. Only the server knows how much it takes.
func (o *output) post(ctx context.Context, run *agent.Run) error {
	text := strings.ReplaceAll(strings.ToValidUTF8(string(o.kept), "\uFFFD"), "\x00", "\uFFFD")
	if strings.TrimSpace(text) == "" && !o.cut {
		return nil
	}
	reply := strings.TrimRight(text, "\r\n")
	for limit, cut := maxReplyBytes, o.cut; ; limit, cut = min(limit, len(reply))/2, true {
		if cut {
			reply = strings.ToValidUTF8(text[:min(len(text), limit-len(cutNotice))], "") + cutNotice
		}
		if err := run.Reply(ctx, reply); !tooLong(err) || len(reply) < 2*len(cutNotice) {
			return err
		}
	}
}

func tooLong(err error) bool {
	problem, ok := errors.AsType[*schemas.Problem](err)
	return ok && (problem.Status == http.StatusRequestEntityTooLarge || len(problem.Errors) > 0 && problem.Errors[0].Code == schemas.FindingTooLong)
}
