package engine

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/yamldoc"
)

// The limits of a policy folder. Cedar's parsers have no depth limit, and Go cannot recover from a
// stack overflow, so these are checked before a file is parsed.
const (
	MaxFileBytes   = 4 << 20
	MaxFolderBytes = 32 << 20
	MaxFiles       = 2000
	MaxFolderLinks = 32      // symbolic links to folders
	MaxNesting     = 64      // of brackets, and of YAML blocks
	MaxOperators   = 2000    // in one rule, since a chain of them nests as brackets do
	MaxSchemaSize  = 500_000 // attributes and kinds of request, with common types written out
)

var (
	tooDeep = fmt.Sprintf("nested more than %d deep", MaxNesting)
	tooLong = fmt.Sprintf("more than %d operators in one rule; split it, or list the values in a set", MaxOperators)
)

func checkFolderSize(files, bytes int) Findings {
	if files > MaxFiles || bytes > MaxFolderBytes {
		return Findings{{Message: fmt.Sprintf("a policy folder holds at most %d files and %d MiB", MaxFiles, MaxFolderBytes>>20)}}
	}
	return nil
}

func (f Folder) checkFile(name string) Findings {
	text := f[name]
	for offset, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[offset:], "\uFFFD") {
			finding := f.findingAt(name, offset, "not UTF-8 text; save the file as UTF-8")
			finding.Source = ""
			return Findings{finding}
		}
	}
	switch kind := kindOf(name); kind {
	case misplacedFile:
		return Findings{{File: name, Message: "would not be read: *.cedar, *.cedarschema and policy.yaml belong at the top of the folder, and properties in properties/"}}
	case manifestFile, testFile:
		// Other faults are left to whoever reads the file.
		if root, err := yamldoc.Parse(text); err != nil && strings.Contains(err.Message, "exceeded max depth") {
			return Findings{f.Finding(name, err.Line, err.Column, tooDeep)}
		} else if at := deeperThan(root, MaxNesting); at != nil {
			return Findings{f.Finding(name, at.Line, at.Column, tooDeep)}
		}
	case ruleFile, propertyFile:
		if !isJSON(name) { // Rules in JSON nest with each operator, and are checked once they are translated.
			return f.checkNesting(name)
		}
	case schemaFile, entitiesFile, linksFile, toolsFile:
		return f.checkNesting(name)
	}
	return nil
}

func (f Folder) checkNesting(name string) Findings {
	if offset, problem := checkNesting(f[name], kindOf(name)); problem != "" {
		return Findings{f.findingAt(name, offset, problem)}
	}
	return nil
}

// checkNesting says where Cedar or JSON text passes a limit.
func checkNesting(text string, kind fileKind) (offset int, problem string) {
	operators, repeated := 0, 0
	operands := []int{0} // for each open bracket, the count of operators where the current operand began
	for t := range Lex(text) {
		top := len(operands) - 1
		switch {
		case t.Text == "(" || t.Text == "[" || t.Text == "{" || t.Text == "<" && kind == schemaFile:
			operands = append(operands, operators)
		case t.Text == ")" || t.Text == "]" || t.Text == "}" || t.Text == ">" && kind == schemaFile:
			operands = operands[:max(1, top)]
		}
		if len(operands)-1 > MaxNesting {
			return t.Offset, tooDeep
		}
		if kind != ruleFile && kind != propertyFile {
			continue
		}
		switch t.Text {
		case ";":
			operators, repeated, operands[0] = 0, 0, 0
		case "has": // The parser spells out "x has a.b" by repeating x for each dot.
			repeated = operators - operands[top] + 1
		case ".":
			if operators += 1 + repeated; repeated > 0 {
				repeated++
			}
		case "&&", "||", "if", "then", "else", "when", "unless":
			operators++
			operands[top], repeated = operators, 0
		case "+", "-", "*", "!", "[":
			operators++
		case ")", "]", "}", ",":
			repeated = 0
		}
		if operators > MaxOperators {
			return t.Offset, tooLong
		}
	}
	return 0, ""
}

// deeperThan returns the first node that lies within more than depth others, or nil.
func deeperThan(node *yaml.Node, depth int) *yaml.Node {
	if node == nil || depth < 0 {
		return node
	}
	for _, child := range node.Content {
		if found := deeperThan(child, depth-1); found != nil {
			return found
		}
	}
	return nil
}
