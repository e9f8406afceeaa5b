package api

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name: "assent_request_duration_seconds", Help: "Time to answer a request, with the wait of a long poll.",
	Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
}, []string{"operation", "status"})

var statusClasses = [...]string{1: "1xx", 2: "2xx", 3: "3xx", 4: "4xx", 5: "5xx"}

// measure costs nothing on a node whose metrics nobody can read.
func (r *Request) measure(status int) {
	if r.Settings.Ops.Listen != "" {
		requestSeconds.WithLabelValues(r.Op.ID, statusClasses[status/100]).Observe(time.Since(r.began).Seconds())
	}
}
