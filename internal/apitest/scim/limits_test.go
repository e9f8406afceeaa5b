package scim_test

import (
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("A provisioning app", func() {
	It("needs its token and its scope", func() {
		Expect(provider{site.With("")}.send("GET", "Users", "")).To(fail(http.StatusUnauthorized, "", "credential"))
		for _, who := range []string{"owner", "pilot"} {
			Expect(provider{site.As(who)}.send("POST", "Users", userBody("kim", "1"))).To(fail(http.StatusForbidden, "", "scope_missing"))
		}
		reader := Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: "reader", DisplayName: "Reader", Scopes: []schemas.AppScope{schemas.ScopeUsersRead}}))
		Expect(provider{site.SignIn(reader.ID)}.send("GET", "Users", "")).To(fail(http.StatusForbidden, "", "scope_missing"))
		Expect(Failure(app.CreateUser(ctx, schemas.UserCreate{Handle: "kim", DisplayName: "Kim"}))).To(HaveField("Status", http.StatusForbidden))
	})

	It("neither sees nor changes what it does not manage", func() {
		other := newProvider("entra")
		theirs, own := other.hire("kim"), app.group("Mine")
		local := Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Local"})).ID
		for _, path := range []string{userAt(theirs), userAt(site.ID("alex")), userAt(site.ID("pilot")), userAt(own), "Users/x", groupAt(local), groupAt(other.group("Theirs"))} {
			Expect(app.send("GET", path, "")).To(notFound, path)
			Expect(app.patch(path, `{"op": "replace", "path": "displayName", "value": "Mine now"}`)).To(notFound, path)
			Expect(app.send("DELETE", path, "")).To(notFound, path)
		}
		Expect(expect[list](http.StatusOK, app.send("GET", "Users", "")).TotalResults).To(BeZero())
		Expect(app.send("POST", "Users", userBody("thief", "id-kim"))).To(fail(http.StatusConflict, "uniqueness", "externalId"))
		Expect(app.send("POST", "Groups", groupBody("local"))).To(fail(http.StatusConflict, "uniqueness", "name is taken"))
		for _, id := range []schemas.ID{theirs, site.ID("alex"), site.ID("pilot"), schemas.NewID()} {
			Expect(app.send("PUT", groupAt(own), groupBody("Mine", id))).To(fail(http.StatusBadRequest, "invalidValue", "/members"))
		}
		By("leaving a member whom an owner added")
		Must(owner.AddGroupMember(ctx, own, schemas.MembershipCreate{UserID: site.ID("alex")}))
		Expect(expect[resource](http.StatusOK, app.send("PUT", groupAt(own), groupBody("Mine"))).Members).To(BeEmpty())
		Expect(membersOf(own)).To(Equal([]schemas.ID{site.ID("alex")}))
	})

	It("gives a new person a handle of their own", func() {
		Expect(person(app.hire("alex")).Handle).To(MatchRegexp(`^alex-[0-9a-f]{8}$`))
		Expect(person(app.hire("李")).Handle).To(Equal("user"))
		Expect(person(app.hire(`CORP\o'brien`)).Handle).To(Equal("corp-o-brien"))
		Expect(app.find("Users", `userName eq "CORP\\o'brien@example.com"`)).To(HaveLen(1))
		Expect(app.find("Users", `userName eq "李@example.com"`)).To(HaveLen(1))
		Expect(app.send("POST", "Users", userBody("ALEX@example.com", "2"))).To(fail(http.StatusConflict, "uniqueness", "userName"))
	})

	It("takes over a person whom an owner hands to it, who then has no password", func() {
		alex := site.ID("alex")
		code := Must(owner.CreateEnrollmentCode(ctx, alex, schemas.EnrollmentCodeCreate{})).EnrollmentCode
		session := site.With(Must(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: "a long password"})).SessionToken)
		handOver := schemas.ExternalIDUpdate{ExternalID: "id-alex", ManagedBy: site.ID("pilot"), Reason: "Okta"}
		Expect(Failure(owner.SetExternalID(ctx, alex, handOver))).To(BeInvalid("/managed_by", "invalid"))
		handOver.ManagedBy = app.ID
		Must(owner.SetExternalID(ctx, alex, handOver))
		Expect(Failure(session.GetMe(ctx))).To(HaveField("Status", http.StatusUnauthorized))
		Expect(site.Count(`logins WHERE user_id = $1`, alex)).To(BeZero())
		Expect(Failure(owner.CreateEnrollmentCode(ctx, alex, schemas.EnrollmentCodeCreate{}))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "managed_by_company"))
		Expect(app.hire("alex")).To(Equal(alex))

		By("losing them when an owner takes them back")
		Expect(owner.ClearExternalID(ctx, alex)).To(Succeed())
		Expect(app.patch(userAt(alex), deactivate)).To(notFound)
		Must(owner.CreateEnrollmentCode(ctx, alex, schemas.EnrollmentCodeCreate{}))
	})

	It("does not undo an owner's disabling", func() {
		kim := app.hire("kim")
		Must(owner.DisableUser(ctx, kim, because))
		Expect(expect[resource](http.StatusOK, app.patch(userAt(kim), activate)).Active).To(BeFalse())
		Expect(person(kim).Status).To(Equal(schemas.StatusDisabled))
	})

	It("makes no owner, and leaves one", func() {
		Must(owner.DisableAgent(ctx, site.ID("assistant"), because)) // or a second owner breaks an invariant
		kim, lee := app.hire("kim"), app.hire("lee")
		for _, id := range []schemas.ID{kim, lee} {
			Must(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: id, Reason: "Cover"}))
		}
		Must(site.SignIn(kim).RevokeOwner(ctx, owner.ID, because))
		Expect(app.patch(userAt(kim), `{"op": "replace", "path": "externalId", "value": "thief"}`)).To(fail(http.StatusForbidden, "", "owner_only"))
		Expect(app.patch(userAt(lee), deactivate)).To(succeed())
		Expect(app.patch(userAt(lee), activate)).To(fail(http.StatusForbidden, "", "owner_only"))
		Expect(app.patch(userAt(kim), deactivate)).To(fail(http.StatusConflict, "", "last_owner"))
		Expect(app.send("DELETE", userAt(kim), "")).To(fail(http.StatusConflict, "", "last_owner"))
		Expect(app.get(userAt(kim))).To(And(HaveField("Active", true), HaveField("ExternalID", "id-kim")))
	})

	It("breaks no invariant by a new member, or by a name that rules read", func() {
		site.Apply(Overlay(`@id("finance-triggers") permit (principal is User, action == Standing::Action::"trigger", resource)
			when { principal.groups.contains("Finance") };`))
		group := app.group("Sales", app.hire("kim"))
		site.Grant(group, site.ID("General"), schemas.LevelRead)
		Expect(app.patch(groupAt(group), `{"op": "replace", "path": "displayName", "value": "Finance"}`)).To(fail(http.StatusConflict, "", "i1_violation"))
		Expect(app.send("POST", "Groups", groupBody("Finance", app.hire("lee")))).To(fail(http.StatusConflict, "", "i1_violation"))
		Expect(app.find("Groups", `displayName eq "Finance"`)).To(BeEmpty())
	})

	It("obeys a site's rules, all or nothing, and is audited", func() {
		site.Apply(Overlay(`@id("reserved") @reason("reserved") forbid (principal, action in [Action::"scim.group.update", Action::"scim.group.member.remove"], resource)
			when { context has group && context.group == "Admins" };`))
		kim, lee := app.hire("kim"), app.hire("lee")
		Expect(app.send("PUT", groupAt(app.group("Sales")), groupBody("Admins"))).To(fail(http.StatusForbidden, "", "reserved"))
		admins := app.group("Admins", kim)
		Expect(app.send("PUT", groupAt(admins), groupBody("Admins", lee))).To(fail(http.StatusForbidden, "", "reserved"))
		Expect(membersOf(admins)).To(Equal([]schemas.ID{kim}))
		Expect(site.Audit("scim.group.member.add")).To(HaveExactElements(
			And(HaveField("ActorID", app.ID), HaveField("Resource.ID", admins), HaveField("Details.UserID", kim))))
		Expect(site.Audit("scim.group.member.remove")).To(HaveExactElements(HaveField("DenyReason", "reserved")))
		Expect(site.Audit("scim.user.create")).To(HaveExactElements(HaveField("Resource.ID", lee), HaveField("Resource.ID", kim)))
	})

	It("is told what is wrong with a request, which changes nothing", func() {
		kim := app.hire("kim")
		before := app.get(userAt(kim))
		filter := func(text string) Answer { return app.send("GET", "Users?filter="+url.QueryEscape(text), "") }
		for _, text := range []string{
			`userName co "k"`, `userName eq "a" or userName eq "b"`, `userName eq ""`, `userName eq "\u0000"`, "userName eq \"\xff\"", `active eq true`, `userName eq`,
			`userName eq "a" and userName eq "b"`, strings.Repeat("(", 500), strings.Repeat("(", 5000),
		} {
			Expect(filter(text)).To(fail(http.StatusBadRequest, "invalidFilter", ""), text)
		}
		Expect(filter(strings.Repeat("(", 400) + `userName eq "a"` + strings.Repeat(")", 400))).To(succeed())
		for operation, kind := range map[string]string{
			`{"op": "replace", "path": "actve", "value": false}`:    "invalidPath",
			`{"op": "replace", "path": "active", "value": "maybe"}`: "invalidValue",
			`{"op": "move", "path": "active", "value": false}`:      "invalidValue",
			`{"op": "remove"}`:                                                                 "noTarget",
			`{"op": "remove", "path": "userName"}`:                                             "invalidValue",
			`{"op": "replace", "path": "displayName", "value": "a\u202eb"}`:                    "invalidValue",
			`{"op": "replace", "path": "name.givenName", "value": "\u0000"}`:                   "invalidValue",
			`{"op": "add", "path": "emails", "value": [{"value": "a@example.com\r\nBcc: b"}]}`: "invalidValue",
		} {
			Expect(app.patch(userAt(kim), `{"op": "add", "path": "displayName", "value": "New"}`, operation)).To(fail(http.StatusBadRequest, kind, ""), operation)
		}
		Expect(app.get(userAt(kim))).To(Equal(before))
		for _, body := range []string{"", "{", "[]", strings.Repeat("[", 1000), `{"userName": "no schemas"}`} {
			Expect(app.send("POST", "Users", body)).To(fail(http.StatusBadRequest, "invalidSyntax", ""), body)
		}
		Expect(app.send("POST", "Bulk", "{}")).To(fail(http.StatusNotFound, "", "endpoint"))
		Expect(app.Do("POST", "/scim/v2/Users/", "\ufeff"+userBody("lee", "2"))).To(succeed())
	})
})
