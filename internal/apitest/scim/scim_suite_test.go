package scim_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store/provisioning"
)

func TestSCIM(t *testing.T) { RunSuite(t, "SCIM") }

const (
	userURN       = "urn:ietf:params:scim:schemas:core:2.0:User"
	groupURN      = "urn:ietf:params:scim:schemas:core:2.0:Group"
	enterpriseURN = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
)

var (
	ctx     = context.Background()
	because = schemas.ReasonBody{Reason: "For a test"}

	site  *Site
	owner *Actor
	app   provider
)

var _ = BeforeEach(func() {
	site = New()
	owner = site.As("owner")
	app = newProvider("okta")
})

// provider is an identity provider's app.
type provider struct{ *Actor }

func newProvider(handle string) provider {
	created := Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: handle, DisplayName: handle, Scopes: []schemas.AppScope{schemas.ScopeDirectoryWrite}}))
	return provider{site.SignIn(created.ID)}
}

// resource is a user or a group.
type resource struct {
	provisioning.Profile

	ID      schemas.ID `json:"id"`
	Members []struct {
		Value schemas.ID `json:"value"`
	} `json:"members"`
}

type list struct {
	TotalResults int        `json:"totalResults"`
	StartIndex   int        `json:"startIndex"`
	Resources    []resource `json:"Resources"`
}

func (p provider) send(method, path, body string) Answer {
	GinkgoHelper()
	answer := p.Do(method, "/scim/v2/"+path, body, "Content-Type", "application/scim+json; charset=utf-8")
	if answer.Status != http.StatusNoContent {
		Expect(answer.Header.Get("Content-Type")).To(Equal("application/scim+json"))
	}
	return answer
}

func expect[T any](status int, answer Answer) T {
	GinkgoHelper()
	Expect(answer.Status).To(Equal(status), string(answer.Body))
	return Parse[T](answer.Body)
}

func (p provider) get(path string) resource {
	GinkgoHelper()
	return expect[resource](http.StatusOK, p.send("GET", path, ""))
}

func (p provider) find(endpoint, filter string) []resource {
	GinkgoHelper()
	found := expect[list](http.StatusOK, p.send("GET", endpoint+"?filter="+url.QueryEscape(filter), ""))
	Expect(found.Resources).To(And(Not(BeNil()), HaveLen(found.TotalResults)))
	return found.Resources
}

func userBody(name, externalID string) string {
	return fmt.Sprintf(`{"schemas": [%q], "userName": %q, "externalId": %q, "active": true}`, userURN, name, externalID)
}

// hire provisions NAME@example.com, whose external ID is id-NAME.
func (p provider) hire(name string) schemas.ID {
	GinkgoHelper()
	return expect[resource](http.StatusCreated, p.send("POST", "Users", userBody(name+"@example.com", "id-"+name))).ID
}

func groupBody(name string, members ...schemas.ID) string {
	return fmt.Sprintf(`{"schemas": [%q], "displayName": %q, "members": %s}`, groupURN, name, values(members...))
}

func (p provider) group(name string, members ...schemas.ID) schemas.ID {
	GinkgoHelper()
	return expect[resource](http.StatusCreated, p.send("POST", "Groups", groupBody(name, members...))).ID
}

func values(ids ...schemas.ID) string {
	var items []string
	for _, id := range ids {
		items = append(items, fmt.Sprintf(`{"$ref": null, "value": %q, "display": "someone"}`, id))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (p provider) patch(path string, operations ...string) Answer {
	GinkgoHelper()
	return p.send("PATCH", path, `{"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": [`+strings.Join(operations, ",")+`]}`)
}

const (
	deactivate = `{"op": "replace", "value": {"active": false}}`
	activate   = `{"op": "replace", "value": {"active": true}}`
)

func userAt(id schemas.ID) string  { return "Users/" + id.String() }
func groupAt(id schemas.ID) string { return "Groups/" + id.String() }

// person returns someone as the API shows them.
func person(id schemas.ID) (found schemas.User) {
	GinkgoHelper()
	Expect(Must(owner.ListUsers(ctx, client.Query("limit", "100"))).Items).To(ContainElement(HaveField("ID", id), &found))
	return found
}

func membersOf(group schemas.ID) (ids []schemas.ID) {
	GinkgoHelper()
	for _, m := range Must(owner.ListGroupMembers(ctx, group)).Items {
		ids = append(ids, m.UserID)
	}
	return ids
}

func succeed() OmegaMatcher {
	return WithTransform(func(a Answer) string { return fmt.Sprint(a.Status, " ", string(a.Body)) }, HavePrefix("20"))
}

// fail matches an error in SCIM's form whose detail has a text.
func fail(status int, scimType, detail string) OmegaMatcher {
	type failure struct {
		Schemas  []string `json:"schemas"`
		Status   string   `json:"status"`
		SCIMType string   `json:"scimType"`
		Detail   string   `json:"detail"`
	}
	return And(HaveField("Status", status), WithTransform(func(a Answer) failure { return Parse[failure](a.Body) }, And(
		HaveField("Schemas", ConsistOf("urn:ietf:params:scim:api:messages:2.0:Error")), HaveField("Status", strconv.Itoa(status)),
		HaveField("SCIMType", scimType), HaveField("Detail", ContainSubstring(detail)))))
}

var notFound = fail(http.StatusNotFound, "", "Not found")
