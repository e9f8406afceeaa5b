package policycmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/assent/internal/settings"
	"example.com/assent/server/gateway/upstream"
)

func pullCommand() *cobra.Command {
	var file string
	options := upstream.Options{Version: "pull", MaxResultBytes: 64 << 20}
	cmd := WithOutput(&cobra.Command{
		Use:   "pull [DIR] --servers FILE",
		Short: "Write the tools that MCP servers offer into DIR/tools",
		Args:  cobra.MaximumNArgs(1),
	}, func(cmd *cobra.Command, out *Output, args []string) error {
		servers, err := upstream.ReadServers(file)
		if err != nil {
			return err
		}
		if err := ensureManifest(string(sourceOf(args))); err != nil {
			return err
		}
		options.Stderr = cmd.ErrOrStderr()
		var (
			report struct {
				Servers []pinned `json:"servers"`
				Error   string   `json:"error,omitzero"`
			}
			text   string
			failed error
		)
		for _, server := range servers {
			tools, err := upstream.Tools(cmd.Context(), server, options)
			if err != nil {
				failed = errors.Join(failed, fmt.Errorf("the server %s: %w", server.Name, err))
				continue
			}
			result, err := pin(string(sourceOf(args)), server.Name, tools)
			report.Servers, text, failed = append(report.Servers, result), text+result.String(), errors.Join(failed, err)
		}
		if failed != nil {
			report.Error = failed.Error()
		}
		return errors.Join(failed, out.Print(report, text))
	})
	cmd.Flags().StringVar(&file, "servers", "", "the `FILE` that lists the mcpServers, in the same format as for the gateway")
	cmd.Flags().DurationVar(&options.StartTimeout, "timeout", settings.Default().Gateway.StartTimeout, "how long a server may take to start, and to list its tools")
	_ = cmd.MarkFlagRequired("servers") // it fails only for a flag that does not exist
	return cmd
}
