package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// stopSignal asks PostgreSQL, initdb and Redis alike for a prompt and clean exit.
	stopSignal  = syscall.SIGINT
	stopTimeout = 30 * time.Second
	logTailSize = 2000
)

// process is one run of a child.
type process struct {
	cmd      *exec.Cmd
	logPath  string
	stopping atomic.Bool
	exited   chan struct{}
}

// newCommand prepares a child, under another account unless that is nil. It gets a process group
// of its own, so that Ctrl-C reaches only us, and none of our secrets or PG* variables.
func newCommand(account *syscall.Credential, path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: account}
	stopWithParent(cmd.SysProcAttr)
	return cmd
}

// evict ends a child that a killed predecessor left. It returns the locked pid file, and the ID
// of the last process that it named.
//
// A child inherits the lock on its pid file. So the ID is signalled only while that child or its
// descendants live, never when a stranger has the number after a reboot.
func evict(ctx context.Context, files string) (*os.File, int, error) {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	path := files + ".pid"
	previous := leadingNumber(path)
	pidFile, err := awaitLock(ctx, path, func() {
		if previous > 1 {
			_ = syscall.Kill(-previous, stopSignal) // It may be gone already; the lock tells.
		}
	})
	return pidFile, previous, err
}

// leadingNumber returns the number on the first line of a file, or 0.
func leadingNumber(path string) int {
	data, _ := os.ReadFile(path)
	line, _, _ := bytes.Cut(data, []byte("\n"))
	number, _ := strconv.Atoi(string(line))
	return number
}

// launch starts a child in place of any earlier one with the same files, and closes the command's
// ExtraFiles.
func launch(ctx context.Context, files string, command func(previous int) (*exec.Cmd, error)) (*process, error) {
	pidFile, previous, err := evict(ctx, files)
	if err != nil {
		return nil, err
	}
	defer pidFile.Close()
	// A file and not a pipe, so that the child can still shut down cleanly when we are gone.
	log, err := os.OpenFile(files+".log", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd, err := command(previous)
	if err != nil {
		return nil, err
	}
	for _, file := range cmd.ExtraFiles {
		defer file.Close()
	}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, append(cmd.ExtraFiles, pidFile)

	p := &process{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux takes the end of the starting thread for the death of the parent.
		runtime.LockOSThread()
		defer close(p.exited)
		started <- cmd.Start()
		_ = cmd.Wait() // The outcome stays in cmd.ProcessState.
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	if err := os.WriteFile(pidFile.Name(), fmt.Appendln(nil, cmd.Process.Pid), 0o600); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop asks the process to exit, and kills it if it does not.
func (p *process) stop() error {
	p.stopping.Store(true)
	_ = p.cmd.Process.Signal(stopSignal) // It fails only if the process has exited.
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
		return fmt.Errorf("killed after %s without an exit", stopTimeout)
	}
}

// failure describes a process that has exited.
func (p *process) failure() error {
	log, _ := os.ReadFile(p.logPath)
	tail := bytes.TrimSpace(log[max(0, len(log)-logTailSize):])
	return fmt.Errorf("%s; %s ends with:\n%s", p.cmd.ProcessState, p.logPath, tail)
}
