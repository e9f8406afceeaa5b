package decisions_test

import (
	"context"
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var ctx = context.Background()

func TestDecisions(t *testing.T) { RunSuite(t, "Decision API") }

var (
	instance = schemas.Entity{Type: "instance", ID: "instance"}
	because  = schemas.ReasonBody{Reason: "For a test"}
)

func entity(kind string, id schemas.ID) schemas.Entity {
	return schemas.Entity{Type: kind, ID: id.String()}
}

func user(id schemas.ID) schemas.Entity    { return entity("user", id) }
func channel(id schemas.ID) schemas.Entity { return entity("channel", id) }

// question takes the action's properties as JSON, if it has any.
func question(subject schemas.Entity, action string, resource schemas.Entity, properties ...string) schemas.EvaluationRequest {
	q := schemas.EvaluationRequest{Subject: subject, Action: schemas.Action{Name: action}, Resource: resource}
	for _, text := range properties {
		q.Action.Properties = []byte(text)
	}
	return q
}

const allowed = "allowed"

// verdict returns "allowed", or the reason of the denial.
func verdict(caller *Actor, q schemas.EvaluationRequest) string {
	GinkgoHelper()
	answer := Must(caller.Evaluate(ctx, q))
	if answer.Decision {
		return allowed
	}
	return answer.Context.Reason
}

// post returns the body of an answer with status 200.
func post(caller *Actor, path string, body any) string {
	GinkgoHelper()
	answer := caller.Do(http.MethodPost, path, body)
	Expect(answer.Status).To(Equal(http.StatusOK), string(answer.Body))
	return string(answer.Body)
}

func newApp(site *Site, handle string, scopes ...schemas.AppScope) *Actor {
	GinkgoHelper()
	return site.SignIn(Must(site.As("owner").CreateApp(ctx, schemas.AppCreate{Handle: handle, DisplayName: "An app", Scopes: scopes})).ID)
}

// gateway returns an app that may ask about anyone.
func gateway(site *Site) *Actor {
	GinkgoHelper()
	return newApp(site, "gateway", schemas.ScopeAccessEvaluate)
}
