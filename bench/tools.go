package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func (s *setup) toolsCommand() *cobra.Command {
	r := &race{setup: s, times: map[string]*[2]times{}}
	command := &cobra.Command{
		Use:   "tools [--peer COMMAND]",
		Short: "Time gold's tool calls over MCP on standard input and output, beside a peer",
		Long: `Time gold's calls in capabilities 2 and 1, each on vakra and on the peer in turn.

The peer is a shell command that serves MCP on standard input and output. It is started
for each domain and capability, with MCP_DOMAIN and CAPABILITY_ID set. No SQL call is
made twice, so none is answered from memory.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := r.eachDomain(command.Context(), suite.Endpoints, r.sqlCalls); err != nil {
				return err
			}
			if err := r.eachDomain(command.Context(), suite.TableTools, r.tableCalls); err != nil {
				return err
			}
			return r.print(command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&r.peer, "peer", "", "the peer's `COMMAND`")
	return command
}

// What is timed.
const (
	startUp    = "start to first call"
	sqlCall    = "SQL call"
	loadFirst  = "load a universe"
	loadAgain  = "load one with the tables of an earlier one"
	tableCall  = "table call"
	tableChain = "chain of table calls"
)

// race is vakra, as side 0, against the peer.
type race struct {
	*setup
	peer    string
	servers []*mcpServer
	times   map[string]*[2]times
	// started is how long each server took to list its tools.
	started                 [2]time.Duration
	calls, failed, differed int
}

func (r *race) eachDomain(ctx context.Context, capability int, play func(context.Context, *workload, string) error) error {
	w, err := r.workload(capability)
	for i := 0; err == nil && i < len(w.domains); i++ {
		if err = r.open(ctx, w.domains[i], strconv.Itoa(capability)); err == nil {
			err = play(ctx, w, w.domains[i])
		}
		for _, server := range r.servers {
			server.close()
		}
		r.servers = nil
	}
	return err
}

func (r *race) open(ctx context.Context, domain, capability string) error {
	commands := []*exec.Cmd{r.vakraCommand(ctx, nil, append([]string{"mcp", "--domain", domain, "--capability", capability}, r.suiteFlags()...)...)}
	if r.peer != "" {
		commands = append(commands, peerCommand(r.peer, "MCP_DOMAIN="+domain, "CAPABILITY_ID="+capability))
	}
	for side, cmd := range commands {
		server, err := r.startMCP(cmd)
		if err != nil {
			return err
		}
		r.servers, r.started[side] = append(r.servers, server), time.Since(server.started)
	}
	return nil
}

// call has the sides take turns at going first. ok is false if it failed on either.
func (r *race) call(name, arguments string) (took [2]time.Duration, ok bool, err error) {
	r.calls++
	var outcomes [2]outcome
	for i := range r.servers {
		side := (i + r.calls) % len(r.servers)
		if outcomes[side], err = r.servers[side].call(name, arguments); err != nil {
			return took, false, err
		}
		took[side] = outcomes[side].took
	}
	ours, theirs := outcomes[0], outcomes[len(r.servers)-1]
	if ok = ours.ok && theirs.ok; !ok {
		r.failed++
	} else if ours.text != theirs.text {
		r.differed++
		fmt.Fprintf(os.Stderr, "%s differs: ours is %.120q, and the peer's %.120q\n", name, ours.text, theirs.text)
	}
	return took, ok, nil
}

func (r *race) add(what string, took [2]time.Duration) {
	if r.times[what] == nil {
		r.times[what] = &[2]times{}
	}
	for side, d := range took {
		r.times[what][side] = append(r.times[what][side], d)
	}
}

func plus(a, b [2]time.Duration) [2]time.Duration { return [2]time.Duration{a[0] + b[0], a[1] + b[1]} }

func (r *race) sqlCalls(_ context.Context, w *workload, domain string) error {
	seen := map[[2]string]bool{}
	for _, task := range w.tasks[domain] {
		call := [2]string{task.Gold.Calls[0].Name, task.Gold.Calls[0].Arguments}
		if seen[call] {
			continue
		}
		took, ok, err := r.call(call[0], call[1])
		if err != nil {
			return err
		}
		if seen[call] = true; len(seen) == 1 {
			r.add(startUp, plus(r.started, took))
		} else if ok {
			r.add(sqlCall, took)
		}
	}
	return nil
}

func (r *race) tableCalls(ctx context.Context, w *workload, domain string) error {
	chains, err := w.chains(ctx, domain)
	if err != nil {
		return err
	}
	loaded := map[string]bool{}
	for i, task := range w.tasks[domain] {
		took, ok, err := r.call("get_data", pyjson.Dumps(pyjson.NewObject("tool_universe_id", task.Universe.ID)))
		if tables := fmt.Sprint(task.Universe.Tables, task.Universe.Joins); ok && !loaded[tables] {
			loaded[tables] = true
			r.add(loadFirst, took)
		} else if ok {
			r.add(loadAgain, took)
		}
		var whole [2]time.Duration
		for step := 0; ok && step < len(chains[i]); step++ {
			if took, ok, err = r.call(chains[i][step].GetName(), chains[i][step].GetArguments()); ok {
				whole = plus(whole, took)
				r.add(tableCall, took)
			}
		}
		if err != nil {
			return err
		} else if ok {
			r.add(tableChain, whole)
		}
	}
	return nil
}

func (r *race) print(out io.Writer) error {
	lines := []string{"WHAT\tCOUNT\tMEDIAN\tALL"}
	if r.peer != "" {
		lines[0] += "\tPEER'S MEDIAN\tPEER'S ALL\tTIMES AS FAST AT THE MEDIAN\tOVER ALL"
	}
	for _, what := range []string{startUp, sqlCall, loadFirst, loadAgain, tableCall, tableChain} {
		if r.times[what] == nil {
			continue
		}
		ours, theirs := r.times[what][0], r.times[what][1]
		line := fmt.Sprintf("%s\t%d\t%s\t%s", what, len(ours), brief(ours.median()), brief(ours.total()))
		if r.peer != "" {
			line += fmt.Sprintf("\t%s\t%s\t%.1f\t%.1f", brief(theirs.median()), brief(theirs.total()),
				theirs.median().Seconds()/ours.median().Seconds(), theirs.total().Seconds()/ours.total().Seconds())
		}
		lines = append(lines, line)
	}
	return printTable(out, append(lines, "", fmt.Sprintf("Of %d calls, %d failed and are left out, and %d got different responses.", r.calls, r.failed, r.differed))...)
}
