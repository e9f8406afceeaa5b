package local

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// program describes a server's executable: how to recognize it, and how to get it.
type program struct {
	name     string
	binaries []string
	folders  []string // patterns of where systems put it, off the PATH
	accepts  func(major int) bool
	account  *syscall.Credential // who must be able to run it; nil for us
	conda    string              // its package on conda-forge
	packages map[string]string   // its package, by system package manager
}

// locate returns the program's path, after installing it if that is needed and allowed.
func (p program) locate(ctx context.Context, opts Options) (string, error) {
	path, passedOver := p.find()
	if path != "" {
		return path, nil
	}
	missing := p.name + " is not installed" + passedOver
	ways := p.installers()
	switch {
	case len(ways) == 0:
		return "", fmt.Errorf("%s, and neither micromamba nor a known package manager is here: install it and put it on the PATH", missing)
	case !opts.Install:
		return "", fmt.Errorf("%s: add --install, or run: %s", missing, ways[0])
	}
	return p.install(ctx, ways, opts.Log)
}

var versionPattern = regexp.MustCompile(`(?:\(PostgreSQL\) |v=)(\d+)`)

// find returns the first candidate that runs and has a fitting version, or else why each did not do.
func (p program) find() (path, passedOver string) {
	var reasons strings.Builder
	for _, path := range p.candidates() {
		output, err := newCommand(p.account, path, "--version").Output()
		version := versionPattern.FindSubmatch(output)
		if err != nil || version == nil {
			fmt.Fprintf(&reasons, " (%s does not run%s)", path, p.asWhom())
			continue
		}
		major, _ := strconv.Atoi(string(version[1]))
		if p.accepts(major) {
			return path, ""
		}
		fmt.Fprintf(&reasons, " (%s is version %d)", path, major)
	}
	return "", reasons.String()
}

func (p program) asWhom() string {
	if p.account == nil {
		return ""
	}
	return fmt.Sprintf(" as user %d", p.account.Uid)
}

// candidates lists the executables on the PATH, in the system's folders and in the cache.
func (p program) candidates() []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range p.folders {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // newest first
		folders = append(folders, matches...)
	}
	if cache, err := p.cacheDir(); err == nil {
		prefixes, _ := fs.Glob(os.DirFS(cache), "*/bin")
		for _, bin := range prefixes {
			if prefix := filepath.Join(cache, filepath.Dir(bin)); !exists(unfinishedMark(prefix)) {
				folders = append(folders, filepath.Join(cache, bin))
			}
		}
	}

	var paths []string
	for _, folder := range folders {
		for _, binary := range p.binaries {
			if path := filepath.Join(folder, binary); filepath.IsAbs(path) && exists(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// sharedCache takes what root installs for another account, to which root's home is closed.
var sharedCache = "/var/cache/assent"

// cacheDir is where micromamba installs the program.
func (p program) cacheDir() (string, error) {
	if p.account != nil {
		return sharedCache, nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "assent"), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
