package bounds_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store/retention"
)

var _ = Describe("What one caller can store", func() {
	const limit = 3
	var site *Site
	conflict := BeProblem(http.StatusConflict, schemas.CodeConflict)

	BeforeEach(func() {
		site = New(func(s *settings.Settings) {
			s.Audit.MaxDenialsPerHour, s.Log.MaxRepeatsPerMinute, s.Message.MaxNewDMsPerDay = limit, limit, 1
			s.Auth.MaxTokens, s.Auth.MaxSessions, s.Calls.MaxStoredBytesPerDay = limit, limit, 25_000
		})
	})

	It("is bounded for denials, which are still all counted, and for the log", func() {
		sam, stranger := site.As("sam"), site.With("")
		for range 20 {
			Expect(sam.Do("GET", "messages/"+schemas.NewID().String(), nil).Status).To(Equal(http.StatusNotFound))
			Expect(stranger.Do("GET", "nothing", nil).Status).To(Equal(http.StatusNotFound))
		}
		Expect(bytes.Count(site.Log.Contents(), []byte(`"status":404`))).To(Equal(2 * limit))

		By("hiding no denial in a channel")
		general := site.Thread("General")
		Expect(sam.CreateMessage(ctx, general, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hi"})).Error().To(HaveOccurred())
		site.Clock.Advance(time.Hour)
		Expect(site.Audit("message.create")).To(HaveExactElements(HaveField("Resource.ID", general)))

		entries, counted := site.Audit("message.read"), 0
		for _, entry := range entries {
			counted += entry.Count
		}
		Expect(entries).To(HaveLen(limit + 2))
		Expect(entries[0].Details.Op).To(Equal("over_limit"))
		Expect(counted).To(Equal(20))
	})

	It("leaves the audit the agent and the tool of each denied call, and the details of another agent's", func() {
		openShop(site)
		alex := site.As("alex")
		pilot := site.CallToken(alex, "pilot", "General")
		for i := range 2 * limit {
			Expect(pilot.Call("shop/refund", fmt.Sprintf(`{"nonsense":%d}`, i)).State).To(Equal(schemas.CallDenied))
		}
		Expect(site.Audit("call.create")[0].Details).To(Equal(schemas.AuditDetails{Op: "over_limit", AgentID: site.ID("pilot"), Tool: "shop/refund"}))

		site.Grant(alex.ID, site.ID("Campaigns"), schemas.LevelTrigger)
		Expect(site.CallToken(alex, "writer", "Campaigns").Call("shop/refund", `{}`).State).To(Equal(schemas.CallDenied))
		Expect(site.Audit("call.create")[0].Details).To(And(HaveField("Op", ""), HaveField("ChannelID", site.ID("Campaigns"))))
	})

	It("leaves the audit the account of a failed sign-in, whatever strangers did before", func() {
		stranger := site.With("")
		for _, path := range []string{"me", "users", "agents", "groups", "spaces"} {
			Expect(stranger.Do("GET", path, nil).Status).To(Equal(http.StatusUnauthorized))
		}
		Expect(stranger.Login(ctx, schemas.LoginRequest{Handle: "alex", Password: "not the password", TOTPCode: "123456"})).Error().To(HaveOccurred())
		Expect(site.Texts(`SELECT details ->> 'op' FROM audit_entries WHERE decision = 'deny' AND resource_id = $1`, site.ID("alex"))).To(Equal([]string{"over_limit"}))
	})

	It("is bounded for tokens, however many are revoked", func() {
		alex := site.As("alex")
		create := func() (schemas.Token, error) {
			return alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "Script"})
		}
		first := Must(create())
		Must(create())
		site.CallToken(alex, "pilot", "General")
		Expect(alex.RevokeToken(ctx, first.ID)).To(Succeed())
		_, err := create()
		Expect(err).To(conflict)

		site.Clock.Advance(25 * time.Hour)
		alex = site.SignIn(alex.ID)
		Must(create())
		_, err = alex.CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: site.ID("pilot"), ChannelID: site.ID("General"), Name: "Fourth"})
		Expect(err).To(conflict)

		Must(retention.Prune(ctx, site.Store))
		Expect(site.Count(`credentials WHERE id = $1`, first.ID)).To(Equal(1))
		site.Clock.Advance(site.Store.Settings.Auth.EndedTokenRetention)
		Must(retention.Prune(ctx, site.Store))
		Expect(site.Count(`credentials WHERE id = $1`, first.ID)).To(BeZero())
	})

	It("is bounded for sessions, of which ended ones go first, and for DMs", func() {
		oldest := site.As("alex")
		for range 2 * limit {
			Expect(site.SignIn(oldest.ID).Logout(ctx)).To(Succeed())
		}
		Expect(site.Count(`credentials WHERE principal_id = $1`, oldest.ID)).To(Equal(limit))

		with := func(name string) error {
			_, err := oldest.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{site.ID(name)}})
			return err
		}
		Expect(with("sam")).To(Succeed())
		Expect(with("robin")).To(conflict)
		Expect(with("sam")).To(Succeed())

		for range limit {
			site.SignIn(oldest.ID)
		}
		Expect(oldest.Do("GET", "me", nil).Status).To(Equal(http.StatusUnauthorized))
	})

	It("is bounded for calls, over all their tokens, and an approved call still runs", func() {
		openShop(site)
		alex := site.As("alex")
		refund := func(i int) string {
			return fmt.Sprintf(`{"amount":300,"order":"%d%s"}`, i, strings.Repeat("x", 12_000))
		}
		first, second := site.CallToken(alex, "pilot", "General"), site.CallToken(alex, "pilot", "General")
		waiting := first.Call("shop/refund", refund(0))
		for range 3 {
			Expect(first.Call("shop/refund", refund(1)).State).To(Equal(schemas.CallWaiting))
		}
		Expect(second.Call("shop/refund", refund(2))).To(And(HaveField("State", schemas.CallDenied), HaveField("Reason", "too_much_stored")))
		Expect(site.Count(`calls`)).To(Equal(2))

		Must(site.As("owner").Answer(waiting, schemas.CallOnce))
		Expect(first.Call("shop/refund", refund(0)).State).To(Equal(schemas.CallAllowed))
		site.Clock.Advance(24 * time.Hour)
		Expect(second.Call("shop/refund", refund(2)).State).To(Equal(schemas.CallWaiting))
	})
})
