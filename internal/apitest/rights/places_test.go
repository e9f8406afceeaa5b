package rights_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Spaces and channels", func() {
	It("are created with defaults, renamed and archived, with an event for each change", func() {
		news := watch(owner)
		space := Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))
		Expect(space).To(Equal(schemas.Space{
			ID: space.ID, Name: "Sales", Labels: []string{}, Operator: schemas.Operator{Mode: schemas.OperatorNone}, Version: 1, CreatedAt: space.CreatedAt,
		}))
		text, forum := newChannel(space.ID, schemas.ChannelText), newChannel(space.ID, schemas.ChannelForum)
		Expect(text).To(And(have("Operator.Mode", schemas.OperatorInherit), have("Version", int64(1)), have("SettingsVersion", int64(1))))
		Expect(owner.GetThread(ctx, text.MainThreadID)).To(have("Main", true))
		Expect(forum.MainThreadID).To(BeZero())
		Expect(Must(owner.ListChannels(ctx, space.ID)).Items).To(HaveExactElements(text, forum))
		Expect(typesOf(news())).To(HaveExactElements("space.created", "channel.created", "channel.created"))

		for _, path := range []string{"spaces/" + space.ID.String(), "channels/" + text.ID.String()} {
			for _, tag := range []string{etag(1), etag(2)} {
				Expect(owner.Do(http.MethodPatch, path, `{"name":"Deals"}`, "If-Match", tag).Header.Get("ETag")).To(Equal(etag(2)))
			}
			late := owner.Do(http.MethodPatch, path, `{"name":"Late"}`, "If-Match", etag(1))
			Expect(late).To(beStale())
			Expect([]byte(Parse[schemas.Problem](late.Body).Current)).To(MatchJSON(owner.Do(http.MethodGet, path, nil).Body))
		}
		Expect(typesOf(news())).To(HaveExactElements("space.updated", "channel.updated"))

		archived := Must(owner.ArchiveChannel(ctx, forum.ID, why))
		Expect(archived.ArchivedAt).NotTo(BeZero())
		for range 2 {
			Expect(owner.ArchiveSpace(ctx, space.ID, why)).To(have("Version", int64(3)))
		}
		Expect(owner.ArchiveChannel(ctx, forum.ID, why)).To(Equal(archived))
		Expect(typesOf(news())).To(HaveExactElements("channel.archived", "space.archived", "channel.archived"))
	})

	It("refuse texts and modes that are not allowed", func() {
		Expect(Failure(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales\u202e"}))).To(BeInvalid("/name", "invalid_characters"))
		Expect(Failure(owner.CreateChannel(ctx, id("Support"), schemas.ChannelCreate{Name: "Private", Kind: schemas.ChannelDM}))).To(BeInvalid("/kind", "invalid"))
		Expect(Failure(owner.SetSpaceOperator(ctx, id("Support"), mode(schemas.OperatorInherit)))).To(BeInvalid("/mode", "invalid"))
		Expect(Failure(owner.SetChannelOperator(ctx, id("General"), fixed("alex")))).To(BeInvalid("/agent_id", "invalid"))
		Expect(Failure(owner.PutChannelBehavior(ctx, id("General"), schemas.ChannelBehaviorUpdate{Prompt: "a\x00"}))).To(BeInvalid("/prompt", "invalid_characters"))
		long := schemas.ReasonBody{Reason: strings.Repeat("x", site.Store.Settings.Audit.ReasonMaxChars+1)}
		Expect(Failure(owner.ArchiveChannel(ctx, id("General"), long))).To(BeInvalid("/reason", "too_long"))
		Expect(Failure(owner.GetSpace(ctx, id("General")))).To(beHidden())
	})

	It("are administered with manage, except for what is an owner's", func() {
		support, general := id("Support"), id("General")
		Expect(Failure(alex.UpdateChannel(ctx, general, schemas.ChannelUpdate{}))).To(beForbidden("capability_missing"))
		site.Grant(robin.ID, support, read, manage)
		Must(robin.UpdateSpace(ctx, support, schemas.SpaceUpdate{Name: new("Help")}))
		Must(robin.ArchiveChannel(ctx, Must(robin.CreateChannel(ctx, support, schemas.ChannelCreate{Name: "New", Kind: schemas.ChannelText})).ID, why))
		Expect(post(robin, site.Thread("General"))).To(beForbidden("level_insufficient"))
		for _, err := range []error{
			Failure(robin.ArchiveSpace(ctx, support, why)), Failure(robin.SetSpaceOperator(ctx, support, fixed("writer"))),
			Failure(robin.SetChannelOperator(ctx, general, fixed("writer"))), Failure(robin.SetChannelLabels(ctx, general, labels("x"))),
			Failure(robin.SetSpaceLabels(ctx, support, labels("x"))), Failure(robin.CreateSpace(ctx, schemas.SpaceCreate{Name: "New"})),
		} {
			Expect(err).To(beForbidden("owner_only"))
		}
		letStepUpsLapse()
		Must(robin.UpdateChannel(ctx, general, schemas.ChannelUpdate{Name: new("Lobby")}))
		Expect(Failure(robin.SetChannelReadOnly(ctx, general, readOnly(true)))).To(needStepUp())
		Expect(Failure(robin.PutChannelBehavior(ctx, general, schemas.ChannelBehaviorUpdate{}))).To(needStepUp())
	})

	It("replace a channel's behavior whole, under a version of its own", func() {
		general, news := id("General"), watch(sam)
		defaults := schemas.ChannelBehavior{ChannelID: general, SettingsVersion: 1, RequireMention: true}
		Expect(owner.PutChannelBehavior(ctx, general, schemas.ChannelBehaviorUpdate{})).To(Equal(defaults))
		Expect(news()).To(BeEmpty())

		changed := schemas.ChannelBehaviorUpdate{Prompt: "Be\nbrief", RequireMention: new(false), AllowMentionedAgents: new(true)}
		want := schemas.ChannelBehavior{ChannelID: general, SettingsVersion: 2, Prompt: "Be\nbrief", AllowMentionedAgents: true}
		Expect(owner.PutChannelBehavior(ctx, general, changed, client.IfMatch(1))).To(Equal(want))
		Expect(Failure(owner.PutChannelBehavior(ctx, general, changed, client.IfMatch(1)))).To(beStale())
		Expect(typesOf(news())).To(HaveExactElements("channel.settings_changed"))
		site.As("pilot").Take(schemas.EventAgentConfigChanged)
		Expect(site.As("pilot").GetServedChannelConfig(ctx, general)).To(have("Behavior", want))
		Expect(Failure(alex.ListServedChannels(ctx))).To(beForbidden("subject_kind_not_allowed"))

		defaults.SettingsVersion = 3
		Expect(owner.PutChannelBehavior(ctx, general, schemas.ChannelBehaviorUpdate{})).To(Equal(defaults))
		Expect(owner.GetChannel(ctx, general)).To(have("Version", int64(1)))
	})
})

var _ = Describe("A closed place", func() {
	frozen := func(reason string) types.GomegaMatcher {
		return BeProblem(http.StatusForbidden, schemas.CodeChannelReadOnly, reason)
	}

	It("is read but not written while read-only, by owners too", func() {
		general, thread := id("General"), site.Thread("General")
		message, card := alex.Say(thread, "Before"), site.As("pilot").PostCard(thread, schemas.ID{}, plainButton())
		closed := Must(owner.SetChannelReadOnly(ctx, general, readOnly(true)))
		Expect(owner.SetChannelReadOnly(ctx, general, readOnly(true))).To(Equal(closed))
		for _, err := range []error{
			post(owner, thread), post(alex, thread), post(sam, thread), post(site.As("pilot"), thread), Failure(alex.Click(card.Components[0])),
			alex.DeleteMessage(ctx, message.ID), Failure(alex.CreateThread(ctx, general, schemas.ThreadCreate{Title: "New"})),
		} {
			Expect(err).To(frozen("channel_read_only"))
		}
		Expect(post(robin, thread)).To(beHidden())
		Must(sam.GetMessage(ctx, message.ID))
		Must(owner.SetChannelReadOnly(ctx, general, readOnly(false)))
		Expect(post(alex, thread)).To(Succeed())
	})

	It("allows only reading and revoking once archived", func() {
		support, general := id("Support"), id("General")
		Must(owner.SetChannelReadOnly(ctx, general, readOnly(true)))
		Must(owner.ArchiveSpace(ctx, support, why))
		Expect(post(owner, site.Thread("General"))).To(frozen("channel_archived"))
		for _, err := range []error{
			Failure(owner.UpdateSpace(ctx, support, schemas.SpaceUpdate{Name: new("New")})), Failure(owner.SetSpaceLabels(ctx, support, labels("x"))),
			Failure(owner.SetSpaceOperator(ctx, support, fixed("writer"))), Failure(owner.SetChannelOperator(ctx, general, fixed("writer"))),
			Failure(owner.CreateChannel(ctx, support, schemas.ChannelCreate{Name: "New", Kind: schemas.ChannelText})),
			Failure(owner.UpdateChannel(ctx, general, schemas.ChannelUpdate{Name: new("New")})), Failure(owner.SetChannelReadOnly(ctx, general, readOnly(false))),
			Failure(owner.PutChannelBehavior(ctx, general, schemas.ChannelBehaviorUpdate{})), Failure(owner.CreateGrant(ctx, site.GrantBody(robin.ID, general, read))),
		} {
			Expect(err).To(beConflict("archived"))
		}
		Expect(Failure(alex.UpdateChannel(ctx, general, schemas.ChannelUpdate{}))).To(beForbidden("capability_missing"))
		Must(alex.ListThreadMessages(ctx, site.Thread("General")))
		site.RevokeAll(alex.ID)
		Expect(Failure(alex.GetChannel(ctx, general))).To(beHidden())
	})
})

func plainButton() schemas.ComponentCreate {
	return schemas.ComponentCreate{CustomID: "go", Type: schemas.ComponentButton, Definition: []byte(`{"label":"Go","value":"go"}`)}
}

var _ = Describe("A new operator", func() {
	var general, thread schemas.ID
	var pilot *Actor
	BeforeEach(func() { general, thread, pilot = id("General"), newThread(id("General")), site.As("pilot") })

	It("takes the main thread and new threads, and leaves the others with their runs", func() {
		run, _ := StartRun(alex, pilot, thread)
		people, agent := watch(sam), watch(pilot)
		for range 2 {
			Expect(owner.SetChannelOperator(ctx, general, fixed("writer"))).To(And(have("EffectiveOperatorID", id("writer")), have("Version", int64(2))))
		}
		Expect(typesOf(people())).To(HaveExactElements("channel.updated"))
		Expect(causesOf(agent(schemas.EventAccessChanged))).To(HaveExactElements("operator_changed"))

		Expect(invoke(alex, "writer", site.Thread("General"))).To(Equal(triggered))
		Expect(invoke(alex, "writer", newThread(general))).To(Equal(triggered))
		Expect(post(pilot, site.Thread("General"))).To(beHidden())
		Expect(post(pilot, thread)).To(Succeed())
		Expect(alex.GetRun(ctx, run.ID)).To(have("CancelRequestedAt", BeZero()))
	})

	It("takes every thread that follows the space on reassignment, which cancels the old operator's runs", func() {
		Must(owner.SetChannelOperator(ctx, id("Escalations"), fixed("pilot")))
		spared, _ := StartRun(alex, pilot, newThread(id("Escalations")))
		started, _ := StartRun(alex, pilot, thread)
		queued := alex.Say(site.Thread("General"), Mention(pilot.ID)).TriggeredRunID

		change := fixed("writer")
		change.ReassignThreads = true
		Must(owner.SetSpaceOperator(ctx, id("Support"), change))
		Expect(site.Audit("space.operator.set")[0].Details).To(And(have("AgentID", id("writer")), have("Op", "reassign_threads")))
		Expect(alex.GetThread(ctx, thread)).To(have("OperatorID", id("writer")))
		Expect(alex.GetThread(ctx, spared.ThreadID)).To(have("OperatorID", pilot.ID))
		Expect(alex.GetRun(ctx, queued)).To(have("State", schemas.RunCancelled))
		Expect(cancelRequests(pilot)).To(HaveExactElements(schemas.RunNoticePayload{RunID: started.ID, Reason: "operator_changed"}))
		Expect(post(pilot, thread)).To(beHidden())
		Must(pilot.FinishRun(ctx, started.ID, schemas.RunFinish{State: schemas.RunCancelled}))
	})

	It("also takes a thread that is opened while threads are reassigned", func() {
		elsewhere := on(site.OtherNode(), owner)
		for _, agent := range []string{"writer", "pilot", "writer", "pilot"} {
			change := fixed(agent)
			change.ReassignThreads = true
			Together(func() { thread = newThread(general) }, func() { Must(elsewhere.SetChannelOperator(ctx, general, change)) })
			Expect(owner.GetThread(ctx, thread)).To(have("OperatorID", id(agent)))
		}
	})
})

var _ = Describe("A DM", func() {
	It("is one channel per set of people, which neither a grant nor ownership opens", func() {
		site.Grant(robin.ID, schemas.ID{}, write, manage)
		others := []func(...schemas.EventType) []schemas.Event{watch(owner), watch(robin)}
		dm := Must(alex.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{sam.ID}}))
		Expect(dm).To(And(have("Kind", schemas.ChannelDM), have("ParticipantIDs", ConsistOf(alex.ID, sam.ID))))
		again := sam.Do(http.MethodPost, "dms", schemas.DMCreate{UserIDs: []schemas.ID{sam.ID, alex.ID}})
		Expect(again.Status).To(Equal(http.StatusOK))
		Expect(Must(sam.ListDMs(ctx)).Items).To(HaveExactElements(Parse[schemas.Channel](again.Body)))

		message := alex.Say(dm.MainThreadID, Mention(id("pilot")))
		Expect(message.TriggerState).To(Equal(schemas.TriggerFailed))
		Must(sam.GetMessage(ctx, message.ID))
		for i, outsider := range []*Actor{owner, robin} {
			Expect(Failure(outsider.GetMessage(ctx, message.ID))).To(beHidden())
			Expect(Failure(outsider.CreateGrant(ctx, site.GrantBody(id("Readers"), dm.ID, read)))).To(beHidden())
			Expect(Must(outsider.ListDMs(ctx)).Items).To(BeEmpty())
			Expect(others[i]()).To(BeEmpty())
		}
	})

	It("holds only people, and has no administrator", func() {
		Expect(Failure(alex.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{id("pilot")}}))).To(BeInvalid("/user_ids/0", "invalid"))
		Expect(Failure(site.As("pilot").CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{alex.ID}}))).To(beForbidden("subject_kind_not_allowed"))
		dm := Must(owner.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{sam.ID}}))
		Expect(Failure(owner.SetChannelOperator(ctx, dm.ID, fixed("pilot")))).To(beForbidden("owner_only"))
		Expect(Failure(owner.CreateGrant(ctx, site.GrantBody(alex.ID, dm.ID, read)))).To(beForbidden("capability_missing"))
		Expect(owner.DeleteMessage(ctx, sam.Say(dm.MainThreadID, "Mine").ID)).To(beForbidden("not_self"))
	})
})
