package quota

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var leftOut = promauto.NewCounter(prometheus.CounterOpts{
	Name: "assent_log_lines_left_out_total", Help: "Lines that were not logged because of log.max_repeats_per_minute.",
})

// Log returns a logger for lines that anyone can cause. It writes perMinute lines with one message,
// principal_id and status, so that a flood neither fills the disk nor hides other lines.
func Log(log *slog.Logger, perMinute int) *slog.Logger {
	return slog.New(limited{log.Handler(), New[line](perMinute, time.Minute)})
}

type line struct{ message, principal, status string }

type limited struct {
	slog.Handler
	lines *Quota[line]
}

func (l limited) Handle(ctx context.Context, record slog.Record) error {
	key := line{}
	record.Attrs(func(attr slog.Attr) bool {
		// Without attributes, a message is a library's formatted text, and no two are the same.
		key.message = record.Message
		switch attr.Key {
		case "principal_id":
			key.principal = attr.Value.String()
		case "status":
			key.status = attr.Value.String()
		}
		return true
	})
	if !l.lines.Take(key, 1, record.Time) {
		leftOut.Inc()
		return nil
	}
	return l.Handler.Handle(ctx, record)
}
