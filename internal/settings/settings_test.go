package settings_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/settings"
)

func TestSettings(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Settings")
}

const canary = "canary"

func load(file string, environ ...string) (settings.Settings, error) {
	path := filepath.Join(GinkgoT().TempDir(), "assent.yaml")
	Expect(os.WriteFile(path, []byte(file), 0o600)).To(Succeed())
	return settings.Load(path, environ)
}

var _ = Describe("Default", func() {
	It("listens on loopback and trusts nobody", func() {
		s := settings.Default()
		Expect(s.Listen).To(Equal("127.0.0.1:8080"))
		Expect(s.HTTP.TrustedProxies).To(BeEmpty())
		Expect(s.Webhook.AllowedHosts).To(BeEmpty())
		Expect(s.RateLimit.Enabled).To(BeTrue())
	})

	It("has a rate for each class", func() {
		for class, rate := range map[string][2]int{
			"rl.public_auth": {30, 10}, "rl.read": {600, 100}, "rl.write": {120, 30},
			"rl.message": {60, 20}, "rl.trigger": {30, 10}, "rl.interaction": {60, 20},
			"rl.admin": {600, 200}, "rl.agent_runtime": {1200, 200}, "rl.unknown": {},
		} {
			Expect(settings.Default().RateLimit.Class(class)).To(Equal(settings.Rate{PerMinute: rate[0], Burst: rate[1]}), class)
		}
	})
})

var _ = Describe("Load", func() {
	const file = `# Production
log: {level: debug}
auth:
  step_up_max_age: 2m # stricter
  clock_leeway: 0
run.queued_max_age: 90m
webhook:
  allowed_hosts:
    - a.example.com
    - "b.example.com"
ratelimit:
  rl:
    read: &low {burst: 7}
    write: *low
`

	It("puts the file over the defaults, and the environment over the file", func() {
		want := settings.Default()
		want.Log.Level = slog.LevelDebug
		want.Auth.StepUpMaxAge, want.Auth.ClockLeeway = time.Minute, 0
		want.Run.QueuedMaxAge = 90 * time.Minute
		want.Webhook.AllowedHosts = []string{"a.example.com", "b.example.com"}
		want.HTTP.TrustedProxies = []string{"192.0.2.0/24", "::1"}
		want.RateLimit.RL.Read.Burst, want.RateLimit.RL.Write.Burst = 7, 7
		want.RateLimit.RL.PublicAuth.PerMinute = 3

		Expect(load(file,
			"ASSENT_AUTH_STEP_UP_MAX_AGE=1m\r",
			"ASSENT_HTTP_TRUSTED_PROXIES=192.0.2.0/24, ::1",
			"ASSENT_RATELIMIT_RL_PUBLIC_AUTH_PER_MINUTE=3",
			"ASSENT_TOKEN=x", "ASSENT_URL=y", "LISTEN=z",
		)).To(Equal(want))
		Expect(load(want.YAML())).To(Equal(want))
	})

	It("reads a file with a BOM and CRLF like a clean one", func() {
		clean, err := load(file)
		Expect(err).NotTo(HaveOccurred())
		Expect(load("\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"))).To(Equal(clean))
	})

	DescribeTable("loses nothing of a file", func(file string) {
		Expect(load(file)).To(HaveField("Jobs.Concurrency", 10))
	},
		Entry("after an empty document", "---\n# Production\n---\njobs.concurrency: 10\n---\n"),
		Entry("with a directive", "%YAML 1.2\n---\njobs.concurrency: 10\n...\n"),
		Entry("with a leading zero", "jobs.concurrency: 010"),
		Entry("with tabs and control characters in comments", "jobs:\n\t# it\u0080\u0099s ten\n\t\n  concurrency: 10"),
		Entry("with a merge key", "jobs: {<<: {concurrency: 1_0}}"),
	)

	It("refuses a variable that is nearly a setting, and no other", func() {
		for _, name := range []string{"ASSENT_RATE_LIMIT_ENABLED", "assent_ratelimit_enabled", "\uFEFFASSENT_RATELIMIT_ENABLED"} {
			Expect(load("", name+"=false")).Error().To(MatchError(ContainSubstring("did you mean ASSENT_RATELIMIT_ENABLED?")))
		}
		Expect(load("", "ASSENT_PORT=1", "ASSENT_REDIS_PORT=1", "ASSENT_DATABASE_PORT=1")).To(Equal(settings.Default()))
	})

	It("takes the defaults from a file that sets nothing", func() {
		for _, file := range []string{"", "# nothing\n", "---\n", "auth:\n"} {
			Expect(load(file)).To(Equal(settings.Default()), file)
		}
	})

	It("fails when the file is missing", func() {
		_, err := settings.Load(filepath.Join(GinkgoT().TempDir(), "absent.yaml"), nil)
		Expect(err).To(MatchError(os.ErrNotExist))
	})

	DescribeTable("names the cause and not the value",
		func(file, cause string) {
			_, err := load(file)
			Expect(err).To(MatchError(ContainSubstring(cause)))
			Expect(err.Error()).NotTo(ContainSubstring(canary))
		},
		Entry("unknown key", "auth: {stepup: canary}", `"auth.stepup" is not a setting`),
		Entry("unknown empty section", "authn: {}", `"authn" is not a setting`),
		Entry("value for a section", "database: canary", "database must be a mapping"),
		Entry("two spellings", "log.level: info\nlog: {level: warn}", "log.level is set twice"),
		Entry("repeated key", "secret_key: canary\nsecret_key: canary", "assent.yaml:2: mapping key already defined"),
		Entry("broken YAML", "secret_key: \"canary\nlisten: x", "assent.yaml:1: "),
		Entry("secret read as an alias", "secret_key: *canary", "assent.yaml:1: "),
		Entry("invisible character", "secret_key:\u00a0canary", "character 12 is invisible: U+00A0"),
		Entry("invisible character before more", "secret_key:\u00a0canary\nlisten: x", "character 12 is invisible: U+00A0"),
		Entry("tab", "log:\n\tlevel: canary", "assent.yaml:2: not valid YAML: indent with spaces"),
		Entry("no mapping", "secret_key=canary", "assent.yaml:1: "),
		Entry("second document", "log.level: info\n---\nsecret_key: canary", "only one YAML document"),
		Entry("negative duration", "agent.ack_timeout: -1s", "agent.ack_timeout must be a positive duration"),
		Entry("duration without unit", "agent.ack_timeout: 30", "agent.ack_timeout must be a positive duration"),
		Entry("zero limit", "http.max_json_depth: 0", "http.max_json_depth must be a positive whole number"),
		Entry("limit past the index", "project.binding_text_max_chars: 651", "at most 650"),
		Entry("short secret", "secret_key: canary", "secret_key must be at least 32 characters"),
		Entry("text read as a number", "secret_key: 000000000000000000000000000000007", "secret_key must be text"),
		Entry("list for one value", "listen: [canary]", "listen must be one value"),
		Entry("empty address", "listen:", "listen must be host:port"),
		Entry("bad URL", "database.url: postgres://u:canary@host:port/db", "database.url must be a URL"),
		Entry("other scheme", "redis.url: http://:canary@host", "redis.url must be a URL"),
		Entry("final slash", "public_url: https://example.com/", "public_url must be"),
		Entry("bad proxy", "http.trusted_proxies: ['::1', canary]", "http.trusted_proxies entry 2 must be an IP address"),
		Entry("URL for a host", "webhook.allowed_hosts: ['https://example.com']", "webhook.allowed_hosts entry 1 must be a host"),
		Entry("bad switch", "ratelimit.enabled: canary", "ratelimit.enabled must be true or false"),
		Entry("bad level", "log.level: canary", "log.level must be debug"),
		Entry("certificate without key", "http.tls_cert_file: canary", "http.tls_key_file must be set together"),
		Entry("issuer without TLS", "auth.oidc: {issuer: 'http://sso.example.com', audience: assent}", "an https URL"),
		Entry("issuer without audience", "auth.oidc.issuer: https://example.com", "auth.oidc.audience must be set together"),
	)

	It("reports all faults at once", func() {
		_, err := load("color: red\njobs.concurrency: 0", "ASSENT_SECRET_KEY="+canary)
		Expect(err).To(HaveOccurred())
		Expect(strings.Split(err.Error(), "\n")).To(HaveExactElements(
			ContainSubstring("color"),
			ContainSubstring("jobs.concurrency"),
			Equal("ASSENT_SECRET_KEY: secret_key must be at least 32 characters long"),
		))
	})
})

var _ = It("names the required settings that are missing", func() {
	s := settings.Default()
	s.Redis.URL = "redis://localhost"
	Expect(s.CheckRequired()).To(MatchError(MatchRegexp(`^database.url .*ASSENT_DATABASE_URL\nsecret_key .*ASSENT_SECRET_KEY$`)))
	s.Database.URL, s.SecretKey = "postgres://localhost", canary
	Expect(s.CheckRequired()).To(Succeed())
})

var _ = DescribeTable("YAML masks secrets",
	func(entry, shown string) {
		s, err := settings.Load("", []string{entry})
		Expect(err).NotTo(HaveOccurred())
		Expect(s.YAML()).To(And(ContainSubstring(shown), Not(ContainSubstring(canary))))
	},
	Entry(nil, "ASSENT_SECRET_KEY="+strings.Repeat(canary, 6), `secret_key: "xxxxx"`),
	Entry(nil, "ASSENT_DATABASE_URL=postgres://u:canary@db:5432/assent", "postgres://u:xxxxx@db:5432/assent"),
	Entry(nil, "ASSENT_DATABASE_URL=postgres://u:1/canary@canary@db/assent", "postgres://u:xxxxx@db/assent"),
	Entry(nil, "ASSENT_DATABASE_URL=postgres://db:1/assent?password=a@canary&sslpassword=canary", "?password=xxxxx&sslpassword=xxxxx"),
	Entry(nil, "ASSENT_REDIS_URL=redis://:canary@cache/0", "redis://:xxxxx@cache/0"),
)

var _ = It("has a current reference in docs/settings.md", func() {
	const (
		path   = "../../docs/settings.md"
		marker = "<!-- The table is generated from internal/settings by `make generate`. -->\n\n"
	)
	page, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + settings.Reference()
	if os.Getenv("UPDATE_DOCS") == "1" {
		Expect(os.WriteFile(path, []byte(want), 0o644)).To(Succeed())
		return
	}
	Expect(string(page)).To(Equal(want), "run make generate")
})

var _ = It("links to where the instance listens, by its scheme, unless it has a public URL", func() {
	s := settings.Settings{Listen: "127.0.0.1:8080"}
	Expect(s.BaseURL()).To(Equal("http://127.0.0.1:8080"))
	s.HTTP.TLSCertFile = "cert.pem"
	Expect(s.BaseURL()).To(Equal("https://127.0.0.1:8080"))
	s.PublicURL = "https://assent.example.com"
	Expect(s.BaseURL()).To(Equal(s.PublicURL))
})
