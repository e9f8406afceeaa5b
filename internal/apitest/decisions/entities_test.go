package decisions_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

const (
	driveSchema = `namespace Drive {
		entity Folder in [Folder];
		entity Person { level: Long };
		entity Doc in [Folder] { owner: Person, reviewer?: User, due?: datetime };
		action open appliesTo { principal: Person, resource: Doc };
	}`
	driveRules = `
		@id("owners") permit (principal, action == Drive::Action::"open", resource) when { resource.owner == principal };
		@id("seniors") permit (principal, action == Drive::Action::"open", resource) when { principal.level > resource.owner.level };
		@id("vault") @reason("vault") forbid (principal, action == Drive::Action::"open", resource in Drive::Folder::"vault");`
)

func drive(schemaEdits ...string) engine.Folder {
	folder := Overlay(driveRules)
	folder["drive.cedarschema"] = strings.NewReplacer(schemaEdits...).Replace(driveSchema)
	folder["entities.json"] = `[{"uid": ["Drive::Doc", "handbook"], "attrs": {"owner": ["Drive::Person", "alex"]}, "parents": []}]`
	return folder
}

func uid(kind, id string) schemas.EntityUID { return schemas.EntityUID{Type: "Drive::" + kind, ID: id} }

func stored(kind, id, attrs string, folders ...string) schemas.SiteEntity {
	e := schemas.SiteEntity{UID: uid(kind, id), Attrs: []byte(attrs)}
	for _, folder := range folders {
		e.Parents = append(e.Parents, uid("Folder", folder))
	}
	return e
}

func docOf(owner, id string, folders ...string) schemas.SiteEntity {
	return stored("Doc", id, `{"owner":{"type":"Drive::Person","id":"`+owner+`"}}`, folders...)
}

func opens(person, doc string) schemas.EvaluationRequest {
	return question(schemas.Entity{Type: "person", ID: person}, "open", schemas.Entity{Type: "doc", ID: doc})
}

var _ = Describe("Stored entities", func() {
	var (
		site    *Site
		app     *Actor
		logFile string
	)
	write := func(entities ...schemas.SiteEntity) error {
		return app.WriteEntities(ctx, schemas.EntityBatch{Write: entities})
	}
	remove := func(uids ...schemas.EntityUID) error {
		return app.WriteEntities(ctx, schemas.EntityBatch{Delete: uids})
	}
	apply := func(folder engine.Folder) error {
		return site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return directory.ApplyRules(ctx, u.Tx, u.Dir, folder) })
	}
	BeforeEach(func() {
		logFile = filepath.Join(GinkgoT().TempDir(), "decisions.jsonl")
		site = New(func(s *settings.Settings) { s.Entities.MaxSearchCandidates, s.DecisionLog.Path = 150, logFile })
		site.Apply(drive())
		app = newApp(site, "drive", schemas.ScopeAccessEvaluate, schemas.ScopeEntitiesWrite)
		Expect(write(stored("Person", "alex", `{"level":1}`), stored("Person", "sam", `{"level":1}`), docOf("alex", "plan", "work"))).To(Succeed())
	})

	It("decide the next request on another node, also through references and ancestors", func() {
		other := site.OtherNode().With(app.Bearer)
		Expect(verdict(other, opens("alex", "plan"))).To(Equal(allowed))
		for range 20 {
			Expect(verdict(other, opens("sam", "plan"))).To(Equal("not_permitted"))
			Expect(write(stored("Person", "alex", `{"level":0}`))).To(Succeed())
			Expect(verdict(other, opens("sam", "plan"))).To(Equal(allowed))
			Expect(write(stored("Person", "alex", `{"level":1}`))).To(Succeed())
		}
		Expect(write(stored("Folder", "work", `{}`, "old"), stored("Folder", "old", `{}`, "vault", "work"))).To(Succeed())
		Expect(verdict(other, opens("alex", "plan"))).To(Equal("vault"))
		Expect(remove(uid("Folder", "old"), uid("Doc", "never there"))).To(Succeed())
		Expect(verdict(other, opens("alex", "plan"))).To(Equal(allowed))
		Expect(remove(uid("Person", "alex"))).To(Succeed())
		Expect(verdict(other, opens("sam", "plan"))).To(Equal("evaluation_error"))
		site.Exec(`TRUNCATE entities`)
		Expect(verdict(other, opens("sam", "plan"))).To(Equal("unknown_entity"))
	})

	It("are all read after more changes than one statement takes, and by a node that starts", func() {
		site.Exec(`INSERT INTO entities SELECT 'Drive::Doc', 'no ' || i, '{"attrs":{"owner":["Drive::Person","sam"]},"parents":[]}' FROM generate_series(1, 50100) i`)
		for _, node := range []*Actor{app, site.OtherNode().With(app.Bearer)} {
			for _, doc := range []string{"no 1", "no 50100", "no 9999"} {
				Expect(verdict(node, opens("sam", doc))).To(Equal(allowed))
			}
			Expect(verdict(node, opens("alex", "plan"))).To(Equal(allowed))
		}
	})

	It("go before a request's properties, and into the decision log as far as they were read", func() {
		q := opens("sam", "plan")
		q.Resource.Properties = []byte(`{"owner": "sam"}`)
		Expect(verdict(app, q)).To(Equal("not_permitted"))
		file := Must(os.Open(logFile))
		defer file.Close()
		var last engine.Record
		for log := engine.NewDecisionLog(file); log.Next(); {
			last = Must(log.Record())
		}
		Expect(last.Request.Entities).To(HaveLen(3))
		Expect(Must(engine.Load(drive())).Evaluate(last.Request).Reason).To(Equal("not_permitted"))
	})

	It("are refused as a whole batch if one does not fit", func() {
		for detail, bad := range map[string]schemas.SiteEntity{
			`did you mean "level"`:  stored("Person", "x", `{"levle":1}`),
			"level: is missing":     stored("Person", "x", `{}`),
			"a whole number":        stored("Person", "x", `{"level":"high"}`),
			"be in Drive::Folder":   stored("Person", "x", `{"level":1}`, "work"),
			"a UUID in lower case":  stored("Doc", "x", `{"owner":["Drive::Person","sam"],"reviewer":["User","sam"]}`),
			"may have 65536 bytes":  docOf(strings.Repeat("a", 70_000), "x"),
			"unknown entity type":   stored("Dog", "x", `{}`),
			"the policy folder has": docOf("sam", "handbook"),
			"Assent's own types":    {UID: schemas.EntityUID{Type: "User", ID: site.ID("sam").String()}},
			"twice":                 docOf("alex", "plan"),
		} {
			Expect(write(docOf("sam", "plan"), bad)).To(HaveField("Errors", ConsistOf(And(
				HaveField("Pointer", HavePrefix("/write/1")), HaveField("Detail", ContainSubstring(detail))))), detail)
		}
		Expect(remove(schemas.EntityUID{Type: "doc", ID: "plan"})).To(BeInvalid("/delete/0", "invalid"))
		Expect(verdict(app, opens("alex", "plan"))).To(Equal(allowed))
	})

	It("are for the app with the scope, and audited by name alone", func() {
		missing := BeProblem(http.StatusForbidden, schemas.CodeScopeMissing)
		Expect(gateway(site).WriteEntities(ctx, schemas.EntityBatch{})).To(missing)
		Expect(Failure(site.As("alex").ListEntities(ctx, client.Query("type", "Drive::Doc")))).To(missing)
		Expect(Must(app.ListEntities(ctx, client.Query("type", "Drive::Person"))).Items).To(HaveLen(2))
		Expect(Must(site.As("owner").ListEntities(ctx, client.Query("type", "Drive::Doc"), client.Query("id", "plan"))).Items).To(ConsistOf(docOf("alex", "plan", "work")))
		Expect(remove(uid("Doc", "plan"))).To(Succeed())
		Expect(site.Audit("entity.write")).To(ContainElements(
			HaveField("Details", schemas.AuditDetails{EntitiesWritten: []string{`Drive::Person::"alex"`, `Drive::Person::"sam"`, `Drive::Doc::"plan"`}}),
			HaveField("Details", schemas.AuditDetails{EntitiesDeleted: []string{`Drive::Doc::"plan"`}})))
	})

	It("are found by searches, in pages that each try only so many", func() {
		var docs []schemas.SiteEntity
		for i := range 700 {
			docs = append(docs, docOf(map[bool]string{true: "alex", false: "sam"}[i%300 == 0], fmt.Sprintf("doc %03d", i)))
		}
		Expect(write(docs...)).To(Succeed())
		for _, limit := range []int{1, 100} {
			request := search(schemas.Entity{Type: "person", ID: "alex"}, "open", anyOf("doc"))
			var found []string
			pages := 0
			for request.Page.Limit = limit; pages == 0 || request.Page.Token != ""; pages++ {
				page := Must(app.SearchResources(ctx, request))
				for _, doc := range page.Results {
					found = append(found, doc.ID)
				}
				request.Page.Token = page.Page.NextToken
			}
			Expect(found).To(Equal([]string{"doc 000", "doc 300", "doc 600", "handbook", "plan"}))
			Expect(pages).To(BeNumerically(">", 3))
		}
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("person"), "open", schemas.Entity{Type: "doc", ID: "doc 001"}))).Results).
			To(ConsistOf(schemas.Entity{Type: "person", ID: "sam"}))
	})

	It("keep out a schema that they do not fit, and outlast one without their type", func() {
		Expect(apply(drive("level: Long", "level: Long, team: String"))).To(MatchError(And(
			ContainSubstring("2 of the stored entities"), ContainSubstring(`Drive::Person::"alex": attrs: team: is missing`))))
		Expect(apply(drive("level: Long", "level: Long, team?: String"))).To(Succeed())
		Expect(apply(nil)).To(Succeed())
		Expect(remove(uid("Person", "sam"))).To(Succeed())
		Expect(apply(drive("level: Long", "level: Long, team: String"))).To(MatchError(ContainSubstring("1 of the stored entities")))
		Expect(apply(drive())).To(Succeed())
		Expect(verdict(app, opens("alex", "plan"))).To(Equal(allowed))

		site.Exec(`UPDATE entities SET body = '{"attrs":{},"parents":7}' WHERE id = 'plan'`)
		Expect(verdict(app, opens("alex", "plan"))).To(Equal("evaluation_error"))
	})
})
