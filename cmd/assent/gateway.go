package main

import (
	"context"
	"net"

	"github.com/spf13/cobra"

	"example.com/assent/server/gateway"
	"example.com/assent/server/gateway/upstream"
)

func gatewayCommand() *cobra.Command {
	var (
		file    string
		servers []*upstream.Server
	)
	cmd := &cobra.Command{
		Use:   "gateway --servers FILE",
		Short: "Run a gateway that lets agents call MCP servers only as the rules and approvers allow",
		Args:  cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			servers, err = upstream.ReadServers(file)
			return err
		},
		RunE: withNode(func(cmd *cobra.Command, n *node, _ []string) error {
			s := &n.store.Settings
			listener, err := net.Listen("tcp", s.Gateway.Listen)
			if err != nil {
				return err
			}
			if s.PublicURL == "" {
				n.store.Log.WarnContext(cmd.Context(), "public_url is not set, so the links for approvers are a guess", "guess", s.BaseURL())
			}
			return n.monitored(cmd.Context(), func(ctx context.Context) error { return n.serveGateway(ctx, listener, servers, s.BaseURL()) })
		}),
	}
	cmd.Flags().StringVar(&file, "servers", "", "proxy the MCP servers listed under mcpServers in `FILE`")
	_ = cmd.MarkFlagRequired("servers") // it fails only for a flag that does not exist
	addAddressFlag(cmd, "listen", "gateway.listen")
	return cmd
}

func (n *node) serveGateway(ctx context.Context, listener net.Listener, servers []*upstream.Server, console string) error {
	tuneScheduler()
	n.store.Log.InfoContext(ctx, "serving the gateway", "address", listener.Addr().String(), "version", version)
	return gateway.Serve(ctx, listener, gateway.Options{
		Store: n.store, Redis: n.redis, Servers: servers, PublicURL: console, Version: version, HoldsMany: tuneForHolding,
	})
}
