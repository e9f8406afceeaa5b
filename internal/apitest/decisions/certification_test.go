package decisions_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// The entries follow the OpenID AuthZEN working group's certification scenario, and have its section numbers.
var _ = Describe("The certification scenario", Ordered, ContinueOnFailure, func() {
	var site *Site
	var app *Actor
	BeforeAll(func() {
		site = New(OverHTTPS)
		site.Apply(Must(engine.ReadFolder(os.DirFS("../../../examples/authzen-certification"))))
		app = gateway(site)
	})

	object := func(members ...string) string { return "{" + strings.Join(members, ", ") + "}" }
	items := func(list ...string) string { return `"evaluations": [` + strings.Join(list, ", ") + "]" }
	deleting := func(soft bool) string {
		return fmt.Sprintf(`"action": {"name": "delete", "properties": {"soft": %t}}`, soft)
	}
	var (
		alice, bob, anyUser     = part("subject", "user", "alice", ""), part("subject", "user", "bob", ""), part("subject", "user", "", "")
		first, second, anyThing = part("resource", "record", "record-1", ""), part("resource", "record", "record-2", ""), part("resource", "record", "", "")

		admin    = part("subject", "user", "bob", `"role": "admin"`)
		active   = part("resource", "record", "record-1", `"status": "active"`)
		archived = part("resource", "record", "record-2", `"status": "archived"`)
	)
	const (
		read, write = `"action": {"name": "read"}`, `"action": {"name": "write"}`
		context     = `"context": {"time": "2025-06-27T18:03-07:00", "ip": "192.0.2.1"}`

		subjects, resources, actions = "/access/v1/search/subject", "/access/v1/search/resource", "/access/v1/search/action"
	)

	DescribeTable("decides, each time alike", func(path string, want bool, members ...string) {
		for range 3 {
			Expect(Parse[map[string]any]([]byte(post(app, path, object(members...))))).To(HaveKeyWithValue("decision", want))
		}
	},
		Entry("2.2.1", single, true, alice, read, first),
		Entry("2.2.2", single, false, bob, write, first),
		Entry("2.2.3", single, true, alice, read, first, context),
		Entry("2.2.4", single, false, alice, write, archived),
		Entry("2.2.5", single, true, admin, write, archived),
		Entry("2.2.6", single, true, alice, deleting(true), first),
		Entry("2.2.7", single, false, alice, deleting(false), first),
		Entry("2.2.8", single, true, part("subject", "user", "alice", `"department": "Sales", "role": "manager"`),
			`"action": {"name": "read", "properties": {"method": "GET"}}`, part("resource", "record", "record-1", `"status": "active", "owner": "bob"`)),
		Entry("2.2.9", single, true, alice, read, first, `"more": {"of": "it"}`),
		Entry("3.4.2", batch, true, alice, read, first),
		Entry("3.4.3", batch, true, alice, read, first, items()),
	)

	DescribeTable("decides a batch", func(last bool, members ...string) {
		answer := Parse[schemas.BatchEvaluation]([]byte(post(app, batch, object(members...))))
		Expect(answer.Evaluations).To(HaveExactElements(HaveField("Decision", true), HaveField("Decision", last)))
		Expect(answer.Decision).To(BeNil())
	},
		Entry("3.2.1", true, alice, read, items(object(first), object(second))),
		Entry("3.2.2", false, bob, first, items(object(read), object(write))),
		Entry("3.2.3", false, alice, write, items(object(active), object(archived))),
		Entry("3.2.4", false, write, archived, items(object(admin), object(alice))),
		Entry("3.2.5", false, items(object(alice, read, first), object(bob, write, first))),
		Entry("3.2.6", true, alice, read, context, items(object(first), object(second, context))),
		Entry("3.2.7", false, alice, write, anyThing, items(object(part("resource", "", "record-1", `"status": "active"`)), object(archived))),
		Entry("3.4.1", false, alice, read, items(object(first), object())),
	)

	users := func(ids ...string) string {
		return `[{"type": "user", "id": "` + strings.Join(ids, `"}, {"type": "user", "id": "`) + `"}]`
	}
	DescribeTable("searches", func(path, results string, members ...string) {
		Expect(post(app, path, object(members...))).To(MatchJSON(`{"page": {"next_token": ""}, "results": ` + results + "}"))
	},
		Entry("4.2.1", subjects, users("alice", "bob"), anyUser, read, first),
		Entry("4.2.2", subjects, users("alice", "bob"), anyUser, read, first, context),
		Entry("4.2.4", subjects, users("bob"), anyUser, write, archived),
		Entry("4.3.1", resources, `[{"type": "record", "id": "record-1"}, {"type": "record", "id": "record-2"}]`, alice, read, anyThing),
		Entry("4.3.3", resources, `[{"type": "record", "id": "record-2"}]`, admin, write, anyThing),
		Entry("4.4.1", actions, `[{"name": "read"}, {"name": "write"}]`, alice, first),
		Entry("4.4.2", actions, `[{"name": "read"}, {"name": "write"}]`, alice, first, context),
		Entry("4.4.3", actions, `[{"name": "read"}, {"name": "write"}]`, admin, archived),
		Entry("4.6.1", actions, "[]", part("subject", "user", "nobody", ""), first),
		Entry("4.6.2", subjects, "[]", part("subject", "spaceship", "", ""), read, first),
	)

	It("4.5 pages", func() {
		page := func(members string) schemas.EntityResults {
			return Parse[schemas.EntityResults]([]byte(post(app, subjects, object(anyUser, read, first, `"page": {`+members+"}"))))
		}
		one := page(`"limit": 1`)
		Expect(one.Results).To(ConsistOf(HaveField("ID", "alice")))
		Expect(page(`"token": "` + one.Page.NextToken + `"`)).To(Equal(schemas.EntityResults{Results: []schemas.Entity{{Type: "user", ID: "bob"}}}))
	})

	DescribeTable("refuses", func(path string, bodies ...string) {
		for _, body := range bodies {
			Expect(app.Do(http.MethodPost, path, body).Status).To(Equal(http.StatusBadRequest), body)
		}
	},
		Entry("2.4.1", single, object(read, first), object(alice, first), object(alice, read)),
		Entry("2.4.2", single, object(part("subject", "", "alice", ""), read, first), object(anyUser, read, first), object(alice, `"action": {}`, first),
			object(alice, read, part("resource", "", "record-1", "")), object(alice, read, anyThing)),
		Entry("2.4.4 and 2.4.5", single, "{", ""),
		Entry("2.4.6", single, object(`"subject": "alice"`, read, first), object(alice, `"action": {"name": 1}`, first)),
		Entry("4.7, of subjects", subjects, object(anyUser, first), object(anyUser, read, anyThing)),
		Entry("4.7, of resources", resources, object(read, anyThing), object(anyUser, read, anyThing)),
		Entry("4.7, of actions", actions, object(alice)),
	)

	It("2.4.3 refuses another type of content", func() {
		Expect(app.Do(http.MethodPost, single, object(alice, read, first), "Content-Type", "text/plain").Status).To(Equal(http.StatusBadRequest))
	})

	It("5 and 6 name its HTTPS endpoints to anyone, which are those asked above", func() {
		Expect(site.URL).To(HavePrefix("https://"))
		answer := site.With("").Do(http.MethodGet, "/.well-known/authzen-configuration", nil)
		Expect([]any{answer.Status, answer.Header.Get("Content-Type")}).To(Equal([]any{http.StatusOK, "application/json"}))
		Expect(Parse[map[string]string](answer.Body)).To(Equal(map[string]string{
			"policy_decision_point":       site.URL,
			"access_evaluation_endpoint":  site.URL + single,
			"access_evaluations_endpoint": site.URL + batch,
			"search_subject_endpoint":     site.URL + subjects,
			"search_resource_endpoint":    site.URL + resources,
			"search_action_endpoint":      site.URL + actions,
		}))
	})

	DescribeTable("2.5 and 5 hold at every endpoint", func(path string, members ...string) {
		answer := app.Do(http.MethodPost, path, object(append(members, `"unknown": 1`)...), "X-Request-ID", "seven")
		Expect([]any{answer.Status, answer.Header.Get("X-Request-ID"), answer.Header.Get("Content-Type")}).To(Equal([]any{http.StatusOK, "seven", "application/json"}))
		refusal := app.Do(http.MethodPost, path, object(), "X-Request-ID", "eight")
		Expect([]any{refusal.Status, refusal.Header.Get("X-Request-ID")}).To(Equal([]any{http.StatusBadRequest, "eight"}))
	},
		EntryDescription("%[1]s"),
		Entry(nil, single, alice, read, first),
		Entry(nil, batch, alice, read, items(object(first))),
		Entry(nil, subjects, anyUser, read, first),
		Entry(nil, resources, alice, read, anyThing),
		Entry(nil, actions, alice, first),
	)

	It("denies a type that the action does not have", func() {
		service, invoice := part("subject", "service", "alice", ""), part("resource", "invoice", "record-1", "")
		for _, action := range []string{read, `"action": {"name": "Records::read"}`} {
			Expect(post(app, single, object(service, action, first))).To(ContainSubstring(`"decision":false`))
			Expect(post(app, single, object(alice, action, invoice))).To(ContainSubstring(`"decision":false`))
			Expect(post(app, resources, object(alice, action, part("resource", "invoice", "", "")))).To(ContainSubstring(`"results":[]`))
			Expect(post(app, subjects, object(part("subject", "service", "", ""), action, first))).To(ContainSubstring(`"results":[]`))
		}
	})

	It("does not take a person for the site's user of the same name", func() {
		person := site.SignIn(Must(site.As("owner").CreateUser(ctx, schemas.UserCreate{Handle: "alice", DisplayName: "Alice"})).ID)
		Expect(person.Do(http.MethodPost, single, object(alice, read, first)).Status).To(Equal(http.StatusForbidden))
		Expect(person.Do(http.MethodPost, resources, object(alice, read, anyThing)).Status).To(Equal(http.StatusForbidden))
		Expect(post(person, actions, object(alice, first))).To(ContainSubstring(`"results":[]`))
	})
})

// part writes the subject or resource of a request, without the members that are empty.
func part(role, kind, id, properties string) string {
	var members []string
	for name, value := range map[string]string{"type": `"` + kind + `"`, "id": `"` + id + `"`, "properties": "{" + properties + "}"} {
		if len(value) > 2 {
			members = append(members, fmt.Sprintf("%q: %s", name, value))
		}
	}
	return fmt.Sprintf("%q: {%s}", role, strings.Join(members, ", "))
}
