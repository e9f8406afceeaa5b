package gateway

import (
	"context"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/server/gateway/wire"
)

const (
	// watchInterval is how soon newly pinned tools are compared with the server's last list.
	watchInterval = 2 * time.Second
	// retryInterval is how soon a server that gave no list is asked again, at the latest.
	retryInterval = 30 * time.Second
)

// watch tells operators, until ctx ends, when a server is down or its tools are not the pinned ones.
// Clients are shown only the pinned ones in any case.
func (g *gateway) watch(ctx context.Context, s *server) {
	var (
		live     []jsontext.Value
		due      time.Time
		compared *engine.Rules
		reported wire.ToolChanges
	)
	for ticks := time.Tick(min(watchInterval, g.settings.CheckInterval)); ; {
		if !time.Now().Before(due) {
			live, compared = g.liveTools(ctx, s), nil
			if due = time.Now().Add(g.settings.CheckInterval); live == nil {
				due = time.Now().Add(min(retryInterval, g.settings.CheckInterval))
			}
		}
		if view, err := g.Store.Directory.View(ctx); err == nil && live != nil && view.Rules != compared {
			changes := wire.CompareTools(pinnedTools(view.Rules, s.name), live)
			if changes.Len() > 0 && !reflect.DeepEqual(changes, reported) {
				g.Store.Log.WarnContext(ctx, "a server's tools differ from the pinned ones; assent policy tools pull shows how",
					"server", s.name, "added", changes.Added, "changed", changes.Changed, "removed", changes.Removed)
			}
			differingTools.WithLabelValues(s.name).Set(float64(changes.Len()))
			compared, reported = view.Rules, changes
		}
		sessions.WithLabelValues(s.name).Set(float64(s.pool.Len()))
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// liveTools returns nil if the server gives no list.
func (g *gateway) liveTools(ctx context.Context, s *server) []jsontext.Value {
	tools, err := s.pool.Tools(ctx)
	if err == nil {
		serverUp.WithLabelValues(s.name).Set(1)
	} else if ctx.Err() == nil {
		serverUp.WithLabelValues(s.name).Set(0)
		g.Store.Log.WarnContext(ctx, "a server does not list its tools; assent policy tools pull shows its own messages", "server", s.name, "error", err)
	}
	return tools
}

func pinnedTools(rules *engine.Rules, server string) (definitions []jsontext.Value) {
	for _, tool := range rules.Tools() {
		if tool.Server == server {
			definitions = append(definitions, tool.Definition)
		}
	}
	return definitions
}
