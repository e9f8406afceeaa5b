package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

const tokenVariable = "ASSENT_TOKEN"

func agentCommand() *cobra.Command {
	var toolClass string
	var ready []string
	var maxRuns int
	cmd := &cobra.Command{
		Use:   "agent [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a program as an agent",
		Long: `Run a program as the agent whose token is ASSENT_TOKEN, on the server at ASSENT_URL.

The program starts once for each run, with the person's message on standard input. What it writes to
standard output is the reply, and an exit status other than 0 fails the run. It can use "assent ask",
and "assent call" or a gateway with the run's token in ASSENT_CALL_TOKEN.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the program to run: assent agent -- COMMAND")
			}
			if maxRuns < 1 {
				return errors.New("--max-runs must be at least 1")
			}
			if _, err := exec.LookPath(args[0]); err != nil {
				return err
			}
			api, err := clientFromEnvironment(tokenVariable, "an API token of the agent")
			if err != nil {
				return err
			}
			a := agent.Agent{
				Client: api, Handle: program(args).handle, MaxRuns: maxRuns, ToolClass: schemas.ToolClass(toolClass),
				Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
			}
			if toolClass != "" && !a.ToolClass.Valid() {
				return errors.New("--tool-class must be chat, scoped or host")
			}
			for _, text := range ready {
				forum, err := schemas.ParseID(text)
				if err != nil {
					return fmt.Errorf("--ready: %w", err)
				}
				a.Readiness = append(a.Readiness, schemas.ProjectReadiness{ChannelID: forum, Ready: true})
			}
			return a.Serve(cmd.Context())
		},
	}
	cmd.Flags().SetInterspersed(false) // flags after COMMAND are its own
	cmd.Flags().IntVar(&maxRuns, "max-runs", 100, "start at most `N` programs at a time; further runs stay queued")
	cmd.Flags().StringVar(&toolClass, "tool-class", "", "report that the program has tools of this `CLASS`: chat, scoped or host")
	cmd.Flags().StringSliceVar(&ready, "ready", nil, "report that the project of the forum with this `ID` is ready")
	return cmd
}

// clientFromEnvironment returns a client for ASSENT_URL, with the token that variable holds.
func clientFromEnvironment(variable, kindOfToken string) (*client.Client, error) {
	address, token := strings.TrimSpace(os.Getenv("ASSENT_URL")), strings.TrimSpace(os.Getenv(variable))
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("set ASSENT_URL to the server's address, such as https://assent.example.com")
	}
	if len(strings.Fields(token)) != 1 {
		return nil, fmt.Errorf("set %s to %s", variable, kindOfToken)
	}
	return client.New(address, token), nil
}
