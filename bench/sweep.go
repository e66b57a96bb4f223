package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
)

const runName = "measured"

// sweep is a whole run of capability 2, with two model calls in each episode.
type sweep struct {
	*setup
	models, epochs, concurrency, replicas int
	delay                                 time.Duration
	separate, priced                      bool
}

func (s *setup) sweepCommand() *cobra.Command {
	w := &sweep{setup: s}
	command := &cobra.Command{
		Use:   "sweep",
		Short: "Time a whole run, from its command to its output folder",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return w.run(command.Context(), command.OutOrStdout()) },
	}
	flags := command.Flags()
	flags.IntVar(&w.models, "models", 1, "how many models play")
	flags.IntVar(&w.epochs, "epochs", 1, "how often each plays each task")
	flags.IntVar(&w.concurrency, "concurrency", 32, "episodes in flight for each model")
	flags.IntVar(&w.replicas, "replicas", 0, "give each model this many addresses, and count the calls that could have found their tools cached")
	flags.DurationVar(&w.delay, "delay", 0, "how long the model takes for a reply")
	flags.BoolVar(&w.separate, "separate", false, "run each role as a process of its own, and then open the live page and vakra view")
	flags.BoolVar(&w.priced, "priced", false, "give the models a price, so that each call's cost is committed")
	return command
}

func (s *sweep) run(ctx context.Context, out io.Writer) error {
	w, err := s.workload(suite.Endpoints)
	if err != nil {
		return err
	}
	server := startModel(w, s.delay)
	defer server.Close()
	copies := startReplicas(server, s.replicas)
	defer copies.close()
	args := slices.Concat([]string{"run", "--capability", "2", "--domain", strings.Join(w.domains, ",")}, s.suiteFlags())
	c := &standing{}
	if s.separate {
		if c, err = s.startStanding(ctx, server.env(), cluster.Executor, cluster.Gateway); err != nil {
			return err
		}
		defer c.stop()
		args = append(args, "--cluster", c.address)
	}
	if output, err := s.vakraCommand(ctx, nil, append(args, "--agent", "gold", "--limit", "1", "--out", filepath.Join(s.dir, "warm"))...).CombinedOutput(); err != nil {
		return fmt.Errorf("warm the data: %w\n%s", err, output)
	}
	models, err := s.modelFlags(copies)
	if err != nil {
		return err
	}
	folder := filepath.Join(s.dir, "out")
	run, err := s.start(s.vakraCommand(ctx, server.env(), slices.Concat(args, models, []string{"--name", runName, "--out", folder})...))
	if err == nil {
		err = run.wait()
	}
	if err != nil {
		return err
	}
	lines, err := s.figures(w.size()*s.epochs*s.models, run, server, folder)
	if err == nil && s.separate {
		lines, err = s.viewFigures(ctx, c, lines, folder)
	}
	if err != nil {
		return err
	}
	if s.replicas > 0 {
		lines = append(lines, copies.figures())
	}
	for i, p := range c.running {
		lines = append(lines, fmt.Sprintf("%s\t%s", c.roles[i], p.memory()))
	}
	return printTable(out, lines...)
}

func (s *sweep) modelFlags(copies *replicas) ([]string, error) {
	args := []string{"--epochs", strconv.Itoa(s.epochs), "--concurrency", strconv.Itoa(s.concurrency)}
	for i := range s.models {
		args = append(args, "--model", fmt.Sprint("openai/model-", i+1))
	}
	var settings []string
	if s.priced {
		settings = append(settings, "price: {input: 1, output: 4}")
	}
	if s.replicas > 0 {
		settings = append(settings, "url: "+copies.urls())
	}
	if settings == nil {
		return args, nil
	}
	path := filepath.Join(s.dir, "sweep.yaml")
	return append(args, "--config", path), os.WriteFile(path, []byte("endpoints: {openai: {"+strings.Join(settings, ", ")+"}}"), 0o644)
}

// figures fails unless every episode made its two calls and has a score.
func (s *sweep) figures(episodes int, run *process, server *modelServer, folder string) ([]string, error) {
	whole := time.Since(run.started)
	var summary results.Summary
	data, err := os.ReadFile(filepath.Join(folder, "summary.json"))
	if err == nil {
		err = json.Unmarshal(data, &summary)
	}
	if err != nil {
		return nil, err
	}
	calls, size := server.take()
	if !summary.Complete() || len(calls) != 2*episodes {
		return nil, fmt.Errorf("%d episodes made %d model calls, or are not all scored; the suite's tasks must all have gold", episodes, len(calls))
	}
	first := calls[0].Sub(run.started)
	playing := calls[len(calls)-1].Sub(calls[0]) + s.delay
	lines := []string{
		fmt.Sprintf("episodes\t%d, with requests of %d KB", episodes, size/1000),
		fmt.Sprintf("whole command\t%s: %.0f episodes a second", brief(whole), float64(episodes)/whole.Seconds()),
		fmt.Sprintf("  to the first model call\t%s", brief(first)),
		fmt.Sprintf("  to the last reply\t%s: %.0f episodes a second", brief(playing), float64(episodes)/playing.Seconds()),
		fmt.Sprintf("  to the output folder\t%s", brief(whole-first-playing)),
	}
	if s.delay > 0 {
		perModel := episodes / s.models
		ideal := time.Duration((perModel+s.concurrency-1)/s.concurrency) * 2 * s.delay
		inFlight := s.models * min(s.concurrency, perModel)
		lines = append(lines,
			fmt.Sprintf("model-bound ideal\t%s: %.1f%% of it reached from the command's start to the last reply, %.1f%% with the output folder",
				brief(ideal), 100*ideal.Seconds()/(first+playing).Seconds(), 100*ideal.Seconds()/whole.Seconds()),
			fmt.Sprintf("%d calls in flight\t%s after the command began", inFlight, brief(calls[inFlight-1].Sub(run.started))))
	}
	return append(lines, fmt.Sprintf("vakra run\t%s; %s of CPU, or %s an episode", run.memory(), brief(run.cpu()), brief(run.cpu()/time.Duration(episodes)))), nil
}

func (s *sweep) viewFigures(ctx context.Context, c *standing, lines []string, folder string) ([]string, error) {
	began := time.Now()
	if err := c.openLivePage(ctx, runName); err != nil {
		return nil, fmt.Errorf("open the live page: %w", err)
	}
	lines = append(lines, "live page\tready in "+brief(time.Since(began)))
	view, err := s.start(s.vakraCommand(ctx, nil, "view", folder, "--listen", "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	defer view.stop()
	if _, err := view.await(`(http://\S+)`); err != nil {
		return nil, err
	}
	return append(lines, fmt.Sprintf("vakra view\t%s; ready in %s", view.memory(), brief(time.Since(view.started)))), nil
}
