package main_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/claudecode"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// callSite has the shop's rules and those of docs/hook.md, and Alex's call token in env.
type callSite struct {
	*Site
	env []string
}

func newCallSite() *callSite {
	dir := GinkgoT().TempDir()
	Expect(os.CopyFS(dir, shop.Folder)).To(Succeed())
	Expect(binarytest.Run(nil, "policy", "tools", "add", dir, "claude-code")).To(gexec.Exit(0))
	folder := Must(engine.ReadFolder(os.DirFS(dir)))
	folder["claude-code.cedar"] = blocks("docs/hook.md", "cedar")[0]
	site := New()
	site.Apply(folder)
	return &callSite{site, []string{"ASSENT_URL=" + site.URL, "ASSENT_CALL_TOKEN=" + site.CallToken(site.As("alex"), "pilot", "General").Bearer}}
}

func (s *callSite) start(stdin io.Reader, args ...string) *gexec.Session {
	cmd := exec.Command(binarytest.Path, args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), s.env...), stdin
	session := Must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait(binarytest.Patience) })
	return session
}

// waiting returns the one call that waits, once there is one.
func (s *callSite) waiting() schemas.Call {
	GinkgoHelper()
	var calls []schemas.Call
	Eventually(func() []schemas.Call {
		calls = Must(s.As("alex").ListCalls(ctx, client.Query("state", "waiting"))).Items
		return calls
	}, binarytest.Patience).Should(HaveLen(1))
	return calls[0]
}

func (s *callSite) answer(choice schemas.CallChoice) schemas.Call {
	GinkgoHelper()
	call := s.waiting()
	return Must(s.As("alex").AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest, Comment: "Ask Sam."}))
}

func expectExit(session *gexec.Session, status int, stderr string) {
	GinkgoHelper()
	Expect(session.Wait(binarytest.Patience)).To(gexec.Exit(status))
	Expect(string(session.Err.Contents())).To(ContainSubstring(stderr))
}

var _ = Describe("assent call", func() {
	const staging = `{"environment": "staging"}`
	var site *callSite
	BeforeEach(func() { site = newCallSite() })

	It("exits with 0 only for an allowed call", func() {
		allowed := site.start(strings.NewReader("\uFEFF{\"order\": \"7\", \"amount\": 40}\r\n"), "call", "shop/refund", "-")
		expectExit(allowed, 0, "")
		Expect(allowed.Out).To(gbytes.Say(`"receipt":"ey`))
		for cause, args := range map[string][]string{
			"unknown_tool":                {"shop/steal"},
			"(invalid_arguments): /order": {"shop/lookup", `{"order": 7}`},
			"not JSON":                    {"shop/lookup", `{"order": "7", "order": "8"}`},
			"a JSON object":               {"shop/lookup", "null"},
			"as one word":                 {"shop/lookup", `{"order":`, `"7"}`},
			"only the help was shown":     {"shop/lookup", "--help"},
			"no answer within":            {"ci/deploy", staging, "--timeout", "200ms"},
		} {
			expectExit(site.start(nil, append([]string{"call"}, args...)...), 1, cause)
		}
	})

	It("waits for each answer, and lets one of two callers have an approval", func() {
		first, second := site.start(nil, "call", "ci/deploy", staging), site.start(nil, "call", "ci/deploy", staging)
		for _, session := range []*gexec.Session{first, second} {
			Eventually(session.Err, binarytest.Patience).Should(gbytes.Say("One approval.\n.*/console/calls/" + site.waiting().ID.String()))
		}
		site.answer(schemas.CallOnce)
		site.answer(schemas.CallDeny)
		Expect([]int{first.Wait(binarytest.Patience).ExitCode(), second.Wait(binarytest.Patience).ExitCode()}).To(ConsistOf(0, 1))
		Expect(string(first.Err.Contents()) + string(second.Err.Contents())).To(ContainSubstring("(denied_by_person): Ask Sam."))
	})

	It("rides out a busy server, and asks again if the answer that allowed it is lost", func() {
		var requests atomic.Int32
		proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(site.URL)))
		flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch requests.Add(1) {
			case 1:
				w.WriteHeader(http.StatusTooManyRequests)
			case 3: // the first poll
				w.WriteHeader(http.StatusServiceUnavailable)
			case 5: // the repeat after the approval
				proxy.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			default:
				proxy.ServeHTTP(w, r)
			}
		}))
		DeferCleanup(flaky.Close)
		site.env = append(site.env, "ASSENT_URL="+flaky.URL)
		call := site.start(nil, "call", "ci/deploy", staging)
		lost := site.answer(schemas.CallOnce)
		again := site.answer(schemas.CallOnce)
		Expect(again.ID).NotTo(Equal(lost.ID))
		expectExit(call, 0, again.ID.String())
	})
})

var _ = Describe("assent hook", func() {
	var site *callSite
	BeforeEach(func() { site = newCallSite() })
	event := func(tool, input string) string {
		return `{"session_id": "1", "cwd": "/", "hook_event_name": "PreToolUse", "tool_name": "` + tool + `", "tool_input": ` + input + `}`
	}
	hook := func(event string, flags ...string) *gexec.Session {
		return site.start(strings.NewReader(event), append([]string{"hook", "claude-code"}, flags...)...)
	}

	It("allows what the manual's rules permit, under the manual's settings", func() {
		settings := blocks("docs/hook.md", "json")[0]
		command := regexp.MustCompile(`"command": "(.*?)"`).FindStringSubmatch(settings)[1]
		for tool, input := range map[string]string{
			"Bash": `{"command": "ls | wc -l", "description": "Count", "timeout": 120000}`, "Write": `{"file_path": "/home/alex/shop/src/a", "content": ""}`,
			"TodoWrite": `{"todos": [{"content": "Test"}]}`, "mcp__shop__lookup": `{"order": "7"}`, "Grep": `{"pattern": "a", "-n": true}`,
		} {
			out := shell(GinkgoT().TempDir(), append(site.env, "EVENT="+event(tool, input)), `printf %s "$EVENT" | `+command)
			Expect(out).To(MatchJSON(`{"hookSpecificOutput":
				{"hookEventName": "PreToolUse", "permissionDecision": "allow", "permissionDecisionReason": "Allowed by Assent"}}`))
		}
	})

	It("gives the link when its time is up, and lets the same input run once after the approval", func() {
		remove := event("Bash", `{"command": "ls; rm -r build"}`)
		expectExit(hook(remove, "--timeout", "2s"), 2, "/console/calls/"+site.waiting().ID.String())
		site.answer(schemas.CallOnce)
		expectExit(hook(remove), 0, "")
		again := hook(remove)
		site.answer(schemas.CallDeny)
		expectExit(again, 2, "Ask Sam.")
	})

	It("has a name for each tool of the preset, and gives none to an MCP server", func() {
		var preset struct {
			Tools []struct {
				Name string `json:"name"`
			} `json:"tools"`
		}
		Expect(json.Unmarshal(claudecode.Preset, &preset)).To(Succeed())
		for _, tool := range preset.Tools {
			Expect(claudecode.ParseEvent([]byte(event(tool.Name, "{}")))).To(HaveField("Tool", "claude-code/"+tool.Name))
			Expect(claudecode.ParseEvent([]byte(event("mcp__claude-code__"+tool.Name, "{}")))).To(HaveField("Tool", "claude-code/other"))
		}
	})

	It("exits with 2 on every failure", func() {
		list := event("Bash", `{"command": "ls"}`)
		open, writer, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		defer writer.Close()
		for cause, session := range map[string]*gexec.Session{
			"not a hook's event":      hook(""),
			"duplicate":               hook(event("Bash", `{"command": "ls", "command": "rm x"}`)),
			"only PreToolUse":         hook(strings.Replace(list, "PreToolUse", "Stop", 1)),
			"tool_input":              hook(event("Bash", "null")),
			"more than 16 MiB":        hook(list + strings.Repeat(" ", 16<<20)),
			"ambiguous_path":          hook(event("Write", `{"file_path": "/home/alex/shop/src/../.claude/settings.json", "content": ""}`)),
			"unknown_tool":            hook(event("mcp__bank__pay", "{}")),
			"unknown flag":            hook(list, "--timeuot=1s"),
			"only the help was shown": hook("", "-h"),
			"unknown command":         site.start(nil, "--verbose", "hook", "claude-code"),
			"Did you mean":            site.start(nil, "hooks", "claude-code"),
			`take 0 for "allowed"`:    hook(list, "--help"),
			"name the agent":          site.start(nil, "hook", "claude"),
			"no decision came":        site.start(open, "hook", "claude-code", "--timeout=100ms"),
		} {
			expectExit(session, 2, cause)
		}
		gone := httptest.NewServer(nil)
		gone.Close()
		other := httptest.NewServer(nil)
		defer other.Close()
		for cause, variable := range map[string]string{
			"set ASSENT_URL":                    "ASSENT_URL=",
			"does not answer":                   "ASSENT_URL=" + gone.URL,
			"(404 not_found)\nCheck ASSENT_URL": "ASSENT_URL=" + site.URL + "/api/v1",
			"(404): the answer is not one of Assent's\nCheck ASSENT_URL": "ASSENT_URL=" + other.URL,
			"(401 unauthenticated)\nCheck ASSENT_CALL_TOKEN":             "ASSENT_CALL_TOKEN=wrong",
			"call_token_required)\nCheck ASSENT_CALL_TOKEN":              "ASSENT_CALL_TOKEN=" + site.As("alex").Bearer,
		} {
			broken := callSite{env: append(site.env[:2:2], variable)}
			expectExit(broken.start(strings.NewReader(list), "hook", "claude-code"), 2, cause)
		}
		for _, signal := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
			session := hook(event("Bash", `{"command": "make"}`))
			call := site.waiting()
			expectExit(session.Signal(signal).Signal(signal), 2, "has not run")
			Must(site.As("alex").WithdrawCall(ctx, call.ID))
		}
	})
})

var _ = DescribeTable("assent policy tools add", func(before, after string) {
	dir := GinkgoT().TempDir()
	manifest := filepath.Join(dir, "policy.yaml")
	if before != "" {
		Expect(os.WriteFile(manifest, []byte(before), 0o600)).To(Succeed())
	}
	for range 2 {
		added := binarytest.Run(nil, "policy", "tools", "add", dir, "claude-code")
		Expect(added).To(gexec.Exit(0))
		Expect(os.ReadFile(manifest)).To(BeEquivalentTo(after))
		Expect(strings.Contains(string(added.Out.Contents()), "add this")).To(Equal(before == after))
	}
	Expect(binarytest.Run(nil, "policy", "check", dir)).To(gexec.Exit(0))
},
	Entry("starts a folder", "", "extends: builtin\n\nshell:\n  claude-code/Bash: command\n"),
	Entry("keeps a manifest's form", "\uFEFF# Ours\r\nextends: builtin", "\uFEFF# Ours\r\nextends: builtin\r\nshell:\r\n  claude-code/Bash: command\r\n"),
	Entry("leaves alone a manifest that has the key", "extends: builtin\nshell: {}\n", "extends: builtin\nshell: {}\n"),
)
