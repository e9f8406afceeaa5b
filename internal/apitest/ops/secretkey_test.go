package ops_test

import (
	"crypto/ed25519"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/keyring"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/audit"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/notices"
	"example.com/assent/store/signin"
	"example.com/assent/store/signing"
)

var _ = Describe("A new secret_key", func() {
	const next = "another key that only the tests use"
	var (
		site        *Site
		alex, pilot *Actor
		thread      schemas.ID
		hook        *receiver
		login       signin.Login
		// old is what the old key opens in an old backup.
		old keyring.Keyring
	)
	change := func(node *Site, work func(*directory.Change)) error {
		return node.Store.Change(ctx, func(c *directory.Change) error {
			work(c)
			return nil
		})
	}
	storedRoot := func(secret string) keyring.Keyring {
		return Must(keyring.New([]byte(secret)).Unwrap(site.Texts(`SELECT sealed FROM keyring`)[0]))
	}
	rotate := func(leaked bool) backend.SharedSecrets {
		GinkgoHelper()
		shared := Must(site.Store.ReplaceSecretKey(ctx, next, leaked))
		Expect(site.Store.Directory.Refresh(ctx)).To(Succeed())
		return shared
	}
	verify := func() schemas.AuditVerification { return Must(site.Store.Audit.Verify(ctx)) }
	BeforeEach(func() {
		site = New(allowLoopback, func(s *settings.Settings) { s.NewSecretKey = next })
		alex, pilot, thread = site.As("alex"), site.As("pilot"), site.Thread("General")
		receive(site, pilot.ID)
		hook, login = receive(site, pilot.ID), signin.Login{UserID: site.ID("robin"), PasswordHash: "hash", TOTPSecret: "secret"}
		Expect(change(site, func(c *directory.Change) {
			signin.Enroll(c, login, signin.EnrollmentCode{})
			notices.CreateNotifier(c.Tx, site.ID("Campaigns"), schemas.NotifierWebhook, &url.URL{Scheme: "https", Host: "hooks.example.com"})
		})).To(Succeed())
		old = storedRoot(site.Store.Settings.SecretKey)
	})

	// opened returns each column of the whole database in which keys open something.
	opened := func(keys keyring.Keyring) (columns []string) {
		for _, table := range site.Texts(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`) {
			for _, row := range site.Texts(`SELECT (SELECT json_object_agg(key, value) FROM json_each_text(to_json(t)))::text FROM ` + table + ` t`) {
				values := Parse[map[string]string]([]byte(row))
				for column, value := range values {
					for _, other := range values {
						if id, err := schemas.ParseID(other); err == nil && Failure(keys.Open(id, value)) == nil {
							columns = append(columns, table+"."+column)
						}
					}
				}
			}
		}
		return columns
	}

	It("leaves the old one nothing to open, and loses nothing on a node that knows it", func() {
		before := opened(old)
		Expect(before).To(HaveLen(6))
		for range 3 {
			Expect(Failure(alex.CreateSpace(ctx, schemas.SpaceCreate{Name: "Denied"}))).To(HaveOccurred())
		}
		Expect(rotate(false)).To(Equal(backend.SharedSecrets{Authenticators: 1, Webhooks: 1, Notifiers: 1}))
		Expect(opened(old)).To(BeEmpty())
		Expect(opened(storedRoot(next))).To(ConsistOf(append(before, "audit_keys.sealed")))

		site.StartWorker()
		run := alex.Say(thread, Mention(pilot.ID)).TriggeredRunID
		Must(pilot.StartRun(ctx, run, Using(hook.next(schemas.EventAgentInvocation).answer(200).InvocationToken)))
		Expect(site.Texts(`SELECT sum(count)::text FROM audit_entries WHERE action = 'space.create' AND decision = 'deny'`)).To(Equal([]string{"3"}))
		Expect(verify().OK).To(BeTrue())

		site.Store.Settings.SecretKey, site.Store.Settings.NewSecretKey = next, next+" too"
		Must(site.Store.ReplaceSecretKey(ctx, next+" too", false))
		restarted := site.OtherNode()
		Expect(Must(restarted.Store.Audit.Verify(ctx)).OK).To(BeTrue())
		Expect(restarted.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			Expect(signin.FindLogin(ctx, u.Tx, login.UserID)).To(Equal(login))
			return nil
		})).To(Succeed())
	})

	It("voids what the old signing key signs", func() {
		var id schemas.ID
		var stolen ed25519.PrivateKey
		Expect(change(site, func(c *directory.Change) { id, stolen, _ = signing.CurrentKey(c.Tx, c.Dir) })).To(Succeed())
		rotate(false)
		Expect(Must(alex.GetJWKS(ctx)).Keys).To(HaveExactElements(HaveField("Kid", Not(Equal(id.String())))))

		site.StartWorker()
		run := alex.Say(thread, Mention(pilot.ID)).TriggeredRunID
		genuine := hook.next(schemas.EventAgentInvocation).answer(200).InvocationToken
		forged, _, err := jwt.NewParser().ParseUnverified(genuine, jwt.MapClaims{})
		Expect(err).NotTo(HaveOccurred())
		forged.Header["kid"] = id.String()
		Expect(Failure(pilot.StartRun(ctx, run, Using(Must(forged.SignedString(stolen)))))).To(BeProblem(http.StatusForbidden, schemas.CodeInvocationTokenInvalid))
		Must(pilot.StartRun(ctx, run, Using(genuine)))
	})

	It("stops a node that does not know it, before that has stored anything under the old one", func() {
		site.Store.Settings.NewSecretKey = ""
		Must(site.Store.ReplaceSecretKey(ctx, next, false))
		Expect(change(site, func(c *directory.Change) { signin.Enroll(c, login, signin.EnrollmentCode{}) })).To(MatchError(store.ErrUnavailable))
		Expect([]Answer{alex.Do("GET", "me", nil), alex.Do("GET", "/readyz", nil)}).To(HaveEach(beUnavailable))
		Expect(string(site.Log.Contents())).To(ContainSubstring("restart this process"))
		Expect(Failure(backend.Open(ctx, backend.Options{Settings: site.Store.Settings}))).To(MatchError(ContainSubstring("secret_key is not the one")))
		Expect(opened(old)).To(BeEmpty())
	})

	DescribeTable("lets a transaction that it overtakes finish under the new one", func(work func(backend.Unit) error) {
		attempts := 0
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			if attempts++; attempts == 1 {
				Must(site.Store.ReplaceSecretKey(ctx, next, false))
			}
			return work(u)
		})).To(Succeed())
		Expect(attempts).To(Equal(2))
		Expect(verify().OK).To(BeTrue())
	},
		Entry("if it opens a secret", func(u backend.Unit) error { return Failure(signin.FindLogin(ctx, u.Tx, login.UserID)) }),
		Entry("if it is audited", func(u backend.Unit) error {
			u.Authz.Audit.Append(u.Tx, audit.NewEntry(u.Tx, u.Dir.Rules, "group.create", schemas.AuditResource{Kind: "instance"}))
			return nil
		}),
	)

	It("keeps the audit whole while other nodes write to it", func() {
		other := site.OtherNode().As("owner")
		write := func(name string) func() {
			return func() {
				for i := range 10 {
					answer := other.Do("POST", "groups", schemas.GroupCreate{Name: name + strconv.Itoa(i)})
					Expect(answer.Status).To(Equal(http.StatusCreated))
					Expect(site.With("wrong").Do("GET", "me", nil).Status).To(Equal(http.StatusUnauthorized))
				}
			}
		}
		Together(write("a"), write("b"), func() {
			time.Sleep(20 * time.Millisecond)
			rotate(false)
		})
		Expect(verify().OK).To(BeTrue())
	})

	Describe("keeps whoever has the old one and can write to the database from", func() {
		// forge has a node with the old keys add an entry to what is left of the chain.
		forge := func(keep int64) {
			GinkgoHelper()
			config := site.Store.Settings
			current := site.Texts(`SELECT sealed FROM keyring`)[0]
			site.Exec(`DELETE FROM audit_entries WHERE seq > $1`, keep)
			site.Exec(`UPDATE keyring SET sealed = $1`, keyring.New([]byte(config.SecretKey)).Wrap(old))
			forger := Must(backend.Open(ctx, backend.Options{Settings: config}))
			defer forger.Close()
			Expect(forger.Change(ctx, func(c *directory.Change) error {
				c.Audit("owner.recover", schemas.AuditResource{Kind: "instance"}, schemas.AuditDetails{})
				return nil
			})).To(Succeed())
			Expect(forger.Audit.CatchUp(ctx)).To(Succeed())
			site.Exec(`UPDATE keyring SET sealed = $1`, current)
		}
		DescribeTable("changing the audit", func(tamper func(lastOld int64), bad int) {
			lastOld := verify().Entries
			rotate(false)
			Expect(verify()).To(And(HaveField("OK", true), HaveField("Entries", lastOld+1)))
			tamper(lastOld)
			Expect(verify()).To(And(HaveField("OK", false), HaveField("FirstBadSeq", lastOld+int64(bad))))
		},
			Entry("by a new entry", func(lastOld int64) { forge(lastOld + 1) }, 2),
			Entry("by one in place of the rotation", func(lastOld int64) { forge(lastOld) }, 1),
			Entry("by one in place of an old one", func(lastOld int64) { forge(lastOld - 1) }, 0),
			Entry("by cutting it off", func(lastOld int64) { site.Exec(`DELETE FROM audit_entries WHERE seq >= $1`, lastOld) }, 0),
		)
	})

	It("ends the secrets that others share, if the old one has leaked", func() {
		rotate(true)
		Expect([]int{site.Count("logins"), site.Count("previous_webhook_secrets"), site.Count("notifiers WHERE disabled_at IS NULL")}).To(HaveEach(0))
		alex.Say(thread, Mention(pilot.ID))
		pilot.Take(schemas.EventAgentInvocation)
		Expect(site.Audit("secret_key.rotate")).To(HaveExactElements(HaveField("Details.Op", "leaked")))
	})
})
