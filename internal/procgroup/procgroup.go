// Package procgroup runs a program so that neither it nor what it starts is left behind.
package procgroup

import (
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// watchdogScript kills its process group when its standard input closes. The kernel closes that when
// this process dies, also by SIGKILL, which leaves no chance to clean up.
const watchdogScript = `trap '' HUP INT QUIT TERM; read -r line; kill -KILL 0`

// Start starts cmd in a new process group, of which nothing outlives wait or this process. When cmd's
// context ends, the group gets SIGTERM, and SIGKILL after the grace period.
func Start(cmd *exec.Cmd, grace time.Duration) (wait func() error, err error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.Env, watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil { // it stays open until Wait
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	group := watchdog.Process.Pid
	kill := func() { _, _ = syscall.Kill(-group, syscall.SIGKILL), watchdog.Wait() }

	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return func() error {
		defer kill()
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil // the program succeeded, but left a process that held its output open
	}, nil
}
