package cards_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// claimsOf verifies a token as a third party would, with nothing but the published keys.
func claimsOf(token string) jwt.MapClaims {
	GinkgoHelper()
	keys, claims := Must(site.With("").GetJWKS(ctx)).Keys, jwt.MapClaims{}
	Must(jwt.ParseWithClaims(token, claims, func(t *jwt.Token) (any, error) {
		Expect(t.Header).To(HaveKeyWithValue("typ", "agent-invocation+jwt"))
		key := keys[slices.IndexFunc(keys, func(key schemas.JWK) bool { return key.Kid == t.Header["kid"] })]
		return ed25519.PublicKey(Must(base64.RawURLEncoding.DecodeString(key.X))), nil
	}, jwt.WithValidMethods([]string{"EdDSA"}), jwt.WithTimeFunc(site.Clock.Now), jwt.WithExpirationRequired()))
	return claims
}

var _ = Describe("An invocation token", func() {
	var (
		message schemas.Message
		run     schemas.ID
		event   schemas.Event
		token   string
	)
	start := func(token string) error { return Failure(pilot.StartRun(ctx, run, Using(token))) }

	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
		message = trigger()
		event = pilot.Take(schemas.EventAgentInvocation)
		run, token = message.TriggeredRunID, event.InvocationToken
	})

	It("says who set which agent to work, where, and is stored nowhere", func() {
		claims, now := claimsOf(token), float64(site.Clock.Now().Unix())
		Expect(claims).To(And(HaveKeyWithValue("jti", HaveLen(36)), HaveKeyWithValue("permission_version", BeNumerically(">", 0))))
		Expect(claims).To(Equal(jwt.MapClaims{
			"iss": "assent", "aud": pilot.ID.String(), "sub": alex.ID.String(), "jti": claims["jti"], "iat": now, "exp": now + 60,
			"run_id": run.String(), "trigger_kind": "message", "message_id": message.ID.String(),
			"thread_id": general.String(), "channel_id": site.ID("General").String(), "space_id": site.ID("Support").String(),
			"level": "trigger", "billing_mode": "organization", "tool_class": "chat", "permission_version": claims["permission_version"],
		}))

		site.Grant(site.ID("robin"), site.ID("General"), schemas.LevelRead)
		renewed := Must(pilot.RenewInvocationToken(ctx, run, schemas.TokenRenewal{InvocationToken: token}, client.IdempotencyKey("k")))
		Expect(claimsOf(renewed.InvocationToken)).To(HaveKeyWithValue("permission_version", BeNumerically(">", claims["permission_version"])))
		Expect(site.Count(`idempotency_keys`)).To(BeZero())
		Expect(append(stored(), append(site.Texts(`SELECT e::text FROM events e`), string(site.Log.Contents()))...)).
			NotTo(ContainElement(ContainSubstring(strings.Split(token, ".")[2])))
	})

	It("carries the choice as it was clicked, whatever the button says later", func() {
		Expect(start(token)).To(Succeed())
		card := pilot.PostCard(general, run, button("deny"))
		Must(alex.Click(card.Components[0]))
		Must(update(pilot, card, 0, toDefinition(`{"label":"Deny","value":"always"}`)))
		Expect(claimsOf(consume(schemas.EventInteractionCreated).InvocationToken)).To(HaveKeyWithValue("choice", "deny"))

		Must(alex.Click(pilot.PostCard(general, run, button("free-text")).Components[0]))
		Expect(claimsOf(consume(schemas.EventInteractionCreated).InvocationToken)).NotTo(HaveKey("choice"))
	})

	It("attests no choice once its card is deleted, so that deleting cannot get around a revocation", func() {
		Expect(start(token)).To(Succeed())
		card := pilot.PostCard(general, run)
		waiting := await(schemas.Run{ID: run})
		Must(alex.Click(card.Components[once]))
		approval := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(resume(waiting, approval)).To(Succeed())
		approval = Must(renew(run, approval)).InvocationToken
		Expect(claimsOf(approval)).To(HaveKeyWithValue("choice", "once"))

		withdrawApproving()
		Expect(Failure(renew(run, approval))).To(beDenied("capability_missing"))
		Expect(site.As("owner").DeleteMessage(ctx, card.ID)).To(Succeed())
		Expect(claimsOf(Must(renew(run, approval)).InvocationToken)).NotTo(HaveKey("choice"))
	})

	It("is invalid if it is malformed, altered, or of another run", func() {
		alex.Say(newThread(), "Please")
		other := pilot.Take(schemas.EventAgentInvocation).InvocationToken
		signed, _, _ := strings.Cut(token[strings.Index(token, ".")+1:], ".")
		changesNothing(func() {
			for _, bad := range []string{"nonsense", other, token[:len(token)-4], strings.Replace(other, strings.Split(other, ".")[1], signed, 1)} {
				Expect(start(bad)).To(beBadToken("invalid"))
				Expect(Failure(renew(run, bad))).To(beBadToken("invalid"))
			}
			Expect(Failure(site.As("writer").StartRun(ctx, run, Using(token)))).To(beNotFound())
			Expect(resume(schemas.Run{ID: run}, token)).To(beBadTransition())
		})
	})

	It("expires after the leeway, and its event then brings a new one", func() {
		ack(event)
		site.Clock.Advance(70 * time.Second)
		Expect(start(token)).To(beBadToken("expired"))
		Expect(Failure(renew(run, token))).To(beBadToken("expired"))

		again := pilot.Take(schemas.EventAgentInvocation)
		Expect(again.ID).To(Equal(event.ID))
		Expect(start(token)).To(beBadToken("superseded"))
		site.Clock.Advance(69 * time.Second)
		Expect(start(again.InvocationToken)).To(Succeed())
	})

	It("is superseded by its renewal, before the start and after", func() {
		ack(event)
		site.Clock.Advance(50 * time.Second)
		second := Must(renew(run, token))
		Expect(claimsOf(second.InvocationToken)).To(HaveKeyWithValue("exp", float64(second.ExpiresAt.Unix())))
		Expect(start(token)).To(beBadToken("superseded"))

		site.Clock.Advance(50 * time.Second)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(start(second.InvocationToken)).To(Succeed())
		third := Must(renew(run, second.InvocationToken)).InvocationToken
		Expect(Failure(renew(run, second.InvocationToken))).To(beBadToken("superseded"))
		Expect(start(third)).To(beConflict(schemas.CodeAlreadyStarted))

		Must(finish(run, schemas.RunCompleted))
		Expect(Failure(renew(run, third))).To(beBadToken("superseded"))
	})

	It("replays its start while the run is running, and starts nothing again", func() {
		site.Clock.Advance(30 * time.Second)
		newer := pilot.Take(schemas.EventAgentInvocation).InvocationToken
		started := Must(pilot.StartRun(ctx, run, Using(newer)))
		repeat := func() Answer { return pilot.Do(http.MethodPost, "runs/"+run.String()+"/start", Using(newer)) }

		changesNothing(func() {
			Expect(repeat()).To(And(beReplay(), HaveField("Body", WithTransform(Parse[schemas.Run], Equal(started)))))
			Expect(start(token)).To(beConflict(schemas.CodeAlreadyStarted))
		})
		site.Clock.Advance(5 * time.Minute)
		Expect(repeat()).To(beReplay())
		Expect(pilot.Poll()).To(BeEmpty())

		await(started)
		Expect(repeat()).To(beConflict(schemas.CodeAlreadyStarted))
		Must(finish(run, schemas.RunFailed))
		Expect(repeat()).To(beConflict(schemas.CodeAlreadyStarted))
	})

	DescribeTable("fails the run of an agent that is not what it names",
		func(billing schemas.BillingMode, tools schemas.ToolClass, code schemas.ProblemCode) {
			Expect(Failure(pilot.StartRun(ctx, run, schemas.RunStart{InvocationToken: token, BillingModeUsed: billing, ToolClassUsed: tools}))).To(beConflict(code))
			Expect(runOf(run)).To(beIn(schemas.RunFailed, string(code)))
			Expect(current(message)).To(haveTrigger(schemas.TriggerFailed, string(code)))
			Expect(site.Audit("run.start")).To(HaveExactElements(beDenial(string(code))))
			Expect(start(token)).To(beConflict(schemas.CodeAlreadyStarted))
		},
		Entry("another billing mode", schemas.BillingPersonal, schemas.ToolChat, schemas.CodeBillingModeMismatch),
		Entry("a higher tool class", schemas.BillingOrganization, schemas.ToolScoped, schemas.CodeToolClassMismatch),
	)
})
