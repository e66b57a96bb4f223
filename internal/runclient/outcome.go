package runclient

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
)

// A run that ends in one of these has written its output folder.
var (
	ErrHoles       = errors.New("the run has holes")
	ErrBudget      = errors.New("the budget is spent")
	ErrInterrupted = errors.New("stopped")
)

func errDeleted(run string) error {
	return fmt.Errorf("run %s was deleted from the cluster, and its results with it", run)
}

// Command spells "vakra runs VERB" for a run, as the user would have to type it.
func Command(verb, run, address string) string {
	if address == "" || address == os.Getenv(ClusterVariable) {
		return fmt.Sprintf("vakra runs %s %s", verb, run)
	}
	return fmt.Sprintf("vakra runs %s %s --cluster %s", verb, run, address)
}

// WriteResults prints the leaderboard, and where the rest is.
func WriteResults(out io.Writer, summary *results.Summary, f *outdir.Folder) error {
	if err := console.WriteLeaderboard(out, summary); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\nResults are in %s; open %s\n", f.Shown, f.Show("report.html"))
	return err
}
