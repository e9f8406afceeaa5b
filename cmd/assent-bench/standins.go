package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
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
	if os.Getenv(listenVariable) == "stdio" {
		return answerOverStdio()
	}
	handler := answerAtOnce
	if target := os.Getenv(forwardVariable); target != "" {
		handler = forwarder("http://" + target)
	}
	return (&http.Server{Addr: os.Getenv(listenVariable), Handler: http.HandlerFunc(handler), ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

// sourceText returns about so many bytes of a JSON string, with the escapes that a file of code has.
func sourceText(size int) string {
	const lines = `\tif err := größe.Check(\"orders\", items[i]); err != nil {\n\t\treturn nil, err // the caller adds the order's number\n\t}\n`
	return strings.Repeat(lines, size/len(lines))
}

func textResult(text string) string { return `{"content":[{"type":"text","text":"` + text + `"}]}` }

// The tools of server0 whose results are large.
const fileTool, archiveTool = 10, 20

// idleResults has the results of the stand-in, by the tool's name or else the method.
var idleResults = map[string]string{
	"initialize": `{"protocolVersion":"2025-11-25"}`, "tools/list": `{"tools":[]}`, "tools/call": textResult("done"),
	fmt.Sprint("tool", fileTool): textResult(sourceText(50_000)), fmt.Sprint("tool", archiveTool): textResult(sourceText(2_000_000)),
}

func idleResult(method, tool string) string { return cmp.Or(idleResults[tool], idleResults[method]) }

// idleRequest is what the stand-in reads of a request.
type idleRequest struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params struct {
		Name string `json:"name"`
	} `json:"params"`
}

func (r idleRequest) answer(w io.Writer, end string) {
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}%s`, []byte(r.ID), idleResult(r.Method, r.Params.Name), end)
}

func answerAtOnce(w http.ResponseWriter, r *http.Request) {
	var request idleRequest
	if json.UnmarshalRead(r.Body, &request) != nil || request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	request.answer(w, "")
}

func answerOverStdio() error {
	for input := jsontext.NewDecoder(os.Stdin); ; {
		var request idleRequest
		if err := json.UnmarshalDecode(input, &request); err != nil {
			return err
		}
		if request.ID != nil {
			request.answer(os.Stdout, "\n")
		}
	}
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
