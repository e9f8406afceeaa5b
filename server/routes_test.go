package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"example.com/assent/schemas"
	"example.com/assent/schemas/settings"
	"example.com/assent/store"
	"example.com/assent/store/local/localtest"
)

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Routes")
}

var _ = Describe("Routes", Ordered, func() {
	var st *store.Store
	var rdb *redis.Client
	BeforeAll(func() {
		config, servers := settings.Default(), localtest.Start(GinkgoTB())
		config.Database.URL, config.SecretKey = servers.NewDatabase(GinkgoTB()), "a secret key that only the tests use"
		var err error
		st, err = store.Open(context.Background(), store.Options{Settings: config})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(st.Close)
		rdb, err = NewRedis(servers.NewRedis(GinkgoTB()))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(rdb.Close)
	})
	route := func(action string) []*schemas.Operation {
		return []*schemas.Operation{{ID: "op", Method: http.MethodGet, Path: "/op", Action: action, Public: true, SuccessStatus: http.StatusOK}}
	}
	forgetful := func() map[string]handler {
		return map[string]handler{"op": bare(func(*call) (string, error) { return "a secret", nil })}
	}

	It("keeps the server from starting if one lacks an action or a handler", func() {
		Expect(newServer(st, rdb, route(""), forgetful())).Error().To(MatchError(ContainSubstring("no action")))
		Expect(newServer(st, rdb, route("space.read"), nil)).Error().To(MatchError(ContainSubstring("no handler")))
		Expect(newServer(st, rdb, nil, forgetful())).Error().To(MatchError(ContainSubstring("without an operation")))
	})

	It("lets no handler answer with success without a decision", func() {
		s, err := newServer(st, rdb, route("instance.discovery.read"), forgetful())
		Expect(err).NotTo(HaveOccurred())
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/op", nil))
		Expect(answer.Code).To(Equal(http.StatusInternalServerError))
		Expect(answer.Body.String()).NotTo(ContainSubstring("a secret"))
	})
})
