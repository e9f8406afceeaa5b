package main_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// blocks returns the code blocks of one language in a Markdown file of the repository.
func blocks(file, language string) (found []string) {
	text := string(Must(os.ReadFile(filepath.Join("..", "..", file))))
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// shell runs a script from the manual in dir, with assent on the PATH, and returns what it printed.
func shell(dir string, env []string, script string) string {
	GinkgoHelper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), env...), "PATH="+filepath.Dir(binarytest.Path)+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(out))
	return string(out)
}

var _ = Describe("assent dev", func() {
	var dir, data string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		data = filepath.Join(dir, ".assent")
	})

	It("takes a newcomer through the README", func() {
		dev := binarytest.StartDev(data, nil, "--demo")
		steps, refunds := blocks("README.md", "sh"), make(chan string, 1)
		go func() {
			defer GinkgoRecover()
			defer close(refunds)
			refunds <- shell(dir, nil, steps[1])
		}()
		as := func(person string) *client.Client {
			return client.New(dev.URL, shell(dir, nil, `. .assent/demo.env; printf %s "$`+person+`"`))
		}
		var held schemas.CallList
		sam := as("SAM")
		Eventually(func() []schemas.Call {
			held = Must(sam.ListCalls(ctx, client.Query("answerable", "true")))
			return held.Items
		}, binarytest.Patience).Should(HaveLen(1))
		call, allow := held.Items[0].ID, schemas.CallAnswerCreate{Choice: schemas.CallOnce, Digest: held.Items[0].Digest}
		Expect(as("ALEX").AnswerCall(ctx, call, allow)).To(HaveField("State", schemas.CallWaiting))
		Must(sam.AnswerCall(ctx, call, allow))
		Expect(<-refunds).To(Equal("Refunded 40.00 for order 7.\nRefunded 900.00 for order 8.\n"))
		rules := strings.Fields(string(Must(shop.Folder.ReadFile("rules.cedar"))))
		Expect(strings.Join(rules, "")).To(ContainSubstring(strings.Join(strings.Fields(blocks("README.md", "cedar")[0]), "")))

		// A reader takes their time between the lines. Here each pause lasts until the agent has acted.
		const pause = `sleep() { for _ in $(seq 600); do
			case "$(alex $API/runs/$RUN | jq -r .state)$CARD" in waiting_input|completed*) return;; esac; command sleep 0.1; done; }
		`
		Expect(shell(dir, nil, pause+steps[2])).To(Equal("\"component_restricted\"\n\"received\"\n\"completed\"\n"))
	})

	It("prints a link that signs in to the demo's console", func() {
		dev := binarytest.StartDev(data, nil, "--demo")
		link := regexp.MustCompile(`\S+/console/demo\S+`).Find(dev.Out.Contents())
		Expect(shell(dir, []string{"LINK=" + string(link)}, `curl -sfL -c cookies "$LINK"`)).To(MatchRegexp(`<span id="me"[^>]*>Alex</span>`))
	})

	It("keeps its data across a kill, and stops its servers on Ctrl-C", func() {
		dev := binarytest.StartDev(data, nil)
		Expect(Must(os.Stat(filepath.Join(data, "dev.json"))).Mode().Perm()).To(BeEquivalentTo(0o600))
		session := Must(client.New(dev.URL, "").Enroll(ctx, schemas.EnrollRequest{Code: dev.EnrollmentCode, Password: "correct horse battery"}))
		space := Must(client.New(dev.URL, session.SessionToken).CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))
		Eventually(func() ([]byte, error) { return os.ReadFile(filepath.Join(data, "dev.json")) }, binarytest.Patience).ShouldNot(ContainSubstring("enrollment_code"))
		Expect(binarytest.Run(nil, "dev", "--data", data, "--listen", "127.0.0.1:0")).To(gexec.Exit(1))
		Expect(filepath.Join(data, "dev.json")).To(BeARegularFile())

		dev.Kill().Wait(binarytest.Patience)
		dev = binarytest.StartDev(data, nil)
		Expect(dev.EnrollmentCode).To(BeEmpty())
		Expect(client.New(dev.URL, session.SessionToken).GetSpace(ctx, space.ID)).To(Equal(space))
		Expect(binarytest.Run(dev.Environ(), "audit", "verify").Out).To(gbytes.Say(`head: [0-9a-f]{64}`))

		Expect(dev.Interrupt().Wait(binarytest.Patience)).To(gexec.Exit(0))
		for _, server := range []string{dev.Env["ASSENT_DATABASE_URL"], dev.Env["ASSENT_REDIS_URL"]} {
			Expect(net.DialTimeout("tcp", Must(url.Parse(server)).Host, time.Second)).Error().To(HaveOccurred())
		}
	})

	It("prints the enrollment link, and is found by its data folder", func() {
		dev := binarytest.StartDev(data, nil)
		Eventually(dev.Out).Should(gbytes.Say(regexp.QuoteMeta(dev.URL + "/console/enroll#code=" + dev.EnrollmentCode)))
		Expect(shell(dir, nil, "assent policy apply builtin && assent audit verify")).To(MatchRegexp(`is in force(?s:.*)entries: \d`))
		code := strings.TrimSpace(string(binarytest.Run(nil, "recover", "owner", "--data", data).Out.Contents()))
		Expect(client.New(dev.URL, "").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: "correct horse battery"})).Error().NotTo(HaveOccurred())
		Expect(binarytest.Run(nil, "audit", "verify", "--data", dir).Err).To(gbytes.Say("no dev instance runs on"))
	})

	It("starts again after its secret_key was rotated", func() {
		dev, key := binarytest.StartDev(data, nil), strings.Repeat("n", 32)
		Expect(shell(dir, nil, "echo "+key+" | assent rotate-secret-key")).To(ContainSubstring("Restart `assent dev`"))
		dev.Interrupt().Wait(binarytest.Patience)
		Expect(os.ReadFile(filepath.Join(data, "local.json"))).NotTo(ContainSubstring(dev.Env["ASSENT_SECRET_KEY"]))

		Expect(binarytest.StartDev(data, nil).Env).To(HaveKeyWithValue("ASSENT_SECRET_KEY", key))
		Expect(binarytest.Run(nil, "audit", "verify", "--data", data)).To(gexec.Exit(0))
	})

	It("applies --policies at start and on SIGHUP, and keeps them if the next ones are broken", func() {
		folder := filepath.Join(dir, "policies")
		Expect(binarytest.Run(nil, "policy", "init", folder)).To(gexec.Exit(0))
		dev := binarytest.StartDev(data, nil, "--policies", folder)
		digest := func() string { return Must(client.New(dev.URL, "").GetReadiness(ctx)).PolicyDigest }
		first := digest()
		Expect(string(dev.Out.Contents())).To(ContainSubstring(first))

		reload := func(rule string) {
			Expect(os.WriteFile(filepath.Join(folder, "more.cedar"), []byte(rule), 0o600)).To(Succeed())
			dev.Signal(syscall.SIGHUP)
		}
		reload("forbid (")
		Eventually(dev.Err, binarytest.Patience).Should(gbytes.Say(`more.cedar:1:(?s:.*)The rules stay`))
		Expect(digest()).To(Equal(first))
		reload(`@id("no-dms") @reason("no_dms") forbid (principal, action == Action::"dm.create", resource);`)
		Eventually(digest, binarytest.Patience).ShouldNot(Equal(first))
	})
})

var _ = It("never takes a question that reads like a request for help as approved", func() {
	Expect(binarytest.Run(nil, "ask", "-h")).To(And(gexec.Exit(1), gbytes.Say("Usage:")))
})

var _ = Describe("The commands of an operator", func() {
	It("set up an empty database, and name what is wrong", func() {
		env := []string{"ASSENT_DATABASE_URL=" + Servers.NewEmptyDatabase(GinkgoTB()), "ASSENT_REDIS_URL=" + Servers.NewRedis(GinkgoTB())}
		Expect(binarytest.Run(env, "migrate")).To(gexec.Exit(0))
		Expect(binarytest.Run(env, "bootstrap", "alex").Err).To(gbytes.Say("secret_key"))

		secret := strings.Repeat("s", 32)
		env = append(env, "ASSENT_SECRET_KEY="+secret)
		Expect(binarytest.Run(env, "bootstrap", "two words").Err).To(gbytes.Say("/handle"))
		Expect(binarytest.Run(env, "bootstrap", "alex").Out).To(gbytes.Say(`^[A-Z2-7]{26}\n$`))
		Expect(binarytest.Run(env, "bootstrap", "sam").Err).To(gbytes.Say("there is an owner already"))
		Expect(binarytest.Run(env, "recover", "alex").Out).To(gbytes.Say(`^[A-Z2-7]{26}\n$`))
		Expect(binarytest.Run(append(env, "ASSENT_SECRET_KEY=x"+secret), "recover", "alex").Err).To(gbytes.Say("secret_key is not the one"))
		Expect(string(binarytest.Run(env, "config").Out.Contents())).To(And(ContainSubstring("step_up_max_age"), Not(ContainSubstring(secret))))

		file := filepath.Join(GinkgoT().TempDir(), "assent.yaml")
		Expect(os.WriteFile(file, fmt.Appendln(nil, "auth: {step_up_maxage: 1m}"), 0o600)).To(Succeed())
		Expect(binarytest.Run(env, "serve", "--config", file)).To(And(gexec.Exit(1), HaveField("Err", gbytes.Say("step_up_maxage"))))
	})
})
