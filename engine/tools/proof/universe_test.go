package proof_test

import (
	"iter"
	"maps"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// The small universe that brute force can go through.
const (
	smallTypes = `
entity Org;
entity Group in [Group, Org];
entity Color enum ["red", "blue"];
entity Member in [Group] { flag: Bool, level: Long, nick?: String, labels: Set<String>, boss?: Member } tags Long;
entity Doc { owner: Member, readers: Set<Member> };
action all;
action some in [all];
`
	smallContext = `
  user: Member, group: Group, groups: Set<Group>, n: Long, name: String, path: String, names: Set<String>, color: Color,
  @values("x y") mode: String, @values("x y") modes: Set<String>,
  rec?: { k?: Long }, pairs: Set<{ k?: Long }>, nested: Set<Set<String>>,
  at: datetime, span: duration, price: decimal, ip: ipaddr,
`
	plainSchema = smallTypes + `
type Context = {` + smallContext + `};
action read in [some] appliesTo { principal: Member, resource: Doc, context: Context };
action write in [all] appliesTo { principal: Member, resource: Doc, context: Context };`
	wiredSchema = smallTypes + `
type Context = {` + smallContext + `
  @standing_of("principal") holds: Set<String>,
  @standing_of("context.user.boss") @standing_with("{mode: \"y\"}") boss_holds?: Set<String>,
};
action read in [some] appliesTo { principal: Member, resource: Doc, context: Context };
@also("read") action write in [all] appliesTo { principal: Member, resource: Doc, context: Context };
entity Place; // With this and the namespace, the engine refuses to look at missing entities.
namespace Standing {
  @standing action standing;
  action x, y in [standing] appliesTo { principal: Member, resource: Doc, context: { @values("x y") mode: String, n: Long } };
}`
)

var smallEntities = []string{
	`[]`,
	`[{"uid": {"type": "Group", "id": "s"}, "attrs": {}, "parents": [{"type": "Group", "id": "h"}]},
	  {"uid": {"type": "Member", "id": "s"}, "attrs": {"flag": true, "level": 1, "labels": ["x"]}, "tags": {"x": 1}, "parents": [{"type": "Group", "id": "s"}]}]`,
	`[{"uid": {"type": "Group", "id": "s"}, "attrs": {}, "parents": [{"type": "Org", "id": "o"}]},
	  {"uid": {"type": "Member", "id": "s"}, "attrs": {"flag": false, "level": 1, "labels": [], "nick": "x"}, "parents": [{"type": "Group", "id": "g"}]}]`,
}

const maxLong, minLong = "9223372036854775807", "-9223372036854775808"

// A dial is one fact with the values that it takes. The first is its value while it is not turned,
// and an empty one leaves the fact out.
var dialSettings = map[string]string{
	"context.user":     `Member::"a" | Member::"b" | Member::"s"`,
	"context.group":    `Group::"g" | Group::"h" | Group::"s"`,
	"context.groups":   `[] | [Group::"g"] | [Group::"h"] | [Group::"g", Group::"s"]`,
	"context.n":        `0 | 1 | 2 | -1 | ` + maxLong + ` | ` + minLong,
	"context.name":     `"x" | "y" | "xy" | "1h"`,
	"context.path":     `"x" | "" | "y" | "z" | "*" | "xx" | "xy" | "yx" | "yy" | "xz" | "zx" | "zy" | "xyx" | "yxy" | "xzy" | "xzx" | "yzx" | "zxyz"`,
	"context.names":    `[] | ["x"] | ["z"] | ["x", "y"] | ["x", "z"]`,
	"context.color":    `Color::"red" | Color::"blue"`,
	"context.mode":     `"x" | "y"`,
	"context.modes":    `[] | ["x"] | ["y"] | ["x", "y"]`,
	"context.rec":      ` | {} | {k: 0} | {k: 1}`,
	"context.pairs":    `[] | [{}] | [{k: 1}] | [{k: 0}, {k: 1}]`,
	"context.nested":   `[] | [[]] | [["x"]] | [["x"], ["x", "y"]]`,
	"context.at":       `datetime("1970-01-01") | datetime("1969-12-31T23:00:00Z") | datetime("2030-01-01T01:00:00Z") | datetime("2030-01-01")`,
	"context.span":     `duration("0ms") | duration("1h") | duration("-90m") | duration("` + maxLong + `ms")`,
	"context.price":    `decimal("0.0") | decimal("-0.5") | decimal("1.25")`,
	"context.ip":       `ip("10.0.0.1") | ip("127.0.0.1") | ip("::1")`,
	"Doc:d.owner":      `Member::"a" | Member::"b"`,
	"Doc:d.readers":    `[] | [Member::"a"] | [Member::"b"] | [Member::"a", Member::"b"]`,
	"Member:a.flag":    `false | true`,
	"Member:b.flag":    `false | true`,
	"Member:a.level":   `0 | 1 | ` + maxLong,
	"Member:b.level":   `0 | 1 | -1`,
	"Member:a.nick":    ` | "x" | "y"`,
	"Member:b.nick":    ` | "x"`,
	"Member:a.labels":  `[] | ["x"] | ["x", "y"]`,
	"Member:b.labels":  `[] | ["x"] | ["z"]`,
	"Member:a.boss":    ` | Member::"a" | Member::"b"`,
	"Member:b.boss":    ` | Member::"a"`,
	"Member:a.#tags":   `{} | {x: 1} | {x: 0, y: 1}`,
	"Member:a.#in":     `[] | [Group::"g"] | [Group::"h"] | [Group::"s"]`,
	"Member:b.#in":     `[] | [Group::"g"]`,
	"Group:g.#in":      `[] | [Group::"h"] | [Group::"s"] | [Org::"o"]`,
	"Group:h.#in":      `[] | [Org::"o"]`,
	"Member:z.#exists": `false | true`,
}

type dials map[string][]types.Value

func newDials() dials {
	d := dials{}
	for name, settings := range dialSettings {
		for setting := range strings.SplitSeq(settings, "|") {
			var value types.Value
			if strings.TrimSpace(setting) != "" {
				var err error
				value, err = eval.Eval(parse("permit (principal, action, resource) when {" + setting + "};").Conditions[0].Body, eval.Env{})
				Expect(err).NotTo(HaveOccurred())
			}
			d[name] = append(d[name], value)
		}
	}
	return d
}

func parse(text string) *ast.Policy {
	var policy cedar.Policy
	Expect(policy.UnmarshalCedar([]byte(text))).To(Succeed(), text)
	return (*ast.Policy)(policy.AST())
}

// requests yields a request, without an action, for each setting of the turned dials.
func (d dials) requests(turned []string, listed types.EntityMap) iter.Seq[engine.Request] {
	return func(yield func(engine.Request) bool) {
		facts := map[string]types.RecordMap{"Group:s": {}, "Member:s": {}, "Org:o": {}}
		set := func(dial string, value types.Value) (owner string) {
			owner, name, _ := strings.Cut(dial, ".")
			if facts[owner] == nil {
				facts[owner] = types.RecordMap{}
			}
			if facts[owner][types.String(name)] = value; value == nil {
				delete(facts[owner], types.String(name))
			}
			return owner
		}
		request := engine.Request{Principal: types.NewEntityUID("Member", "a"), Resource: types.NewEntityUID("Doc", "d"), Entities: types.EntityMap{}}
		for dial, values := range d {
			set(dial, values[0])
		}
		for owner := range facts {
			update(&request, owner, facts[owner], listed)
		}
		var turn func(rest []string)
		turn = func(rest []string) {
			if len(rest) == 0 {
				yield(request)
				return
			}
			for _, value := range d[rest[0]] {
				owner := set(rest[0], value)
				update(&request, owner, facts[owner], listed)
				turn(rest[1:])
			}
		}
		turn(turned)
	}
}

func update(request *engine.Request, owner string, facts types.RecordMap, listed types.EntityMap) {
	kind, id, isEntity := strings.Cut(owner, ":")
	if !isEntity {
		request.Context = types.NewRecord(facts)
		return
	}
	entity := types.Entity{UID: types.NewEntityUID(types.EntityType(kind), types.String(id))}
	delete(request.Entities, entity.UID)
	if _, isListed := listed[entity.UID]; isListed || facts["#exists"] == types.False {
		return
	}
	attributes := types.RecordMap{}
	if kind == "Member" {
		attributes = types.RecordMap{"flag": types.True, "level": types.Long(0), "labels": types.NewSet()}
	}
	maps.Copy(attributes, facts)
	maps.DeleteFunc(attributes, func(name types.String, _ types.Value) bool { return name[0] == '#' })
	var parents []types.EntityUID
	in, _ := facts["#in"].(types.Set)
	for parent := range in.All() {
		parents = append(parents, parent.(types.EntityUID))
	}
	entity.Attributes, entity.Parents = types.NewRecord(attributes), types.NewEntityUIDSet(parents...)
	entity.Tags, _ = facts["#tags"].(types.Record)
	request.Entities[entity.UID] = entity
}
