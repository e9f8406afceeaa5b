//go:build typescript

package gateway_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/tooltest"
	"example.com/assent/schemas"
	"example.com/assent/server/gateway/upstream"
)

const interopRules = `
	@id("reads-run") permit (principal, action in Action::"read_only_tools", resource);
	@id("tests-run") permit (principal, action in [Action::"everything/*", Action::"everything-http/*", Action::"conformance/*"], resource);
	@id("no-env-files") @reason("secret_file") forbid (principal, action == Action::"files/read_text_file", resource) when { context.input.path like "*/.env" };`

// loopbackOnly keeps server-everything, which takes only a port, off the other interfaces.
const loopbackOnly = `data:text/javascript,import {Server} from "node:net"; const {listen} = Server.prototype;
	Server.prototype.listen = function (port, ready) { return listen.call(this, Number(port), "127.0.0.1", ready) }`

// The conformance scenarios that concern tools. The failing ones need what the gateway does not offer.
var (
	passingOnTools = []string{
		"tools-list", "json-schema-2020-12", "tools-call-simple-text", "tools-call-image", "tools-call-audio",
		"tools-call-embedded-resource", "tools-call-mixed-content", "tools-call-error", "tools-call-with-progress",
	}
	failingOnTools = []string{"tools-call-with-logging", "tools-call-sampling", "tools-call-elicitation"}
)

func entriesOf(scenarios []string, pass bool) (entries []TableEntry) {
	for _, scenario := range scenarios {
		entries = append(entries, Entry(nil, scenario, pass))
	}
	return entries
}

func launch(env []string, program string, args ...string) *gexec.Session {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = GinkgoT().TempDir(), append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	session := Must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait(time.Minute) })
	return session
}

var _ = Describe("Programs that others wrote", Label("interop"), Ordered, ContinueOnFailure, func() {
	var (
		s                *stage
		packages, folder string
	)
	program := func(name string) string {
		return filepath.Join(packages, "node_modules", "@modelcontextprotocol", name, "dist", "index.js")
	}

	BeforeAll(func() {
		packages, folder = os.Getenv("MCP_PACKAGES"), Must(filepath.EvalSymlinks(GinkgoT().TempDir()))
		Expect(packages).To(BeADirectory(), "make test-mcp installs the packages")
		Expect(os.WriteFile(filepath.Join(packages, "client.mjs"), Must(os.ReadFile("testdata/client.mjs")), 0o644)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(folder, "large.txt"), []byte(strings.Repeat("123456789\n", 2_000_000)), 0o644)).To(Succeed())
		conformance := filepath.Join(GinkgoT().TempDir(), "server")
		out, err := exec.Command("go", "build", "-o", conformance, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(out))
		free := Must(net.Listen("tcp", "127.0.0.1:0"))
		Expect(free.Close()).To(Succeed())
		remote := launch([]string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}, "node", "--import", loopbackOnly, program("server-everything"), "streamableHttp")
		Eventually(remote.Err, time.Minute).Should(gbytes.Say("listening"))

		s = &stage{Site: New(), servers: readServers(map[string]map[string]any{
			"files":           {"command": "node", "args": []string{program("server-filesystem"), folder}},
			"everything":      {"command": "node", "args": []string{program("server-everything")}},
			"everything-http": {"url": "http://" + free.Addr().String() + "/mcp"},
			"conformance":     {"command": conformance},
		})}
		rules := Overlay(interopRules)
		for _, server := range s.servers {
			tools := Must(upstream.Tools(ctx, server, upstream.Options{StartTimeout: time.Minute, MaxResultBytes: 1 << 20}))
			rules["tools/"+server.Name+".json"] = string(Must(json.Marshal(map[string]any{"tools": tools})))
		}
		s.Apply(rules)
		s.token = s.newToken().Token
		s.url, _ = startGateway(s.Site, s.servers)
	})

	DescribeTable("work through the gateway: the TypeScript client", func(major, version string) {
		client := launch(nil, "node", filepath.Join(packages, "client.mjs"), major, version, s.url, s.token, folder)
		Eventually(client, 2*time.Minute).Should(gbytes.Say("Waiting for approval at http"))
		Expect(filepath.Join(folder, major+"-"+version+".txt")).NotTo(BeAnExistingFile())
		s.answer(s.waiting(), schemas.CallOnce, "")
		Expect(client.Wait(2 * time.Minute)).To(gexec.Exit(0))
		Expect(s.Log.Contents()).NotTo(ContainSubstring(`"level":"WARN"`))
	},
		Entry(nil, "1", legacy), Entry(nil, "2", oldest), Entry(nil, "2", modern),
	)

	DescribeTable("work through the gateway: the Go client", func(version string) {
		Expect(connect(s.url+"/mcp/files", s.token, version).call("list_directory", map[string]any{"path": folder})).To(ContainSubstring("large.txt"))
		Expect(connect(s.url+"/mcp/everything", s.token, version).call("echo", map[string]any{"message": "hello"})).To(Equal("Echo: hello"))
	}, Entry(nil, oldest), Entry(nil, modern))

	DescribeTable("judge the gateway: the conformance scenario", func(scenario string, passes bool) {
		// The suite sends no credential, so a proxy adds the token.
		proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(s.url)))
		proxy.Transport = tooltest.Bearer(s.token)
		front := httptest.NewServer(proxy)
		defer front.Close()
		run := launch(nil, "node", program("conformance"), "server", "--url", front.URL+"/mcp/conformance", "--scenario", scenario).Wait(2 * time.Minute)
		Expect(run.Out).To(gbytes.Say(`Passed: \d`))
		passed := run.ExitCode() == 0
		Expect(passed).To(Equal(passes))
	},
		Entry(nil, "server-initialize", true), Entry(nil, "ping", true), Entry(nil, "dns-rebinding-protection", true),
		entriesOf(passingOnTools, true), entriesOf(failingOnTools, false),
	)

	It("have their score in the manual", func() {
		score := fmt.Sprintf("%d of the %d on tools", len(passingOnTools), len(passingOnTools)+len(failingOnTools))
		Expect(os.ReadFile("../../../docs/testing.md")).To(ContainSubstring(score))
	})
})
