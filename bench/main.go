// Command bench measures vakra, beside a peer or a baseline where there is one.
// docs/benchmarks.md has its figures.
//
// It runs the built command as a user would, with a model server of its own on
// loopback. It shares the machine with what it measures, and reads /proc for memory.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite/source"
)

// setup is what all the measurements share.
type setup struct {
	source.Location
	domains []string
	vakra   string
	// dir is removed at the end.
	dir string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	s := &setup{}
	var err error
	if s.dir, err = os.MkdirTemp("", "vakra-bench-"); err == nil {
		err = s.command().ExecuteContext(ctx)
		_ = os.RemoveAll(s.dir) // what stays only takes space
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s *setup) command() *cobra.Command {
	root := &cobra.Command{Use: "bench", Short: "Measure vakra; run make build first", SilenceErrors: true, SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	flags := root.PersistentFlags()
	flags.StringVar(&s.vakra, "vakra", "bin/vakra", "the `PROGRAM` to measure")
	flags.StringVar(&s.Suite, "suite", "", "a native suite or a VAKRA checkout in `DIR` (default: the built-in suite)")
	flags.StringVar(&s.Data, "data", "", "VAKRA's dataset in `DIR`")
	flags.StringSliceVar(&s.domains, "domain", nil, "only these `NAMES` (default: all with gold)")
	root.AddCommand(s.toolsCommand(), s.sweepCommand(), s.episodesCommand(), s.gatewayCommand(), s.clusterCommand(), s.envCommand())
	return root
}

// suiteFlags tell vakra where the suite is.
func (s *setup) suiteFlags() (args []string) {
	if s.Suite != "" {
		args = append(args, "--suite", s.Suite)
	}
	if s.Data != "" {
		args = append(args, "--data", s.Data)
	}
	return args
}
