package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/internal/local"
	"example.com/assent/internal/settings"
	"example.com/assent/store/backend"
)

const newSecretKeyVariable = "ASSENT_NEW_SECRET_KEY"

func rotateSecretKeyCommand() *cobra.Command {
	var leaked bool
	cmd := &cobra.Command{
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
			secret, err := readNewSecretKey(n.store.Settings.NewSecretKey, cmd.InOrStdin())
			if err != nil {
				return err
			}
			shared, err := n.store.ReplaceSecretKey(cmd.Context(), secret, leaked)
			if err != nil {
				return err
			}
			report, data := describeRotation(shared, leaked), cmd.Flag("data").Value.String()
			replaced, err := local.ReplaceSecretKey(data, n.store.Settings.Database.URL, n.store.Settings.SecretKey, secret)
			if err != nil {
				err = fmt.Errorf("%s still has the old key, so start `assent dev` with the new one in ASSENT_SECRET_KEY: %w", data, err)
			} else if replaced {
				report += data + " has the new key. Restart `assent dev`.\n"
			}
			_, unprinted := fmt.Fprint(cmd.OutOrStdout(), report)
			return errors.Join(err, unprinted)
		}),
	}
	cmd.Flags().BoolVar(&leaked, "leaked", false, "also invalidate all passwords, authenticators, webhooks and notifiers, since old backups contain their secrets")
	return cmd
}

func describeRotation(shared backend.SharedSecrets, leaked bool) string {
	const done = "secret_key and the signing key are replaced. A process without new_secret_key answers 503 until it starts with the new key.\n"
	counts := fmt.Sprintf("authenticators: %d, agents' webhooks: %d, notifiers: %d", shared.Authenticators, shared.Webhooks, shared.Notifiers)
	switch {
	case shared == backend.SharedSecrets{}:
		return done
	case leaked:
		return done + "Ended: " + counts + ".\nOwners enroll again with `assent recover HANDLE`. Have each receiver drop its old secret, and Slack its URL.\n"
	}
	return done + "Kept, with secrets that the old key opens in an old backup: " + counts + ".\nIf both may have leaked, rotate again with --leaked.\n"
}

// readNewSecretKey returns the key just as the next start will read it from the settings.
func readNewSecretKey(text string, in io.Reader) (string, error) {
	const maxBytes = 4096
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
