package policycmd

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

//go:embed starter
var starter embed.FS

const editorSchemaFile = "tests/cases.schema.json"

func initCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "init DIR",
		Short: "Create a folder that extends the built-in rules, with one rule and its cases",
		Args:  cobra.ExactArgs(1),
	}, func(_ *cobra.Command, out *Output, args []string) error {
		files, err := fs.Sub(starter, "starter")
		if err != nil {
			return err
		}
		folder, err := engine.ReadFolder(files)
		if err != nil {
			return err
		}
		schema, err := cases.JSONSchema(engine.Builtin())
		if err != nil {
			return err
		}
		folder[editorSchemaFile] = string(schema)
		return create(out, args[0], folder)
	})
}

func exportCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "export SOURCE DIR",
		Short: "Write a standalone copy of the built-in rules, or of an overlay merged with them",
		Args:  cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, out *Output, args []string) error {
		rules, err := Source(args[0]).Load(cmd.Context())
		if err != nil {
			return err
		}
		return create(out, args[1], standAlone(rules))
	})
}

// standAlone merges an overlay with the built-in folder. Of the built-in tests it keeps the world,
// since an overlay runs only its own cases.
func standAlone(rules *engine.Rules) engine.Folder {
	if !rules.Manifest().Overlay {
		return rules.Folder()
	}
	base := engine.Builtin()
	folder := maps.Clone(base.Folder())
	commentOut(folder, base.All(), rules.Manifest().Disabled, "Disabled")
	commentOut(folder, base.Properties(), rules.Manifest().Waived, "Waived")
	for _, file := range folder.Tests() {
		if cases.IsWorld(file) {
			folder["tests/00-builtin."+path.Base(file)] = folder[file]
		}
		delete(folder, file)
	}
	for file, text := range rules.Folder() {
		if dir, name := path.Split(file); strings.HasPrefix(path.Ext(strings.TrimSuffix(name, ".json")), ".cedar") && dir != engine.ToolsDir+"/" {
			// The built-in rules start with digits, so this keeps the reading order.
			file = dir + "site-" + name
		}
		folder[file] = text
	}
	delete(folder, engine.ManifestFile)
	if text := rules.Folder().ManifestAlone(); text != "" {
		folder[engine.ManifestFile] = text
	}
	return folder
}

// commentOut puts a comment in the place of each rule that a waiver names.
func commentOut(folder engine.Folder, rules []engine.Rule, waivers []engine.Waiver, verb string) {
	for _, rule := range rules {
		if i := slices.IndexFunc(waivers, func(w engine.Waiver) bool { return w.ID == rule.ID }); i >= 0 {
			comment := fmt.Sprintf("// %s %s: %q", verb, rule.ID, waivers[i].Reason)
			folder[rule.File] = strings.Replace(folder[rule.File], rule.Text, comment, 1)
		}
	}
}

// create writes nothing unless all of it can be new. Other rules in dir would become part of the folder.
func create(out *Output, dir string, folder engine.Folder) error {
	if present, err := engine.ReadFolder(os.DirFS(dir)); len(present) > 0 || errors.As(err, new(engine.Findings)) {
		return fmt.Errorf("%s already holds policy files; choose a new folder", dir)
	}
	files := fstest.MapFS{}
	var report struct {
		Files []string `json:"files"`
	}
	for _, file := range slices.Sorted(maps.Keys(folder)) {
		target := filepath.Join(dir, file)
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s already exists; choose a new folder", target)
		}
		files[file], report.Files = &fstest.MapFile{Data: []byte(folder[file])}, append(report.Files, target)
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return out.Print(report, fmt.Sprintf("Wrote\n%s\n", indent(strings.Join(report.Files, "\n"))))
}
