package bounds_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/local/wiretap"
	"example.com/assent/internal/settings"
)

var ctx = context.Background()

func TestBounds(t *testing.T) {
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSuite(t, "Bounds")
}

// wire notes the round trips between an instance and its PostgreSQL.
type wire struct {
	mu    sync.Mutex
	trips []string
}

func (w *wire) tap(s *settings.Settings) {
	tap := Must(wiretap.Start(s.Database.URL, func() func(wiretap.Trip) {
		return func(trip wiretap.Trip) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.trips = append(w.trips, strings.Join(trip.Statements, ";"))
		}
	}))
	DeferCleanup(tap.Close)
	s.Database.URL = tap.URL
}

// count returns how many trips have ended with text.
func (w *wire) count(text string) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, trip := range w.trips {
		if strings.HasSuffix(trip, text) {
			n++
		}
	}
	return n
}

// start runs step n times at once, and returns the function that waits for them.
func start(n int, step func()) (wait func()) {
	var running sync.WaitGroup
	for range n {
		running.Go(func() {
			defer GinkgoRecover()
			step()
		})
	}
	return running.Wait
}

func openShop(site *Site) { site.Apply(Must(engine.ReadFolder(os.DirFS("../../../examples/shop")))) }
