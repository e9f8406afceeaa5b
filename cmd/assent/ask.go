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
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"example.com/assent/server/client/agent"
)

// socketVariable names the Unix socket on which `assent agent` takes the questions of one run. Asking
// is all that it can do, so the program needs no token.
const socketVariable = "ASSENT_RUN_SOCKET"

// askRequest is what goes over the socket.
type askRequest struct {
	Text           string `json:"text"`
	AnyApprover    bool   `json:"any_approver"`
	ExpiresInNanos int64  `json:"expires_in_nanos"`
}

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
			question := askRequest{Text: flags.Arg(0), AnyApprover: approvers == "any", ExpiresInNanos: expires.Nanoseconds()}
			switch help := flags.Changed("help"); {
			case help && socket == "":
				return helpWithoutYes(cmd, "approved")
			case socket == "":
				return errors.New("ask works only in a program that `assent agent -- COMMAND` has started")
			case help || flags.NArg() != 1 || strings.TrimSpace(question.Text) == "" || !utf8.ValidString(question.Text):
				return errors.New(`give one question, in UTF-8: assent ask -- "Deploy to production?"`)
			case approvers != "starter" && approvers != "any":
				return errors.New("--approvers must be starter or any")
			case flags.Changed("expires") && expires < time.Second:
				return errors.New("--expires must be at least 1s")
			}
			return ask(cmd.Context(), socket, question)
		},
	}
	cmd.Flags().StringVar(&approvers, "approvers", "starter", "`WHO` may approve: the run's starter, or any person with approve_actions")
	cmd.Flags().DurationVar(&expires, "expires", 0, "close the card after this `TIME`, such as 10m, instead of the server's default")
	return cmd
}

// ask returns nil only for an approval.
func ask(ctx context.Context, socket string, question askRequest) error {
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

// questionServer takes a run's questions on a socket that only this user can reach.
type questionServer struct {
	run    *agent.Run
	socket string
	server http.Server
	// failed is set once a question could not be put to anyone.
	failed atomic.Bool
}

func serveQuestions(run *agent.Run) (*questionServer, error) {
	dir, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return nil, err
	}
	s := &questionServer{run: run, socket: filepath.Join(dir, "run")}
	listener, err := net.Listen("unix", s.socket)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	s.server.Handler = s
	go s.server.Serve(listener) //nolint:errcheck // it ends with close
	return s, nil
}

func (s *questionServer) close() { _, _ = s.server.Close(), os.RemoveAll(filepath.Dir(s.socket)) }

// ServeHTTP implements [http.Handler].
func (s *questionServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in askRequest
	var result askResult
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, 4*maxReplyBytes), &in)
	if err == nil {
		question := agent.Question{Text: in.Text, AnyApprover: in.AnyApprover, ExpiresIn: time.Duration(in.ExpiresInNanos)}
		result.Answer, err = s.run.Ask(r.Context(), question)
	}
	if err != nil && r.Context().Err() == nil {
		result.Error = err.Error()
		s.failed.Store(true)
	}
	_ = json.MarshalWrite(w, result) // it fails if the asker has gone
}
