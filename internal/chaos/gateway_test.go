package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/internal/local/localtest"
	"example.com/assent/internal/tooltest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

var toolCalls = flag.Int("calls", 120, "how many tool calls must be answered while faults strike")

const (
	callsApproved tally = "calls approved"
	firstDenied   tally = "calls denied"
	repeatsDenied tally = "calls denied: the same had been approved before"
	resultsTaken  tally = "results that reached an agent"
	toldToWait    tally = "holds that ran out"
	toldUnknown   tally = "agents told that the outcome is unknown"
	noAnswer      tally = "requests to a gateway: no answer"
)

// toolLoad is agents that call tools through two gateways, and a person who answers them.
type toolLoad struct {
	*ledger
	cluster  *cluster
	gateways []*node
	record   tooltest.Record
	remote   *httptest.Server
	sessions atomic.Pointer[mcp.StreamableHTTPHandler] // of remote
	approver *client.Client
	tokens   []string

	approved map[string]string // by text, the arguments that the approver was shown
	results  []string
}

var toolServers = []string{"own", "shared", "remote"}

func startToolLoad() *toolLoad {
	dir := GinkgoT().TempDir()
	l := &toolLoad{ledger: &ledger{tallies: map[tally]int{}}, record: tooltest.Record(filepath.Join(dir, "record")), approved: map[string]string{}}
	l.forgetSessions()
	l.remote = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { l.sessions.Load().ServeHTTP(w, r) }))
	DeferCleanup(l.remote.Close)
	file, shared := filepath.Join(dir, "servers.json"), l.record.Program()
	shared["shared"] = true
	Expect(tooltest.WriteServers(file, map[string]map[string]any{"own": l.record.Program(), "shared": shared, "remote": {"url": l.remote.URL}})).To(Succeed())

	l.cluster = &cluster{Servers: localtest.Start(GinkgoTB()), servers: []*node{{name: "serve", command: "serve"}}, transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	for _, name := range []string{"gateway-1", "gateway-2"} {
		l.gateways = append(l.gateways, &node{name: name, command: "gateway", args: []string{"--servers", file}})
	}
	l.seed()
	l.cluster.start(append(l.cluster.nodes(), l.gateways...)...)
	return l
}

func (l *toolLoad) seed() {
	settings := apitest.Settings(l.cluster.DatabaseURL)
	settings.SecretKey = l.cluster.SecretKey
	st := apitest.Must(backend.Open(ctx, backend.Options{Settings: settings}))
	defer st.Close()
	folder := apitest.Overlay(`@id("looks-run") permit (principal, action in Action::"read_only_tools", resource);`)
	for _, server := range toolServers {
		folder["tools/"+server+".json"] = tooltest.Pinned
	}
	Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		_, err := signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "owner", DisplayName: "Owner"})
		return err
	})).To(Succeed())
	Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return directory.ApplyRules(ctx, u.Tx, u.Dir, folder) })).To(Succeed())
	world := apitest.Must(demo.Load(ctx, st))
	for range 2 {
		l.tokens = append(l.tokens, apitest.Must(demo.CallToken(ctx, st, world["alex"], world["pilot"], world["General"])))
	}
	l.approver = client.New("http://127.0.0.1", apitest.Must(demo.SignIn(ctx, st, world["alex"])))
	l.approver.HTTP.Transport, l.approver.HTTP.Timeout = l.cluster, patience
}

func (l *toolLoad) forgetSessions() {
	server := l.record.Server()
	l.sessions.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
}

// post returns a gateway's answer to a call, or "".
func (l *toolLoad) post(gateway *node, token, server, tool string, arguments tooltest.Arguments) string {
	address := gateway.address.Load()
	if address == nil {
		return ""
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, apitest.Must(json.Marshal(arguments)))
	request := apitest.Must(http.NewRequestWithContext(ctx, http.MethodPost, "http://"+*address+"/mcp/"+server, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := l.cluster.transport.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusServiceUnavailable {
		l.complain(fmt.Errorf("a gateway answered %d %s", response.StatusCode, answer))
	}
	return string(answer)
}

// insistOn is the worst of agents. It repeats a call at either gateway, even one whose outcome is
// unknown, until it has the result or a denial.
func (l *toolLoad) insistOn(ctx context.Context, token, server string, arguments tooltest.Arguments) {
	for ctx.Err() == nil {
		switch answer := l.post(l.gateways[rand.IntN(2)], token, server, "act", arguments); {
		case strings.Contains(answer, `"text":"`+arguments.Text+`"`):
			l.note(resultsTaken)
			l.write(func() { l.results = append(l.results, arguments.Text) })
			return
		case strings.Contains(answer, "A person denied it"):
			return
		case strings.Contains(answer, "waiting for approval"):
			l.note(toldToWait)
		case strings.Contains(answer, "outcome is unknown"):
			l.note(toldUnknown)
		default:
			l.note(noAnswer)
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (l *toolLoad) act(ctx context.Context, agent int) {
	chance := dice(100 + agent)
	for n := 0; ctx.Err() == nil; n++ {
		token, server := l.tokens[agent%len(l.tokens)], toolServers[chance.IntN(len(toolServers))]
		arguments := tooltest.Arguments{Text: fmt.Sprintf("call %d of agent %d", n, agent), Number: chance.Int64(), SleepMS: chance.IntN(150)}
		var twins sync.WaitGroup
		for range 1 + chance.IntN(4)/3 {
			twins.Go(func() { l.insistOn(ctx, token, server, arguments) })
		}
		twins.Wait()
	}
}

// answer approves most calls, and no call's arguments twice. So none may run twice.
func (l *toolLoad) answer(ctx context.Context) {
	for chance := dice(99); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		waiting, _ := l.approver.ListCalls(ctx, client.Query("state", "waiting")) // it is asked again
		for _, call := range waiting.Items {
			var shown tooltest.Arguments
			if err := json.Unmarshal(call.Arguments, &shown); err != nil {
				l.complain(err)
			}
			choice, what := schemas.CallDeny, firstDenied
			if l.approved[shown.Text] != "" {
				what = repeatsDenied
			} else if chance.IntN(5) > 0 {
				choice, what, l.approved[shown.Text] = schemas.CallOnce, callsApproved, string(call.Arguments)
			}
			_, _ = l.approver.AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest}) // if that is lost, the call is denied next time
			l.note(what)
		}
	}
}

func (l *toolLoad) faults(chance *rand.Rand) []fault {
	c := l.cluster
	return []fault{
		{"faults: a gateway killed", func(outage func()) { c.crash(outage, l.gateways[chance.IntN(2)]) }},
		{"faults: both gateways killed", func(outage func()) { c.crash(outage, l.gateways...) }},
		{"faults: the tool servers' processes ended", func(func()) {
			for _, gateway := range l.gateways {
				l.post(gateway, l.tokens[0], "shared", "look", tooltest.Arguments{Then: "exit"})
				l.post(gateway, l.tokens[chance.IntN(2)], "own", "look", tooltest.Arguments{Then: "exit"})
			}
		}},
		{"faults: the remote tool server restarted", func(func()) {
			l.forgetSessions()
			l.remote.CloseClientConnections()
		}},
		c.restartPostgres(),
	}
}

// history returns what the servers and the database know of a call.
func (l *toolLoad) history(text string) string {
	lines := l.cluster.texts(`
		SELECT concat_ws(' ', tool, state, outcome, created_at, ended_at, array(SELECT choice FROM call_answers WHERE call_id = calls.id))
		FROM calls WHERE arguments->>'text' = $1 ORDER BY created_at`, text)
	for _, entry := range l.record.Entries() {
		if strings.Contains(string(entry.Arguments), `"`+text+`"`) {
			lines = append(lines, fmt.Sprintf("ran in process %d, session %q", entry.Process, entry.Session))
		}
	}
	return strings.Join(lines, "\n")
}

// verify goes by the tool servers' own record.
func (l *toolLoad) verify() {
	Expect(l.complaints).To(BeEmpty())
	runs := map[string]int{}
	for _, entry := range l.record.Entries() {
		if entry.Tool == "act" {
			text := apitest.Parse[tooltest.Arguments](entry.Arguments).Text
			Expect(l.approved[text]).NotTo(BeEmpty(), "%s ran unapproved", text)
			Expect(string(entry.Arguments)).To(Equal(l.approved[text]), "%s ran with other arguments than those shown", text)
			runs[text]++
			Expect(runs[text]).To(Equal(1), func() string { return text + " ran twice:\n" + l.history(text) })
		}
	}
	for _, text := range l.results {
		Expect(runs[text]).To(Equal(1), "%s has a result, but did not run", text)
	}
	outcomes := map[string]string{}
	for _, row := range l.cluster.texts(`SELECT outcome || ' ' || (arguments->>'text') FROM calls WHERE state = 'allowed'`) {
		outcome, text, _ := strings.Cut(row, " ")
		outcomes[text] = outcome
		l.note(tally(fmt.Sprintf("outcome %s, runs %d", outcome, runs[text])))
		Expect(outcome).To(BeElementOf("unknown", []string{"failed", "succeeded"}[runs[text]]), "the stored outcome of %s is untrue", text)
	}
	for text := range runs {
		Expect(outcomes[text]).NotTo(BeEmpty(), "%s ran without evidence", text)
	}
	for _, session := range l.cluster.sessions {
		Expect(string(session.Err.Contents())).NotTo(Or(ContainSubstring("internal error"), ContainSubstring("of agent")))
	}
	AddReportEntry("Tool calls", string(apitest.Must(json.Marshal(l.tallies, json.Deterministic(true)))))
}

var _ = Describe("Gateways and tool servers that keep failing", Label("chaos"), func() {
	It("run no call twice, none unapproved, and none with other arguments than those shown", func() {
		l, chance := startToolLoad(), dice(0)
		ctx, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { l.answer(ctx) })
		for agent := range 16 {
			running.Go(func() { l.act(ctx, agent) })
		}
		all := l.faults(chance)
		stride := min(*toolCalls/len(all), 60)
		// The checks mean little until calls have been cut off in both ways.
		for l.count(callsApproved) < *toolCalls || l.count(toldUnknown) == 0 || l.count(noAnswer) == 0 {
			for _, i := range chance.Perm(len(all)) {
				goal := l.count(callsApproved) + stride
				Eventually(func() bool { return l.count(callsApproved) >= goal || l.troubled() }, 2*patience).Should(BeTrue(), "the load stands still")
				Expect(l.troubled()).To(BeFalse(), func() string { return l.complaints[0] })
				all[i].strike(func() { time.Sleep(time.Duration(chance.IntN(300)) * time.Millisecond) })
				l.note(all[i].name)
			}
		}
		stop()
		running.Wait()
		l.verify()
	})
})
