package main_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/jackc/pgx/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/smtptest"
	"example.com/assent/internal/tooltest"
)

// typist is a person who has typed a command at a terminal.
type typist struct {
	*gexec.Session
	keys io.Writer
}

func (d desk) atTerminal(line string) typist {
	keys, terminal, err := pty.Open()
	Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	DeferCleanup(keys.Close)
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Stdin = d.home, terminal
	cmd.Env = append(append(os.Environ(), d.env...), "PATH="+filepath.Dir(binarytest.Path)+":"+os.Getenv("PATH"))
	session := Must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Interrupt().Wait(binarytest.Patience) })
	return typist{session, keys}
}

func (t typist) answer(question, text string) typist {
	GinkgoHelper()
	Eventually(t.Err, binarytest.Patience).Should(gbytes.Say(question))
	Must(fmt.Fprintln(t.keys, text))
	return t
}

// done returns what the command printed.
func (t typist) done() string {
	GinkgoHelper()
	Expect(t.Wait(binarytest.Patience)).To(gexec.Exit(0))
	return strings.TrimSpace(string(t.Out.Contents()))
}

// browser runs no scripts.
type browser struct {
	http.Client
	at   *url.URL
	page string
}

func (v *browser) show(resp *http.Response, err error) {
	GinkgoHelper()
	defer Must(resp, err).Body.Close()
	v.at, v.page = resp.Request.URL, string(Must(io.ReadAll(resp.Body)))
	Expect(resp.StatusCode).To(Equal(http.StatusOK), v.page)
}

// submit sends the page's form that has this text, with its hidden fields and with pairs of names and values.
func (v *browser) submit(text string, pairs ...string) {
	GinkgoHelper()
	var form string
	Expect(strings.Split(v.page, "<form")).To(ContainElement(ContainSubstring(text), &form))
	values := url.Values{}
	for _, field := range regexp.MustCompile(`type="hidden" name="(.*?)" value="(.*?)"`).FindAllStringSubmatch(form, -1) {
		values.Set(field[1], html.UnescapeString(field[2]))
	}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	action := regexp.MustCompile(`^[^>]*?(?:action="(.*?)"|>)`).FindStringSubmatch(form)[1]
	v.show(v.PostForm(Must(v.at.Parse(cmp.Or(html.UnescapeString(action), v.at.String()))).String(), values))
}

func find(pattern, text string) string {
	GinkgoHelper()
	Expect(text).To(MatchRegexp(pattern))
	return regexp.MustCompile(pattern).FindStringSubmatch(text)[1]
}

// The page's commands run as they stand, but for addresses. The tool server and the MCP client are the tests' own.
var _ = It("takes a company through docs/first-approval.md", func() {
	const page, password, askCode = "docs/first-approval.md", "correct horse battery", "Code from your authenticator"
	commands := strings.Split(strings.TrimSpace(strings.Join(blocks(page, "sh"), "")), "\n")
	Expect(commands).To(And(HaveLen(10), HaveEach(Not(ContainSubstring("curl")))))
	next := func(replacements ...string) (line string) {
		line, commands = commands[0], commands[1:]
		return strings.NewReplacer(replacements...).Replace(line)
	}
	alex, mail := newDesk(), smtptest.Start(GinkgoTB())
	file := func(name string) string { return filepath.Join(alex.home, name) }
	record := tooltest.Record(file("record"))
	Expect(tooltest.WriteServers(file("servers.json"), map[string]map[string]any{"files": record.Program()})).To(Succeed())
	Expect(os.WriteFile(file("team.yaml"), []byte(blocks(page, "yaml")[0]), 0o600)).To(Succeed())

	By("starting")
	alex.atTerminal(next() + "\n" + next()).done()
	// With the real home folder, which has the servers if they were installed before.
	started := desk{alex.home, []string{"ASSENT_LISTEN=127.0.0.1:0", "ASSENT_GATEWAY_LISTEN=127.0.0.1:0"}}.atTerminal("exec env " + next("smtp://127.0.0.1:1025", mail.URL))
	Eventually(started.Session, 5*binarytest.Patience).Should(gbytes.Say(`/console/enroll\S+\n`))
	dev := Parse[binarytest.Dev](Must(os.ReadFile(file(".assent/dev.json"))))
	db := Must(pgx.Connect(ctx, dev.Env["ASSENT_DATABASE_URL"]))
	defer db.Close(ctx)
	// A reader waits for the next code. Here the server forgets the last one.
	code := func(key string) string {
		Must(db.Exec(ctx, `UPDATE logins SET used_totp_steps = '{}'`))
		return Must(totp.GenerateCode(key, time.Now()))
	}

	By("signing in, with a slip, and setting up")
	login := alex.atTerminal(next("LINK", find(`(\S+/console/enroll\S+)`, string(started.Out.Contents()))))
	login.answer("New password for owner", password).answer("The same again", password).answer(askCode, "12345")
	key := find(`secret=(\w+)`, string(login.Err.Contents()))
	Expect(login.answer(askCode, code(key)).done()).To(HaveSuffix("as owner."))
	confirmed := func(line string) string { return alex.atTerminal(line).answer(askCode, code(key)).done() }
	Expect(confirmed(next())).To(ContainSubstring("Done:"))
	Expect(Parse[[]any]([]byte(alex.output("", "people", "list", "--format", "json")))).To(HaveLen(10))
	invitation := confirmed(next())

	sam := &browser{Client: http.Client{Jar: Must(cookiejar.New(nil))}}
	sam.show(sam.Get(invitation))
	sam.submit(`value="begin"`, "do", "begin", "code", find(`#code=(\w+)`, invitation))
	sam.submit(`value="enroll"`, "do", "enroll", "password", password, "repeat", password, "totp_code", code(find(`name="secret" value="(\w+)"`, sam.page)))

	By("connecting the agent, whose call is held")
	added := confirmed(`claude() { echo "$@"; }; ` + next() + "\n" + next("http://127.0.0.1:8090", dev.GatewayURL))
	agent := connectMCP(&mcp.StreamableClientTransport{
		Endpoint: find(`(http:\S+)`, added), HTTPClient: &http.Client{Transport: tooltest.Bearer(find(`Bearer (\S+)`, added))},
	})
	result := beginCall(agent, "act", tooltest.Arguments{Text: "Buy milk"})

	By("getting the notice, and approving")
	var notice smtptest.Message
	for notice.To != "sam@example.com" {
		Eventually(mail.Messages, binarytest.Patience).Should(Receive(&notice))
		Expect(notice.To).To(BeElementOf("alex@example.com", "sam@example.com", "robin@example.com"))
	}
	Expect(notice.Text).To(And(ContainSubstring("files/act"), Not(ContainSubstring("milk"))))
	sam.show(sam.Get(find(`(http\S+/console/calls/\S+)`, notice.Text)))
	Expect(sam.page).To(ContainSubstring("Buy milk"))
	Expect(record.Entries()).To(BeEmpty())
	sam.submit("Allow once", "choice", "once")
	Expect(<-result).To(Equal("Buy milk"))
	Expect(record.Entries()).To(HaveLen(1))

	By("exporting the evidence")
	confirmed(next())
	Expect(csv.NewReader(strings.NewReader(string(Must(os.ReadFile(file("evidence.csv")))))).ReadAll()).To(ContainElements(
		ContainElements("call.answer", "sam", "allow", ContainSubstring("call_digest")),
		ContainElements("call.create", "allow", ContainSubstring("approver_ids")),
	))
	Expect(alex.atTerminal(next()).done()).To(ContainSubstring("head: "))
})
