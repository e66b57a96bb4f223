package builder

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	reportFile   = "build.json"
	reportFormat = 1
)

// Reason is why a question gave no task.
type Reason string

// The reasons, in the order in which they are reported.
const (
	NoDatabase    Reason = "no_database"
	Incomplete    Reason = "incomplete"
	Duplicate     Reason = "duplicate"
	LeftOut       Reason = "left_out"
	BadSyntax     Reason = "bad_syntax"
	Writes        Reason = "writes"
	Unrepeatable  Reason = "unrepeatable"
	SQLFails      Reason = "sql_fails"
	TooSlow       Reason = "too_slow"
	TooManyRows   Reason = "too_many_rows"
	Tied          Reason = "tied"
	Empty         Reason = "empty"
	Inexpressible Reason = "inexpressible"
	GoldFails     Reason = "gold_fails"
	GoldDiffers   Reason = "gold_differs"
	Unreadable    Reason = "unreadable"
)

var reasons = []Reason{
	NoDatabase, Incomplete, Duplicate, LeftOut, BadSyntax, Writes, Unrepeatable, SQLFails, TooSlow, TooManyRows, Tied, Empty,
	Inexpressible, GoldFails, GoldDiffers, Unreadable,
}

// Report is the content of build.json. It holds no path and no time, so that two builds can be compared.
type Report struct {
	Format    int            `json:"format"`
	Settings  Settings       `json:"settings"`
	Questions int            `json:"questions"`
	Domains   []DomainReport `json:"domains"`
	// Unused are the databases that no question or document is for.
	Unused  []string      `json:"unused_databases,omitempty"`
	Writer  *WriterReport `json:"writer,omitempty"`
	Split   *SplitReport  `json:"split,omitempty"`
	Dropped []Drop        `json:"dropped"`
	Tasks   []Origin      `json:"tasks"`
}

// DomainReport counts what one database gave.
type DomainReport struct {
	Domain    string `json:"domain"`
	Questions int    `json:"questions"`
	// Tasks are by capability, from 1, and Variants are among them.
	Tasks    [4]int `json:"tasks"`
	Variants int    `json:"variants"`
	// EmptyGold is how many of the tasks have no rows for an answer, or only NULL.
	EmptyGold int `json:"empty_gold"`
	Tools     int `json:"tools"`
	Passages  int `json:"passages"`
	// Withheld are the columns, as table.column, that capability 4 has only in passages.
	Withheld []string `json:"withheld"`
	// LeftOut are the secret columns, and the views and tables that could give them away.
	LeftOut []string `json:"left_out,omitempty"`
	// Personal are the columns in the suite that seem to be about people.
	Personal []string `json:"personal,omitempty"`
	// Read says how the database was converted or sampled, if it was.
	Read *convert.Report `json:"read,omitempty"`
}

// Drop is a question that gave no task.
type Drop struct {
	File       string `json:"file"`
	Line       int    `json:"line"`
	QuestionID string `json:"question_id,omitempty"`
	Database   string `json:"database"`
	Question   string `json:"question"`
	// Capability is 0 if the question gave none in any.
	Capability int    `json:"capability"`
	Reason     Reason `json:"reason"`
	Detail     string `json:"detail"`
}

// Origin is what a task was made from.
type Origin struct {
	Task string `json:"task"`
	// Split is its part, in a suite that has parts.
	Split string `json:"split,omitempty"`
	// Line is that of its question, if it has one.
	Line       int    `json:"line,omitempty"`
	QuestionID string `json:"question_id,omitempty"`
	Variant    bool   `json:"variant,omitempty"`
	// Supplied says that the question leaves a value unsaid, which the task adds.
	Supplied bool `json:"value_supplied,omitempty"`
	// SQL has a statement for each hop, and "" for a search.
	SQL []string `json:"sql"`
}

func dropped(q input.Question, capability int, reason Reason, detail string) Drop {
	return Drop{filepath.Base(q.At.File), q.At.Line, q.ID, q.Database, q.Text, capability, reason, detail}
}

func (r *Report) add(d *domain) {
	content := d.content()
	row := DomainReport{Domain: d.name, Questions: len(d.questions), Tools: len(content.Tools), Passages: len(content.Passages), Withheld: []string{}}
	for _, t := range d.tasks {
		if row.Tasks[t.Capability-1]++; t.origin.Variant {
			row.Variants++
		}
		if t.empty {
			row.EmptyGold++
		}
		t.origin.Task = t.ID
		r.Tasks = append(r.Tasks, t.origin)
	}
	if row.LeftOut = d.leftOut; d.converted != nil {
		row.Read = &d.converted.Report
	}
	for _, c := range d.found.Personal {
		row.Personal = append(row.Personal, c.String())
	}
	if d.walker != nil {
		for _, c := range d.walker.Withheld() {
			row.Withheld = append(row.Withheld, c.String())
		}
	}
	r.Domains, r.Dropped = append(r.Domains, row), append(r.Dropped, d.dropped...)
	slices.SortStableFunc(r.Dropped, func(a, b Drop) int { return a.Line - b.Line })
}

// Print writes the counts, and an example of each reason for a drop.
func (r *Report) Print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DOMAIN\tQUESTIONS\tCAP 1\tCAP 2\tCAP 3\tCAP 4\tTOOLS\tPASSAGES")
	total := DomainReport{Domain: "all"}
	line := func(d DomainReport) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", d.Domain, d.Questions, d.Tasks[0], d.Tasks[1], d.Tasks[2], d.Tasks[3], d.Tools, d.Passages)
	}
	for _, d := range r.Domains {
		line(d)
		total.Questions, total.Variants, total.Tools, total.Passages = total.Questions+d.Questions, total.Variants+d.Variants, total.Tools+d.Tools, total.Passages+d.Passages
		for i, n := range d.Tasks {
			total.Tasks[i] += n
		}
	}
	if len(r.Domains) > 1 {
		line(total)
	}
	fmt.Fprint(table, r.Split.rows())
	_ = table.Flush() // the command's output has nowhere else to go
	for capability, heading := range []string{"Dropped from every capability", "Not in capability 1", "Not in capability 2"} {
		r.printDrops(w, capability, heading)
	}
	if notes := r.notes(total.Variants); len(notes) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(notes, "\n"))
	}
}

func (r *Report) printDrops(w io.Writer, capability int, heading string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, reason := range reasons {
		drops := slices.DeleteFunc(slices.Clone(r.Dropped), func(d Drop) bool { return d.Capability != capability || d.Reason != reason })
		if len(drops) == 0 {
			continue
		}
		if heading != "" {
			fmt.Fprintf(w, "\n%s:\n", heading)
		}
		heading = ""
		fmt.Fprintf(table, "  %d\t%s\t%s:%d: %.110s\n", len(drops), reason, drops[0].File, drops[0].Line, plain.Line(drops[0].Detail))
	}
	_ = table.Flush()
}

func (r *Report) notes(variants int) (notes []string) {
	for _, d := range r.Domains {
		if len(d.LeftOut) > 0 {
			notes = append(notes, fmt.Sprintf("Left out of %s's database, documents and tasks, as secret or by --drop-column: %s. --keep-column TABLE.COLUMN keeps a secret one.", d.Domain, strings.Join(d.LeftOut, ", ")))
		}
		if d.EmptyGold > 0 {
			notes = append(notes, fmt.Sprintf("The answer is empty in %d of %s's tasks.", d.EmptyGold, d.Domain))
		}
		if len(d.Personal) > 0 {
			notes = append(notes, fmt.Sprintf("These columns of %s look personal, and are in the suite: %s. --drop-column TABLE.COLUMN leaves one out.", d.Domain, strings.Join(d.Personal, ", ")))
		}
	}
	if r.Settings.Variants > 0 {
		notes = append(notes, fmt.Sprintf("%d of the tasks in capabilities %d and %d are variants.", variants, suite.TableTools, suite.Endpoints))
	}
	if n := len(slices.DeleteFunc(slices.Clone(r.Tasks), func(o Origin) bool { return !o.Supplied })); n > 0 {
		notes = append(notes, fmt.Sprintf("%d tasks end with a value that the SQL has and the question does not.", n))
	}
	if w := r.Writer; w != nil {
		notes = append(notes, fmt.Sprintf("%s reworded %d questions and %d descriptions; %d texts keep their first wording.", w.Model, w.Questions, w.Descriptions, len(w.Refused)))
	}
	if len(r.Unused) > 0 {
		notes = append(notes, fmt.Sprintf("No question is for %.200s; --domain builds such a database too.", strings.Join(r.Unused, ", ")))
	}
	return append(notes, r.Split.notes()...)
}
