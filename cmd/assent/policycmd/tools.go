package policycmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/server/gateway/wire"
)

// pinned says what became of a server's file.
type pinned struct {
	Server string `json:"server"`
	File   string `json:"file"`
	Tools  int    `json:"tools"`
	wire.ToolChanges
}

// pin writes a server's tools into the folder dir, in the order of their names. It does not load the
// folder, whose rules may be waiting for these very tools. If they cannot be pinned as they are, it
// writes them all the same, so that they can be edited, and returns [engine.Findings].
func pin(dir, server string, tools []jsontext.Value) (pinned, error) {
	name := path.Join(engine.ToolsDir, server+".json")
	result := pinned{Server: server, File: filepath.Join(dir, name), Tools: len(tools)}
	var list struct {
		Tools []jsontext.Value `json:"tools"`
	}
	before, err := os.ReadFile(result.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	_ = json.Unmarshal(before, &list) // what cannot be read pinned nothing
	result.ToolChanges = wire.CompareTools(list.Tools, tools)

	list.Tools = slices.SortedStableFunc(slices.Values(tools), func(a, b jsontext.Value) int { return strings.Compare(wire.ToolName(a), wire.ToolName(b)) })
	content, err := json.Marshal(list, jsontext.WithIndent("  "))
	if err != nil {
		return result, err
	}
	if err := os.MkdirAll(filepath.Dir(result.File), 0o755); err != nil {
		return result, err
	}
	if err := os.WriteFile(result.File, append(content, '\n'), 0o644); err != nil {
		return result, err
	}
	_, err = engine.Load(engine.Folder{engine.ManifestFile: "extends: builtin\n", name: string(content)})
	return result, Source(dir).locate(err)
}

func (p pinned) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", p.File, count(p.Tools, "tool"))
	list := func(what string, names []string) {
		for _, name := range names {
			fmt.Fprintf(&text, "  %s %s\n", what, printable(name))
		}
	}
	list("added", p.Added)
	list("changed", p.Changed)
	list("removed", p.Removed)
	return text.String()
}

// printable keeps a server's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, text)
}
