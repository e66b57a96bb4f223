package compare

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

const flipsPrinted = 10

// WriteJSON writes all of the result.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteWarnings writes the warnings for a terminal.
func (r *Result) WriteWarnings(w io.Writer) {
	for _, warning := range r.Warnings {
		_, _ = io.WriteString(w, console.Paragraph("", "Warning: "+warning))
	}
}

// WriteText writes the pairs for a terminal, each with its first flips.
func (r *Result) WriteText(w io.Writer) error {
	var blocks []string
	for _, pair := range r.Pairs {
		blocks = append(blocks, console.Paragraph("", "Base: "+pair.Base.String())+console.Paragraph("", "New: "+pair.New.String()))
		if pair.Overall == nil {
			blocks = append(blocks, "Untested: no task was scored on both sides.\n")
			continue
		}
		rows := [][]string{{strings.ToUpper(r.Metric), "TASKS", "BASE", "NEW", "CHANGE", "95% CI", "P"}, figuresRow("overall", *pair.Overall)}
		if len(pair.Capabilities) > 1 {
			for _, c := range pair.Capabilities {
				rows = append(rows, figuresRow(fmt.Sprintf("capability %d", c.Capability), c.Figures))
			}
		}
		blocks = append(blocks, console.Table(rows))
		if len(pair.Worse) > 0 {
			blocks = append(blocks, describeFlips("WORSE", pair.Worse))
		}
		if len(pair.Better) > 0 {
			blocks = append(blocks, describeFlips("BETTER", pair.Better))
		}
		blocks = append(blocks, describeVerdict(pair, len(r.Pairs) > 1))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func figuresRow(name string, f Figures) []string {
	test := f.Change.ByTask
	return []string{name, strconv.Itoa(f.Tasks), console.Percent(f.Base), console.Percent(f.New), signed(f.Change.Value), interval(test), console.PValue(test.P)}
}

func describeFlips(direction string, flips []Flip) string {
	rows := [][]string{{direction + " ON " + strings.ToUpper(count(len(flips), "task")), "BASE", "NEW", "FAILURE"}}
	for _, f := range flips[:min(len(flips), flipsPrinted)] {
		loser, failure := f.New, "-"
		if f.change() > 0 {
			loser = f.Base
		}
		if loser.Failure != nil {
			failure = *loser.Failure
		}
		rows = append(rows, []string{fmt.Sprintf("%d/%s/%s", f.Capability, f.Domain, f.ID), f.Base.passes(), f.New.passes(), failure})
	}
	text := console.Table(rows)
	if len(flips) > flipsPrinted {
		text += fmt.Sprintf("and %d more, which --json lists\n", len(flips)-flipsPrinted)
	}
	return text
}

func (o Outcome) passes() string { return fmt.Sprintf("%d/%d", o.Passed, o.Scored) }

func describeVerdict(pair Pair, adjusted bool) string {
	change := pair.Overall.Change
	words := map[Verdict]string{Better: "Better", Worse: "Worse", Unclear: "No clear difference"}[pair.Verdict]
	basis := fmt.Sprintf("p %s by %s", console.PValue(*pair.P), *pair.By)
	if adjusted {
		basis += ", adjusted for the number of pairs"
	}
	text := console.Paragraph("", fmt.Sprintf("%s: %s points (%s).", words, signed(change.Value), basis))
	if across := change.ByDomain; across != nil {
		text += console.Paragraph("", fmt.Sprintf("Over all domains like these %d: %s points (p %s by domain).", pair.Overall.Domains, interval(*across), console.PValue(across.P)))
	}
	return text
}

func signed(change float64) string { return fmt.Sprintf("%+.1f", 100*change) }

func interval(t stats.Test) string { return signed(t.Low) + " to " + signed(t.High) }

func count(n int, noun string) string { return english.Plural(n, noun, "") }
