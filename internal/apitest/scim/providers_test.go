package scim_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/store/provisioning"
)

// The requests have the shapes in Okta's "SCIM 2.0 Protocol Reference".
var _ = Describe("Okta", func() {
	It("looks for a person, creates, updates and deactivates them", func() {
		Expect(app.send("GET", "Users?startIndex=1&count=2", "")).To(succeed())
		Expect(app.find("Users", `userName eq "Kim.Lee@example.com"`)).To(BeEmpty())
		created := app.send("POST", "Users", `{"schemas": ["`+userURN+`"], "userName": "Kim.Lee@example.com",
			"name": {"givenName": "Kim", "familyName": "Lee"}, "emails": [{"primary": true, "value": "kim@example.com", "type": "work"}],
			"displayName": "Kim Lee", "locale": "en-US", "externalId": "00u1", "groups": [], "password": "a placeholder", "active": true}`)
		id := expect[resource](http.StatusCreated, created).ID
		Expect(created.Header.Get("Location")).To(Equal(site.URL + "/scim/v2/" + userAt(id)))
		Expect(string(created.Body)).NotTo(ContainSubstring("placeholder"))
		Expect(person(id)).To(And(HaveField("Handle", "kim.lee"), HaveField("DisplayName", "Kim Lee"),
			HaveField("Email", "kim@example.com"), HaveField("ExternalID", "00u1"), HaveField("ManagedBy", app.ID)))
		Expect(site.Count(`logins WHERE user_id = $1`, id) + site.Count(`enrollment_codes WHERE user_id = $1`, id)).To(BeZero())
		Expect(app.find("Users", `userName eq "kim.lee@EXAMPLE.com"`)).To(HaveExactElements(HaveField("UserName", "Kim.Lee@example.com")))

		By("a PUT without the externalId, which signs nobody out")
		kim := site.SignIn(id)
		put := func(active bool) Answer {
			return app.send("PUT", userAt(id), fmt.Sprintf(`{"schemas": [%q], "id": %q, "userName": "kim.park@example.com",
				"name": {"givenName": "Kim", "middleName": "", "familyName": "Park"}, "active": %t, "groups": [], "meta": {"resourceType": "User"}}`, userURN, id, active))
		}
		Expect(put(true)).To(succeed())
		Expect(person(id)).To(And(HaveField("Handle", "kim.lee"), HaveField("DisplayName", "Kim Park"), HaveField("Email", ""), HaveField("ExternalID", "00u1")))
		Must(kim.GetMe(ctx))
		Expect(expect[resource](http.StatusOK, put(false)).Active).To(BeFalse())
		Expect(expect[resource](http.StatusOK, app.patch(userAt(id), activate)).Active).To(BeTrue())
		Expect(person(id).Status).To(Equal(schemas.StatusActive))
	})

	It("pages in a stable order", func() {
		var hired, seen []schemas.ID
		for i := range 5 {
			hired = append(hired, app.hire(fmt.Sprint("p", i)))
		}
		for start := 1; start <= 7; start += 2 {
			page := expect[list](http.StatusOK, app.send("GET", fmt.Sprintf("Users?startIndex=%d&count=2", start), ""))
			Expect(page).To(And(HaveField("TotalResults", 5), HaveField("StartIndex", start)))
			for _, user := range page.Resources {
				seen = append(seen, user.ID)
			}
		}
		Expect(seen).To(Equal(hired))
		Expect(expect[list](http.StatusOK, app.send("GET", "Users?count=0", ""))).To(And(HaveField("TotalResults", 5), HaveField("Resources", BeEmpty())))
	})

	It("pushes a group, whose grants its members then hold", func() {
		kim, lee := app.hire("kim"), app.hire("lee")
		group := app.group("Finance")
		site.Grant(group, site.ID("General"), schemas.LevelRead)
		reads := func(id schemas.ID) error { return Failure(site.SignIn(id).GetChannel(ctx, site.ID("General"))) }
		Expect(app.patch(groupAt(group), `{"op": "add", "path": "members", "value": `+values(kim)+`}`)).To(succeed())
		Expect(reads(kim)).To(Succeed())
		Expect(app.patch(groupAt(group), fmt.Sprintf(`{"op": "replace", "value": {"id": %q, "displayName": "Treasury"}}`, group))).To(succeed())
		Expect(app.patch(groupAt(group),
			fmt.Sprintf(`{"op": "remove", "path": "members[value eq \"%s\"]"}`, kim), `{"op": "add", "path": "members", "value": `+values(lee)+`}`)).To(succeed())
		Expect(app.get(groupAt(group))).To(And(HaveField("DisplayName", "Treasury"), HaveField("Members", ConsistOf(HaveField("Value", lee)))))
		Expect(reads(kim)).To(HaveField("Status", http.StatusNotFound))
		Expect(app.patch(groupAt(group), `{"op": "replace", "path": "members", "value": `+values(kim, lee, kim)+`}`)).To(succeed())
		Expect(membersOf(group)).To(ConsistOf(kim, lee))
		Expect(app.send("PUT", groupAt(group), groupBody("Treasury", kim))).To(succeed())
		Expect(membersOf(group)).To(Equal([]schemas.ID{kim}))
		Expect(app.send("DELETE", groupAt(group), "").Status).To(Equal(http.StatusNoContent))
		Expect(app.send("GET", groupAt(group), "")).To(notFound)
		Expect(reads(kim)).To(HaveField("Status", http.StatusNotFound))
	})
})

// The requests have the shapes in Microsoft's "Develop and plan provisioning for a SCIM endpoint", and
// in its list of known issues with SCIM compliance.
var _ = Describe("Entra ID", func() {
	var id schemas.ID
	BeforeEach(func() {
		id = expect[resource](http.StatusCreated, app.send("POST", "Users", `{"schemas": ["`+userURN+`", "`+enterpriseURN+`"],
			"externalId": "oid-1", "userName": "kim@example.com", "active": true, "meta": {"resourceType": "User"}, "roles": [],
			"name": {"formatted": "Kim Lee", "familyName": "Lee", "givenName": "Kim"}, "`+enterpriseURN+`": {"department": "Sales", "manager": "someone"}}`)).ID
	})

	It("discovers the schemas, which promise only what is kept", func() {
		Expect(string(app.send("GET", "Schemas?aadOptscim062020", "").Body)).To(And(ContainSubstring(`"userName"`), Not(ContainSubstring(`"password"`))))
		Expect(string(app.send("GET", "ResourceTypes", "").Body)).To(ContainSubstring(`"/Groups"`))
		Expect(string(app.send("GET", "ServiceProviderConfig", "").Body)).To(ContainSubstring(`"patch":{"supported":true}`))
	})

	DescribeTable("finds", func(filter string, n int) { Expect(app.find("Users", filter)).To(HaveLen(n)) },
		Entry("by externalId", `externalId eq "oid-1"`, 1),
		Entry("by externalId in its own letter case only", `externalId eq "OID-1"`, 0),
		Entry("by displayName", `DisplayName EQ "Kim Lee"`, 1),
		Entry("by two attributes", `userName eq "kim@example.com" and externalId eq "oid-1"`, 1),
		Entry("only if both fit", `userName eq "kim@example.com" and externalId eq "oid-2"`, 0),
		Entry("nobody by the random ID of a connection test", `id eq "7c1d"`, 0),
	)

	DescribeTable("updates a person", func(operations ...string) {
		Expect(app.patch(userAt(id), operations...)).To(succeed())
		Expect(app.get(userAt(id)).Profile).To(Equal(provisioning.Profile{
			UserName: "kim@example.com", ExternalID: "oid-1", DisplayName: "Kim P.", Active: true,
			Name: provisioning.Name{Formatted: "Kim Lee", GivenName: "Kim", FamilyName: "Park"}, Emails: []provisioning.Email{{Type: "work", Value: "park@example.com"}},
		}))
		Expect(person(id)).To(And(HaveField("DisplayName", "Kim P."), HaveField("Email", "park@example.com")))
	},
		Entry("with paths",
			`{"op": "Add", "path": "displayName", "value": "Kim P."}`, `{"op": "Replace", "path": "name.familyName", "value": "Park"}`,
			`{"op": "Add", "path": "emails[type eq \"work\"].value", "value": "old@example.com"}`,
			`{"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "park@example.com"}`,
			`{"op": "Add", "path": "emails[type eq \"other\"].Value", "value": "other@example.com"}`, `{"op": "Remove", "path": "emails[type eq \"other\"].value"}`,
			`{"op": "Add", "path": "addresses[type eq \"work\"].postalCode", "value": "1"}`, `{"op": "Add", "path": "`+enterpriseURN+`:manager", "value": "someone"}`),
		Entry("without paths",
			`{"op": "replace", "path": "emails[type eq \"work\"].value", "value": "park@example.com"}`,
			`{"op": "replace", "value": {"displayName": "Kim P.", "name.familyName": "Park", "`+enterpriseURN+`:employeeNumber": "7"}}`),
		Entry("with whole values",
			`{"op": "ADD", "value": {"`+userURN+`:displayName": "Kim P.", "name": {"familyName": "Park"}, "emails": [{"type": "work", "value": "park@example.com"}]}}`),
	)

	It("changes nothing with attributes that are not kept", func() {
		before := person(id)
		Expect(app.patch(userAt(id), `{"op": "Add", "path": "nickName", "value": "K"}`)).To(succeed())
		Expect(person(id)).To(Equal(before))
		Expect(site.Audit("scim.user.update")).To(BeEmpty())
	})

	It("keeps a group", func() {
		lee := app.hire("lee")
		group := expect[resource](http.StatusCreated, app.send("POST", "Groups", `{"externalId": "oid-2", "displayName": "R&D \"Core\"", "meta": {"resourceType": "Group"},
			"schemas": ["`+groupURN+`", "http://schemas.microsoft.com/2006/11/ResourceManagement/ADSCIM/2.0/Group"]}`)).ID
		Expect(app.find("Groups", `displayName eq "R&D \"Core\""`)).To(HaveExactElements(HaveField("ExternalID", "oid-2")))
		change := func(op, value string) {
			Expect(app.patch(groupAt(group), `{"op": "`+op+`", "path": "members", "value": `+value+`}`).Status).To(Equal(http.StatusNoContent))
		}
		change("Add", values(id, lee))
		change("Remove", values(id))
		change("Remove", values())
		Expect(membersOf(group)).To(Equal([]schemas.ID{lee}))
		Expect(app.get(groupAt(group) + "?excludedAttributes=members").Members).To(BeNil())
		Expect(app.find("Groups", fmt.Sprintf(`id eq "%s" and members[value eq "%s"]`, group, lee))).To(HaveLen(1))
		Expect(app.find("Groups", fmt.Sprintf(`id eq "%s" and members[value eq "%s"]`, group, id))).To(BeEmpty())
		Expect(app.patch(groupAt(group), `{"op": "Remove", "path": "members"}`)).To(succeed())
		Expect(membersOf(group)).To(BeEmpty())
	})
})
