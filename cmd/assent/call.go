package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

const (
	callTokenVariable = "ASSENT_CALL_TOKEN"
	// maxCallInput bounds what is read from standard input. The server has a lower limit of its own.
	maxCallInput = 16 << 20
)

func callClient() (*client.Client, error) {
	return clientFromEnvironment(callTokenVariable, "a call token")
}

// blameVariable adds which of the two variables to check, if the answer to a call points to one.
func blameVariable(err error) error {
	problem, refused := errors.AsType[*schemas.Problem](err)
	_, notJSON := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case notJSON, refused && (problem.Status == http.StatusNotFound || problem.Code == ""):
		return fmt.Errorf("%w\nCheck ASSENT_URL: it is the address of Assent's API, not of its gateway, and has no /api/v1 or /console", err)
	case refused && (problem.Status == http.StatusUnauthorized || problem.Status == http.StatusForbidden):
		return fmt.Errorf("%w\nCheck %s: it must be a call token of this server that has not expired or been revoked", err, callTokenVariable)
	}
	return err
}

func callCommand() *cobra.Command {
	var note string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "call [flags] [--] TOOL [JSON]",
		Short: "Ask whether a tool call may run, and wait for its approval",
		Long: `Make a call with ASSENT_CALL_TOKEN on the server at ASSENT_URL, and wait for any approval that it needs.

JSON is the tool's arguments, or - to read them from standard input. The exit status is 0 only if the
call is allowed, and then the decision is on standard output. This command does not run the tool.`,
		Example: `  assent call shop/refund '{"order": "7", "amount": 40}' && ./refund.sh 7 40`,
		// Cobra would exit with 0, which means yes, for an argument that reads "--help".
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			flags := cmd.Flags()
			switch err := flags.Parse(args); {
			case err != nil:
				return err
			case flags.Changed("help"):
				return helpWithoutYes(cmd, "allowed")
			case flags.NArg() < 1 || flags.NArg() > 2:
				return errors.New(`give a tool, and its arguments as one word: assent call shop/lookup '{"order": "7"}'`)
			case timeout < 0:
				return errors.New("--timeout must not be negative")
			}
			call := schemas.CallCreate{Tool: flags.Arg(0), Note: note}
			if flags.NArg() == 2 {
				var err error
				if call.Arguments, err = callArguments(flags.Arg(1), cmd.InOrStdin()); err != nil {
					return err
				}
			}
			return makeCall(cmd, call, timeout)
		},
	}
	cmd.Flags().StringVar(&note, "note", "", "show approvers this `TEXT` as a note from the agent")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "stop waiting after this `TIME`, such as 10m; the call stays open")
	return cmd
}

func callArguments(word string, stdin io.Reader) (arguments jsontext.Value, err error) {
	text := []byte(word)
	if word == "-" {
		if text, err = readCallInput(stdin); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(text, &arguments); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	if arguments.Kind() != '{' {
		return nil, errors.New("the arguments must be a JSON object")
	}
	return arguments, nil
}

func readCallInput(stdin io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(stdin, maxCallInput+1))
	if len(text) > maxCallInput {
		return nil, fmt.Errorf("standard input has more than %d MiB", maxCallInput>>20)
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

func makeCall(cmd *cobra.Command, call schemas.CallCreate, timeout time.Duration) error {
	api, err := callClient()
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	if timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
		defer stop()
	}
	decision, err := api.Call(ctx, call, client.CallTrace{
		Waiting:  func(waiting schemas.CallDecision) { cmd.PrintErrln(describeWait(waiting)) },
		Retrying: func(err error) { cmd.PrintErrln("Trying again:", err) },
	})
	if err != nil {
		return fmt.Errorf("not allowed: %w", blameVariable(err))
	}
	return json.MarshalEncode(jsontext.NewEncoder(cmd.OutOrStdout()), decision)
}

func describeWait(waiting schemas.CallDecision) string {
	needs := make([]string, len(waiting.Needs))
	for i, need := range waiting.Needs {
		needs[i] = strings.TrimSuffix(need.Text, ".")
	}
	text := "The call waits for approval. It needs: " + strings.Join(needs, "; ") + ".\n"
	if waiting.Unapprovable {
		text += "At present nobody has the right to give that, which an owner of Assent can change.\n"
	}
	return text + waiting.URL
}
