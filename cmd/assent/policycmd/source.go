package policycmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

// Source names a policy folder: a directory, "builtin", or a folder of a git revision as REV:PATH.
type Source string

const builtin Source = "builtin"

// sourceOf returns the optional DIR of a command.
func sourceOf(args []string) Source {
	if len(args) == 0 {
		return "policies"
	}
	return Source(args[0])
}

// Load reads and checks the folder. [engine.Findings] name its files by [Source.Path].
func (s Source) Load(ctx context.Context) (*engine.Rules, error) {
	if s == builtin {
		return engine.Builtin(), nil
	}
	folder, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := engine.Load(folder)
	if err == nil {
		err = rules.Warnings()
	}
	return rules, s.locate(err)
}

// LoadCases is [Source.Load], and reads the cases too.
func (s Source) LoadCases(ctx context.Context) (*engine.Rules, []cases.Case, error) {
	rules, err := s.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	list, err := cases.Load(rules)
	for i := range list {
		list[i].File = s.Path(list[i].File)
	}
	return rules, list, s.locate(err)
}

// Path returns the name of one of the folder's files as seen from the working directory, so that
// editors and terminals can follow it.
func (s Source) Path(file string) string { return path.Join(filepath.ToSlash(string(s)), file) }

func (s Source) locate(err error) error {
	findings, ok := errors.AsType[engine.Findings](err)
	if !ok {
		return err
	}
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].File = s.Path(findings[i].File)
	}
	return findings
}

func (s Source) read(ctx context.Context) (engine.Folder, error) {
	fsys := os.DirFS(string(s))
	switch info, err := os.Stat(string(s)); {
	case err != nil && strings.Contains(string(s), ":"):
		if fsys, err = readRevision(ctx, string(s)); err != nil {
			return nil, fmt.Errorf("%s is neither a folder nor one in git: %w", s, err)
		}
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no folder %q; `assent policy init DIR` starts one", s)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file; give the policy folder that it lies in", s)
	}
	folder, err := engine.ReadFolder(fsys)
	return folder, s.locate(err)
}

// revision is a tree in git. It lists every file, and fetches only those that are opened. Unlike
// `git archive`, it obeys no attributes, with which a commit could hide a rule from its review.
type revision struct {
	listing fstest.MapFS // each file's Sys is its blob
	fetch   func(id string) ([]byte, error)
}

type blob struct {
	id   string
	size int
}

func readRevision(ctx context.Context, tree string) (fs.FS, error) {
	entries, err := git(ctx, "ls-tree", "--full-tree", "-r", "-l", "-z", "--end-of-options", tree)
	if err != nil {
		return nil, err
	}
	r := revision{fstest.MapFS{}, func(id string) ([]byte, error) { return git(ctx, "cat-file", "blob", id) }}
	for entry := range strings.SplitSeq(string(entries), "\x00") {
		header, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(header); len(fields) == 4 { // mode, type, ID, size
			size, _ := strconv.Atoi(fields[3])
			r.listing[name] = &fstest.MapFile{Sys: blob{fields[2], size}}
			if !strings.HasPrefix(fields[0], "100") {
				r.listing[name].Mode = fs.ModeIrregular
			}
		}
	}
	return r, nil
}

// Stat implements [fs.StatFS].
func (r revision) Stat(name string) (fs.FileInfo, error) { return r.listing.Stat(name) }

// Open implements [fs.FS].
func (r revision) Open(name string) (_ fs.File, err error) {
	if file, ok := r.listing[name]; ok {
		b := file.Sys.(blob)
		if b.size > engine.MaxFileBytes {
			return nil, engine.Findings{{File: name, Message: fmt.Sprintf("larger than %d MiB", engine.MaxFileBytes>>20)}}
		}
		if file.Data, err = r.fetch(b.id); err != nil {
			return nil, err
		}
	}
	return r.listing.Open(name)
}

func git(ctx context.Context, args ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
