package settings

import (
	"fmt"
	"strings"
)

// Reference returns a Markdown table of every setting: key, variable, default and meaning.
func Reference() string {
	var out strings.Builder
	out.WriteString("| Key | Variable | Default | Meaning |\n|---|---|---|---|\n")
	for _, f := range new(Settings).fields() {
		initial, meaning := "none", f.tag.Get("doc")
		if f.initial != "" {
			initial = "`" + f.initial + "`"
		}
		if most := f.tag.Get("max"); most != "" {
			meaning += " At most " + most + "."
		}
		if f.admits(0) {
			meaning += " May be 0."
		}
		fmt.Fprintf(&out, "| `%s` | `%s` | %s | %s |\n", f.key, variable(f.key), initial, meaning)
	}
	return out.String()
}
