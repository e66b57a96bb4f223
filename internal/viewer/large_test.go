package viewer_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/browser"
)

var keep = flag.String("keep", "", "write the benchmark's run, or the tests' run of 20 agents, into this `folder`, and leave it there")

// BenchmarkLargeRun gives the figures of docs/benchmarks.md. Run it with -benchtime 1x.
func BenchmarkLargeRun(b *testing.B) {
	run := madeUpRun{domains: 50, tasks: 25, epochs: 2}
	for i := range 10 {
		run.agents = append(run.agents, fmt.Sprint("model-", i))
	}
	dir := cmp.Or(*keep, b.TempDir())
	run.write(b, dir)
	megabytes := func(name string) float64 {
		info, err := os.Stat(filepath.Join(dir, name))
		check(b, err)
		return float64(info.Size()) / 1e6
	}
	before, began := heapBytes(), time.Now()
	served := serve(b, dir)
	ready, held := time.Since(began), heapBytes()-before
	tab := browser.Start(b)

	b.Run("report.html", func(b *testing.B) {
		browse(b, tab.For(b), reportURL(dir))
		b.ReportMetric(megabytes("report.html"), "file-MB")
	})
	b.Run("view", func(b *testing.B) {
		browse(b, tab.For(b), served)
		b.ReportMetric(megabytes("episodes.jsonl"), "file-MB")
		b.ReportMetric(ready.Seconds(), "start-s")
		b.ReportMetric(held/1e6, "server-heap-MB")
	})
}

func heapBytes() float64 {
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// browse times each step of a reader, until the browser has laid its view out.
func browse(b *testing.B, tab *browser.Tab, page string) {
	steps := []struct{ name, view string }{
		{"leaderboard", ""}, {"first-list", "#episodes"}, {"filter", "#episodes?agent=model-3&outcome=failed"}, {"search", "#episodes?search=fewer"},
		{"episode", "#episode?agent=model-3&capability=1&domain=port_00&task=task-00-0001&epoch=1"},
		{"accuracy", "#accuracy"}, {"failures", "#failures"}, {"compare", "#compare"}, {"tools", "#tools"},
	}
	spent := make([]time.Duration, len(steps))
	for b.Loop() {
		for i, step := range steps {
			began := time.Now()
			if step.view == "" {
				tab.Open(page)
			} else {
				tab.Go(step.view)
			}
			browser.Eval[int](tab, `document.body.offsetHeight`)
			spent[i] += time.Since(began)
		}
	}
	for i, step := range steps {
		b.ReportMetric(float64(spent[i].Milliseconds())/float64(b.N), step.name+"-ms")
	}
	b.ReportMetric(browser.Eval[float64](tab, `performance.memory.usedJSHeapSize`)/1e6, "page-heap-MB")
}
