package gateway_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/internal/tooltest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/gateway"
	"example.com/assent/server/gateway/upstream"
)

func TestGateway(t *testing.T) {
	tooltest.Main()
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSuite(t, "Gateway")
}

var ctx = context.Background()

const oldest, legacy, modern = "2024-11-05", "2025-11-25", "2026-07-28"

type arguments = tooltest.Arguments

// rules let look through, and act with a number, of which there is evidence. Any other act needs an approval.
const rules = `
	@id("looks-run") permit (principal, action in Action::"read_only_tools", resource);
	@id("numbers-run") @audit permit (principal, action == Action::"tool/act", resource) when { context.input has number };
	@id("not-thirteen") @reason("unlucky") @doc("Never thirteen") forbid (principal, action == Action::"tool/act", resource)
	when { context.input has number && context.input.number == 13 };`

// stage is an instance with a gateway before the server "tool", and a call token of Alex's for Pilot.
type stage struct {
	*Site
	record  tooltest.Record
	servers []*upstream.Server
	token   string
	url     string // of the server at the gateway
	stop    func()
}

// entry returns the entry of the servers file for a server that keeps record.
type entry func(record tooltest.Record) map[string]any

func overStdio(versions ...string) entry {
	return func(record tooltest.Record) map[string]any { return record.Program(versions...) }
}

// overHTTP has sessions and streams, unless options say otherwise.
func overHTTP(options *mcp.StreamableHTTPOptions, versions ...string) entry {
	return func(record tooltest.Record) map[string]any {
		return endpoint(mcpHandler(record.Server(versions...), options))
	}
}

func mcpHandler(server *mcp.Server, options *mcp.StreamableHTTPOptions) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

func endpoint(handler http.Handler) map[string]any {
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	return map[string]any{"url": server.URL, "headers": map[string]string{"Authorization": "Bearer the server's own"}}
}

func newStage(tool entry, configure ...func(*settings.Settings)) *stage {
	GinkgoHelper()
	s := &stage{Site: New(configure...), record: tooltest.Record(filepath.Join(GinkgoT().TempDir(), "record"))}
	s.apply(rules)
	s.servers = readServers(map[string]map[string]any{"tool": tool(s.record)})
	s.token = s.newToken().Token
	s.url, s.stop = startGateway(s.Site, s.servers)
	s.url += "/mcp/tool"
	return s
}

func (s *stage) apply(rules string) {
	folder := Overlay(rules)
	folder[engine.ToolsDir+"/tool.json"] = tooltest.Pinned
	s.Apply(folder)
}

func readServers(entries map[string]map[string]any) []*upstream.Server {
	file := filepath.Join(GinkgoT().TempDir(), "servers.json")
	Expect(tooltest.WriteServers(file, entries)).To(Succeed())
	return Must(upstream.ReadServers(file))
}

func startGateway(site *Site, servers []*upstream.Server) (url string, stop func()) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		stopped <- gateway.Serve(ctx, listener, gateway.Options{Store: site.Store, Redis: site.Redis, Servers: servers, PublicURL: site.URL, Version: "test"})
	}()
	stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		Expect(<-stopped).To(Succeed())
	})
	DeferCleanup(stop)
	return "http://" + listener.Addr().String(), stop
}

func (s *stage) newToken() schemas.Token {
	GinkgoHelper()
	return Must(s.As("alex").CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: s.ID("pilot"), ChannelID: s.ID("General"), Name: "Test"}))
}

// agent is the official SDK's client, with the progress that it has been told of.
type agent struct {
	*mcp.ClientSession
	progress chan *mcp.ProgressNotificationParams
}

func (s *stage) connect(version string) *agent { return connect(s.url, s.token, version) }

func connect(url, token, version string) *agent {
	GinkgoHelper()
	return connectOver(&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: tooltest.Bearer(token)}}, version)
}

func connectOver(transport mcp.Transport, version string) *agent {
	GinkgoHelper()
	a := &agent{progress: make(chan *mcp.ProgressNotificationParams, 100)}
	a.ClientSession = Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params },
	}).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	DeferCleanup(func() { _ = a.Close() })
	Expect(a.InitializeResult().ProtocolVersion).To(Equal(version))
	return a
}

// try returns the text of a call's result, after "error: " if that is one, or after "failure: " the client's error.
func (a *agent) try(ctx context.Context, tool string, arguments any) string {
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken("mine")
	result, err := a.CallTool(ctx, params)
	if err != nil {
		return "failure: " + err.Error()
	}
	return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*mcp.TextContent).Text
}

func (a *agent) call(tool string, arguments any) string { return a.try(ctx, tool, arguments) }

// begin makes a call in the background.
func (a *agent) begin(tool string, arguments any) (result chan string, cancel func()) {
	ctx, cancel := context.WithCancel(ctx)
	DeferCleanup(cancel)
	result = make(chan string, 1)
	go func() { result <- a.try(ctx, tool, arguments) }()
	return result, cancel
}

func (a *agent) toolNames() (names []string) {
	for _, tool := range Must(a.ListTools(ctx, nil)).Tools {
		names = append(names, tool.Name)
	}
	return names
}

// calls returns the stored calls in a state.
func (s *stage) calls(state schemas.CallState) []schemas.Call {
	return Must(s.As("owner").ListCalls(ctx, client.Query("state", string(state)))).Items
}

func (s *stage) waiting() schemas.Call {
	GinkgoHelper()
	Eventually(s.calls).WithArguments(schemas.CallWaiting).Should(HaveLen(1))
	return s.calls(schemas.CallWaiting)[0]
}

func (s *stage) answer(call schemas.Call, choice schemas.CallChoice, comment string) {
	GinkgoHelper()
	Must(s.As("alex").AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest, Comment: comment}))
}

func (s *stage) outcomes() []string {
	return s.Texts(`SELECT outcome FROM calls WHERE state = 'allowed' ORDER BY created_at`)
}
