package agenttest_test

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// stubbornProgram returns a script whose child ignores SIGTERM, and a function that waits for that
// child to start. The buffer closes when the child dies.
func stubbornProgram() (script string, started func() *gbytes.Buffer) {
	path := filepath.Join(GinkgoT().TempDir(), "pipe")
	Expect(syscall.Mkfifo(path, 0o600)).To(Succeed())
	return `(trap '' TERM; exec sleep 120 >'` + path + `') & wait`, func() *gbytes.Buffer { return gbytes.BufferReader(Must(os.Open(path))) }
}

var _ = Describe("The process of assent agent", func() {
	It("stops the whole process group on cancellation, also what ignores SIGTERM", func() {
		site := support{New()}
		script, started := stubbornProgram()
		site.script(script)
		work := site.trigger("sleep")
		child := started()
		Must(work.person.CancelRun(ctx, work.run))
		work.ends(schemas.RunCancelled, "cancelled_by_user")
		Eventually(child.Closed).Should(BeTrue())
	})

	It("takes its programs with it when it is killed", func() {
		site := support{New()}
		script, started := stubbornProgram()
		process := site.script(script)
		site.trigger("sleep")
		child := started()
		process.Kill()
		Eventually(child.Closed).Should(BeTrue())
	})

	It("fails its runs when it is stopped, and makes way for the next at once", func() {
		site := support{New()}
		process, work := site.script("assent ask May?"), site.trigger("hello")
		work.card()
		Expect(process.Terminate().Wait()).To(gexec.Exit(0))
		work.ends(schemas.RunFailed, "agent_stopped")
		next := site.script("cat")
		Eventually(next.Err).Should(gbytes.Say("waiting for work"))
		Expect(string(next.Err.Contents())).NotTo(ContainSubstring("another process"))
	})

	It("closes the cards that it left in a crash", func() {
		site := support{New()}
		process, work := site.script("assent ask May?"), site.trigger("hello")
		card := work.card()
		process.Kill().Wait()
		Eventually(site.script("echo again").Err).Should(gbytes.Say("another process"))
		site.Clock.Advance(15 * time.Second)
		Expect(work.ends(schemas.RunFailed, "agent_restarted")).To(BeEmpty())
		Expect(Failure(click(work.person, card, once))).To(HaveField("Code", schemas.CodeComponentUsed))
		Expect(site.trigger("hello").ends(schemas.RunCompleted, "")).To(HaveExactElements("again"))
	})

	It("leaves the runs of a living process alone, and gives up", func() {
		site := support{New()}
		site.script("assent ask May? && echo first")
		work := site.trigger("hello")
		work.card()
		second := site.script("echo second")
		Eventually(second.Err).Should(gbytes.Say("another process has served"))
		work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("first"))
		Eventually(second).Should(gexec.Exit(1))
		Expect(second.Err).To(gbytes.Say("another process serves this agent"))
	})

	It("leaves the runs past --max-runs queued until there is room", func() {
		site := support{New()}
		site.start("assent", "agent", "--max-runs", "1", "--", "sh", "-c", "assent ask May?")
		first := site.trigger("one")
		first.card()
		second := trigger(first.person, site.Thread("Escalations"), site.ID("pilot"), "two")
		attempts := func() []string {
			return site.Texts(`SELECT attempts || state FROM deliveries WHERE run_id = $1`, second.run)
		}
		Eventually(attempts).Should(ConsistOf("1acknowledged"))
		Consistently(second.stored, 300*time.Millisecond).Should(HaveField("State", schemas.RunQueued))
		first.answer(once)
		second.answer(once)
		second.ends(schemas.RunCompleted, "")
	})

	It("posts the cards of 50 runs at once without meeting a rate limit", func() {
		site := support{New(func(s *settings.Settings) { s.RateLimit.Enabled = true })}
		// One person stands in for many, on a node that does not count their requests.
		people := site.OtherNode()
		people.Store.Settings.RateLimit.Enabled = false
		alex := people.As("alex").Client
		var jobs []job
		for range 50 {
			thread := Must(alex.CreateThread(ctx, site.ID("General"), schemas.ThreadCreate{Title: "A matter"}))
			jobs = append(jobs, trigger(alex, thread.ID, site.ID("pilot"), "go"))
		}
		site.script("assent ask --expires 10m May?")
		for _, work := range jobs {
			work.card()
		}
		Expect(string(site.Log.Contents())).NotTo(ContainSubstring(`"status":429`))
	})

	It("serves a request that comes during a run afterwards, as its sender's own", func() {
		site := support{New()}
		site.Grant(site.ID("sam"), site.ID("Support"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		site.script(`assent ask "May I?" && cut -d ' ' -f 2`)
		first := site.trigger("one")
		card := first.card()
		second := job{person: site.As("sam").Client, thread: first.thread}
		request := second.say(site.ID("pilot"), "two")
		Must(click(first.person, card, once))
		first.ends(schemas.RunCompleted, "")

		second.run = Must(second.person.GetMessage(ctx, request.ID)).TriggeredRunID
		Expect(second.stored()).To(HaveField("TriggeredBy", site.ID("sam")))
		Expect(Failure(click(first.person, second.card(), once))).To(HaveField("Reason", "component_restricted"))
		second.answer(once)
		Expect(second.ends(schemas.RunCompleted, "")).To(HaveExactElements("one", "two"))
		Expect(second.person.GetMessage(ctx, request.ID)).To(HaveField("TriggerState", schemas.TriggerDone))
	})
})
