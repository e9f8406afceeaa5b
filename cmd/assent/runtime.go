package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// How far the heap grows beyond what is live, in percent, before it is collected.
const (
	// A node's heap is mostly the directory, which every collection must mark anew.
	nodeGrowth = 300
	// A gateway that holds many calls is mostly their stacks and buffers, and those lie idle.
	holdingGrowth = 12
	// The policy tools keep little and make much garbage.
	toolGrowth = 400
)

// tuneCollector leaves the last word to GOGC.
func tuneCollector(growth int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growth)
	}
}

// tuneForHolding has a gateway collect sooner while it holds many calls.
func tuneForHolding(many bool) {
	if many {
		tuneCollector(holdingGrowth)
	} else {
		tuneCollector(nodeGrowth)
	}
}

// tuneScheduler gives a small machine more threads than cores. Go looks at the network only when a
// thread has nothing else to do, so without spare ones the database's answer, for which all requests
// wait, lies unread behind the work of the last. It keeps to GOMAXPROCS, and to Go's
// choice of fewer threads than cores under a container's limit.
func tuneScheduler() {
	const threads = 8
	if procs := runtime.GOMAXPROCS(0); os.Getenv("GOMAXPROCS") == "" && procs == runtime.NumCPU() && procs < threads {
		runtime.GOMAXPROCS(threads)
	}
}
