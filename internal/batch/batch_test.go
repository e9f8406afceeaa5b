package batch

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestBatch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Batch")
}

var _ = Describe("A runner that pauses for an hour", func() {
	var (
		work    *Runner
		runs    atomic.Int32
		stop    context.CancelFunc
		stopped chan struct{}
	)
	BeforeEach(func() {
		runs.Store(0)
		work = New(func(context.Context) error { runs.Add(1); return nil }, func(time.Duration) time.Duration { return time.Hour })
		var serving context.Context
		serving, stop = context.WithCancel(context.Background())
		DeferCleanup(stop)
		stopped = make(chan struct{})
		go func(work *Runner, stopped chan struct{}) {
			defer close(stopped)
			work.Serve(serving)
		}(work, stopped)
		<-work.join().done
	})

	It("lets requests gather, until someone waits", func(ctx SpecContext) {
		first, second := work.join(), work.join()
		Consistently(first.done).ShouldNot(BeClosed())
		Expect(work.Wait(ctx)).To(Succeed())
		Expect(second.done).To(BeClosed())
		Expect(runs.Load()).To(BeEquivalentTo(2))
	}, SpecTimeout(time.Minute))

	It("stops without waiting it out, and then refuses", func(ctx SpecContext) {
		stop()
		Eventually(ctx, stopped).Should(BeClosed())
		Expect(work.Wait(ctx)).To(MatchError(ErrStopped))
	}, SpecTimeout(time.Minute))
})
