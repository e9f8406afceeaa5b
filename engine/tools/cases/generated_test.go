//go:build crosscheck

package cases_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

var mixed = flag.Int("folders", 200, "how many folders to mix from the spellings that the reference accepts")

const baseSchema = `
entity Org;
entity Team in [Org, Team];
entity User in [Team] {
  name: String, level: Long, "a b": Long, roles: Set<String>, boss?: User,
  address: {city: String, type?: String, id?: String, __entity?: {type: String, id: String}}, wrapped?: {__entity: {type: String, id: String}},
  ip: ipaddr, credit: decimal, since: datetime, grace: duration,
} tags Set<String>;
entity Colour enum ["red", "blue"];
entity Doc {owner: User, colour: Colour, state: String};
action all;
action view, edit in [all] appliesTo {principal: User, resource: Doc, context: {urgent?: Bool}};
`

var baseAttributes = []string{
	`"name": "a\nb"`, `"level": 2`, `"a b": 1`, `"roles": []`, `"address": {"city": "x"}`,
	`"ip": "192.0.2.1"`, `"credit": "1.5"`, `"since": "2030-01-07"`, `"grace": "90m"`,
}

// recipe has, for some of the sections of testdata/spellings.txt, the line to use.
type recipe map[string]string

func (r recipe) folder() engine.Folder {
	// What is not varied reads every fact, so that a misread one changes a decision.
	rules := `permit (principal in Org::"acme", action, resource) when { principal.level == 2 && principal.ip == ip("192.0.2.1") &&
		principal.credit == decimal("1.5") && principal.since == datetime("2030-01-07") && principal.grace == duration("90m") };
		forbid (principal, action == Action::"edit", resource) when { principal has boss && principal.boss == User::"sam" };`
	if r["condition"]+r["rule"]+r["template"] != "" {
		rules = ""
	}
	if r["condition"] != "" {
		rules += "permit (principal, action, resource) when { " + r["condition"] + " };\n"
	}
	folder := engine.Folder{"a.cedar": rules + r["template"] + "\n" + r["rule"], "a.cedarschema": baseSchema + r["declaration"]}
	if r["template"] != "" && r["link"] != "" {
		folder["links.json"] = `[{"template_id": "t", "link_id": "l", "args": ` + r["link"] + `}]`
	}
	if declaration := r["json declaration"]; declaration != "" {
		var parsed schema.Schema
		Expect(parsed.UnmarshalCedar([]byte(baseSchema))).To(Succeed())
		text, err := parsed.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		folder["a.cedarschema.json"] = `{"N": {` + declaration + "}, " + string(text[1:])
		delete(folder, "a.cedarschema")
	}

	usual, own := "{"+strings.Join(baseAttributes, ", ")+"}", baseAttributes
	if name, _, varied := strings.Cut(r["attribute"], ":"); varied {
		own = append(slices.DeleteFunc(slices.Clone(own), func(a string) bool { return strings.HasPrefix(a, name) }), r["attribute"])
	}
	entities := []string{
		`{"uid": {"type": "User", "id": "alex"}, "attrs": {` + strings.Join(own, ", ") + `}, "parents": [{"type": "Team", "id": "red"}], "tags": {"a": ["x"]}}`,
		`{"uid": {"type": "User", "id": "sam"}, "attrs": ` + strings.Replace(usual, `"level": 2`, `"level": 1, "boss": {"type": "User", "id": "alex"}`, 1) + `, "parents": []}`,
		`{"uid": {"type": "Team", "id": "red"}, "attrs": {}, "parents": [{"type": "Org", "id": "acme"}]}`,
		`{"uid": {"type": "Doc", "id": "d"}, "attrs": {"owner": {"type": "User", "id": "sam"}, "colour": {"type": "Colour", "id": "red"}, "state": "open"}, "parents": []}`,
	}
	if r["entity"] != "" {
		entities = append(entities, strings.Replace(r["entity"], "ATTRS", usual, 1))
	}
	folder["entities.json"] = "[" + strings.Join(entities, ",\n") + "]"
	return folder
}

var character = regexp.MustCompile(`<U\+[0-9A-F]+>`)

// spellings returns a recipe for each line, and for each template with each link.
func spellings() (all []recipe) {
	data, err := os.ReadFile("testdata/spellings.txt")
	Expect(err).NotTo(HaveOccurred())
	for _, section := range strings.Split(string(data), "\n\n")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		name, before := strings.Trim(lines[0], "[]"), all
		for _, line := range lines[1:] {
			line = character.ReplaceAllStringFunc(strings.ReplaceAll(line, "<LF>", "\n"), func(code string) string {
				n, _ := strconv.ParseInt(code[3:len(code)-1], 16, 32)
				return string(rune(n))
			})
			all = append(all, recipe{name: line})
			for _, r := range before {
				if name == "link" && r["template"] != "" {
					all = append(all, recipe{name: line, "template": r["template"]})
				}
			}
		}
	}
	return all
}

// disagreements returns where the engine differs from the reference, and the recipes that the latter accepts.
func disagreements(recipes []recipe) (found []string, accepted []recipe) {
	var requests []types.Request
	for _, who := range []types.String{"alex", "sam", "kim"} {
		for _, action := range []types.String{"view", "edit"} {
			requests = append(requests, types.Request{
				Principal: types.NewEntityUID("User", who), Action: types.NewEntityUID("Action", action), Resource: types.NewEntityUID("Doc", "d"),
			})
		}
	}
	type project struct {
		Files    engine.Folder   `json:"files"`
		Requests []types.Request `json:"requests"`
	}
	var projects []project
	for _, r := range recipes {
		projects = append(projects, project{r.folder(), requests})
	}
	input, err := json.Marshal(projects)
	Expect(err).NotTo(HaveOccurred())
	node := exec.Command("node", "testdata/reference.cjs")
	node.Stdin, node.Stderr = bytes.NewReader(input), GinkgoWriter
	output, err := node.Output()
	Expect(err).NotTo(HaveOccurred())
	var answers []struct {
		Refusal   string   `json:"refusal"`
		Decisions []string `json:"decisions"`
		JSON      string   `json:"json"`
	}
	Expect(json.Unmarshal(output, &answers)).To(Succeed())

	compare := func(name string, folder engine.Folder, theirs []string) {
		rules, err := engine.Load(folder)
		if err != nil {
			found = append(found, fmt.Sprintf("%s is refused: %s", name, err.(engine.Findings)[0].Message)) //nolint:errorlint // Load does not wrap them.
			return
		}
		var ours []string
		for _, r := range requests {
			d := rules.Evaluate(engine.Request{Principal: r.Principal, Action: r.Action, Resource: r.Resource})
			ours = append(ours, map[[2]bool]string{{true, false}: "allow", {false, false}: "deny", {false, true}: "error"}[[2]bool{d.Allowed, d.Err != nil}])
		}
		if !slices.Equal(ours, theirs) {
			found = append(found, fmt.Sprintf("%s: the reference says %v, the engine %v", name, theirs, ours))
		}
	}
	for i, theirs := range answers {
		folder, name := projects[i].Files, fmt.Sprintf("%q", recipes[i])
		if theirs.Refusal != "" {
			GinkgoWriter.Printf("not Cedar: %s: %s\n", name, theirs.Refusal)
			continue
		}
		accepted = append(accepted, recipes[i])
		compare(name, folder, theirs.Decisions)
		if theirs.JSON != "" {
			delete(folder, "a.cedar")
			delete(folder, "links.json")
			folder["a.cedar.json"] = theirs.JSON
			compare(name+" in JSON", folder, theirs.Decisions)
		}
	}
	return found, accepted
}

var _ = It("loads whatever Cedar's reference implementation accepts, and decides alike", Label("crosscheck"), func() {
	all := spellings()
	found, valid := disagreements(all)
	Expect(len(valid)).To(BeNumerically(">", len(all)/2))
	Expect(len(found)).To(BeZero(), strings.Join(found, "\n")) //nolint:ginkgolinter // Gomega would cut the list short.

	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	mixes := make([]recipe, *mixed)
	for i := range mixes {
		mixes[i] = recipe{}
		for range 6 {
			maps.Copy(mixes[i], valid[random.IntN(len(valid))])
		}
	}
	found, validMixes := disagreements(mixes)
	Expect(len(found)).To(BeZero(), strings.Join(found, "\n")) //nolint:ginkgolinter // As above.
	AddReportEntry("folders compared", len(valid)+len(validMixes))
})
