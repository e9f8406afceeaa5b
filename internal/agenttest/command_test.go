package agenttest_test

import (
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/onsi/gomega/types"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("assent agent", func() {
	const cut = "(The rest of the output was cut off.)"

	DescribeTable("posts a program's output", func(script string, state schemas.RunState, reason string, replies types.GomegaMatcher) {
		site := support{New()}
		site.script(script)
		Expect(site.trigger("a\r\n\"b\" ; $HOME").ends(state, reason)).To(replies)
	},
		Entry("having passed the message as it is", "cat", schemas.RunCompleted, "", HaveExactElements(HaveSuffix("> a\r\n\"b\" ; $HOME"))),
		Entry("unless it is blank", "echo; echo aside >&2", schemas.RunCompleted, "", BeEmpty()),
		Entry("as valid text", `printf 'a\377b\000c\n'`, schemas.RunCompleted, "", HaveExactElements("a\uFFFDb\uFFFDc")),
		Entry("up to a limit", "yes é | head -c 3000000", schemas.RunCompleted, "",
			HaveExactElements(And(HaveSuffix("\n"+cut), HaveLen(256<<10-1)))), // the last byte would be half a letter
		Entry("cut further if JSON swells it", `head -c 250000 /dev/zero | tr '\000' '\001'`, schemas.RunCompleted, "", HaveExactElements(HaveSuffix(cut))),
		Entry("also when it fails", "echo sorry; exit 3", schemas.RunFailed, "exit_status_3", HaveExactElements("sorry")),
		Entry("also when it is killed", "echo sorry; kill -9 $$", schemas.RunFailed, "killed", HaveExactElements("sorry")),
	)

	It("cuts the output to a server's lower limit", func() {
		site := support{New(func(s *settings.Settings) { s.Message.MaxContentBytes = 1000 })}
		site.script("seq 2000")
		Expect(site.trigger("count").ends(schemas.RunCompleted, "")).To(HaveExactElements(And(HavePrefix("1\n2\n"), HaveSuffix(cut))))
	})

	It("tells the program of its run, but not the agent's token", func() {
		site := support{New()}
		site.script(`env | grep -c ^ASSENT_TOKEN=; echo "$ASSENT_RUN_ID"`)
		work := site.trigger("hello")
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("0\n" + work.run.String()))
	})

	It("gives the program its run's call token and no other, and starts it without one too", func() {
		site := support{New()}
		site.Apply(Must(engine.ReadFolder(shop.Folder)))
		GinkgoT().Setenv("ASSENT_CALL_TOKEN", site.CallToken(site.As("owner"), "pilot", "General").Bearer)
		site.script(`assent call ci/deploy '{"environment": "staging"}' 2>&1 >/dev/null | tail -n 1`)
		work := site.trigger("deploy")
		call := waitingCall(work.person)
		Expect(call).To(And(HaveField("RequesterID", site.ID("alex")), HaveField("RunID", work.run)))
		Must(work.person.AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: call.Digest}))
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements(call.URL))

		site.Apply(Overlay(`@id("no-calls") @reason("no_calls") forbid (principal, action == Action::"run.call_token.create", resource);`))
		Expect(site.trigger("deploy").ends(schemas.RunCompleted, "")).To(ContainElement(ContainSubstring("set ASSENT_CALL_TOKEN")))
	})

	It("names what keeps it from starting", func() {
		site := support{New()}
		url, token := "ASSENT_URL="+site.URL, "ASSENT_TOKEN="+site.As("pilot").Bearer
		for want, try := range map[string]struct{ env, line string }{
			"set ASSENT_URL":      {"ASSENT_URL=example.com", "agent -- cat"},
			"set ASSENT_TOKEN":    {"ASSENT_TOKEN=", "agent -- cat"},
			"401 unauthenticated": {"ASSENT_TOKEN=wrong", "agent -- cat"},
			"not to an agent":     {"ASSENT_TOKEN=" + site.As("alex").Bearer, "agent -- cat"},
			"name the program":    {token, "agent"},
			"no such file":        {token, "agent -- ./missing"},
			"--tool-class must":   {token, "agent --tool-class big -- cat"},
			"--max-runs must":     {token, "agent --max-runs 0 -- cat"},
			"ask works only in":   {token, "ask May?"},
		} {
			process := launch(command([]string{url, token, try.env}, bin("assent"), strings.Fields(try.line)...)).Wait()
			Expect(process).To(gexec.Exit(1), want)
			Expect(process.Err).To(gbytes.Say(want))
		}
	})
})

var _ = Describe("assent ask", func() {
	var site support
	BeforeEach(func() { site = support{New()} })

	It("gives each question its own answer", func() {
		site.script(`for n in 1 2 3; do assent ask "Step $n?"; echo $?; done`)
		work := site.trigger("go")
		work.answer(once)
		work.answer(deny)
		Must(click(site.As("owner").Client, work.card(), once))
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("0\n1\n0"))
	})

	It("opens the card to others who have the capability only with --approvers any", func() {
		site.Grant(site.ID("sam"), site.ID("Support"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		site.Grant(site.ID("robin"), site.ID("Support"), schemas.LevelTrigger)
		sam, robin := site.As("sam").Client, site.As("robin").Client
		site.script(`assent ask First?; assent ask Second? --approvers any; echo $?`)
		work := site.trigger("go")
		Expect(Failure(click(sam, work.card(), once))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "component_restricted"))
		work.answer(deny)
		card := work.card()
		Expect(Failure(click(robin, card, once))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "capability_missing"))
		Must(click(sam, card, once))
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("0"))
	})

	It("never exits with 0 for a question that it did not put", func() {
		site.script(`exec 2>/dev/null; for q in --help -h '' --approvers=any "$(printf '\377')"; do assent ask "$q"; printf $?; done
			assent ask --approvers all May?; printf $?; assent ask --expires 0s May?; printf $?`)
		Expect(site.trigger("go").ends(schemas.RunCompleted, "")).To(HaveExactElements("1111111"))
	})

	It("asks again once a card has closed", func() {
		site.script(`assent ask --expires 1m First?; echo $?; assent ask Second?; echo $?`)
		work := site.trigger("go")
		work.card()
		site.Clock.Advance(61 * time.Second)
		site.RunJobs()
		Expect(work.card().ContentMD).To(Equal("Second?"))
		work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("1\n0"))
	})

	It("fails the run if the card cannot be posted", func() {
		site = support{New(func(s *settings.Settings) { s.Message.MaxContentBytes = 100 })}
		site.script(`assent ask "$(seq 100)" || echo no`)
		Expect(site.trigger("go").ends(schemas.RunFailed, "ask_failed")).To(HaveExactElements("no"))
	})
})
