// Package shell tells which programs a Bash command starts, without running it.
package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// The parser recurses without a limit of its own, so a command past these is not parsed.
const (
	maxBytes    = 64 << 10
	maxBrackets = 2000
)

// Facts is what rules can know of a command.
type Facts struct {
	// Programs is sorted. A program named by a path is listed as written and by its last part, so that
	// /bin/rm is caught by a rule against rm, and ./git is not let through by a rule for git.
	Programs []string
	// Plain is true if Programs is complete, and the command only runs them with literal arguments.
	Plain bool
}

// launchers run a command that they are given as arguments or input, or change what later ones mean.
var launchers = strings.Fields(`. alias ash bash builtin busybox chroot command compgen csh dash doas enable env eval exec
	fc fish flock getopts hash ionice ksh mapfile nice nohup nsenter parallel read readarray runuser script set setsid sh shopt
	source stdbuf strace su sudo taskset tcsh time timeout trap unset unshare watch xargs zsh`)

// launchingFlags make other programs launchers. Bash evaluates the subscript of the name after -v.
var launchingFlags = map[string][]string{
	"find": {"-exec", "-ok"}, "printf": {"-v"}, "test": {"-v"}, "[": {"-v"}, "wait": {"-p"}, "jobs": {"-x"},
}

// Read returns the facts of a command. One that does not parse has no programs and is not plain.
func Read(command string) Facts {
	if len(command) > maxBytes || strings.Count(command, "(")+strings.Count(command, "{") > maxBrackets {
		return Facts{}
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(command), "")
	if err != nil {
		return Facts{}
	}
	// The parser and Bash differ on a carriage return, and on a backslash at the end of a comment.
	facts := Facts{Plain: !strings.ContainsFunc(command, isOddControl) && !continuedComment.MatchString(command)}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			facts.add(call.Args[0], call.Args[1:])
		}
		facts.Plain = facts.Plain && isPlain(node)
		return true
	})
	slices.Sort(facts.Programs)
	facts.Programs = slices.Compact(facts.Programs)
	// A rule that lists the allowed programs would hold for a command without any.
	facts.Plain = facts.Plain && len(facts.Programs) > 0
	return facts
}

var continuedComment = regexp.MustCompile(`#.*\\\n`)

func isOddControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// isPlain lists what is understood, so that any other syntax is not plain.
func isPlain(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.CallExpr, *syntax.Word, *syntax.Lit, *syntax.Subshell, *syntax.Block:
		return true
	case *syntax.BinaryCmd:
		return node.Op != syntax.PipeAll
	case *syntax.SglQuoted:
		return !node.Dollar
	case *syntax.DblQuoted:
		return !node.Dollar
	}
	return false
}

func (f *Facts) add(first *syntax.Word, arguments []*syntax.Word) {
	program, literal := unquote(first)
	if !literal || program == "" {
		f.Plain = false
		return
	}
	name := path.Base(program)
	f.Programs = append(f.Programs, program, name)
	flags := launchingFlags[name]
	launches := func(word *syntax.Word) bool {
		argument, literal := unquote(word)
		return !literal || slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(argument, flag) })
	}
	if slices.Contains(launchers, name) || flags != nil && slices.ContainsFunc(arguments, launches) {
		f.Plain = false
	}
}

var (
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// unquote returns a word as the program would get it, unless the shell would expand it.
func unquote(word *syntax.Word) (text string, literal bool) {
	if word.Lit() == "[" {
		return "[", true
	}
	var b strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(part.Value, "*?[{~") {
				return "", false
			}
			b.WriteString(escaped.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok {
					return "", false
				}
				b.WriteString(escapedQuoted.ReplaceAllString(lit.Value, "$1"))
			}
		default:
			return "", false
		}
	}
	return b.String(), true
}
