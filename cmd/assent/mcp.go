package main

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/server/gateway/bridge"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp NAME",
		Short: "Connect an MCP client that speaks only stdio to a server behind the gateway",
		Long: `Connect an MCP client that speaks only stdio to the server NAME behind the gateway.

The gateway is at ASSENT_GATEWAY_URL, or else at ASSENT_URL, and ASSENT_CALL_TOKEN is the call token.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			gateway, err := url.Parse(strings.TrimSpace(cmp.Or(os.Getenv("ASSENT_GATEWAY_URL"), os.Getenv("ASSENT_URL"))))
			if err != nil || gateway.Host == "" || gateway.Scheme != "http" && gateway.Scheme != "https" {
				return errors.New("set ASSENT_GATEWAY_URL to the gateway's address, such as https://gateway.example.com")
			}
			token := strings.Fields(os.Getenv("ASSENT_CALL_TOKEN"))
			if len(token) != 1 {
				return errors.New("set ASSENT_CALL_TOKEN to a call token")
			}
			return bridge.Run(cmd.Context(), gateway.JoinPath("mcp", args[0]).String(), token[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
