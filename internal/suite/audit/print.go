package audit

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// shownPerKind keeps one fault that a thousand tasks share from hiding the rest.
const shownPerKind = 8

// consequences say what each kind of finding means for a run.
var consequences = map[Kind]string{
	MalformedFile:    "a run that needs the file stops before it starts",
	MissingDatabase:  "the domain is left out; another domain's tools on that database fail",
	MissingTools:     "the tasks are left out, or become holes if an MCP server is missing",
	MissingDocuments: "the retriever finds nothing",
	ToolListDiffers:  "agents see other tools than the leaderboard's did",
	BrokenTool:       "the tool is offered, and fails when called",
	TooLarge:         "a run leaves the task out, and names it",
	UnreadablePolicy: "episodes that call a tool get no score",
	BrokenTable:      "the task's episodes become holes",
	GoldFails:        "runs name the task as suspect; strict needs another path to the answer",
	GoldBreaksPolicy: "an agent that follows gold scores 0",
	GoldDisagrees:    "an agent that follows gold does not see gold's answer",
	AnswerNotShown:   "an agent that follows gold does not see all of gold's answer",
}

// Print audits a suite and writes the report, as a table or as JSON, and any file to exclude.
func Print(ctx context.Context, o Options, asJSON bool, w, messages io.Writer) (err error) {
	var list *owned.File
	if o.WriteExclude != "" { // first, since an audit can take an hour
		if list, err = owned.Create(o.WriteExclude, o.CacheDir); err != nil {
			return fmt.Errorf("--write-exclude: %w", err)
		}
		defer list.Discard()
	}
	report, err := Run(ctx, o)
	if err != nil {
		return err
	}
	if asJSON {
		err = console.WriteJSON(w, report)
	} else {
		err = report.writeTable(w)
	}
	if err != nil {
		return err
	}
	if list != nil {
		text, tasks := report.exclusions()
		list.Flag = "--write-exclude"
		if _, err = io.WriteString(list, text); err == nil {
			err = list.Keep()
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", o.WriteExclude, err)
		}
		fmt.Fprintf(messages, "Wrote %s, with %s on which gold fails. Give it to vakra run as --exclude.\n", o.WriteExclude, plain.Count(tasks, "task"))
	}
	if len(report.Findings) > 0 {
		return ErrFindings
	}
	return nil
}

// writeTable writes the counts, and the first findings of each kind.
func (r *Report) writeTable(w io.Writer) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DOMAIN\tCAP\tTASKS\tWITH GOLD\tSOUND\tFINDINGS")
	for _, g := range r.Groups {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", g.Domain, g.Capability, g.Tasks, g.WithGold, g.Sound, g.Findings)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, kind := range kinds {
		var lines []string
		for _, f := range r.Findings {
			if f.Kind == kind {
				place := strings.TrimSpace(f.Domain + " " + f.Tool)
				if f.Task != "" {
					place = suite.TaskName(f.Capability, f.Domain, f.Task)
				}
				lines = append(lines, fmt.Sprintf("  %s: %s\n", place, plain.Line(f.Detail)))
			}
		}
		if len(lines) > 0 {
			fmt.Fprintf(out, "\n%s (%d): %s\n%s", kind, len(lines), consequences[kind], strings.Join(lines[:min(len(lines), shownPerKind)], ""))
		}
		if more := len(lines) - shownPerKind; more > 0 {
			fmt.Fprintf(out, "  and %d more; --json lists all\n", more)
		}
	}
	if len(r.Findings) == 0 {
		fmt.Fprintf(out, "\nNothing is wrong with %s.\n", r.Suite)
	}
	return out.Flush()
}
