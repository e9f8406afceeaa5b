package sweep_test

import (
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/tools/explain"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// kindsByPath gives the kind of resource that the first ID of a path names.
var kindsByPath = map[string]string{
	"users": "user", "owners": "user", "principals": "principal", "agents": "agent", "apps": "app", "groups": "group", "tokens": "token",
	"grants": "grant", "spaces": "space", "channels": "channel", "threads": "thread", "messages": "message", "components": "component",
	"interactions": "interaction", "runs": "run", "calls": "call", "remembered-approvals": "remembered_approval",
}

// resourceOf names what a request is about, as the audit would.
func (s *stage) resourceOf(op *schemas.Operation, r request) schemas.Entity {
	before, _, inPath := strings.Cut(op.Path, "/{")
	collection := before[strings.LastIndex(before, "/")+1:]
	switch {
	case collection == "notifiers" && inPath:
		return schemas.Entity{Type: "channel", ID: s.world["General"].String()}
	case inPath:
		Expect(kindsByPath).To(HaveKey(collection))
		return schemas.Entity{Type: kindsByPath[collection], ID: r.ids[0].String()}
	case len(r.ids) > 0:
		return schemas.Entity{Type: "channel", ID: r.ids[0].String()}
	}
	return schemas.Entity{Type: "instance", ID: "instance"}
}

var _ = It("explains every operation as it is then decided", func() {
	o := newOutside()
	DeferCleanup(o.Close)
	s := newStage(New(o.configure), o)
	// These ask nothing of the instance, and only leave out what the caller may not read.
	filtered := []string{"listAgents", "listGrants", "listSpaces", "listDMs", "listServedChannels"}
	var disagreements []string
	seen := map[bool]int{}
	for _, op := range schemas.Operations() {
		if op.Public || slices.Contains(filtered, op.ID) {
			continue
		}
		for handle, kind := range map[string]string{"owner": "user", "alex": "user", "sam": "user", "pilot": "agent"} {
			r, who := s.valid(op), s.as(s.world[handle])
			switch {
			case op.Action == "access.evaluate" && handle != "owner": // its body asks about someone else
				continue
			case op.ID == "stepUp" && kind == "user": // its code is that of the scenario's person
				who = r.by
				who.ID = Must(who.GetMe(ctx)).ID
			case op.ID == "createMessage": // the scenario's is a card, which only agents post
				r = r.with(schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: text})
			}
			explained := Parse[explain.Explanation](Must(s.owner.ExplainPolicy(ctx, schemas.EvaluationRequest{
				Subject: schemas.Entity{Type: kind, ID: who.ID.String()}, Action: schemas.Action{Name: op.Action}, Resource: s.resourceOf(op, r),
			}, client.Query("as_operation", "true")))).Decision
			r.by = who
			answer := r.send()
			refused := answer.Status >= http.StatusBadRequest
			if seen[refused]++; explained.Allowed == refused {
				disagreements = append(disagreements, op.ID+" by "+handle+": explained as "+explained.Reason+", answered "+string(answer.Body))
			}
		}
	}
	Expect(strings.Join(disagreements, "\n")).To(BeEmpty())
	Expect(seen).To(HaveEach(BeNumerically(">", 100)))
})
