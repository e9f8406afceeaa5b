package main

import (
	"context"
	"errors"
	"net"

	"github.com/spf13/cobra"

	"example.com/assent/internal/settings"
	"example.com/assent/server/monitor"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run an API node that connects to database.url and redis.url",
		Args:  cobra.NoArgs,
		RunE: withNode(func(cmd *cobra.Command, n *node, _ []string) error {
			listener, err := net.Listen("tcp", n.store.Settings.Listen)
			if err != nil {
				return err
			}
			return n.monitored(cmd.Context(), func(ctx context.Context) error { return n.serve(ctx, listener) })
		}),
	}
	addAddressFlag(cmd, "listen", "listen")
	return cmd
}

func workCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "work",
		Short: "Run a worker node that connects to database.url and redis.url",
		Args:  cobra.NoArgs,
		RunE: withNode(func(cmd *cobra.Command, n *node, _ []string) error {
			return n.monitored(cmd.Context(), n.work, monitor.Redis(n.redis))
		}),
	}
}

// settingKey marks a flag that overrides a setting.
const settingKey = "setting"

// address is checked as a flag, since the settings' error would name a variable that nobody has set.
type address string

func (a *address) String() string { return string(*a) }
func (*address) Type() string     { return "address" }

func (a *address) Set(text string) error {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return errors.New("it must be host:port, such as 127.0.0.1:8080")
	}
	*a = address(text)
	return nil
}

func addAddressFlag(cmd *cobra.Command, name, setting string) {
	cmd.Flags().Var(new(address), name, "serve on this `ADDR` instead of the setting "+setting)
	cmd.Flags().Lookup(name).Annotations = map[string][]string{settingKey: {setting}}
}

// withSettings gives a command its settings.
func withSettings(run func(*cobra.Command, settings.Settings, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		return run(cmd, s, args)
	}
}

// withNode gives a command the configured database and Redis.
func withNode(run func(*cobra.Command, *node, []string) error) func(*cobra.Command, []string) error {
	return withSettings(func(cmd *cobra.Command, s settings.Settings, args []string) error {
		n, err := openNode(cmd.Context(), s, newLog(s))
		if err != nil {
			return err
		}
		defer n.close()
		return run(cmd, n, args)
	})
}
