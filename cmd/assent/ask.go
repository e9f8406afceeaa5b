package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"example.com/assent/server/client/agent"
)

// socketVariable names the Unix socket on which `assent agent` takes the questions of one run. Asking
// is all that it can do, so the program needs no token.
const socketVariable = "ASSENT_RUN_SOCKET"

// askResult is what comes back over the socket.
type askResult struct {
	Answer agent.Answer `json:"answer"`
	Error  string       `json:"error,omitzero"`
}

var whyNotApproved = map[agent.Outcome]string{
	agent.Denied:     "it was denied",
	agent.FollowedUp: "a message came instead of a click",
	agent.Closed:     "the card can no longer be answered",
}

func askCommand() *cobra.Command {
	var approvers string
	var expires time.Duration
	cmd := &cobra.Command{
		Use:   "ask [flags] [--] QUESTION",
		Short: "Ask for an approval from inside `assent agent`",
		Long: `Post an approval card to the run's thread, and wait. The exit status is 0 for an approval, and 1 for
anything else: a denial, an expiry, a message instead of a click, a cancellation or an error.`,
		// Cobra would exit with 0, which means yes, for a question that reads "--help".
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			flags, socket := cmd.Flags(), os.Getenv(socketVariable)
			if err := flags.Parse(args); err != nil {
				return err
			}
			question := agent.Question{Text: flags.Arg(0), AnyApprover: approvers == "any"}
			switch help := flags.Changed("help"); {
			case help && socket == "":
				return errors.Join(cmd.Help(), errors.New("not approved: nothing was asked"))
			case socket == "":
				return errors.New("ask works only in a program that `assent agent -- COMMAND` has started")
			case help || flags.NArg() != 1 || !utf8.ValidString(question.Text):
				return errors.New(`give one question, in UTF-8: assent ask -- "Deploy to production?"`)
			case approvers != "starter" && approvers != "any":
				return errors.New("--approvers must be starter or any")
			case flags.Changed("expires"):
				question.ExpiresAt = time.Now().Add(expires)
			}
			return ask(cmd.Context(), socket, question)
		},
	}
	cmd.Flags().StringVar(&approvers, "approvers", "starter", "`WHO` may approve: the run's starter, or any person with approve_actions")
	cmd.Flags().DurationVar(&expires, "expires", 0, "close the card after this `TIME`, such as 10m, and not the server's default")
	return cmd
}

// ask returns nil only for an approval.
func ask(ctx context.Context, socket string, question agent.Question) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://run/ask", bytes.NewReader(body))
	if err != nil {
		return err
	}
	transport := http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("not approved: no answer from `assent agent`: %w", err)
	}
	defer response.Body.Close()
	var result askResult
	if err := json.UnmarshalRead(response.Body, &result); err != nil {
		return fmt.Errorf("not approved: %w", err)
	}
	if !result.Answer.Approved() {
		return errors.New("not approved: " + cmp.Or(result.Error, whyNotApproved[result.Answer.Outcome]))
	}
	return nil
}

// serveQuestions takes a run's questions on a socket that only this user can reach.
func serveQuestions(run *agent.Run) (socket string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return "", nil, err
	}
	socket = filepath.Join(dir, "run")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question agent.Question
		var result askResult
		err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, 4*maxReplyBytes), &question)
		if err == nil {
			result.Answer, err = run.Ask(r.Context(), question)
		}
		if err != nil {
			result.Error = err.Error()
		}
		_ = json.MarshalWrite(w, result) // it fails if the asker has gone
	})}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	return socket, func() { _, _ = server.Close(), os.RemoveAll(dir) }, nil
}
