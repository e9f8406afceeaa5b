package calls_test

import (
	"context"
	"net/http"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func TestCalls(t *testing.T) { RunSuite(t, "Tool calls") }

const (
	small      = `{"order":"1042","amount":40}`
	medium     = `{"order":"1042","amount":300}`
	large      = `{"order":"1042","amount":900}`
	production = `{"environment":"production"}`
	staging    = `{"environment":"staging"}`
)

// Alex works with Pilot in General. Sam of Finance and Robin may approve there too.
var (
	ctx                           = context.Background()
	site                          *Site
	owner, alex, sam, robin, tool *Actor
	finance                       schemas.ID
)

func shop() engine.Folder { return Must(engine.ReadFolder(os.DirFS("../../../examples/shop"))) }

func shopWith(rules string) engine.Folder {
	folder := shop()
	folder["more.cedar"] = rules
	return folder
}

var _ = BeforeEach(func() {
	site = New()
	site.Apply(shop())
	owner, alex, sam, robin = site.As("owner"), site.As("alex"), site.As("sam"), site.As("robin")
	finance = Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Finance"})).ID
	Must(owner.AddGroupMember(ctx, finance, schemas.MembershipCreate{UserID: sam.ID}))
	for _, approver := range []*Actor{sam, robin} {
		site.Grant(approver.ID, site.ID("General"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
	}
	tool = site.CallToken(alex, "pilot", "General")
})

func refund(arguments string) schemas.CallDecision {
	GinkgoHelper()
	return tool.Call("shop/refund", arguments)
}

func deploy(arguments string) schemas.CallDecision {
	GinkgoHelper()
	return tool.Call("ci/deploy", arguments)
}

func show(call schemas.CallDecision) schemas.Call {
	GinkgoHelper()
	return Must(owner.GetCall(ctx, call.ID))
}

func be(state schemas.CallState, reason ...string) types.GomegaMatcher {
	if reason == nil {
		return HaveField("State", state)
	}
	return And(HaveField("State", state), HaveField("Reason", reason[0]))
}

func beTooLate() types.GomegaMatcher {
	return BeProblem(http.StatusConflict, schemas.CodeInvalidStateTransition)
}

func beHidden() types.GomegaMatcher { return BeProblem(http.StatusNotFound, schemas.CodeNotFound) }

var because = schemas.ReasonBody{Reason: "For a test"}
