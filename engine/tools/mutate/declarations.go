package mutate

import (
	"path"
	"strings"

	"example.com/assent/engine"
)

// declarations returns, by name, a mutant with only the position at which the folder declares each
// action. cedar-go's schemas have no positions.
func declarations(folder engine.Folder) map[string]Mutant {
	found := map[string]Mutant{}
	for file, text := range folder {
		if path.Ext(file) != ".cedarschema" {
			continue
		}
		var namespace, last string
		var inNamespaceName, inActionNames bool
		depth, top, line, column, counted := 0, 0, 1, 1, 0 // Declarations are at the depth top.
		for token := range engine.Lex(text) {
			switch word := token.Text; {
			case word == "{":
				if depth++; inNamespaceName {
					namespace, inNamespaceName, top = namespace+"::", false, depth
				}
			case word == "}":
				if depth--; depth < top {
					namespace, top = "", depth
				}
			case inNamespaceName:
				namespace += word
			case inActionNames && (last == "action" || last == ","):
				line, column = engine.Advance(line, column, text[counted:token.Offset])
				counted = token.Offset
				found[namespace+strings.Trim(word, `"`)] = Mutant{File: file, Line: line, Column: column}
			case word != ",":
				inNamespaceName, inActionNames = depth == 0 && word == "namespace", depth == top && word == "action"
			}
			last = token.Text
		}
	}
	return found
}
