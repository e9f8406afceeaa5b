// Package tooltest is an MCP server for tests, built on the official SDK. It keeps its own record of
// what it was asked to do, and runs over HTTP or as a copy of the test's binary.
package tooltest

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Pinned is the file that pins the server's tools. Both take the same arguments, and only look is read-only.
const Pinned = `{"tools": [
	{"name": "act", "inputSchema": ` + schema + `},
	{"name": "look", "annotations": {"idempotentHint": false, "readOnlyHint": true}, "inputSchema": ` + schema + `}
]}`

const schema = `{"type": "object", "properties": {
	"text": {"type": "string"}, "region": {"type": "string", "x-mcp-header": "Region"}, "number": {"type": "integer"},
	"repeat": {"type": "integer"}, "steps": {"type": "integer"}, "sleep_ms": {"type": "integer"},
	"then": {"enum": ["fail", "hang", "exit", "sample", "environ"]}
}}`

// Arguments say what a call does: it reports Steps of progress, sleeps, and answers with Text, repeated.
type Arguments struct {
	Text    string `json:"text,omitzero"`
	Region  string `json:"region,omitzero"`
	Number  int64  `json:"number,omitzero"`
	Repeat  int    `json:"repeat,omitzero"`
	Steps   int    `json:"steps,omitzero"`
	SleepMS int    `json:"sleep_ms,omitzero"`
	Then    string `json:"then,omitzero"`
}

// Entry is a line of the record: a call as it came, or its cancellation.
type Entry struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	Cancelled bool           `json:"cancelled,omitzero"`
	Process   int            `json:"process"`
	Session   string         `json:"session,omitzero"`
	Header    http.Header    `json:"header,omitzero"`
}

// Record is the path of a server's record, which all its processes append to.
type Record string

// Entries reads the record.
func (r Record) Entries() (entries []Entry) {
	data, _ := os.ReadFile(string(r)) // there is none before the first call
	for line := range bytes.Lines(data) {
		var entry Entry
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (r Record) add(entry Entry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(string(r), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(append(line, '\n'))
	return err
}

// Server returns the server. Without versions it speaks all that the SDK does.
func (r Record) Server(versions ...string) *mcp.Server {
	var list struct {
		Tools []*mcp.Tool `json:"tools"`
	}
	if err := json.Unmarshal([]byte(Pinned), &list); err != nil {
		panic(err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tooltest", Version: "1"}, &mcp.ServerOptions{PageSize: 1, SupportedProtocolVersions: versions})
	for _, tool := range list.Tools {
		server.AddTool(tool, r.call)
	}
	return server
}

func (r Record) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	entry := Entry{Tool: request.Params.Name, Arguments: jsontext.Value(request.Params.Arguments), Process: os.Getpid(), Session: request.Session.ID()}
	if request.Extra != nil {
		entry.Header = request.Extra.Header
	}
	var in Arguments
	if err := json.Unmarshal(request.Params.Arguments, &in); err != nil {
		return nil, err
	}
	if err := r.add(entry); err != nil {
		return nil, err
	}
	for step := range in.Steps {
		progress := &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: float64(step), Total: float64(in.Steps), Message: "working"}
		if err := request.Session.NotifyProgress(ctx, progress); err != nil {
			return nil, err
		}
	}
	time.Sleep(time.Duration(in.SleepMS) * time.Millisecond)
	switch in.Then {
	case "hang":
		<-ctx.Done()
		entry.Cancelled = true
		return &mcp.CallToolResult{}, r.add(entry)
	case "exit":
		os.Exit(3)
	case "sample":
		in.Text = fmt.Sprint(request.Session.Ping(ctx, nil), ", ")
		_, err := request.Session.ListRoots(ctx, nil) //nolint:staticcheck // Servers still ask for roots.
		in.Text += fmt.Sprint(err)
	case "environ":
		in.Text = strings.Join(os.Environ(), "\n")
	}
	return &mcp.CallToolResult{IsError: in.Then == "fail", Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat(in.Text, max(in.Repeat, 1))}}}, nil
}

const recordVariable, versionsVariable = "TOOLTEST_RECORD", "TOOLTEST_VERSIONS"

// Program returns the entry of a servers file that runs the server over stdio. The test must call [Main].
func (r Record) Program(versions ...string) map[string]any {
	return map[string]any{"command": os.Args[0], "env": map[string]string{recordVariable: string(r), versionsVariable: strings.Join(versions, " ")}}
}

// Main is the server, and does not return, in a process that was started as [Record.Program] says.
func Main() {
	record := Record(os.Getenv(recordVariable))
	if record == "" {
		return
	}
	fmt.Println("A greeting, such as servers do print.")
	if err := record.Server(strings.Fields(os.Getenv(versionsVariable))...).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// WriteServers writes a servers file.
func WriteServers(path string, servers map[string]map[string]any) error {
	data, err := json.Marshal(map[string]any{"mcpServers": servers})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// Bearer is a client's transport that sends this token.
type Bearer string

// RoundTrip adds the header.
func (b Bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}
