package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
)

// inspectExtension is how Inspect knows a log's format.
const inspectExtension = ".eval"

// namesLogFolder reports whether an --output of Inspect's logs is a folder.
func namesLogFolder(output string) bool {
	info, err := os.Stat(output)
	return err == nil && info.IsDir() || err != nil && output != "" && filepath.Ext(output) == ""
}

// writeLogs writes a log for each chosen agent, since a log has one model.
func writeLogs(ctx context.Context, o Options, summary *results.Summary, stdout, stderr io.Writer) error {
	agents := slices.DeleteFunc(slices.Clone(summary.Agents), func(a results.AgentSummary) bool { return !among(o.Choice.Agents, a.Agent) })
	folder, inFolder := o.Output, namesLogFolder(o.Output)
	if len(agents) > 1 && !inFolder {
		var names []string
		for _, agent := range agents {
			names = append(names, agent.Agent)
		}
		return fmt.Errorf("an Inspect log holds one agent; give a folder as --output, such as logs/, or choose an --agent from %s", strings.Join(names, ", "))
	}
	if inFolder {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return fmt.Errorf("--output: %w", err)
		}
	}
	written, nothing := false, errNothing
	for _, agent := range agents {
		if o.Choice.Agents = []string{agent.Agent}; inFolder {
			o.Output = filepath.Join(folder, filepath.Base(summary.Manifest.Run)+"_"+agent.Folder+inspectExtension)
		}
		switch err := writeFile(ctx, o, summary, stdout, stderr); {
		case errors.Is(err, errNothing): // as with --failed, for an agent that never did
			nothing = err
		case err != nil:
			return err
		default:
			written = true
		}
	}
	if written {
		return nil
	}
	return nothing
}
