// Command toolhive ADDRESS TARGET RULES runs ToolHive's proxy with its Cedar authorization and without
// authentication. The thv command needs a container engine even before a remote server, so this puts
// the same packages together. make bench builds it in a module of its own.
package main

import (
	"context"
	"log"
	"net/netip"
	"os"

	"github.com/stacklok/toolhive/pkg/auth"
	"github.com/stacklok/toolhive/pkg/authz"
	"github.com/stacklok/toolhive/pkg/mcp"
	"github.com/stacklok/toolhive/pkg/transport/proxy/transparent"
	"github.com/stacklok/toolhive/pkg/transport/types"
)

func main() {
	address, target, rules := netip.MustParseAddrPort(os.Args[1]), os.Args[2], os.Args[3]
	authorize, err := authz.GetMiddlewareFromFile("bench", rules, nil)
	if err != nil {
		log.Fatal(err)
	}
	const healthChecks, remote, trustProxyHeaders = false, false, false
	proxy := transparent.NewTransparentProxy(address.Addr().String(), int(address.Port()), target, nil, nil, nil,
		healthChecks, remote, "streamable-http", nil, nil, "", trustProxyHeaders,
		types.NamedMiddleware{Name: "identity", Function: auth.LocalUserMiddleware("alex")},
		types.NamedMiddleware{Name: "parser", Function: mcp.ParsingMiddleware},
		types.NamedMiddleware{Name: "authorization", Function: authorize})
	if err := proxy.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
	select {}
}
