package policycmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/internal/claudecode"
)

const shellDeclaration = "shell:\n  " + claudecode.ShellTool + ": " + claudecode.ShellArgument + "\n"

func addCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "add [DIR] claude-code",
		Short: "Write the definitions of an agent's own tools into DIR/tools",
		Args:  cobra.RangeArgs(1, 2),
	}, func(_ *cobra.Command, out *Output, args []string) error {
		dir, name := string(sourceOf(args[:len(args)-1])), args[len(args)-1]
		if name != claudecode.Server {
			return fmt.Errorf("there is no preset %q; the only one is %s", name, claudecode.Server)
		}
		var preset struct {
			Tools []jsontext.Value `json:"tools"`
		}
		if err := json.Unmarshal(claudecode.Preset, &preset); err != nil {
			return err
		}
		var report struct {
			pinned
			ShellDeclared bool `json:"shell_declared"`
		}
		var err error
		if report.ShellDeclared, err = declareShell(dir); err != nil {
			return err
		}
		if report.pinned, err = pin(dir, name, preset.Tools); err != nil {
			return err
		}
		text := report.String()
		if !report.ShellDeclared {
			text += fmt.Sprintf("For rules on context.shell, add this to %s:\n%s\n", filepath.Join(dir, engine.ManifestFile), indent(strings.TrimSpace(shellDeclaration)))
		}
		return out.Print(report, text)
	})
}

// ensureManifest has a folder without a manifest extend the built-in rules, unless its own schema shows that it stands alone.
func ensureManifest(dir string) error {
	file := filepath.Join(dir, engine.ManifestFile)
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if schema, _ := filepath.Glob(filepath.Join(dir, "*.cedarschema*")); len(schema) > 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte("extends: builtin\n"), 0o644)
}

// declareShell appends the declaration to the folder's manifest, unless that would take rewriting
// what its author wrote.
func declareShell(dir string) (declared bool, err error) {
	if err := ensureManifest(dir); err != nil {
		return false, err
	}
	file := filepath.Join(dir, engine.ManifestFile)
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if declaresShell(text) {
		return true, nil
	}
	addition := "\n" + shellDeclaration
	if strings.Contains(string(text), "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	if text = append(text, addition...); !utf8.Valid(text) || !declaresShell(text) {
		return false, nil
	}
	return true, os.WriteFile(file, text, 0o644)
}

func declaresShell(manifest []byte) bool {
	var keys struct{ Shell map[string]string }
	return yaml.Unmarshal(manifest, &keys) == nil && keys.Shell[claudecode.ShellTool] != ""
}
