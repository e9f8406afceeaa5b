package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "client")
}

type received struct {
	*http.Request

	body string
}

// serve returns a client of a server that always gives status, with the bodies in turn and then {}.
func serve(status int, bodies ...string) (*client.Client, <-chan received) {
	requests, answers := make(chan received, 10), make(chan string, len(bodies))
	for _, body := range bodies {
		answers <- body
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- received{r, string(body)}
		w.Header().Set("Retry-After", "7")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		answer := "{}"
		if len(answers) > 0 {
			answer = <-answers
		}
		_, _ = io.WriteString(w, answer)
	}))
	DeferCleanup(server.Close)
	return client.New(server.URL+"/", "secret"), requests
}

var _ = Describe("Client", func() {
	id := schemas.NewID()

	It("has a method for each operation that calls its path", func(ctx context.Context) {
		c, requests := serve(200)
		for _, op := range schemas.Operations() {
			method := reflect.ValueOf(c).MethodByName(strings.ToUpper(op.ID[:1]) + op.ID[1:])
			Expect(method.IsValid()).To(BeTrue(), op.ID)
			args := []reflect.Value{reflect.ValueOf(ctx)}
			for i := 1; i < method.Type().NumIn()-1; i++ {
				args = append(args, reflect.Zero(method.Type().In(i)))
			}
			results := method.Call(args)
			Expect(results[len(results)-1].Interface()).To(BeNil(), op.ID)
			got := <-requests
			Expect(schemas.OperationFor(got.Method, got.URL.Path)).To(BeIdenticalTo(op))
		}
	})

	It("sends the body, the token and the options, and reads the answer", func(ctx context.Context) {
		c, requests := serve(200, `{"name":"Help","version":4,"added_later":true}`)
		Expect(c.UpdateSpace(ctx, id, schemas.SpaceUpdate{Name: new("Help")}, client.IfMatch(3), client.IdempotencyKey("k"),
			client.ActingFor("t"), client.Query("a", "b&c=d"))).To(Equal(schemas.Space{Name: "Help", Version: 4}))
		got := <-requests
		Expect(got.body).To(Equal(`{"name":"Help"}`))
		Expect(got.URL.String()).To(Equal("/api/v1/spaces/" + id.String() + "?a=b%26c%3Dd"))
		for name, value := range map[string]string{
			"Authorization": "Bearer secret", "Content-Type": "application/json", "If-Match": `"3"`, "Idempotency-Key": "k", "Invocation-Token": "t",
		} {
			Expect(got.Header.Get(name)).To(Equal(value))
		}
	})

	It("changes the token only for the copy", func(ctx context.Context) {
		c, requests := serve(204)
		user := schemas.NewID()
		Expect(c.As("").RemoveGroupMember(ctx, id, user)).To(Succeed())
		got := <-requests
		Expect(got.URL.Path).To(Equal("/api/v1/groups/" + id.String() + "/members/" + user.String()))
		Expect(got.Header).NotTo(HaveKey("Authorization"))
		Expect(c.Logout(ctx)).To(Succeed())
		Expect((<-requests).Header.Get("Authorization")).To(Equal("Bearer secret"))
	})

	DescribeTable("returns a refusal as a problem",
		func(ctx context.Context, status int, body string, code schemas.ProblemCode) {
			c, requests := serve(status, body)
			var header http.Header
			_, err := c.Login(ctx, schemas.LoginRequest{}, client.ReadHeader(&header))
			var problem *schemas.Problem
			Expect(errors.As(err, &problem)).To(BeTrue())
			Expect(problem).To(And(HaveField("Status", status), HaveField("Code", code)))
			Expect(header.Get("Retry-After")).To(Equal("7"))
			Expect(requests).To(HaveLen(1))
		},
		Entry("from the server", 429, `{"status":429,"code":"rate_limited"}`, schemas.CodeRateLimited),
		Entry("from a proxy", 502, `<html>`, schemas.ProblemCode("")),
		Entry("a redirect, which it does not follow", 307, ``, schemas.ProblemCode("")),
	)

	It("fails on a success that is not JSON", func(ctx context.Context) {
		c, _ := serve(200, "<html>")
		Expect(c.GetMe(ctx)).Error().To(MatchError(ContainSubstring("GET /api/v1/me")))
	})

	Describe("All", func() {
		const first = `{"items":[{"name":"a"},{"name":"b"}],"next_cursor":"2"}`

		It("follows the cursor through empty pages, and keeps the options", func(ctx context.Context) {
			c, requests := serve(200, first, `{"items":[],"next_cursor":"3"}`, `{"items":[{"name":"c"}]}`)
			var names []string
			for channel, err := range client.AllIn(ctx, c.ListChannels, id, client.Query("limit", "2")) {
				Expect(err).NotTo(HaveOccurred())
				names = append(names, channel.Name)
			}
			Expect(names).To(HaveExactElements("a", "b", "c"))
			for _, query := range []string{"limit=2", "cursor=2&limit=2", "cursor=3&limit=2"} {
				Expect((<-requests).URL.RawQuery).To(Equal(query))
			}
		})

		It("fetches no page that is not asked for", func(ctx context.Context) {
			c, requests := serve(200, first)
			for _, err := range client.All(ctx, c.ListSpaces) {
				Expect(err).NotTo(HaveOccurred())
				break
			}
			Expect(requests).To(HaveLen(1))
		})

		It("ends with the error of a page", func(ctx context.Context) {
			c, _ := serve(200, first, "junk")
			var errs []error
			for _, err := range client.All(ctx, c.ListSpaces) {
				errs = append(errs, err)
			}
			Expect(errs).To(HaveExactElements(Succeed(), Succeed(), HaveOccurred()))
		})
	})
})
