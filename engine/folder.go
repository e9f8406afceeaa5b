package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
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
)

func kindOf(name string) fileKind {
	top, _, nested := strings.Cut(name, "/")
	switch ext := path.Ext(name); {
	case name == ManifestFile:
		return manifestFile
	case name == EntitiesFile:
		return entitiesFile
	case !nested && ext == ".cedarschema":
		return schemaFile
	case !nested && ext == ".cedar":
		return ruleFile
	case top == "properties" && ext == ".cedar":
		return propertyFile
	case top == "tests" && (ext == ".yaml" || ext == ".yml"):
		return testFile
	case name == "policy.yml" || strings.EqualFold(ext, ".cedar") || strings.EqualFold(ext, ".cedarschema"):
		// If it were skipped, its author would believe that a forbid is in force.
		return misplacedFile
	}
	return otherFile
}

// ReadFolder reads the policy folder at the root of fsys, without hidden files and files of other
// kinds. It drops byte order marks and ends all lines with "\n". Files past the limits of size and
// nesting are [Findings].
func ReadFolder(fsys fs.FS) (Folder, error) {
	folder, size := Folder{}, 0
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && linksToFolder(fsys, name, entry) {
			return Findings{{File: name, Message: "would not be read: links to folders are not followed"}}
		}
		if hidden || entry.IsDir() || kindOf(name) == otherFile {
			return nil
		}
		if folder[name], err = readFile(fsys, name); err != nil {
			return err
		}
		size += len(folder[name])
		return checkFolderSize(len(folder), size).Err()
	})
	if err != nil {
		return nil, err
	}
	return folder.clean()
}

// linksToFolder reports whether an entry is a symbolic link to a folder. Links in a git revision cannot
// be resolved, so there a name without an extension counts as a folder's.
func linksToFolder(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.IsDir() || entry.Type().IsRegular() {
		return false
	}
	info, err := fs.Stat(fsys, name)
	return err == nil && (info.IsDir() || !info.Mode().IsRegular() && path.Ext(name) == "")
}

// readFile reads just enough of an oversized file to tell that it is one.
func readFile(fsys fs.FS, name string) (string, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return "", Findings{{File: name, Message: "not a regular file"}}
	}
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	return string(data), err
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

func (f Folder) files(kind fileKind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return kindOf(name) != kind })
}

// digest covers everything but the cases, and the digest of the rules that the folder extends.
func (f Folder) digest(base string) string {
	hash := sha256.New()
	hash.Write([]byte(base))
	for _, kind := range []fileKind{manifestFile, schemaFile, ruleFile, propertyFile, entitiesFile} {
		for _, name := range f.files(kind) {
			hash.Write(fmt.Appendf(nil, "%q %d\n%s", name, len(f[name]), f[name]))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
