package rights_test

import (
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func newApp(scopes ...schemas.AppScope) *Actor {
	GinkgoHelper()
	app := Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: "app-" + schemas.NewID().String(), DisplayName: "App", Scopes: scopes}))
	actor := site.With(Must(owner.CreateToken(ctx, app.ID, schemas.TokenCreate{Name: "Main"})).Token)
	actor.ID = app.ID
	return actor
}

func agentOf(handle string) schemas.AgentCreate {
	return schemas.AgentCreate{Handle: handle, DisplayName: "Scout", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat}
}

var _ = Describe("People", func() {
	It("are created with an enrollment code that is shown once, and found by handle or external ID", func() {
		answer := owner.Do(http.MethodPost, "users", schemas.UserCreate{Handle: "Robin2", DisplayName: "Robin", ExternalID: "sub-1"})
		Expect(answer.Status).To(Equal(http.StatusCreated))
		Expect(answer.Header.Get("ETag")).To(Equal(`"1"`))
		user := Parse[schemas.User](answer.Body)
		Expect(user).To(And(have("Handle", "Robin2"), have("Status", schemas.StatusActive), have("Owner", false), have("EnrollmentCode", Not(BeEmpty()))))
		Expect(owner.CreateEnrollmentCode(ctx, user.ID, schemas.EnrollmentCodeCreate{})).
			To(have("EnrollmentCode", Not(BeElementOf("", user.EnrollmentCode))))

		user.EnrollmentCode = ""
		Expect(Must(sam.ListUsers(ctx, client.Query("handle", "ROBIN2"))).Items).To(HaveExactElements(user))
		Expect(Must(sam.ListUsers(ctx, client.Query("external_id", "sub-1"))).Items).To(HaveExactElements(user))
		Expect(Must(sam.ListUsers(ctx, client.Query("handle", "pilot"))).Items).To(BeEmpty())
		Expect(Failure(site.As("pilot").ListUsers(ctx))).To(beForbidden("subject_kind_not_allowed"))
		Expect(Failure(owner.CreateUser(ctx, schemas.UserCreate{Handle: "other", DisplayName: "Other", ExternalID: "sub-1"}))).To(beConflict(""))
	})

	It("share their handles with agents and apps, whatever the letter case", func() {
		for _, handle := range []string{"ALEX", "Pilot"} {
			Expect(Failure(owner.CreateUser(ctx, schemas.UserCreate{Handle: handle, DisplayName: "Twin"}))).To(beConflict(""))
			Expect(Failure(owner.CreateAgent(ctx, agentOf(handle)))).To(beConflict(""))
			Expect(Failure(owner.CreateApp(ctx, schemas.AppCreate{Handle: handle, DisplayName: "Twin"}))).To(beConflict(""))
			Expect(Failure(owner.UpdateAgent(ctx, id("writer"), schemas.AgentUpdate{Handle: &handle}))).To(beConflict(""))
		}
		Expect(owner.UpdateAgent(ctx, id("writer"), schemas.AgentUpdate{Handle: new("WRITER")})).To(have("Handle", "WRITER"))
	})

	It("are shut out while disabled, and asking twice changes nothing", func() {
		script, news := tokenOf(alex), watch(alex)
		disabled := Must(owner.DisableUser(ctx, alex.ID, why))
		Expect(disabled).To(And(have("Status", schemas.StatusDisabled), have("Version", int64(2))))
		Expect(owner.DisableUser(ctx, alex.ID, why)).To(Equal(disabled))
		Expect(Failure(alex.GetMe(ctx))).To(beSignedOut())
		Expect(Failure(script.GetMe(ctx))).To(beSignedOut())

		enabled := Must(owner.EnableUser(ctx, alex.ID, why))
		Expect(owner.EnableUser(ctx, alex.ID, why)).To(Equal(enabled))
		*alex = *site.SignIn(alex.ID) // the old session stays ended
		Expect(causesOf(news(schemas.EventAccessChanged))).To(HaveExactElements("status_changed", "status_changed"))
		Expect(Failure(owner.DisableUser(ctx, id("pilot"), why))).To(beHidden())
	})

	It("become owners and cease to be", func() {
		Must(owner.DisableAgent(ctx, id("assistant"), why))
		news := watch(sam)
		Expect(owner.Do(http.MethodPost, "owners", asOwner(sam)).Status).To(Equal(http.StatusCreated))
		Expect(owner.Do(http.MethodPost, "owners", asOwner(sam)).Status).To(Equal(http.StatusOK))
		Expect(Must(alex.ListOwners(ctx)).Items).To(ConsistOf(have("UserID", owner.ID), have("User.Handle", "sam")))
		Expect(sam.GetMe(ctx)).To(have("Owner", true))
		Must(sam.GetChannel(ctx, id("Notes")))

		for range 2 {
			Expect(owner.RevokeOwner(ctx, sam.ID, why)).To(And(have("Owner", false), have("Version", int64(3))))
		}
		Expect(Failure(sam.GetChannel(ctx, id("Notes")))).To(beHidden())
		Expect(causesOf(news(schemas.EventAccessChanged))).To(HaveExactElements("ownership_changed", "ownership_changed"))
		Expect(Failure(owner.AddOwner(ctx, asOwner(site.As("pilot"))))).To(BeInvalid("/user_id", "invalid"))
	})
})

var _ = Describe("A group", func() {
	It("passes its grants to its members until they leave or it is deleted", func() {
		group, notes := Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Reviewers"})), id("Notes")
		Expect(Failure(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "REVIEWERS"}))).To(beConflict(""))
		Expect(Must(owner.ListGroups(ctx)).Items).To(HaveExactElements(have("Name", "Readers"), group))
		grant, members := site.Grant(group.ID, notes, read), "groups/"+group.ID.String()+"/members"

		first, again := owner.Do(http.MethodPost, members, member(alex)), owner.Do(http.MethodPost, members, member(alex))
		Expect([]int{first.Status, again.Status}).To(HaveExactElements(http.StatusCreated, http.StatusOK))
		Expect(again.Body).To(MatchJSON(first.Body))
		Must(owner.AddGroupMember(ctx, group.ID, member(sam)))
		Expect(Must(owner.ListGroupMembers(ctx, group.ID)).Items).To(ConsistOf(have("UserID", alex.ID), have("UserID", sam.ID)))
		Must(alex.GetChannel(ctx, notes))

		for range 2 {
			Expect(owner.RemoveGroupMember(ctx, group.ID, alex.ID)).To(Succeed())
		}
		Expect(Failure(alex.GetChannel(ctx, notes))).To(beHidden())
		Expect(Failure(owner.AddGroupMember(ctx, group.ID, member(site.As("pilot"))))).To(BeInvalid("/user_id", "invalid"))
		Expect(Failure(owner.AddGroupMember(ctx, group.ID, schemas.MembershipCreate{UserID: alex.ID, ExpiresAt: site.Clock.In(-time.Second)}))).
			To(BeInvalid("/expires_at", "invalid"))

		Expect(owner.DeleteGroup(ctx, group.ID)).To(Succeed())
		Expect(owner.DeleteGroup(ctx, group.ID)).To(beHidden())
		Expect(Failure(sam.GetChannel(ctx, notes))).To(beHidden())
		Expect(Must(owner.ListGrants(ctx, client.Query("subject_id", group.ID.String()), client.Query("include_revoked", "true"))).Items).
			To(HaveExactElements(And(have("ID", grant.ID), have("RevokedBy", owner.ID))))
	})
})

var _ = Describe("An agent", func() {
	It("is created with defaults, and patched member by member", func() {
		agent := Must(owner.CreateAgent(ctx, agentOf("scout")))
		Expect(agent).To(Equal(schemas.Agent{
			ID: agent.ID, Handle: "scout", DisplayName: "Scout", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
			Labels: []string{}, OperatorConfig: schemas.OperatorConfig{SupportsComponents: true}, Status: schemas.StatusActive, Version: 1, CreatedAt: agent.CreatedAt,
		}))
		patch := func(in schemas.AgentUpdate, options ...client.Option) (schemas.Agent, error) {
			return owner.UpdateAgent(ctx, agent.ID, in, options...)
		}
		Expect(patch(schemas.AgentUpdate{ToolClass: new(schemas.ToolChat)})).To(Equal(agent))

		personal := schemas.AgentUpdate{BillingMode: new(schemas.BillingPersonal)}
		Expect(Failure(patch(personal))).To(BeInvalid("/credential_holder_id", "required"))
		Expect(Failure(patch(schemas.AgentUpdate{CredentialHolderID: &alex.ID}))).To(BeInvalid("/credential_holder_id", "invalid"))
		personal.CredentialHolderID, personal.Labels, personal.OperatorConfig.SupportsComponents = &alex.ID, &[]string{"beta"}, new(false)
		agent.BillingMode, agent.CredentialHolderID, agent.Labels, agent.Version = schemas.BillingPersonal, alex.ID, []string{"beta"}, 2
		agent.OperatorConfig.SupportsComponents = false
		Expect(patch(personal, client.IfMatch(1))).To(Equal(agent))
		Expect(Failure(patch(personal, client.IfMatch(1)))).To(beStale())
		Expect(patch(schemas.AgentUpdate{BillingMode: new(schemas.BillingOrganization)})).To(have("CredentialHolderID", BeZero()))
		Expect(owner.Do(http.MethodGet, "agents/"+agent.ID.String(), nil).Header.Get("ETag")).To(Equal(`"3"`))
	})

	It("is seen by owners, by itself and by the readers of a channel that it operates", func() {
		handles := func(actor *Actor) []string {
			return pluck(Must(actor.ListAgents(ctx)).Items, func(a schemas.Agent) string { return a.Handle })
		}
		Expect(handles(owner)).To(ConsistOf("pilot", "writer", "runner", "assistant"))
		Expect(handles(sam)).To(ConsistOf("pilot", "writer"))
		Expect(handles(site.As("runner"))).To(ConsistOf("runner"))
		Must(sam.GetAgent(ctx, id("pilot")))
		Expect(Failure(sam.GetAgent(ctx, id("runner")))).To(beHidden())
	})

	It("can neither call nor be triggered while disabled", func() {
		pilot, thread := site.As("pilot"), site.Thread("General")
		disabled := Must(owner.DisableAgent(ctx, pilot.ID, why))
		Expect(owner.DisableAgent(ctx, pilot.ID, why)).To(Equal(disabled))
		Expect(Failure(pilot.GetMe(ctx))).To(beSignedOut())
		Expect(invoke(alex, "pilot", thread)).To(Equal("agent_not_reachable"))
		Must(owner.EnableAgent(ctx, pilot.ID, why))
		Expect(invoke(alex, "pilot", thread)).To(Equal(triggered))
	})
})

var _ = Describe("An app", func() {
	It("needs a grant and a scope, and never triggers", func() {
		general, thread := id("General"), site.Thread("General")
		lackScope := BeProblem(http.StatusForbidden, schemas.CodeScopeMissing)
		bare, reader, writer := newApp(), newApp(schemas.ScopeMessagesRead, schemas.ScopeUsersRead), newApp(schemas.ScopeMessagesWrite)
		Expect(Failure(reader.ListThreadMessages(ctx, thread))).To(beHidden())
		site.Grant(bare.ID, general, read)
		site.Grant(reader.ID, general, write)
		site.Grant(writer.ID, general, write, upload)

		Expect(Failure(bare.ListThreadMessages(ctx, thread))).To(lackScope)
		Expect(Failure(bare.ListUsers(ctx))).To(lackScope)
		Expect(post(bare, thread)).To(beForbidden("level_insufficient"))
		Expect(post(reader, thread)).To(lackScope)
		Expect(writer.Say(thread, Mention(id("pilot")))).To(And(have("Origin", schemas.OriginApp), have("TriggerState", BeEmpty())))
		Expect(Must(reader.ListThreadMessages(ctx, thread)).Items).To(HaveLen(1))
		Expect(Must(reader.ListUsers(ctx)).Items).To(HaveLen(4))

		disabled := Must(owner.DisableApp(ctx, reader.ID, why))
		Expect(owner.DisableApp(ctx, reader.ID, why)).To(Equal(disabled))
		Expect(Must(owner.ListApps(ctx)).Items).To(HaveExactElements(have("Scopes", BeEmpty()), disabled, have("ID", writer.ID)))
		Expect(Failure(reader.GetMe(ctx))).To(beSignedOut())
	})
})

var _ = Describe("An API token", func() {
	named := schemas.TokenCreate{Name: "Script"}

	It("is issued to oneself, or by an owner to an agent or app", func() {
		Expect(Failure(owner.CreateToken(ctx, alex.ID, named))).To(beForbidden("not_self"))
		Expect(Failure(sam.CreateToken(ctx, alex.ID, named))).To(beForbidden("not_self"))
		Expect(Failure(alex.CreateToken(ctx, id("pilot"), named))).To(beForbidden("owner_only"))
		Expect(Failure(site.As("pilot").CreateToken(ctx, id("pilot"), named))).To(beForbidden("owner_only"))
		Expect(Failure(tokenOf(alex).CreateToken(ctx, alex.ID, named))).To(beForbidden("step_up_not_possible"))
		Expect(site.With(Must(owner.CreateToken(ctx, id("pilot"), named)).Token).GetMe(ctx)).To(have("Handle", "pilot"))
	})

	It("is shown once, and ends when revoked or expired", func() {
		kept, timed := Must(alex.CreateToken(ctx, alex.ID, named)), named
		timed.ExpiresAt = site.Clock.In(time.Minute)
		expiring := Must(alex.CreateToken(ctx, alex.ID, timed))
		Expect(Must(owner.ListTokens(ctx, alex.ID)).Items).To(And(HaveLen(2), HaveEach(have("Token", ""))))
		Expect(Failure(sam.ListTokens(ctx, alex.ID))).To(beForbidden("not_self"))
		Expect(sam.RevokeToken(ctx, kept.ID)).To(beHidden())

		site.Clock.Advance(time.Minute)
		Expect(Failure(site.With(expiring.Token).GetMe(ctx))).To(beSignedOut())
		Expect(site.With(kept.Token).RevokeToken(ctx, kept.ID)).To(Succeed())
		Expect(Failure(site.With(kept.Token).GetMe(ctx))).To(beSignedOut())
		Expect(owner.RevokeToken(ctx, expiring.ID)).To(Succeed())
		Expect(Must(alex.ListTokens(ctx, alex.ID)).Items).To(BeEmpty())
	})

	It("has its person's grants, and none of an owner's rights", func() {
		Expect(invoke(tokenOf(alex), "pilot", site.Thread("General"))).To(Equal(triggered))
		script := tokenOf(owner)
		Expect(Must(script.ListSpaces(ctx)).Items).To(BeEmpty())
		Expect(Failure(script.CreateSpace(ctx, schemas.SpaceCreate{Name: "New"}))).To(beForbidden("owner_only"))

		site.Grant(owner.ID, id("Tools"), trigger, manage)
		Must(script.UpdateChannel(ctx, id("Tools"), schemas.ChannelUpdate{Name: new("Kit")}))
		Expect(Failure(script.ArchiveChannel(ctx, id("Tools"), why))).To(beForbidden("step_up_not_possible"))
		Expect(invoke(script, "runner", site.Thread("Tools"))).To(Equal("tool_class_owner_only"))
	})
})

var _ = It("Administering principals is for owners who have just confirmed their session", func() {
	user, agent, group := "users/"+sam.ID.String(), "agents/"+id("pilot").String(), "groups/"+id("Readers").String()
	requests := map[string]any{
		"POST users": schemas.UserCreate{Handle: "new", DisplayName: "New"}, "POST " + user + "/enrollment-codes": "{}",
		"POST " + user + "/disable": why, "POST " + user + "/enable": why, "PUT " + user + "/labels": labels("x"), "GET " + user + "/view-as": nil,
		"POST owners": asOwner(sam), "POST owners/" + owner.ID.String() + "/revoke": why,
		"POST groups": schemas.GroupCreate{Name: "New"}, "DELETE " + group: nil,
		"POST " + group + "/members": member(alex), "DELETE " + group + "/members/" + sam.ID.String(): nil,
		"POST agents": agentOf("new"), "PATCH " + agent: "{}", "POST " + agent + "/disable": why, "POST " + agent + "/enable": why,
		"POST apps": schemas.AppCreate{Handle: "new", DisplayName: "New"}, "POST apps/" + newApp().ID.String() + "/disable": why,
		"GET audit": nil, "POST audit/verify": nil,
	}
	site.Grant(alex.ID, schemas.ID{}, write, manage)
	letStepUpsLapse()
	for request, body := range requests {
		method, path, _ := strings.Cut(request, " ")
		Expect(alex.Do(method, path, body)).To(beForbidden("owner_only"), request)
		Expect(owner.Do(method, path, body)).To(needStepUp(), request)
	}
})
