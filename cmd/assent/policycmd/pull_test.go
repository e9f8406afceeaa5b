package policycmd_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/shop"
	"example.com/assent/internal/tooltest"
)

var _ = Describe("Pulling tools", func() {
	var dir, file string
	BeforeEach(func() { dir, file = GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "servers.json") })
	serve := func(handler http.Handler) map[string]any {
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		return map[string]any{"url": server.URL, "headers": map[string]string{"Authorization": "Bearer key"}}
	}
	serveMCP := func(server *mcp.Server) map[string]any {
		return serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	}

	It("makes a folder load whose rules were waiting for them, and then shows what changes", func() {
		Expect(os.CopyFS(dir, os.DirFS(repository+"/examples/shop"))).To(Succeed())
		pinned := filepath.Join(dir, "tools", "shop.json")
		Expect(os.Remove(pinned)).To(Succeed())
		policy(1, "check", dir)
		handler, err := shop.New("Bearer key")
		Expect(err).NotTo(HaveOccurred())
		Expect(tooltest.WriteServers(file, map[string]map[string]any{"shop": serve(handler)})).To(Succeed())

		Expect(policy(0, "tools", "pull", dir, "--servers", file)).To(Equal(pinned + ": 2 tools\n  added lookup\n  added refund\n"))
		policy(0, "test", dir)
		first := contents(pinned)
		edit(pinned, "Pay money back", "Pay")
		Expect(policy(0, "tools", "pull", dir, "--servers", file)).To(Equal(pinned + ": 2 tools\n  changed refund\n"))
		Expect(contents(pinned)).To(Equal(first))
	})

	DescribeTable("says what to check when a url leads to something else", func(status int, advice string) {
		Expect(tooltest.WriteServers(file, map[string]map[string]any{"web": serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<html></html>"))
		}))})).To(Succeed())
		Expect(policy(2, "tools", "pull", dir, "--servers", file)).To(ContainSubstring(advice))
	},
		Entry(nil, http.StatusOK, "no MCP response; check that its url"),
		Entry(nil, http.StatusTemporaryRedirect, "give its final url"),
		Entry(nil, http.StatusUnauthorized, "check the credential in its headers"),
		Entry(nil, http.StatusMethodNotAllowed, "405 Method Not Allowed; check that its url"),
	)

	It("reads every page of any version, and goes on past a server that fails", func() {
		odd := mcp.NewServer(&mcp.Implementation{Name: "odd"}, nil)
		odd.AddTool(&mcp.Tool{Name: "no good", InputSchema: map[string]any{"type": "object"}}, nil)
		Expect(tooltest.WriteServers(file, map[string]map[string]any{
			"absent": {"command": "/nowhere/server"}, "ends": {"command": "false"}, "mute": {"command": "sleep", "args": []string{"600"}},
			"newest": serveMCP(tooltest.Record("").Server("2026-07-28")), "odd": serveMCP(odd), "oldest": serveMCP(tooltest.Record("").Server("2024-11-05")),
		})).To(Succeed())
		Expect(policy(2, "tools", "pull", dir, "--servers", file, "--timeout", "2s")).To(And(
			ContainSubstring("newest.json: 2 tools"), ContainSubstring("oldest.json: 2 tools"),
			MatchRegexp("server absent: .*no such file"), MatchRegexp("server ends: .*exit status 1"), MatchRegexp("server mute: no answer within 2s"),
			MatchRegexp(`odd.json:3:5: a tool needs a name`),
		))
		Expect(filepath.Join(dir, "tools", "mute.json")).NotTo(BeAnExistingFile())
	})
})
