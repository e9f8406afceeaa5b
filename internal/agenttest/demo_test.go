package agenttest_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// demo is a running `assent dev --demo`, and its demo.env.
type demo struct {
	*gexec.Session
	env map[string]string
}

// Each spec's demo starts without data.
var _ = BeforeEach(func() { Expect(os.RemoveAll(filepath.Join(home, ".assent"))).To(Succeed()) })

func startDemo() demo {
	GinkgoHelper()
	// As root, PostgreSQL runs as another user, who must be able to reach the folder.
	Expect(os.Chmod(home, 0o755)).To(Succeed())
	d := demo{launch(command(nil, bin("assent"), "dev", "--demo", "--listen", "127.0.0.1:0")), map[string]string{}}
	Eventually(d.Out).Should(gbytes.Say("Assent is ready"))
	for line := range strings.FieldsSeq(string(must(os.ReadFile(filepath.Join(home, ".assent", "demo.env"))))) {
		name, value, _ := strings.Cut(line, "=")
		d.env[name] = value
	}
	return d
}

func (d demo) url() string { return strings.TrimSuffix(d.env["API"], "/api/v1") }

func (d demo) as(person string) *client.Client { return client.New(d.url(), d.env[person]) }

func (d demo) id(name string) schemas.ID { return must(schemas.ParseID(d.env[name])) }

var _ = Describe("The demo", func() {
	It("refunds a little at once and much after Finance, and leaves applied rules alone", func() {
		d := startDemo()
		refund := func(text string) job { return trigger(d.as("ALEX"), d.id("THREAD"), d.id("PILOT"), text) }
		Expect(refund("refund 12.50 for order 7.").ends(schemas.RunCompleted, "")).To(HaveExactElements("I refunded 12.50 for order 7."))
		Expect(refund("Refund order #8, 1,200 EUR").ends(schemas.RunCompleted, "")).To(ContainElement(HavePrefix("Please write the amount")))

		work := refund("refund 900 for order 8")
		call := waitingCall(d.as("SAM"))
		approve := schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: call.Digest}
		Expect(d.as("ALEX").AnswerCall(ctx, call.ID, approve)).To(HaveField("State", schemas.CallWaiting))
		must(d.as("SAM").AnswerCall(ctx, call.ID, approve))
		Expect(work.ends(schemas.RunCompleted, "")).To(ContainElement("I refunded 900 for order 8."))

		Expect(launch(command(nil, bin("assent"), "policy", "apply", "builtin")).Wait()).To(gexec.Exit(0))
		Expect(d.Interrupt().Wait()).To(gexec.Exit(0))
		d = startDemo()
		Expect(refund("refund 1 for order 9").ends(schemas.RunCompleted, "")).To(ContainElement(ContainSubstring("unknown_tool")))
	})

	It("honours each button, carries a card over a restart, and takes the manual's agent in", func() {
		d := startDemo()
		work := trigger(d.as("ALEX"), d.id("THREAD"), d.id("PILOT"), "hello")
		work.answer(deny)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements(HavePrefix("Denied")))

		By("finding Project-A ready")
		var projects []schemas.ProjectBinding
		for _, space := range must(d.as("ROBIN").ListSpaces(ctx)).Items {
			for _, channel := range must(d.as("ROBIN").ListChannels(ctx, space.ID)).Items {
				projects = append(projects, *must(d.as("OWNER").GetChannelBehavior(ctx, channel.ID)).ProjectBinding)
			}
		}
		Expect(projects).To(HaveExactElements(HaveField("Ready", true)))

		By("honouring an approval for the session, for that person alone")
		request := func(person string) job { return trigger(d.as(person), d.id("THREAD"), d.id("PILOT"), "hello again") }
		work = request("ALEX")
		work.answer(session)
		work.ends(schemas.RunCompleted, "")
		Expect(request("ALEX").ends(schemas.RunCompleted, "")).To(ContainElement(HavePrefix("This is allowed for this session")))
		work = request("OWNER")
		work.card()

		By("keeping its log off the terminal")
		Expect(d.Interrupt().Wait()).To(gexec.Exit(0))
		Expect(string(d.Out.Contents())).To(MatchRegexp(`/console/demo\S+\n$`))
		Expect(string(d.Err.Contents())).NotTo(ContainSubstring("correlation_id"))
		Expect(os.ReadFile(filepath.Join(home, ".assent", "assent.log"))).To(ContainSubstring(`"operation":"createMessage"`))

		By("approving after a restart")
		d = startDemo()
		work.person = d.as("OWNER")
		work.answer(always)
		Expect(work.ends(schemas.RunCompleted, "")).To(ContainElement(HavePrefix("Approved (always)")))
		Expect(request("ALEX").ends(schemas.RunCompleted, "")).To(ContainElement(HavePrefix("An owner has allowed this always")))

		By("following the manual")
		steps := strings.Replace(documented("sh", 1), "\nbin/assent", "\nexec bin/assent", 1) // so that the interrupt reaches it
		Eventually(launch(command(nil, "sh", "-ec", steps)).Err).Should(gbytes.Say("waiting for work"))
		deployer := must(d.as("OWNER").GetThread(ctx, work.thread)).OperatorID
		work = trigger(d.as("ALEX"), work.thread, deployer, "ship it")
		work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(ContainElement("Deployed."))
	})
})

// waitingCall returns the one call that a person can answer, once there is one.
func waitingCall(person *client.Client) schemas.Call {
	GinkgoHelper()
	var calls []schemas.Call
	Eventually(func() []schemas.Call {
		calls = must(person.ListCalls(ctx, client.Query("answerable", "true"))).Items
		return calls
	}).Should(HaveLen(1))
	return calls[0]
}
