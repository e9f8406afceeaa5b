//go:build soak

package chaos_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/apitest"
)

var soakFor = flag.Duration("soak", 10*time.Minute, "how long the soak lasts")

// gauge is something that must stay flat: it may rise by a tenth, and by slack for its jitter.
type gauge struct {
	name, metric string
	unit, slack  float64
}

var gauges = []gauge{
	{"heap goal, MiB", "go_memstats_next_gc_bytes", 1 << 20, 1},
	{"resident, MiB", "process_resident_memory_bytes", 1 << 20, 4},
	{"goroutines", "go_goroutines", 1, 5},
	{"open files and sockets", "process_open_fds", 1, 5},
	{"database connections", "assent_database_connections", 1, 3},
}

// scrape returns a node's metrics, each summed over its labels.
func scrape(n *node) map[string]float64 {
	answer, err := http.Get(n.metrics)
	Expect(err).NotTo(HaveOccurred())
	defer answer.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(apitest.Must(io.ReadAll(answer.Body)))) {
		if fields := strings.Fields(line); fields[0] != "#" {
			name, _, _ := strings.Cut(fields[0], "{")
			values[name] += apitest.Must(strconv.ParseFloat(fields[len(fields)-1], 64))
		}
	}
	return values
}

func (g gauge) median(scrapes []map[string]float64) float64 {
	var values []float64
	for _, metrics := range scrapes {
		Expect(metrics).To(HaveKey(g.metric))
		values = append(values, metrics[g.metric]/g.unit)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

var _ = Describe("An instance under steady load", Label("soak"), func() {
	It("keeps its memory, goroutines and connections flat", func() {
		const samples, fifth = 200, 40
		c := startCluster()
		l := startLoad(c, 12, 400*time.Millisecond)
		scrapes, tick := map[*node][]map[string]float64{}, time.Tick(*soakFor/samples)
		for range samples {
			<-tick
			for _, n := range c.nodes() {
				scrapes[n] = append(scrapes[n], scrape(n))
			}
		}
		l.finish()

		// The first fifth is for warming up.
		table, grown := "medians of the second and the last fifth\n", []string{}
		for _, g := range gauges {
			for _, n := range c.nodes() {
				early, late := g.median(scrapes[n][fifth:2*fifth]), g.median(scrapes[n][samples-fifth:])
				row := fmt.Sprintf("%-24s %-8s %6.1f %6.1f\n", g.name, n.name, early, late)
				if table += row; late > early*1.1+g.slack {
					grown = append(grown, row)
				}
			}
		}
		AddReportEntry("Gauges", table)
		verify(c, l)
		Expect(grown).To(BeEmpty())
	})
})
