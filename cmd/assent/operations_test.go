package main_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/transport/transporttest"
)

var _ = Describe("In production", func() {
	var (
		site *Site
		dir  string
		env  []string
	)
	BeforeEach(func() {
		site, dir = New(), GinkgoT().TempDir()
		s := site.Store.Settings
		env = []string{"ASSENT_DATABASE_URL=" + s.Database.URL, "ASSENT_REDIS_URL=" + s.Redis.URL, "ASSENT_SECRET_KEY=" + s.SecretKey}
	})
	manual := func(command string) string {
		GinkgoHelper()
		var script string
		Expect(blocks("docs/operations.md", "sh")).To(ContainElement(ContainSubstring(command), &script))
		return script
	}
	address := func(process *gexec.Session, message string) string {
		GinkgoHelper()
		line := regexp.MustCompile(`"msg":"` + message + `","address":"(.*?)"`)
		Eventually(process.Err.Contents, binarytest.Patience).Should(MatchRegexp(line.String()))
		return string(line.FindSubmatch(process.Err.Contents())[1])
	}
	get := func(c *http.Client, url string) (string, error) {
		answer, err := c.Do(Must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
		if err != nil {
			return "", err
		}
		defer answer.Body.Close()
		return answer.Status + "\n" + string(Must(io.ReadAll(answer.Body))), nil
	}

	It("a node speaks TLS, and nodes and workers show their health and metrics", func() {
		file := filepath.Join(dir, "tls.pem")
		env = append(env, "ASSENT_HTTP_TLS_CERT_FILE="+file, "ASSENT_HTTP_TLS_KEY_FILE="+file, "ASSENT_OPS_LISTEN=127.0.0.1:0", "ASSENT_LISTEN=127.0.0.1:0")
		Expect(binarytest.Run(env, "serve")).To(And(gexec.Exit(1), HaveField("Err", gbytes.Say("http.tls_cert_file"))))
		trusting := &http.Transport{TLSClientConfig: Must(transporttest.WriteCertificate(file))}

		node, worker := binarytest.Start(env, "serve"), binarytest.Start(env, "work")
		api := address(node, "serving")
		Expect(get(&http.Client{Transport: trusting}, "https://"+api+"/readyz")).To(HavePrefix("200"))
		outdated := trusting.Clone()
		outdated.TLSClientConfig.MinVersion, outdated.TLSClientConfig.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
		Expect(get(&http.Client{Transport: outdated}, "https://"+api+"/readyz")).Error().To(MatchError(ContainSubstring("protocol version")))

		for process, metric := range map[*gexec.Session]string{node: "assent_decisions_total{", worker: "assent_queue_depth{"} {
			ops := "http://" + address(process, "serving metrics")
			Expect(get(http.DefaultClient, ops+"/readyz")).To(HavePrefix("200"))
			Expect(get(http.DefaultClient, ops+"/metrics")).To(ContainSubstring(metric))
			Expect(process.Terminate().Wait(binarytest.Patience)).To(gexec.Exit(0))
		}
	})

	It("secret_key is rotated as the manual says, and never to a key that could not be used", func() {
		const canary = "canary-canary-canary-canary-canary"
		for _, refused := range []*gexec.Session{
			binarytest.Run(env, "rotate-secret-key"),
			binarytest.Run(env, "rotate-secret-key", canary),
			binarytest.Run(append(env, "ASSENT_NEW_SECRET_KEY="+site.Store.Settings.SecretKey), "rotate-secret-key"),
			binarytest.Run(append(env, "ASSENT_NEW_SECRET_KEY=canary"), "rotate-secret-key"),
			binarytest.Run(append(env, "ASSENT_NEW_SECRET_KEY="+canary+"\nmore"), "rotate-secret-key"),
		} {
			Expect(refused).To(gexec.Exit(1))
			Expect(string(refused.Err.Contents())).To(And(MatchRegexp("new key|new_secret_key"), Not(ContainSubstring("canary"))))
		}
		shell(dir, env, manual("rotate-secret-key"))
		Expect(binarytest.Run(env, "audit", "verify")).To(gexec.Exit(1))

		env = append(env, "ASSENT_SECRET_KEY="+string(Must(os.ReadFile(filepath.Join(dir, "new-key")))))
		Expect(binarytest.Run(append(env, "ASSENT_NEW_SECRET_KEY=\uFEFF"+canary+"\r\n"), "rotate-secret-key")).To(gexec.Exit(0))
		Expect(binarytest.Run(append(env, "ASSENT_SECRET_KEY="+canary), "audit", "verify")).To(gexec.Exit(0))
		Expect(site.Count(`audit_entries WHERE action = 'secret_key.rotate'`)).To(Equal(2))
	})

	It("a backup is restored as the manual says, under a running node", func() {
		db := Must(pgx.ParseConfig(site.Store.Settings.Database.URL))
		env = append(env, "PGHOST="+db.Host, "PGPORT="+strconv.Itoa(int(db.Port)), "PGUSER="+db.User, "PGPASSWORD="+db.Password)
		tools := `PATH="` + site.Texts(`SELECT setting FROM pg_config WHERE name = 'BINDIR'`)[0] + `:$PATH"` + "\n"
		ownName := strings.NewReplacer("dump assent\n", "dump "+db.Database+"\n", "DATABASE assent ", "DATABASE "+db.Database+" ",
			"'assent'", "'"+db.Database+"'", "TO assent;", "TO "+db.Database+";")
		owner, alex, pilot, thread := site.As("owner"), site.As("alex"), site.As("pilot"), site.Thread("General")
		run, card := AskApproval(alex, pilot, thread)
		shell(dir, env, tools+ownName.Replace(manual("pg_dump")))

		space, later := Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Later"})), site.SignIn(alex.ID)
		Expect(Must(owner.VerifyAudit(ctx)).OK).To(BeTrue())
		alex.Say(thread, "This will be lost")
		position := client.Query("after", strconv.FormatInt(Must(alex.ListEvents(ctx)).NextAfter, 10))
		shell(dir, env, tools+ownName.Replace(manual("pg_restore")))
		site.DB.Reset()

		Eventually(func() error { return Failure(later.GetMe(ctx)) }, binarytest.Patience).Should(BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated))
		Expect(Failure(owner.GetSpace(ctx, space.ID))).To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
		Must(alex.Click(card.Components[0]))
		Must(pilot.ResumeRun(ctx, run.ID, Using(pilot.Take(schemas.EventInteractionCreated).InvocationToken)))
		Expect(Failure(alex.ListEvents(ctx, position))).To(BeProblem(http.StatusGone, schemas.CodeResyncRequired))
		Expect(Must(alex.ListEvents(ctx)).Items).NotTo(BeEmpty())
		Expect(Must(owner.VerifyAudit(ctx)).OK).To(BeTrue())
	})
})
