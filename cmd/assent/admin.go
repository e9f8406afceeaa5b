package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/assent/cmd/assent/clientcmd"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

func migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Migrate the database schema (serve and work also do this at startup)",
		Args:  cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, s settings.Settings, _ []string) error {
			if s.Database.URL == "" {
				return errors.New("database.url is not set")
			}
			return store.Migrate(cmd.Context(), s.Database.URL, newLog(s))
		}),
	}
}

func bootstrapCommand() *cobra.Command {
	return codeCommand("bootstrap HANDLE", "Create the first owner, and print their enrollment code", bootstrap)
}

func recoverCommand() *cobra.Command {
	return codeCommand("recover HANDLE", "Print a new enrollment code for an owner", signin.Recover)
}

// bootstrap holds the handle to the same rules as the API does.
func bootstrap(ctx context.Context, tx *store.Tx, dir *directory.View, handle string) (string, error) {
	var findings schemas.Findings
	findings.Text("Handle", "/handle", handle)
	if err := findings.Err(); err != nil {
		return "", err
	}
	return signin.Bootstrap(ctx, tx, dir, schemas.UserCreate{Handle: handle, DisplayName: handle})
}

func codeCommand(use, short string, issue func(ctx context.Context, tx *store.Tx, dir *directory.View, handle string) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: withNode(func(cmd *cobra.Command, n *node, args []string) error {
			var code string
			err := n.store.Transact(cmd.Context(), store.Origin{}, func(u backend.Unit) (err error) {
				code, err = issue(cmd.Context(), u.Tx, u.Dir, args[0])
				return err
			})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), code)
			return err
		}),
	}
}

func auditCommand() *cobra.Command {
	audit := clientcmd.Group("audit", "Read, export and verify the audit log", clientcmd.AuditCommands()...)
	audit.AddCommand(&cobra.Command{
		Use:   "verify",
		Short: "Check the audit chain, and print its head",
		Args:  cobra.NoArgs,
		RunE:  withSettings(verifyAudit),
	})
	return audit
}

// verifyAudit goes without the directory, which takes longer to read than the chain does to check.
func verifyAudit(cmd *cobra.Command, s settings.Settings, _ []string) error {
	if err := s.CheckRequired(); err != nil {
		return err
	}
	st, err := backend.Connect(cmd.Context(), backend.Options{Settings: s, Log: newLog(s)})
	if err != nil {
		return err
	}
	defer st.Close()
	result, err := st.Audit.Verify(cmd.Context())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "entries: %d\nhead: %s\n", result.Entries, result.Head); err != nil || result.OK {
		return err
	}
	return fmt.Errorf("the audit chain is broken: entry %d was changed, removed or moved", result.FirstBadSeq)
}

func configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config",
		Short: "Print the effective settings, with secrets masked",
		Args:  cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, s settings.Settings, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), s.YAML())
			return err
		}),
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "assent", version)
			return err
		},
	}
}
