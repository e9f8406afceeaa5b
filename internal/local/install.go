package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// installer is one way to get a program.
type installer struct {
	commands [][]string
	prefix   string // the folder that it fills, if that is ours
}

// packageManagers holds the commands that install a package, whose name ends the last of them.
var packageManagers = []struct {
	name     string
	commands [][]string
}{
	{"brew", [][]string{{"brew", "install"}}},
	{"apt-get", [][]string{{"apt-get", "update"}, {"apt-get", "install", "-y"}}},
	{"dnf", [][]string{{"dnf", "install", "-y"}}},
	{"apk", [][]string{{"apk", "add"}}},
	{"pacman", [][]string{{"pacman", "-S", "--noconfirm"}}},
}

// installers lists the ways that this machine offers. micromamba is first, as it needs no
// privileges and starts no system service.
func (p program) installers() []installer {
	var ways []installer
	if cache, err := p.cacheDir(); err == nil && onPath("micromamba") {
		prefix := filepath.Join(cache, strings.ReplaceAll(p.conda, "=", "-"))
		way := installer{prefix: prefix, commands: [][]string{
			{"micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", p.conda},
		}}
		if p.account != nil {
			// Root's umask may close the files to that account.
			way.commands = append(way.commands, []string{"chmod", "-R", "a+rX", cache})
		}
		ways = append(ways, way)
	}
	for _, manager := range packageManagers {
		if p.packages[manager.name] == "" || !onPath(manager.name) {
			continue
		}
		var sudo []string
		if os.Geteuid() != 0 && manager.name != "brew" {
			sudo = []string{"sudo"}
		}
		var way installer
		for _, command := range manager.commands {
			way.commands = append(way.commands, slices.Concat(sudo, command))
		}
		last := &way.commands[len(way.commands)-1]
		*last = append(*last, p.packages[manager.name])
		ways = append(ways, way)
	}
	return ways
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// install tries each way until one succeeds. Processes take turns, as the packages of a
// test run all arrive here at once.
func (p program) install(ctx context.Context, ways []installer, log io.Writer) (string, error) {
	cache, err := p.cacheDir()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	lock, err := awaitLock(ctx, filepath.Join(cache, "install.lock"), func() {
		fmt.Fprintln(log, "Waiting for another process to finish installing")
	})
	if err != nil {
		return "", err
	}
	defer lock.Close()

	path, passedOver := p.find()
	var errs []error
	for _, way := range ways {
		if path != "" || ctx.Err() != nil {
			break
		}
		fmt.Fprintf(log, "Installing %s with: %s\n", p.name, way)
		err := way.run(ctx, log)
		if err == nil {
			path, passedOver = p.find()
			break
		}
		fmt.Fprintln(log, err)
		errs = append(errs, err)
	}
	if path == "" {
		return "", errors.Join(fmt.Errorf("%s could not be installed%s", p.name, passedOver), errors.Join(errs...), ctx.Err())
	}
	return path, nil
}

// unfinishedMark names the file that keeps a half-filled prefix from being used. A conda
// environment holds its own path, so it cannot be made elsewhere and renamed.
func unfinishedMark(prefix string) string { return prefix + ".unfinished" }

func (i installer) run(ctx context.Context, log io.Writer) error {
	if i.prefix != "" {
		if err := errors.Join(os.WriteFile(unfinishedMark(i.prefix), nil, 0o644), os.RemoveAll(i.prefix)); err != nil {
			return err
		}
	}
	for _, command := range i.commands {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		cmd.Stdout, cmd.Stderr = log, log
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(stopSignal) }, 10*time.Second
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", i, err)
		}
	}
	if i.prefix != "" {
		return os.Remove(unfinishedMark(i.prefix))
	}
	return nil
}

var plainWord = regexp.MustCompile(`^[\w@=+./-]+$`)

// String returns the commands as one would type them into a shell.
func (i installer) String() string {
	lines := make([]string, len(i.commands))
	for n, command := range i.commands {
		words := slices.Clone(command)
		for w, word := range words {
			if !plainWord.MatchString(word) {
				words[w] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
		}
		lines[n] = strings.Join(words, " ")
	}
	return strings.Join(lines, " && ")
}
