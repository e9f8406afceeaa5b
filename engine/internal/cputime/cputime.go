// Package cputime lets benchmarks measure processor time, which other work on the machine hardly changes.
package cputime

import (
	"syscall"
	"testing"
	"time"
)

// Used returns the user and system time that the process has used so far.
func Used(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Report reports what has been used since start as the metric cpu-s/op.
func Report(b *testing.B, start time.Duration) {
	b.Helper()
	b.ReportMetric((Used(b)-start).Seconds()/float64(b.N), "cpu-s/op")
}
