package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector lets the heap grow to five times what is live, unless GOGC says otherwise. Most of
// that is the directory or the rules, which every collection must mark anew.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// tuneScheduler gives a small machine more threads than cores. Go looks at the network only when a
// thread has nothing else to do, so without spare ones the database's answer, for which all requests
// wait, lies unread behind the work of the last. GOMAXPROCS and a container's limit are left as they are.
func tuneScheduler() {
	const threads = 8
	if procs := runtime.GOMAXPROCS(0); os.Getenv("GOMAXPROCS") == "" && procs == runtime.NumCPU() && procs < threads {
		runtime.GOMAXPROCS(threads)
	}
}
