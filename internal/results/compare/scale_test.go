package compare

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

// BenchmarkMillionEpisodes holds 39 agents against a 40th, on 5,000 tasks in 5 epochs.
func BenchmarkMillionEpisodes(b *testing.B) {
	const agents, tasks, epochs = 40, 5000, 5
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 2))
	file, err := os.Create(filepath.Join(dir, "episodes.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	lines, summary := bufio.NewWriter(file), results.Summary{Format: 1}
	for a := range agents {
		agent := results.AgentSummary{Agent: fmt.Sprint(a), Folder: fmt.Sprint(a)}
		agent.Overall.Coverage.Scored = tasks * epochs
		summary.Agents = append(summary.Agents, agent)
		for i := range tasks * epochs {
			task, point := i/epochs, random.IntN(2)
			// Flush returns the error.
			_ = json.NewEncoder(lines).Encode(results.Episode{
				Agent: agent.Agent, Capability: int32(1 + task%4), Domain: fmt.Sprint(task % 62), Task: fmt.Sprint(task),
				Epoch: int32(1 + i%epochs), Score: &point, Strict: &point, Weight: 1,
			})
		}
	}
	data, err := json.Marshal(summary)
	if err := errors.Join(err, lines.Flush(), file.Close(), os.WriteFile(filepath.Join(dir, "summary.json"), data, 0o600)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		mustRun(b, Options{Base: dir, BaseAgent: "0"})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-from-OS")
}
