package main_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
)

var _ = It("assent audit verify prints the head and names the first bad entry, given the secret key", func() {
	site := New()
	for range 5 {
		Must(site.As("owner").ListAudit(ctx))
	}
	config, intact := site.Store.Settings, Must(site.Store.Audit.Verify(ctx))
	verify := func(secretKey string) *gexec.Session {
		return binarytest.Run([]string{
			"ASSENT_DATABASE_URL=" + config.Database.URL, "ASSENT_REDIS_URL=" + config.Redis.URL, "ASSENT_SECRET_KEY=" + secretKey,
		}, "audit", "verify")
	}
	Expect(verify(config.SecretKey)).To(And(gexec.Exit(0), gbytes.Say("entries: %d\nhead: %s\n", intact.Entries, intact.Head)))
	Expect(verify(strings.ToUpper(config.SecretKey))).To(And(gexec.Exit(1), HaveField("Err", gbytes.Say("secret_key"))))

	site.Exec(`DELETE FROM audit_entries WHERE seq = 4`)
	Expect(verify(config.SecretKey)).To(And(gexec.Exit(1), gbytes.Say(intact.Head), HaveField("Err", gbytes.Say("entry 4 "))))
})
