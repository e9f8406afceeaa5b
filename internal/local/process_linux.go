package local

import "syscall"

// stopWithParent has the kernel stop the child when we are killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = stopSignal }
