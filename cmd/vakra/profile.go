package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"runtime/pprof"
	"time"
)

// startProfile, if VAKRA_PROFILE names a folder, writes there a profile of the process's
// CPU until stop is called, and one of its heap at its largest.
func startProfile() (stop func(), err error) {
	dir := os.Getenv("VAKRA_PROFILE")
	if dir == "" {
		return func() {}, nil
	}
	// A process id comes round again, and is always 1 in a container.
	prefix := filepath.Join(dir, fmt.Sprint(os.Getpid()))
	for n := 2; taken(prefix+".cpu") || taken(prefix+".heap"); n++ {
		prefix = filepath.Join(dir, fmt.Sprint(os.Getpid(), "-", n))
	}
	cpu, err := os.OpenFile(prefix+".cpu", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("VAKRA_PROFILE must name a folder to write to: %w", err)
	}
	if err := pprof.StartCPUProfile(cpu); err != nil {
		return nil, errors.Join(err, cpu.Close())
	}
	go profileHeap(prefix + ".heap")
	return func() {
		pprof.StopCPUProfile()
		_ = cpu.Close() // a cut profile shows when it is read
	}, nil
}

func taken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func profileHeap(path string) {
	live, largest := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
	for range time.Tick(time.Second) {
		if metrics.Read(live); live[0].Value.Uint64() <= largest+largest/20 {
			continue
		}
		if file, err := os.Create(path); err == nil {
			largest = live[0].Value.Uint64()
			_, _ = pprof.WriteHeapProfile(file), file.Close()
		}
	}
}
