package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The benchmark starts copies of itself as a tool server and as a forwarder.
const listenVariable, forwardVariable = "BENCH_LISTEN", "BENCH_FORWARD_TO"

// standIn starts a tool server that does no work or, given its address, a bare forwarder before it.
func (b *bench) standIn(ctx context.Context, forwardTo string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.start(ctx, "", func(address string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, self)
		cmd.Env = []string{listenVariable + "=" + address, forwardVariable + "=" + forwardTo}
		return cmd
	})
}

func serveStandIn() error {
	handler := answerAtOnce
	if target := os.Getenv(forwardVariable); target != "" {
		handler = forwarder("http://" + target)
	}
	return (&http.Server{Addr: os.Getenv(listenVariable), Handler: http.HandlerFunc(handler), ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

const idleResult = `{"content":[{"type":"text","text":"done"}]}`

var idleResults = map[string]string{"initialize": `{"protocolVersion":"2025-11-25"}`, "tools/list": `{"tools":[]}`, "tools/call": idleResult}

func answerAtOnce(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	if json.UnmarshalRead(r.Body, &request) != nil || request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, []byte(request.ID), idleResults[request.Method])
}

// forwarder looks at nothing, and authenticates nobody.
func forwarder(target string) func(http.ResponseWriter, *http.Request) {
	connections := &http.Transport{MaxIdleConnsPerHost: 256}
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, _ := http.NewRequestWithContext(r.Context(), r.Method, target, bytes.NewReader(body))
		request.Header = r.Header
		response, err := connections.RoundTrip(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		w.Header()["Content-Type"] = response.Header["Content-Type"]
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body)
	}
}
