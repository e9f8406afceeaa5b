package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/tooltest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/transport/transporttest"
)

func TestMain(m *testing.M) {
	tooltest.Main()
	m.Run()
}

func connectMCP(transport mcp.Transport) *mcp.ClientSession {
	GinkgoHelper()
	session := Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil))
	DeferCleanup(func() { _ = session.Close() })
	return session
}

// beginCall returns the text of a call's result, or the error, when that comes.
func beginCall(session *mcp.ClientSession, tool string, arguments any) chan string {
	text := make(chan string, 1)
	go func() {
		if result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}); err != nil {
			text <- err.Error()
		} else {
			text <- result.Content[0].(*mcp.TextContent).Text
		}
	}()
	return text
}

func bridgeTo(server string, env ...string) mcp.Transport {
	cmd := exec.Command(binarytest.Path, "mcp", server)
	cmd.Env = append(os.Environ(), env...)
	return &mcp.CommandTransport{Command: cmd}
}

var _ = Describe("The gateway", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("of the demo guards a shop, for the client that the printed line connects", func() {
		dev := binarytest.StartDev(dir, nil, "--demo")
		Eventually(dev.Session).Should(gbytes.Say("This link signs you in"))
		line := regexp.MustCompile(`claude mcp add --transport http shop (\S+) --header "Authorization: Bearer (\S+)"`).FindStringSubmatch(string(dev.Out.Contents()))
		Expect(line).To(HaveExactElements(Not(BeEmpty()), dev.GatewayURL+"/mcp/shop", Not(BeEmpty())))
		shop := connectMCP(&mcp.StreamableClientTransport{Endpoint: line[1], HTTPClient: &http.Client{Transport: tooltest.Bearer(line[2])}})
		Expect(<-beginCall(shop, "refund", map[string]any{"order": "7", "amount": 20})).To(Equal("Refunded 20.00 for order 7."))

		result := beginCall(shop, "refund", map[string]any{"order": "7", "amount": 250})
		alex := client.New(dev.URL, strings.TrimSpace(shell(dir, nil, ". ./demo.env; echo $ALEX")))
		var waiting []schemas.Call
		Eventually(func() []schemas.Call {
			waiting = Must(alex.ListCalls(ctx, client.Query("state", "waiting"))).Items
			return waiting
		}, binarytest.Patience).Should(HaveLen(1))
		Must(alex.AnswerCall(ctx, waiting[0].ID, schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: waiting[0].Digest}))
		Expect(<-result).To(Equal("Refunded 250.00 for order 7."))

		bridged := connectMCP(bridgeTo("shop", "ASSENT_GATEWAY_URL="+dev.GatewayURL, "ASSENT_URL="+dev.URL, "ASSENT_CALL_TOKEN="+line[2]))
		Expect(<-beginCall(bridged, "lookup", map[string]any{"order": "7"})).To(HaveSuffix("Refunded so far: 270.00."))
		_, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, bridgeTo("shop", "ASSENT_URL="+dev.GatewayURL, "ASSENT_CALL_TOKEN=guess"), nil)
		Expect(err).To(MatchError(ContainSubstring("needs a live call token")))
		Expect(string(Must(os.ReadFile(filepath.Join(dir, "assent.log"))))).NotTo(ContainSubstring(`"level":"WARN"`))
	})

	DescribeTable("is a node with TLS and metrics, which leaves no server behind", func(signal syscall.Signal, status int) {
		site, record := New(), tooltest.Record(filepath.Join(dir, "record"))
		folder := Overlay(`@id("looks-run") permit (principal, action in Action::"read_only_tools", resource);`)
		folder["tools/tool.json"] = tooltest.Pinned
		site.Apply(folder)
		file, certificate := filepath.Join(dir, "servers.json"), filepath.Join(dir, "tls.pem")
		Expect(tooltest.WriteServers(file, map[string]map[string]any{"tool": record.Program()})).To(Succeed())
		Must(transporttest.WriteCertificate(certificate))
		s := site.Store.Settings
		node := binarytest.Start([]string{
			"ASSENT_DATABASE_URL=" + s.Database.URL, "ASSENT_REDIS_URL=" + s.Redis.URL, "ASSENT_SECRET_KEY=" + s.SecretKey, "ASSENT_OPS_LISTEN=127.0.0.1:0",
			"ASSENT_HTTP_TLS_CERT_FILE=" + certificate, "ASSENT_HTTP_TLS_KEY_FILE=" + certificate, "ASSENT_HTTP_SHUTDOWN_GRACE=100ms",
		}, "gateway", "--servers", file, "--listen", "127.0.0.1:0")
		Eventually(node.Err, binarytest.Patience).Should(gbytes.Say("serving the gateway.*\n"))
		addresses := regexp.MustCompile(`"address":"(.*?)"`).FindAllStringSubmatch(string(node.Err.Contents()), -1)

		token := Must(site.As("alex").CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: site.ID("pilot"), ChannelID: site.ID("General"), Name: "Test"}))
		session := connectMCP(bridgeTo("tool", "ASSENT_GATEWAY_URL=https://"+addresses[1][1], "ASSENT_CALL_TOKEN="+token.Token, "SSL_CERT_FILE="+certificate))
		Expect(<-beginCall(session, "look", tooltest.Arguments{Then: "environ"})).To(And(ContainSubstring("PATH="), Not(ContainSubstring("ASSENT_"))))
		Expect(shell(dir, nil, fmt.Sprintf("curl -s http://%s/metrics", addresses[0][1]))).To(ContainSubstring(`assent_gateway_calls_total{result="succeeded",server="tool"} 1`))

		result := beginCall(session, "look", tooltest.Arguments{SleepMS: 600_000})
		Eventually(record.Entries, binarytest.Patience).Should(HaveLen(2))
		Expect(node.Signal(signal).Wait(binarytest.Patience)).To(gexec.Exit(status))
		Expect(<-result).To(ContainSubstring("may or may not have run"))
		Eventually(func() string {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(record.Entries()[0].Process)).Output()
			return strings.TrimSpace(string(state))
		}, binarytest.Patience).Should(Or(BeEmpty(), HavePrefix("Z")))
	},
		Entry("when it is stopped", syscall.SIGTERM, 0),
		Entry("when it is killed", syscall.SIGKILL, 128+9),
	)

	It("is not said to have run a call when its address leads to something else", func() {
		page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html></html>") })
		plain, untrusted := httptest.NewServer(page), httptest.NewTLSServer(page)
		defer plain.Close()
		defer untrusted.Close()
		for address, cause := range map[string]string{
			plain.URL: "check ASSENT_GATEWAY_URL", untrusted.URL: "nothing has run: tls", "https://" + plain.Listener.Addr().String(): "nothing has run: tls",
		} {
			_, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, bridgeTo("shop", "ASSENT_GATEWAY_URL="+address, "ASSENT_CALL_TOKEN=token"), nil)
			Expect(err).To(MatchError(ContainSubstring(cause)))
		}
	})

	It("says what is missing before it starts anything", func() {
		Expect(binarytest.Run(nil, "gateway").Err).To(gbytes.Say(`"servers" not set\nusage: assent gateway --servers FILE`))
		Expect(binarytest.Run(nil, "gateway", "--listen", "8090").Err).To(gbytes.Say(`"--listen" flag: it must be host:port`))
		Expect(binarytest.Run(nil, "mcp").Err).To(gbytes.Say("usage: assent mcp NAME"))
		Expect(binarytest.Run(nil, "policy", "tools", "add").Err).To(gbytes.Say(`usage: assent policy tools add \[DIR\] claude-code`))
		Expect(binarytest.Run(nil, "dev", "--data", dir, "--servers", "absent.json").Err).To(gbytes.Say("absent.json: no such file"))
		Expect(binarytest.Run(nil, "mcp", "shop").Err).To(gbytes.Say("set ASSENT_GATEWAY_URL"))
		Expect(os.ReadDir(dir)).To(BeEmpty())
	})
})
