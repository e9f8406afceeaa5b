package admin_test

import (
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func change(operation string, id schemas.ID, body any) schemas.Change {
	return schemas.Change{Operation: operation, ID: id, Body: Must(json.Marshal(body))}
}

var _ = Describe("A batch of changes", func() {
	var (
		site  *Site
		owner *Actor
		none  schemas.ID
	)
	BeforeEach(func() {
		site = New()
		owner = site.As("owner")
	})
	apply := func(changes ...schemas.Change) (schemas.ChangeResults, error) {
		return owner.ApplyChanges(ctx, schemas.Changes{Changes: changes})
	}
	person := func(handle string) schemas.Change {
		return change("createUser", none, schemas.UserCreate{Handle: handle, DisplayName: handle})
	}
	grant := func(level schemas.Level) schemas.Change {
		return change("createGrant", none, site.GrantBody(site.ID("robin"), site.ID("General"), level))
	}
	pointsTo := func(pointer string) OmegaMatcher {
		return HaveField("Errors", HaveExactElements(HaveField("Pointer", pointer)))
	}

	It("is made once for an Idempotency-Key, and shows its secrets once", func() {
		batch := schemas.Changes{Changes: []schemas.Change{person("kim"), grant("read")}}
		first := Must(owner.ApplyChanges(ctx, batch, client.IdempotencyKey("one"))).Results
		again := Must(owner.ApplyChanges(ctx, batch, client.IdempotencyKey("one"))).Results
		Expect(again[1]).To(Equal(first[1]))
		kim := Parse[schemas.User](first[0])
		Expect(kim.EnrollmentCode).NotTo(BeEmpty())
		Expect(Parse[schemas.User](again[0])).To(And(HaveField("ID", kim.ID), HaveField("EnrollmentCode", "")))
	})

	It("refuses a member that the change's operation does not have", func() {
		Expect(Failure(apply(change("createGroup", none, map[string]string{"name": "A", "colour": "red"})))).To(pointsTo("/changes/0/body/colour"))
	})

	It("answers and audits each change as if it had come alone", func() {
		results := Must(apply(person("kim"), grant("read"), grant("write"))).Results
		Expect(Parse[schemas.User](results[0]).EnrollmentCode).NotTo(BeEmpty())
		entries := site.Audit("grant.create")
		for i, result := range []schemas.Grant{Parse[schemas.Grant](results[2]), Parse[schemas.Grant](results[1])} {
			Expect(entries[i]).To(And(HaveField("Resource.ID", result.ID), HaveField("Details.Level", result.Level), HaveField("ActorID", owner.ID)))
		}
		Expect(site.As("robin").GetChannel(ctx, site.ID("General"))).Error().NotTo(HaveOccurred())
		Expect(owner.VerifyAudit(ctx)).To(HaveField("OK", true))
	})

	It("changes nothing if a rule denies one, and audits that denial", func() {
		site.Apply(Overlay(`@id("no-write") @reason("no_write") forbid (principal, action == Action::"grant.create", resource)
			when { context has grant && context.grant.level == "write" };`))
		Expect(Failure(apply(person("kim"), grant("read"), grant("write")))).To(And(BeProblem(403, schemas.CodeForbidden, "no_write"), pointsTo("/changes/2")))
		Expect(Must(owner.ListUsers(ctx, client.Query("handle", "kim"))).Items).To(BeEmpty())
		Expect(site.Audit("grant.create")[0]).To(HaveField("DenyReason", "no_write"))
	})

	It("decides a change on what other operations before it did", func() {
		site.Apply(Overlay(`@id("no-guests") @reason("guest") forbid (principal, action == Action::"grant.create", resource)
			when { context has user && context.user.labels.contains("guest") };`))
		label := change("setUserLabels", site.ID("robin"), schemas.LabelsUpdate{Labels: []string{"guest"}, Reason: "Visits"})
		Expect(Failure(apply(label, grant("read")))).To(BeProblem(403, schemas.CodeForbidden, "guest"))
	})

	It("names the change that is invalid or runs into a taken name", func() {
		Expect(Failure(apply(person("kim"), person("k m")))).To(BeInvalid("/changes/1/body/handle", schemas.FindingInvalidFormat))
		taken := change("createGroup", none, schemas.GroupCreate{Name: "readers"})
		Expect(Failure(apply(person("kim"), taken, person("lee")))).To(And(BeProblem(409, schemas.CodeConflict), pointsTo("/changes/1")))
		Expect(Failure(apply(change("createToken", owner.ID, schemas.TokenCreate{Name: "CI"})))).To(BeProblem(400, schemas.CodeValidationFailed))
	})

	It("keeps the invariants", func() {
		Expect(Failure(apply(change("disableUser", owner.ID, schemas.ReasonBody{Reason: "Leaves"})))).To(BeProblem(409, schemas.CodeLastOwner))
	})

	It("is for owners, and each change still needs its step-up", func() {
		Expect(Failure(site.As("alex").ApplyChanges(ctx, schemas.Changes{Changes: []schemas.Change{person("kim")}}))).To(BeProblem(403, schemas.CodeForbidden, "owner_only"))
		site.Clock.Advance(2 * site.Store.Settings.Auth.StepUpMaxAge)
		Expect(Failure(apply(person("kim")))).To(HaveField("Code", schemas.CodeStepUpRequired))
	})
})

var _ = It("sets, keeps and clears an e-mail address, also an owner's own", func() {
	owner := New().As("owner")
	Expect(owner.UpdateUser(ctx, owner.ID, schemas.UserUpdate{Email: new("robin@example.com")})).To(HaveField("Email", "robin@example.com"))
	Expect(owner.UpdateUser(ctx, owner.ID, schemas.UserUpdate{DisplayName: new("Robin")})).To(HaveField("Email", "robin@example.com"))
	for _, bad := range []string{"robin", "Robin <robin@example.com>", "robin@example.com\r\nBcc: sam@example.com", "a@example.com,b@example.com"} {
		Expect(Failure(owner.UpdateUser(ctx, owner.ID, schemas.UserUpdate{Email: &bad}))).To(BeInvalid("/email", schemas.FindingInvalidFormat))
	}
	Expect(owner.UpdateUser(ctx, owner.ID, schemas.UserUpdate{Email: new("")})).To(And(HaveField("Email", ""), HaveField("DisplayName", "Robin")))
})
