package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/internal/settings"
)

const newSecretKeyVariable = "ASSENT_NEW_SECRET_KEY"

func rotateSecretKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate-secret-key",
		Short: "Replace secret_key with the one in " + newSecretKeyVariable + " or on standard input",
		// cobra.NoArgs would repeat the argument, which is most likely the key.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("other users can see arguments: give the new key in " + newSecretKeyVariable + " or on standard input")
			}
			return nil
		},
		RunE: withNode(func(cmd *cobra.Command, n *node, _ []string) error {
			secret, err := readNewSecretKey(cmd.InOrStdin())
			if err != nil {
				return err
			}
			if err := n.store.ReplaceSecretKey(cmd.Context(), secret); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "secret_key is replaced. Running nodes go on; give each the new key before it next starts.")
			return err
		}),
	}
}

// readNewSecretKey returns the key just as the next start will read it from the settings.
func readNewSecretKey(in io.Reader) (string, error) {
	const maxBytes = 4096
	text := os.Getenv(newSecretKeyVariable)
	if text == "" {
		typed, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
		if err != nil {
			return "", err
		}
		text = string(typed)
	}
	key := strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	switch {
	case key == "":
		return "", errors.New("there is no new key in " + newSecretKeyVariable + " or on standard input")
	case len(text) > maxBytes || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r == '\uFFFD' }):
		return "", fmt.Errorf("the new key must be one line of UTF-8 text, of at most %d bytes", maxBytes)
	}
	next, err := settings.Load("", []string{"ASSENT_SECRET_KEY=" + key})
	if err != nil {
		return "", fmt.Errorf("the new key would not be accepted as %w", err)
	}
	return next.SecretKey, nil
}
