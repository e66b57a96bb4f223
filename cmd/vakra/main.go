// Command vakra runs the VAKRA benchmark of tool-using agents, on a cluster
// inside the process or on one outside it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/suite/audit"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/version"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitHoles       = 3
	exitWorse       = 4
	exitInterrupted = 130 // the shell's own code for Ctrl-C
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then ends the process
	go paceGC()
	os.Exit(execute(ctx, rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vakra",
		Short: "Run the VAKRA benchmark of tool-using agents",
		Long: `Run the VAKRA benchmark of tool-using agents.

Start with "vakra run", which needs no key, data or service.

Exit codes: 0 complete, 1 failed, 2 wrong usage, 3 holes, a spent budget or findings,
4 worse in a comparison, 130 interrupted.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(flagError)
	root.AddGroup(&cobra.Group{ID: "use", Title: "Commands:"}, &cobra.Group{ID: "role", Title: "Roles of a standing cluster:"})
	cobra.EnableCommandSorting = false
	add := func(group string, commands ...*cobra.Command) {
		for _, command := range commands {
			command.GroupID, command.Flags().SortFlags = group, false
			root.AddCommand(command)
		}
	}
	add("use", runCommand(), agentCommand(), scoreCommand(), compareCommand(), judgeCommand(), viewCommand(), runsCommand(), exportFileCommand(), packageCommand(), envCommand(), toolsCommand(), mcpCommand(), suiteCommand(), credentialsCommand())
	add("role", coordinatorCommand(), executorCommand(), gatewayCommand())
	return root
}

// flagError keeps secrets out of pflag's errors, which quote a flag's whole value.
func flagError(_ *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Name == "mcp" {
		return fmt.Errorf("--mcp: %w", invalid.Unwrap())
	}
	return err
}

// failure marks an error that came from doing the work. Any other, cobra's own
// included, is about how the command was typed.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// work wraps the one call that a command makes.
func work(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func execute(ctx context.Context, root *cobra.Command) int {
	stopProfile, err := startProfile()
	if err != nil {
		fmt.Fprintln(root.ErrOrStderr(), "vakra:", err)
		return exitUsage
	}
	defer stopProfile()
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	_, failed := errors.AsType[failure](err)
	shown := err
	if !failed { // a command in --mcp that lacks its quotes becomes stray arguments, which are quoted
		shown = secret.Guess(err)
	}
	fmt.Fprintln(root.ErrOrStderr(), "vakra:", secret.Hide(openfiles.Explain(shown).Error()))
	switch {
	case errors.Is(err, runclient.ErrHoles), errors.Is(err, runclient.ErrBudget), errors.Is(err, audit.ErrFindings),
		errors.Is(err, compare.ErrHoles), errors.Is(err, compare.ErrPartial):
		return exitHoles
	case errors.Is(err, compare.ErrWorse):
		return exitWorse
	case errors.Is(err, runclient.ErrInterrupted):
		return exitInterrupted
	case failed:
		return exitFailed
	}
	fmt.Fprintf(root.ErrOrStderr(), "See %s --help\n", command.CommandPath())
	return exitUsage
}
