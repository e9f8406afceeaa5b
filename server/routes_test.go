package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/local/localtest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Routes")
}

var _ = Describe("Routes", Ordered, func() {
	var st *backend.Store
	BeforeAll(func() {
		config := settings.Default()
		config.Database.URL, config.SecretKey = localtest.Start(GinkgoTB()).NewDatabase(GinkgoTB()), "a secret key that only the tests use"
		var err error
		st, err = backend.Open(context.Background(), backend.Options{Settings: config})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(st.Close)
	})
	route := func(action string) []*schemas.Operation {
		return []*schemas.Operation{{ID: "op", Method: http.MethodGet, Path: "/op", Action: action, Public: true, SuccessStatus: http.StatusOK}}
	}
	forgetful := func() api.Routes {
		return api.Routes{"op": api.Bare(func(context.Context, *api.Request) (string, error) { return "a secret", nil })}
	}

	It("keeps the server from starting if one lacks an action or a handler", func() {
		Expect(newServer(st, nil, route(""), forgetful())).Error().To(MatchError(ContainSubstring("no action")))
		Expect(newServer(st, nil, route("space.read"), nil)).Error().To(MatchError(ContainSubstring("no handler")))
		Expect(newServer(st, nil, nil, forgetful())).Error().To(MatchError(ContainSubstring("without an operation")))
	})

	DescribeTable("lets no handler answer with success without a decision", func(instead func(*api.Request)) {
		handler := api.Bare(func(_ context.Context, r *api.Request) (string, error) {
			instead(r)
			return "a secret", nil
		})
		s, err := newServer(st, nil, route("instance.discovery.read"), api.Routes{"op": handler})
		Expect(err).NotTo(HaveOccurred())
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/op", nil))
		Expect(answer.Code).To(Equal(http.StatusInternalServerError))
		Expect(answer.Body.String()).NotTo(ContainSubstring("a secret"))
	},
		Entry("if it asks nothing", func(*api.Request) {}),
		Entry("if it only filters", func(r *api.Request) { r.Allows(directory.Question{}) }),
		Entry("if it ignores a denial", func(r *api.Request) { _ = r.Authorize(directory.Question{Action: "audit.read"}) }),
	)
})
