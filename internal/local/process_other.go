//go:build !linux

package local

import "syscall"

// stopWithParent does nothing here: an orphan runs until the next start evicts it.
func stopWithParent(*syscall.SysProcAttr) {}
