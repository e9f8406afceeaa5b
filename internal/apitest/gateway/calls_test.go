package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/internal/tooltest"
	"example.com/assent/schemas"
	"example.com/assent/server/gateway/bridge"
	"example.com/assent/store/calls"
)

func holding(d time.Duration) func(*settings.Settings) {
	return func(s *settings.Settings) { s.Gateway.Hold = d }
}

// gauge returns a gauge of this process, for the server "tool" if it goes by server.
func gauge(name string) float64 {
	for _, family := range Must(prometheus.DefaultGatherer.Gather()) {
		for _, metric := range family.GetMetric() {
			if labels := metric.GetLabel(); family.GetName() == name && (len(labels) == 0 || labels[0].GetValue() == "tool") {
				return metric.GetGauge().GetValue()
			}
		}
	}
	return -1
}

func held() float64 { return gauge("assent_gateway_held_calls") }

// throughBridge connects as a client that speaks only stdio does.
func (s *stage) throughBridge(version string) *agent {
	fromClient, toBridge := io.Pipe()
	fromBridge, toClient := io.Pipe()
	go func() { toClient.CloseWithError(bridge.Run(ctx, s.url, s.token, fromClient, toClient)) }()
	return connectOver(&mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, version)
}

var _ = DescribeTable("Every client reaches every server", func(server entry) {
	s := newStage(server)
	for _, a := range []*agent{s.connect(oldest), s.connect(legacy), s.connect(modern), s.throughBridge(legacy), s.throughBridge(modern)} {
		Expect(a.toolNames()).To(Equal([]string{"act", "look"}))
		Expect(a.call("look", arguments{Text: "a\n\"b\" <é>", Region: " süd "})).To(Equal("a\n\"b\" <é>"))
		Expect(a.call("look", arguments{Text: "no", Then: "fail"})).To(Equal("error: no"))
		Expect(a.call("look", arguments{Text: "line\n", Repeat: 100_000})).To(Equal(strings.Repeat("line\n", 100_000)))

		calls := len(s.record.Entries())
		result, cancel := a.begin("look", arguments{Steps: 2, Then: "hang"})
		for step := range 2 {
			var got *mcp.ProgressNotificationParams
			Eventually(a.progress).Should(Receive(&got))
			Expect(got).To(Equal(&mcp.ProgressNotificationParams{ProgressToken: "mine", Progress: float64(step), Total: 2, Message: "working"}))
		}
		cancel()
		Eventually(result).Should(Receive(HavePrefix("failure")))
		Eventually(s.record.Entries).Should(HaveLen(calls + 2))
		Expect(s.record.Entries()[calls+1].Cancelled).To(BeTrue())
	}
	Expect(s.Texts(`SELECT id FROM calls`)).To(BeEmpty(), "unattended calls cost no write")
	Expect(Must(os.ReadFile(string(s.record)))).NotTo(ContainSubstring(s.token))
	Expect(s.Log.Contents()).NotTo(Or(ContainSubstring("süd"), ContainSubstring("differ from the pinned"), ContainSubstring("server's own")))
},
	Entry("over stdio, in the oldest version", overStdio(oldest)),
	Entry("over stdio, in the newest only", overStdio(modern)),
	Entry("over HTTP, with sessions", overHTTP(nil)),
	Entry("over HTTP, in the newest only", overHTTP(&mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}, modern)),
)

var _ = Describe("A call", func() {
	It("that needs approval is held, and runs once with the arguments that were shown", func() {
		s := newStage(overHTTP(&mcp.StreamableHTTPOptions{JSONResponse: true}))
		a := s.connect(modern)
		result, _ := a.begin("act", map[string]any{"text": "done", "repeat": 2})
		call := s.waiting()
		Eventually(a.progress).Should(Receive(And(
			HaveField("Message", ContainSubstring(s.URL+"/console/calls/"+call.ID.String())), HaveField("Progress", BeNumerically("<", 0)),
		)))
		Expect(s.record.Entries()).To(BeEmpty())

		s.answer(call, schemas.CallOnce, "")
		Eventually(result).Should(Receive(Equal("donedone")))
		Expect(s.record.Entries()).To(HaveExactElements(And(
			HaveField("Arguments", MatchJSON([]byte(Must(s.As("alex").GetCall(ctx, call.ID)).Arguments))),
			HaveField("Header", HaveKeyWithValue("Authorization", []string{"Bearer the server's own"})),
		)))
		Eventually(s.outcomes).Should(Equal([]string{"succeeded"}))
	})

	It("that outlasts the hold runs only when it is made again, on any node, and once", func() {
		s := newStage(overStdio(), holding(50*time.Millisecond))
		other, _ := startGateway(s.OtherNode(), s.servers)
		a, b := s.connect(legacy), connect(other+"/mcp/tool", s.token, modern)
		first := a.call("act", arguments{Text: "done"})
		call := s.waiting()
		Expect(first).To(And(HavePrefix("error: The call has not run"), ContainSubstring(call.ID.String()), ContainSubstring(call.Needs[0].Reason), ContainSubstring("call again")))
		Expect(b.call("act", arguments{Text: "done"})).To(ContainSubstring(call.ID.String()))

		s.answer(call, schemas.CallOnce, "")
		Consistently(s.record.Entries).Should(BeEmpty())
		one, _ := a.begin("act", arguments{Text: "done"})
		two, _ := b.begin("act", arguments{Text: "done"})
		Expect([]string{<-one, <-two}).To(ConsistOf("done", ContainSubstring("waiting for approval")))
		Expect(s.record.Entries()).To(HaveLen(1))
	})

	It("that is held does not run on the release of its twin", func() {
		s := newStage(overStdio())
		result, _ := s.connect(modern).begin("act", arguments{Text: "done"})
		call := s.waiting()
		Eventually(held).Should(BeEquivalentTo(1))
		// As when a twin is approved and released before this one has woken.
		Must(s.DB.Exec(ctx, `UPDATE calls SET state = 'allowed', ended_at = now(), expires_at = NULL WHERE id = $1`, call.ID))
		s.Store.DB.Signal(calls.Topic(call.ID))
		Expect(s.waiting().ID).NotTo(Equal(call.ID))
		Expect(result).NotTo(Receive())
		Expect(s.record.Entries()).To(BeEmpty())
	})

	It("that is refused says why, and reaches no server", func() {
		s := newStage(overStdio())
		a := s.connect(modern)
		Expect(a.call("act", arguments{Number: 13})).To(MatchRegexp(`^error: .*\(unlucky\): Never thirteen`))
		Expect(a.call("look", map[string]any{"Text": "a"})).To(MatchRegexp(`^error: .*\(invalid_arguments\): arguments/Text `))
		Expect(a.call("erase", nil)).To(MatchRegexp(`^error: .*unknown_tool`))

		result, _ := a.begin("act", arguments{Text: "a"})
		s.answer(s.waiting(), schemas.CallDeny, "Not on a Friday")
		Eventually(result).Should(Receive(MatchRegexp(`^error: .*A person denied it.*Not on a Friday`)))
		result, _ = a.begin("act", arguments{Text: "b"})
		Must(s.As("alex").WithdrawCall(ctx, s.waiting().ID))
		Eventually(result).Should(Receive(MatchRegexp(`^error: .*is withdrawn`)))
		Expect(s.record.Entries()).To(BeEmpty())
	})

	It("meets the rules and rights of that moment", func() {
		s := newStage(overStdio())
		a, other := s.connect(modern), s.OtherNode()
		s.apply(rules + `@id("no-acts") @reason("no_acts") forbid (principal, action == Action::"tool/act", resource);`)
		Expect(a.toolNames()).To(Equal([]string{"look"}))
		Expect(a.call("act", arguments{Number: 1})).To(ContainSubstring("denied"))

		s.apply(rules)
		result, _ := a.begin("act", arguments{Text: "a"})
		s.waiting()
		s.StartWorker()
		other.RevokeAll(s.ID("alex"))
		Expect(a.call("look", arguments{Text: "a"})).To(MatchRegexp("^(error|failure): "))
		Eventually(result).Should(Receive(MatchRegexp("^(error|failure): ")))
		Expect(s.record.Entries()).To(BeEmpty())
	})

	DescribeTable("whose caller has left does not run when it is approved", func(leave func(*stage)) {
		s := newStage(overStdio())
		leave(s)
		Eventually(held).Should(BeZero())
		s.answer(s.waiting(), schemas.CallOnce, "")
		Consistently(s.record.Entries).Should(BeEmpty())
		Expect(s.calls(schemas.CallApproved)).To(HaveLen(1))
	},
		Entry("by hanging up", func(s *stage) {
			_, cancel := s.connect(modern).begin("act", nil)
			Eventually(held).Should(BeEquivalentTo(1))
			cancel()
		}),
		Entry("by dying behind the bridge", func(s *stage) {
			fromClient, toBridge := io.Pipe()
			go func() { _ = bridge.Run(ctx, s.url, s.token, fromClient, io.Discard) }()
			Must(io.WriteString(toBridge, `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"act"}}`+"\n"))
			Eventually(held).Should(BeEquivalentTo(1))
			Expect(toBridge.Close()).To(Succeed())
		}),
		Entry("by a notification to another node, even one without Redis", func(s *stage) {
			node := s.OtherNode()
			node.Redis = redis.NewClient(node.Redis.Options())
			Expect(node.Redis.Close()).To(Succeed())
			other, _ := startGateway(node, s.servers)
			answer := make(chan Answer, 1)
			go func() {
				defer GinkgoRecover()
				answer <- s.post(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"act"}}`, "Mcp-Session-Id", "one")
			}()
			Eventually(held).Should(BeEquivalentTo(1))
			const cancellation = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
			post(other+"/mcp/tool", s.token, cancellation, "Mcp-Session-Id", "another")
			post(other+"/mcp/tool", s.newToken().Token, cancellation, "Mcp-Session-Id", "one")
			Consistently(answer).ShouldNot(Receive())
			Expect(post(other+"/mcp/tool", s.token, cancellation, "Mcp-Session-Id", "one").Status).To(Equal(http.StatusAccepted))
			Eventually(answer).Should(Receive(HaveField("Body", ContainSubstring("cancelled"))))
		}),
	)

	It("keeps its approval if its server does not start", func() {
		s := newStage(func(tooltest.Record) map[string]any { return map[string]any{"command": "false"} })
		result, _ := s.connect(modern).begin("act", nil)
		s.answer(s.waiting(), schemas.CallOnce, "")
		Eventually(result).Should(Receive(ContainSubstring("It is approved, but its server cannot be reached")))
		Expect(s.connect(modern).call("act", nil)).To(ContainSubstring("It is approved, but its server cannot be reached"))
		Expect(s.calls(schemas.CallApproved)).To(HaveLen(1))
	})

	It("counts toward its token's rate and places", func() {
		s := newStage(overStdio(), func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.Call, s.Gateway.MaxPerToken = true, settings.Rate{PerMinute: 1, Burst: 1}, 1
		})
		a := s.connect(modern)
		Expect(a.call("act", arguments{Number: 1, Text: "ran"})).To(Equal("ran"))
		Expect(a.call("act", arguments{Number: 2})).To(ContainSubstring("rate_limited"))
		a.begin("look", arguments{Then: "hang"})
		Eventually(s.record.Entries).Should(HaveLen(2))
		Expect(s.post(look).Status).To(Equal(http.StatusTooManyRequests))
		Expect(post(s.url, s.newToken().Token, look).Status).To(Equal(http.StatusOK))
	})

	It("counts toward the rate once, though it is decided again after its approval", func() {
		s := newStage(overStdio(), func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.Call = true, settings.Rate{PerMinute: 1, Burst: 1}
		})
		result, _ := s.connect(modern).begin("act", arguments{Text: "ran"})
		Eventually(held).Should(BeEquivalentTo(1))
		s.answer(s.calls(schemas.CallWaiting)[0], schemas.CallOnce, "") // The owner's listing has the same rate.
		Eventually(result).Should(Receive(Equal("ran")))
	})

	It("loses no place to bodies that never end, and is cancelled when all places are taken", func() {
		s := newStage(overStdio(), func(s *settings.Settings) { s.Gateway.MaxInFlight, s.Gateway.MaxPerToken = 2, 1 })
		stall := func(token string, length int) string {
			conn := Must(net.Dial("tcp", Must(url.Parse(s.url)).Host))
			DeferCleanup(conn.Close)
			Must(fmt.Fprintf(conn, "POST /mcp/tool HTTP/1.1\r\nHost: gateway\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", token, length))
			return Must(bufio.NewReader(conn).ReadString('\n'))
		}
		other := s.newToken().Token
		Expect([]string{stall("guess", 100), stall("guess", 100), stall(other, 100_000)}).To(HaveEach(ContainSubstring("100 Continue")))
		Expect(stall(other, 100_000)).To(ContainSubstring("429"))

		_, cancel := s.connect(legacy).begin("act", nil)
		Eventually(held).Should(BeEquivalentTo(1))
		Expect(post(s.url, s.newToken().Token, look).Status).To(Equal(http.StatusServiceUnavailable))
		Expect(s.post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":99}}`).Status).To(Equal(http.StatusAccepted))
		cancel()
		Eventually(held).Should(BeZero())
	})

	It("through the bridge says what is wrong with its address", func() {
		s := newStage(overStdio())
		for address, want := range map[string]string{s.URL + "/mcp/tool": "check ASSENT_GATEWAY_URL", s.url + "/mcp/tool": `no server named \"tool/mcp/tool\"`} {
			var out strings.Builder
			Expect(bridge.Run(ctx, address, s.token, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), &out)).To(Succeed())
			Expect(out.String()).To(ContainSubstring(want))
		}
	})

	It("through the bridge is known not to have run if no gateway is there", func() {
		s := newStage(overStdio())
		a := s.throughBridge(modern)
		s.stop()
		Eventually(a.call).WithArguments("look", arguments{}).Should(ContainSubstring("nothing has run"))
	})

	It("is told to come again if it is held when the node stops, and finishes if it is under way", func() {
		s := newStage(overStdio())
		a := s.connect(modern)
		waiting, _ := a.begin("act", nil)
		running, _ := a.begin("act", arguments{Number: 1, Text: "ran", SleepMS: 500})
		Eventually(held).Should(BeEquivalentTo(1))
		Eventually(s.record.Entries).Should(HaveLen(1))
		s.stop()
		Expect(<-waiting).To(ContainSubstring("call again"))
		Expect(<-running).To(Equal("ran"))
		Eventually(s.outcomes).Should(Equal([]string{"succeeded"}))
		Expect(alive(s.record.Entries()[0].Process)).To(BeFalse())
	})
})
