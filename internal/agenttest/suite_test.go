// Package agenttest_test runs agents against a real server: the two of docs/agents.md, other programs
// under the assent binary, the library, and the demo's.
package agenttest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var (
	ctx = context.Background()
	// home is like a reader's checkout: it has bin/assent, bin/deploy and deploy.sh.
	home string
)

// The buttons of an approval card, by custom ID.
const once, session, always, deny = schemas.ChoiceOnce, schemas.ChoiceSession, schemas.ChoiceAlways, schemas.ChoiceDeny

func TestAgents(t *testing.T) { apitest.RunSuite(t, "Agents") }

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(30 * time.Second)
	home = GinkgoT().TempDir()
	// Go's test cache knows only of the files that this process opens.
	for _, source := range must(filepath.Glob("../../cmd/assent/*.go")) {
		must(os.ReadFile(source))
	}
	Expect(os.WriteFile(filepath.Join(home, "deploy.sh"), []byte(documented("sh", 0)), 0o600)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(home, "deploy.go"), []byte(documented("go", 0)), 0o600)).To(Succeed())
	build := func(name, source string) *gexec.Session {
		return launch(exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin(name), source))
	}
	for _, building := range []*gexec.Session{build("assent", "../../cmd/assent"), build("deploy", filepath.Join(home, "deploy.go"))} {
		Eventually(building, 5*time.Minute).Should(gexec.Exit(0))
	}
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func bin(name string) string { return filepath.Join(home, "bin", name) }

// documented returns one of the page's code blocks in a language.
func documented(language string, index int) string {
	blocks := strings.Split(string(must(os.ReadFile("../../docs/agents.md"))), "```"+language+"\n")
	code, _, _ := strings.Cut(blocks[index+1], "```")
	return code
}

// launch starts a process, which is interrupted after the spec.
func launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	process := must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { process.Interrupt().Wait() })
	return process
}

// command returns a command that runs in home, with more environment.
func command(env []string, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = home, append(os.Environ(), env...)
	return cmd
}

// job is a run as the person who started it sees it.
type job struct {
	person      *client.Client
	thread, run schemas.ID
}

func trigger(person *client.Client, thread, agent schemas.ID, text string) job {
	GinkgoHelper()
	j := job{person: person, thread: thread}
	message := j.say(agent, text)
	Expect(message.TriggerState).To(Equal(schemas.TriggerReceived), message.TriggerStateReason)
	j.run = message.TriggeredRunID
	return j
}

func (j job) say(agent schemas.ID, text string) schemas.Message {
	GinkgoHelper()
	return must(j.person.CreateMessage(ctx, j.thread, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: apitest.Mention(agent) + " " + text}))
}

func (j job) stored() (schemas.Run, error) { return j.person.GetRun(ctx, j.run) }

// card waits until the run waits for a card that is open, and returns that.
func (j job) card() (card schemas.Message) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		run := must(j.stored())
		if !run.EndedAt.IsZero() {
			StopTrying("the run has ended: " + run.StateReason).Now()
		}
		g.Expect(run.State).To(Equal(schemas.RunWaitingInput))
		card = must(j.person.GetMessage(ctx, run.WaitingOnMessageID))
		g.Expect(card.Components[0].State).To(Equal(schemas.ComponentActive))
	}).Should(Succeed())
	return card
}

func click(person *client.Client, card schemas.Message, button string) (schemas.Interaction, error) {
	i := slices.IndexFunc(card.Components, func(c schemas.Component) bool { return c.CustomID == button })
	return person.CreateInteraction(ctx, card.Components[i].ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()})
}

func (j job) answer(button string) schemas.Interaction {
	GinkgoHelper()
	return must(click(j.person, j.card(), button))
}

// ends waits for the run's end, checks it, and returns the agents' replies in the thread.
func (j job) ends(state schemas.RunState, reason string) (replies []string) {
	GinkgoHelper()
	Eventually(j.stored).Should(HaveField("EndedAt.IsZero()", false))
	Expect(j.stored()).To(And(HaveField("State", state), HaveField("StateReason", reason)))
	for _, message := range must(j.person.ListThreadMessages(ctx, j.thread)).Items {
		if message.Author.Kind == schemas.PrincipalAgent && message.Kind == schemas.MessageText {
			replies = append(replies, message.ContentMD)
		}
	}
	return replies
}

// support is an instance whose Pilot a spec plays.
type support struct{ *apitest.Site }

func (s support) trigger(text string) job {
	GinkgoHelper()
	return trigger(s.As("alex").Client, s.Thread("General"), s.ID("pilot"), text)
}

func (s support) start(name string, args ...string) *gexec.Session {
	GinkgoHelper()
	return launch(command([]string{"ASSENT_URL=" + s.URL, "ASSENT_TOKEN=" + s.As("pilot").Bearer, "TMPDIR=" + home}, bin(name), args...))
}

func (s support) script(text string) *gexec.Session {
	GinkgoHelper()
	return s.start("assent", "agent", "--", "sh", "-c", text)
}
