package engine

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.com/assent/internal/typo"
)

// What may come before the first declaration of a Cedar file, and the first key of a YAML file.
const (
	cedarStart = `\A(\s|//.*\n|/\*(?s:.*?)\*/|@\w+(\s*\(\s*"(\\.|[^"\\])*"\s*\))?)*`
	yamlStart  = `\A(\s|#.*\n|%.*\n|---|[-\[{"])*`
)

// strayKinds recognise the files of a policy folder by how their text starts. So a page of prose or a
// program that quotes a rule is none.
var strayKinds = []struct {
	text    *regexp.Regexp
	message string
}{
	{
		regexp.MustCompile(cedarStart + `(permit|forbid)\s*\(`),
		"it holds a rule; rules belong in *.cedar at the top of the folder, and properties in properties/*.cedar",
	},
	{
		regexp.MustCompile(cedarStart + `(entity\s+\w+\s*([;{,=]|in\b|enum\b|tags\b)|(action|namespace|type)\s(?s:.*)\b(appliesTo|entity\s+\w+)\s*([;{,=]|in\b))|\A\s*\{(?s:.*)"entityTypes"\s*:`),
		"it holds a schema, which belongs in *.cedarschema or *.cedarschema.json at the top of the folder",
	},
	{
		regexp.MustCompile(`\A\s*[\[{](?s:.*)"effect"\s*:\s*"(permit|forbid)"(?s:.*)"op"\s*:`),
		"it holds rules as JSON, which belong in *.cedar.json at the top of the folder",
	},
	{regexp.MustCompile(`\A\s*\[\s*\{(?s:.*)"uid"\s*:\s*\{`), "it holds entities, which belong in entities.json or *.entities.json at the top of the folder"},
	{regexp.MustCompile(`\A\s*\[\s*\{(?s:.*)"template(_id|Id)"\s*:`), "it holds links of templates, which belong in links.json at the top of the folder"},
	{regexp.MustCompile(`\A\s*\{\s*"tools"\s*:(?s:.*)"inputSchema"\s*:`), "it holds tools, which belong in tools/SERVER.json"},
	{
		regexp.MustCompile(yamlStart + `(extends"?\s*:\s*["']?builtin|(disable|waive|timezone|totals|shell)"?\s*:)`),
		"what it holds belongs in policy.yaml at the top of the folder",
	},
	{
		regexp.MustCompile(yamlStart + `((world|facts)"?\s*:|defaults"?\s*:[\s{]*"?(context|[A-Z])|(name|who|action|resource|cases|isolated)"?\s*:(?s:.*)\b(expect|holds)"?\s*:|expect"?\s*:)`),
		"it holds cases or their world, which belong in tests/*.yaml",
	},
}

var (
	// strayName matches the name of one of the folder's files with something added, as Notepad adds ".txt".
	strayName = regexp.MustCompile(`(?i)^[^.].*\.cedar(schema)?(\.(txt|rtf|docx?|odt))?[\s.]*$|^(policy\.ya?ml|entities\.json)(\.(txt|rtf|docx?|odt))?[\s.]*$`)
	// backupName matches what editors and merges leave beside a file, and has that file's name as a group.
	backupName = regexp.MustCompile(`^[.#]?(.+?)(~|#|\.bak|\.orig|\.tmp|___jb_\w+)$`)
)

// strayFile says why a file that is not read looks like one that should be, or returns "".
func (r *folderReader) strayFile(name string) string {
	dir, base := path.Split(name)
	if m := backupName.FindStringSubmatch(base); m != nil {
		if _, err := fs.Stat(r.fsys, dir+m[1]); err == nil {
			return ""
		}
	}
	const head = 64 << 10
	text, _ := readFile(r.fsys, name, head) // If it cannot be read, its name has to tell.
	text = visible(lineEnds.Replace(text))
	for _, kind := range strayKinds {
		switch {
		case !kind.text.MatchString(text):
		case strings.HasPrefix(base, "."):
			return "its name starts with a dot, and " + kind.message
		default:
			return kind.message + typo.Hint(name)
		}
	}
	if strayName.MatchString(visible(base)) {
		return "the names that are read are *.cedar, *.cedarschema, policy.yaml and entities.json, as plain text" + typo.Hint(name)
	}
	return ""
}

// visible drops what cannot be seen, and with it the marks and zero bytes of UTF-16.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || typo.Invisible(r) {
			return -1
		}
		return r
	}, text)
}
