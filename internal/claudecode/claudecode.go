// Package claudecode knows Claude Code's own tools, and turns its PreToolUse events into calls.
package claudecode

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

const (
	// Server is the name under which the tools are pinned.
	Server = "claude-code"
	// ShellTool runs a shell command.
	ShellTool = Server + "/Bash"
	// ShellArgument is the argument that has the command.
	ShellArgument = "command"

	// Allow is the answer to an event that lets its tool run.
	Allow = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","permissionDecisionReason":"Allowed by Assent"}}`
	// BlockStatus is the one exit status of a hook that keeps a tool from running.
	BlockStatus = 2
)

// Preset defines the tools, as a file of a policy folder's tools does.
//
//go:embed tools.json
var Preset []byte

// ownTools are those of the preset, apart from "other".
var ownTools = []string{"Agent", "Bash", "Edit", "Glob", "Grep", "NotebookEdit", "Read", "WebFetch", "WebSearch", "Write"}

// ParseEvent returns the call that a PreToolUse event asks about.
func ParseEvent(text []byte) (call schemas.CallCreate, err error) {
	var event struct {
		Name  string         `json:"hook_event_name"`
		Tool  string         `json:"tool_name"`
		Input jsontext.Value `json:"tool_input"`
	}
	switch err := json.Unmarshal(text, &event); {
	case err != nil:
		return call, fmt.Errorf("standard input is not a hook's event: %w", err)
	case event.Name != "PreToolUse":
		return call, fmt.Errorf("the hook answers only PreToolUse, and hook_event_name is %.40q", event.Name)
	case event.Tool == "" || event.Input.Kind() != '{':
		return call, errors.New("the event needs a tool_name, and an object as its tool_input")
	}
	if tool, ok := pinnedName(event.Tool); ok {
		return schemas.CallCreate{Tool: tool, Arguments: event.Input}, nil
	}
	call.Tool = Server + "/other"
	call.Arguments, err = json.Marshal(struct {
		Tool  string         `json:"tool"`
		Input jsontext.Value `json:"input"`
	}{event.Tool, event.Input})
	return call, err
}

func pinnedName(name string) (_ string, ok bool) {
	if slices.Contains(ownTools, name) {
		return Server + "/" + name, true
	}
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, split := strings.Cut(rest, "__")
	// An MCP server that takes the preset's name must not get the rules of its tools.
	return server + "/" + tool, isMCP && split && server != Server && !strings.Contains(server, "/")
}
