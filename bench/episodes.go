package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// contest is the same episodes of capability 2, played by vakra and then by the peer.
type contest struct {
	*setup
	peer                string
	epochs, concurrency int
}

func (s *setup) episodesCommand() *cobra.Command {
	c := &contest{setup: s}
	command := &cobra.Command{
		Use:   "episodes [--peer COMMAND]",
		Short: "Count the CPU time and memory of whole episodes, beside a peer",
		Long: `Play capability 2 with all of a domain's tools in each prompt, on vakra and then on the peer.

The peer is a shell command. It finds the model "model" at $OPENAI_BASE_URL, and its job in the
JSON file $BENCH_JOB: "epochs", "in_flight", a folder "out" for its logs, and "domains", each with
a "name", the command "mcp" that serves its tools, and "tasks" with a "question" and an "answer".
It must score the episodes, wait for what it starts, and exit with 0.

The measurement fails unless the model sees the same questions, numbers of tools and tool
responses from both.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return c.run(command.Context(), command.OutOrStdout()) },
	}
	flags := command.Flags()
	flags.StringVar(&c.peer, "peer", "", "the peer's `COMMAND`")
	flags.IntVar(&c.epochs, "epochs", 1, "how often each task is played")
	flags.IntVar(&c.concurrency, "concurrency", 32, "episodes in flight")
	return command
}

// side is what one of the two did.
type side struct {
	*process
	model *witness
	whole time.Duration
}

func (c *contest) run(ctx context.Context, out io.Writer) error {
	w, err := c.workload(suite.Endpoints)
	if err != nil {
		return err
	}
	episodes := w.size() * c.epochs
	if c.concurrency < 1 || episodes < c.concurrency {
		return fmt.Errorf("%d episodes cannot have %d in flight; change --epochs or --concurrency", episodes, c.concurrency)
	}
	moves, err := w.moves(ctx)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"run", "--capability", "2", "--domain", strings.Join(w.domains, ",")}, c.suiteFlags())
	if output, err := c.vakraCommand(ctx, nil, append(args, "--agent", "gold", "--limit", "1", "--out", filepath.Join(c.dir, "warm"))...).CombinedOutput(); err != nil {
		return fmt.Errorf("warm the data: %w\n%s", err, output)
	}
	// vakra exits with 0 only if every episode has a score.
	ours, err := c.play(ctx, moves, episodes, func(env []string) *exec.Cmd {
		return c.vakraCommand(ctx, env, append(args, "--model", "openai/model", "--top-k-tools", "0",
			"--epochs", strconv.Itoa(c.epochs), "--concurrency", strconv.Itoa(c.concurrency), "--out", filepath.Join(c.dir, "out"))...)
	})
	if err != nil {
		return err
	}
	lines := []string{
		fmt.Sprintf("%d EPISODES, %d IN FLIGHT\tTIME\tCPU\tEPISODES A CPU-SECOND\tMEMORY", episodes, c.concurrency),
		ours.figures("vakra", episodes),
	}
	if c.peer == "" {
		return printTable(out, lines...)
	}
	job, err := c.writeJob(w)
	if err != nil {
		return err
	}
	theirs, err := c.play(ctx, moves, episodes, func(env []string) *exec.Cmd { return peerCommand(c.peer, append(env, "BENCH_JOB="+job)...) })
	if err != nil {
		return err
	}
	if questions := ours.model.differences(theirs.model); questions != "" {
		return fmt.Errorf("the two sides showed the model other tools or responses, or not as often, for these questions:\n%.2000s", questions)
	}
	return printTable(out, append(lines, theirs.figures("the peer", episodes), "", fmt.Sprintf(
		"vakra plays %.1f times the peer's episodes in a CPU-second, in %.2f of its memory.",
		theirs.cpu().Seconds()/ours.cpu().Seconds(), float64(ours.own)/float64(theirs.own)))...)
}

// play gives a side a model of its own, and fails unless each episode made two calls.
func (c *contest) play(ctx context.Context, moves map[string]move, episodes int, command func(env []string) *exec.Cmd) (*side, error) {
	model := newWitness(moves, c.concurrency)
	server := httptest.NewServer(model)
	defer server.Close()
	p, err := c.start(command(modelEnv(server)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.stop)()
	if err := p.wait(); err != nil {
		return nil, err
	}
	whole := time.Since(p.started)
	if server.Close(); model.calls != 2*episodes {
		return nil, p.failed(fmt.Errorf("%d episodes made %d model calls, not two each", episodes, model.calls))
	}
	return &side{p, model, whole}, nil
}

func (s *side) figures(name string, episodes int) string {
	return fmt.Sprintf("%s\t%s\t%s\t%.1f\t%s", name, brief(s.whole), brief(s.cpu()), float64(episodes)/s.cpu().Seconds(), s.memory())
}

func (c *contest) writeJob(w *workload) (path string, _ error) {
	var domains []any
	for _, domain := range w.domains {
		var tasks []any
		for _, task := range w.tasks[domain] {
			tasks = append(tasks, map[string]any{"question": task.Query, "answer": shortAnswer(task)})
		}
		mcp := slices.Concat([]string{c.vakra, "mcp", "--domain", domain, "--capability", "2"}, c.suiteFlags())
		domains = append(domains, map[string]any{"name": domain, "mcp": mcp, "tasks": tasks})
	}
	job, _ := json.Marshal(map[string]any{ // it holds only text and numbers
		"epochs": c.epochs, "in_flight": c.concurrency, "out": filepath.Join(c.dir, "peer"), "domains": domains,
	})
	path = filepath.Join(c.dir, "job.json")
	return path, os.WriteFile(path, job, 0o644)
}
