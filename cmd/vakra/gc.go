package main

import (
	"cmp"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Go lets garbage grow as large as the live heap. With thousands of episodes in flight that
// would be a gigabyte, so beyond gcHeadroom the share shrinks, down to leastGCPercent.
const (
	gcHeadroom     = 320 << 20
	leastGCPercent = 30
)

// smallHeapGCPercent is the share until then. A server of many short requests raises it.
var smallHeapGCPercent atomic.Uint64

// paceGC never returns, unless the user has set the pace.
func paceGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}, uint64(100)
	for range time.Tick(250 * time.Millisecond) {
		metrics.Read(live)
		if next := min(cmp.Or(smallHeapGCPercent.Load(), 100), max(leastGCPercent, 100*gcHeadroom/(1+live[0].Value.Uint64()+live[1].Value.Uint64()))); next != percent {
			percent = next
			debug.SetGCPercent(int(percent))
		}
	}
}
