package cache_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/internal/cache"
	"example.com/assent/schemas"
)

func TestCache(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cache")
}

type (
	node struct {
		ID   schemas.ID
		Name string `cedar:"name"`
	}
	item struct {
		Size int `cedar:"size"`
	}
	facts struct {
		Principal, Resource *node
		Context             struct {
			Items []item `cedar:"item"`
		}
	}
)

func named(name string, items ...item) *facts {
	f := &facts{Principal: &node{ID: schemas.ID{1}, Name: name}, Resource: &node{ID: schemas.ID{2}}}
	f.Context.Items = items
	return f
}

func mapping(entity string) (*cache.Mapping[facts], resolved.RecordType, error) {
	var parsed schema.Schema
	Expect(parsed.UnmarshalCedar([]byte(entity + `action a appliesTo { principal: Node, resource: Node, context: { item?: { size: Long } } };`))).To(Succeed())
	s, err := parsed.Resolve()
	Expect(err).NotTo(HaveOccurred())
	m, err := cache.NewMapping[facts](cache.Schema{
		Schema: s, Structs: map[types.EntityType]cache.Struct{"Node": {Type: reflect.TypeFor[node]()}},
		UID: func(t types.EntityType, id schemas.ID) types.EntityUID {
			return types.NewEntityUID(t, types.String(id.String()))
		},
		Values:  func(resolved.Attribute) []string { return nil },
		Derived: func(resolved.Attribute) bool { return false },
	})
	return m, s.Actions[types.NewEntityUID("Action", "a")].AppliesTo.Context, err
}

func query(condition string) *cache.Query[facts] {
	m, record, err := mapping(`entity Node { name: String };`)
	Expect(err).NotTo(HaveOccurred())
	var rule cedar.Policy
	Expect(rule.UnmarshalCedar([]byte(`permit (principal, action, resource) when { ` + condition + ` };`))).To(Succeed())
	context, _ := m.Context(record, func(types.String) bool { return true })
	return m.Query("Node", "Node", context, func(p *cache.Planner) {
		p.Request()
		p.Read(types.NewEntityUID("Action", "a"), (*ast.Policy)(rule.AST()))
	})
}

var _ = Describe("A cache", func() {
	misses := func(q *cache.Query[facts], err error, all ...*facts) (n int) {
		results := new(cache.Cache[facts, bool])
		for _, f := range all {
			Expect(q.Check(f)).To(Succeed())
			for element := range q.Len(f) {
				results.Get(q, f, element, func() (bool, error) { n++; return true, err })
			}
		}
		return n
	}

	DescribeTable("computes once for all facts that a rule cannot tell apart", func(condition string, want int) {
		Expect(misses(query(condition), nil, named("alex"), named("sam"), named("sam"), named("robin", item{1}, item{2}, item{9}))).To(Equal(want))
	},
		Entry(nil, `true`, 1),
		Entry(nil, `principal.name == "sam"`, 2),
		Entry(nil, `[principal.name] == ["sam"]`, 3),
		Entry(nil, `context has item && context.item.size < 5`, 3),
		Entry("and each time if it reads an unknown entity", `Node::"other".name == "sam"`, 6),
	)

	It("stores no result that came with an error", func() {
		Expect(misses(query(`true`), errors.New("failed"), named("sam"), named("sam"))).To(Equal(2))
	})

	It("builds one request for each element of a slice", func() {
		request, entities, err := query(`true`).Request(named("sam", item{1}, item{2}), 1)
		Expect(err).NotTo(HaveOccurred())
		Expect(request.Context.String()).To(Equal(`{"item":{"size":2}}`))
		Expect(entities[request.Principal].Attributes.String()).To(Equal(`{"name":"sam"}`))
	})

	It("refuses facts and structs that do not fit the schema", func() {
		Expect(query(`true`).Check(&facts{})).To(MatchError("Principal: is missing"))
		_, _, err := mapping(`entity Node { name: Long };`)
		Expect(err).To(MatchError(ContainSubstring(`"name" with another type`)))
	})
})
