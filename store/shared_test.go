package store

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The rest of the package is tested through the API, in internal/apitest.
func TestStore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Store")
}

var _ = Describe("Shared work that rests for an hour", func() {
	var (
		work    *shared
		rounds  atomic.Int32
		stop    context.CancelFunc
		stopped chan struct{}
	)
	BeforeEach(func() {
		rounds.Store(0)
		work = newShared(func(context.Context) error { rounds.Add(1); return nil }, func(time.Duration) time.Duration { return time.Hour })
		var serving context.Context
		serving, stop = context.WithCancel(context.Background())
		DeferCleanup(stop)
		stopped = make(chan struct{})
		go func(work *shared, stopped chan struct{}) {
			defer close(stopped)
			work.serve(serving)
		}(work, stopped)
		<-work.ask().done
	})

	It("lets requests gather, until someone waits", func(ctx SpecContext) {
		first, second := work.ask(), work.ask()
		Consistently(first.done).ShouldNot(BeClosed())
		Expect(work.wait(ctx)).To(Succeed())
		Expect(second.done).To(BeClosed())
		Expect(rounds.Load()).To(BeEquivalentTo(2))
	}, SpecTimeout(time.Minute))

	It("stops without waiting it out, and then refuses", func(ctx SpecContext) {
		stop()
		Eventually(ctx, stopped).Should(BeClosed())
		Expect(work.wait(ctx)).To(MatchError(ErrUnavailable))
	}, SpecTimeout(time.Minute))
})
