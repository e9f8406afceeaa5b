package gateway

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// How a request for a call can end, beside the outcomes succeeded and failed.
const (
	endDenied    = "denied"
	endWaiting   = "waiting"
	endCancelled = "cancelled"
	endNotSent   = "not_sent"
	endUnknown   = "unknown"
)

var (
	endedCalls = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "assent_gateway_calls_total", Help: "Requests to call a tool, by how they ended.",
	}, []string{"server", "result"})
	refusedRequests = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "assent_gateway_refusals_total", Help: "Requests that got a JSON-RPC error from the gateway, by HTTP status.",
	}, []string{"status"})
	heldCalls = promauto.NewGauge(prometheus.GaugeOpts{Name: "assent_gateway_held_calls", Help: "Calls that this node holds while they wait for approval."})

	sessions       = serverGauge("assent_gateway_sessions", "Processes or sessions that this node has of a server.")
	serverUp       = serverGauge("assent_gateway_server_up", "Whether a server listed its tools at the last check.")
	differingTools = serverGauge("assent_gateway_differing_tools", "Tools that a server has added, changed or removed since they were pinned.")
)

func serverGauge(name, help string) *prometheus.GaugeVec {
	return promauto.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"server"})
}

func (x *exchange) count(end string) { endedCalls.WithLabelValues(x.server.name, end).Inc() }
