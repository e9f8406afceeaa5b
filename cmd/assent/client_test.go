package main_test

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/pquerna/otp/totp"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// desk is someone's machine: a home folder, and perhaps a token in the environment.
type desk struct {
	home string
	env  []string
}

func newDesk(env ...string) desk {
	home := GinkgoT().TempDir()
	return desk{home, append([]string{"HOME=" + home, "XDG_CONFIG_HOME=", "ASSENT_URL=", "ASSENT_TOKEN="}, env...)}
}

func deskOf(site *Site, actor *Actor) desk {
	return newDesk("ASSENT_URL="+site.URL, "ASSENT_TOKEN="+actor.Bearer)
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binarytest.Path, args...)
	cmd.Dir, cmd.Env = d.home, append(os.Environ(), d.env...)
	return cmd
}

// run runs the binary to its end, with typed on standard input.
func (d desk) run(typed string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := d.command(args...)
	cmd.Stdin = strings.NewReader(typed)
	return Must(gexec.Start(cmd, nil, GinkgoWriter)).Wait(binarytest.Patience)
}

// output returns what a command that must succeed printed.
func (d desk) output(typed string, args ...string) string {
	GinkgoHelper()
	session := d.run(typed, args...)
	Expect(session).To(gexec.Exit(0))
	return strings.TrimSpace(string(session.Out.Contents()))
}

func failsWith(status int, text string) OmegaMatcher {
	return And(gexec.Exit(status), WithTransform(func(s *gexec.Session) string { return string(s.Err.Contents()) }, ContainSubstring(text)))
}

var _ = Describe("The command line", func() {
	const password = "correct horse battery\n"
	var (
		site  *Site
		owner desk
	)
	BeforeEach(func() {
		site = New()
		owner = deskOf(site, site.As("owner"))
	})

	Describe("after login", func() {
		var (
			alex   desk
			secret string
		)
		// code returns one that is still unused.
		code := func() string {
			site.Clock.Advance(30 * time.Second)
			return Must(totp.GenerateCode(secret, site.Clock.Now())) + "\n"
		}
		sessionFile := func() string {
			if runtime.GOOS == "darwin" {
				return filepath.Join(alex.home, "Library/Application Support/assent/session.json")
			}
			return filepath.Join(alex.home, ".config/assent/session.json")
		}
		saved := func() *Actor {
			return site.With(Parse[map[string]string](Must(os.ReadFile(sessionFile())))["token"])
		}
		BeforeEach(func() {
			alex = newDesk()
			Expect(alex.run("", "people", "list")).To(failsWith(1, "assent login"))
			link := owner.output("", "people", "invite", "Alex")
			secret = Parse[map[string]any]([]byte(alex.output(password, "login", link, "--format", "json")))["totp_secret"].(string)
		})

		It("keeps a session that only the user can read, shows it to no other server, and ends it", func() {
			Expect(Must(os.Stat(sessionFile())).Mode().Perm()).To(BeEquivalentTo(0o600))
			Expect(alex.output("", "people", "list")).To(ContainSubstring("sam"))
			elsewhere := desk{alex.home, append(alex.env, "ASSENT_URL="+site.OtherNode().URL)}
			Expect(elsewhere.run("", "people", "list")).To(failsWith(1, "there is no session for"))

			first := saved()
			Expect(alex.run("alex\nwrong\n"+code(), "login")).To(failsWith(1, "is wrong"))
			Expect(alex.output("alex\n"+password+code(), "login", site.URL+"/console/")).To(ContainSubstring("as alex"))
			second := saved()
			alex.output("", "logout")
			for _, ended := range []*Actor{first, second} {
				Expect(Failure(ended.GetMe(ctx))).To(BeProblem(401, schemas.CodeUnauthenticated))
			}
		})

		It("lists a card, but cannot answer it or make a token that could", func() {
			_, card := AskApproval(saved(), site.As("pilot"), site.Thread("General"))
			Expect(alex.output("", "waiting")).To(And(ContainSubstring("Support/General"), ContainSubstring("May I go on?")))
			for _, button := range card.Components {
				Expect(Failure(saved().Click(button))).To(BeProblem(403, schemas.CodeForbidden))
			}
			Expect(Failure(saved().Click(card.Components[0]))).To(BeProblem(403, schemas.CodeForbidden, "command_line_session"))

			alex.output("alex\n"+password+code(), "login")
			Expect(Failure(saved().Click(card.Components[0]))).To(BeProblem(403, schemas.CodeForbidden, "command_line_session"))
			steppedUp := site.With(Must(saved().StepUp(ctx, schemas.StepUpRequest{TOTPCode: strings.TrimSpace(code())})).SessionToken)
			Expect(Failure(steppedUp.Click(card.Components[0]))).To(BeProblem(403, schemas.CodeForbidden, "command_line_session"))
			Expect(Failure(steppedUp.CreateToken(ctx, site.ID("alex"), schemas.TokenCreate{Name: "CI"}))).To(BeProblem(403, schemas.CodeForbidden, "command_line_session"))
			token := alex.output(password+code(), "tokens", "issue", "CI", "--expires", "30d")
			Expect(site.With(token).GetMe(ctx)).To(HaveField("Handle", "alex"))
		})

		It("never leaves a step-up in the file, and gives it to a session that soon ends", func() {
			issue := func(as *Actor) (schemas.Token, error) {
				return as.CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: site.ID("pilot"), ChannelID: site.ID("General"), Name: "Test"})
			}
			alex.output("alex\n"+password+code(), "login")
			Expect(Failure(issue(saved()))).To(BeProblem(401, schemas.CodeStepUpRequired))
			steppedUp := site.With(Must(saved().StepUp(ctx, schemas.StepUpRequest{TOTPCode: strings.TrimSpace(code())})).SessionToken)
			Must(issue(steppedUp))
			Expect(Failure(issue(saved()))).To(BeProblem(401, schemas.CodeStepUpRequired))
			site.Clock.Advance(site.Store.Settings.Auth.StepUpMaxAge + time.Second)
			Expect(Failure(steppedUp.GetMe(ctx))).To(BeProblem(401, schemas.CodeUnauthenticated))
			Must(saved().GetMe(ctx))
		})

		It("asks again when a command outlasts its step-up", func() {
			Must(site.As("owner").DisableAgent(ctx, site.ID("assistant"), schemas.ReasonBody{Reason: "A second owner could trigger it"}))
			Must(site.As("owner").AddOwner(ctx, schemas.OwnerCreate{UserID: site.ID("alex"), Reason: "Audits"}))
			following := alex.atTerminal("exec assent audit export --follow").answer("Code from", strings.TrimSpace(code()))
			Eventually(following.Out, binarytest.Patience).Should(gbytes.Say("auth.step_up"))
			site.Clock.Advance(site.Store.Settings.Auth.StepUpMaxAge + time.Second)
			Must(site.As("owner").CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))
			following.answer("Code from", strings.TrimSpace(code()))
			Eventually(following.Out, binarytest.Patience).Should(gbytes.Say("space.create"))
		})

		It("asks for a step-up, connects an agent to tools, and lists the call that it cannot answer", func() {
			site.Apply(Must(engine.ReadFolder(shop.Folder)))
			issue := []string{"tokens", "issue", "Laptop", "--agent", "pilot", "--channel", "support/general"}
			Expect(alex.run("", issue...)).To(failsWith(1, "got no answer"))
			Expect(alex.run("000 000\n", issue...)).To(failsWith(1, "the code is wrong"))
			pilot := site.With(alex.output(code(), issue...))
			call := pilot.Call("shop/refund", `{"order": "A1", "amount": 200}`)

			Expect(alex.output("", "waiting")).To(MatchRegexp(`call +pilot +alex +Support/General +shop/refund .*/console/calls/` + call.ID.String()))
			Expect(Failure(saved().Answer(call, schemas.CallDeny))).To(BeProblem(403, schemas.CodeForbidden, "command_line_session"))
			Expect(owner.output("", "audit", "list", "--call", call.ID.String())).To(ContainSubstring("command_line_session"))
			alex.output("", "tokens", "revoke", "Laptop")
			Expect(Failure(pilot.GetCall(ctx, call.ID))).To(BeProblem(401, schemas.CodeUnauthenticated))
		})
	})

	It("invites a new person, and issues and revokes tokens by name", func() {
		invited := Parse[schemas.User]([]byte(owner.output("", "people", "invite", "kim", "--email", "kim@example.com", "--format", "json")))
		Expect(invited).To(And(HaveField("Email", "kim@example.com"), HaveField("EnrollmentCode", Not(BeEmpty()))))
		Expect(owner.output("", "people", "disable", "kim")).To(Equal("kim is disabled."))
		Expect(owner.output("", "people", "enable", "KIM")).To(Equal("kim is active."))
		Expect(owner.run("", "people", "disable", "kin")).To(failsWith(1, `handle "kin"`))

		pilot := site.With(owner.output("", "tokens", "issue", "Laptop", "--for", "pilot"))
		Expect(pilot.GetMe(ctx)).To(HaveField("Handle", "pilot"))
		Expect(owner.output("", "tokens", "list", "--for", "pilot")).To(ContainSubstring("Laptop"))
		owner.output("", "tokens", "revoke", "laptop", "--for", "pilot")
		Expect(Failure(pilot.GetMe(ctx))).To(BeProblem(401, schemas.CodeUnauthenticated))
	})

	It("exports the audit log for an app, with no formula, and follows it", func() {
		api := site.As("owner")
		siem := deskOf(site, site.SignIn(Must(api.CreateApp(ctx, schemas.AppCreate{Handle: "siem", DisplayName: "SIEM", Scopes: []schemas.AppScope{"audit:read"}})).ID))
		site.Apply(Overlay(`@id("=1+1;@A1") @reason("frozen") forbid (principal, action == Action::"user.enable", resource);`))
		owner.output("", "people", "disable", "sam", "--reason", "=1;=2")
		Expect(owner.run("", "people", "enable", "sam")).To(failsWith(1, "frozen"))

		rows := Must(csv.NewReader(strings.NewReader(siem.output("", "audit", "export", "--format", "csv"))).ReadAll())
		Expect(rows[1][0]).To(Equal("1"))
		Expect(rows).To(ContainElements(ContainElements("user.disable", "owner", `{"reason":"=1\u003b=2"}`), ContainElement("'=1+1;'@A1")))
		Expect(owner.output("", "audit", "list", "--actor", "owner", "--decision", "deny", "--since", "1h")).To(ContainSubstring("user.enable"))
		Expect(siem.output("", "audit", "rules", site.Audit("policy.apply")[0].PolicyDigest)).To(ContainSubstring(`@reason("frozen")`))

		following := binarytest.Start(siem.env, "audit", "export", "--follow", "--after", "2")
		Eventually(following, binarytest.Patience).Should(gbytes.Say(`^\{"`))
		Must(api.CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))
		Eventually(following, binarytest.Patience).Should(gbytes.Say(`space.create`))
		Expect(following.Interrupt().Wait(binarytest.Patience)).To(gexec.Exit(0))
		seq := int64(2)
		for line := range strings.Lines(string(following.Out.Contents())) {
			seq++
			Expect(Parse[schemas.AuditEntry]([]byte(line)).Seq).To(Equal(seq))
		}
		Expect(Must(api.ListAudit(ctx, client.Query("action", "audit.read"))).Items).To(ContainElement(HaveField("ActorHandle", "siem")))
	})
})
