package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/assent/policies"
)

// Folder holds the text of a policy folder's files, by slash-separated relative path.
type Folder map[string]string

// The files of a folder that have a fixed name.
const (
	ManifestFile = "policy.yaml"
	EntitiesFile = "entities.json"
)

type fileKind int

const (
	otherFile fileKind = iota
	misplacedFile
	schemaFile
	ruleFile
	propertyFile
	testFile
	manifestFile
	entitiesFile
	linksFile
	toolsFile
)

func kindOf(name string) fileKind {
	top, _, nested := strings.Cut(name, "/")
	ext := path.Ext(name)
	isPolicy := ext == ".cedar" || strings.HasSuffix(name, ".cedar.json")
	switch {
	case name == ManifestFile:
		return manifestFile
	case !nested && endsIn(name, EntitiesFile, "cedarentities.json") || name == "entity.json":
		return entitiesFile
	case !nested && endsIn(name, "links.json", "cedartemplatelinks.json") || name == "linked":
		return linksFile
	case !nested && endsIn(name, "cedarschema", "cedarschema.json") || name == "schema.json":
		return schemaFile
	case !nested && isPolicy:
		return ruleFile
	case top == "properties" && isPolicy:
		return propertyFile
	case path.Dir(name) == ToolsDir && ext == ".json":
		return toolsFile
	case top == "tests" && (ext == ".yaml" || ext == ".yml"):
		return testFile
	case name == "policy.yml" || strings.EqualFold(ext, ".cedar") || strings.EqualFold(ext, ".cedarschema"):
		// If it were skipped, its author would believe that a forbid is in force.
		return misplacedFile
	}
	return otherFile
}

// endsIn reports whether a file's name is one of the endings, or has one of them after a dot.
func endsIn(name string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix("."+name, "."+ending) })
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// clean returns a copy without byte order marks and CRs, or the files that are past a limit.
func (f Folder) clean() (Folder, error) {
	cleaned, size := make(Folder, len(f)), 0
	var findings Findings
	for name, text := range f {
		if size += len(text); len(text) > MaxFileBytes {
			findings = append(findings, Finding{File: name, Message: fmt.Sprintf("larger than %d MiB", MaxFileBytes>>20)})
			continue
		}
		cleaned[name] = lineEnds.Replace(strings.TrimLeft(text, "\uFEFF"))
		findings = append(findings, cleaned.checkFile(name)...)
	}
	if err := append(findings, checkFolderSize(len(f), size)...).Err(); err != nil {
		return nil, err
	}
	return cleaned, nil
}

// BuiltinFolder returns the files of the built-in rules.
func BuiltinFolder() Folder {
	return must(ReadFolder(policies.Builtin))
}

// must is for the built-in folder, which the tests validate.
func must[T any](value T, err error) T {
	if err != nil {
		panic("engine: the built-in policies are broken:\n" + err.Error())
	}
	return value
}

// Tests returns the paths of the files of cases, in reading order.
func (f Folder) Tests() []string { return f.files(testFile) }

// policies returns the paths of the files of rules, and then those of properties.
func (f Folder) policies() []string { return append(f.files(ruleFile), f.files(propertyFile)...) }

func (f Folder) files(kind fileKind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return kindOf(name) != kind })
}

// digest covers everything but the cases, and the digest of the rules that the folder extends.
func (f Folder) digest(base string) string {
	hash := sha256.New()
	hash.Write([]byte(base))
	for _, kind := range []fileKind{manifestFile, schemaFile, ruleFile, propertyFile, entitiesFile, linksFile, toolsFile} {
		for _, name := range f.files(kind) {
			hash.Write(fmt.Appendf(nil, "%q %d\n%s", name, len(f[name]), f[name]))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
