package compare

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const flipsPrinted = 10

// WriteJSON writes all of the result.
func (r *Result) WriteJSON(w io.Writer) error { return console.WriteJSON(w, r) }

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
		blocks = append(blocks, console.Paragraph("", "Base: "+pair.Base.withPart())+console.Paragraph("", "New: "+pair.New.withPart()))
		if pair.Overall == nil {
			blocks = append(blocks, "Untested: no task was scored on both sides.\n")
			continue
		}
		shown := map[string]bool{"": true} // lists of flips, which the metrics often share
		for _, m := range pair.Metrics {
			blocks = append(blocks, describeFigures(m))
			for _, flips := range []string{describeFlips("WORSE", m.Worse), describeFlips("BETTER", m.Better)} {
				if !shown[flips] {
					blocks, shown[flips] = append(blocks, flips), true
				}
			}
		}
		blocks = append(blocks, describeVerdicts(pair, len(r.Pairs) > 1)+DescribeStop(pair)+describeRuledOut(pair))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func describeFigures(m Metric) string {
	rows := [][]string{{strings.ToUpper(m.Name), "TASKS", "BASE", "NEW", "CHANGE", "95% CI", "P"}, figuresRow("overall", *m.Overall)}
	if len(m.Capabilities) > 1 {
		for _, c := range m.Capabilities {
			rows = append(rows, figuresRow(fmt.Sprintf("capability %d", c.Capability), c.Figures))
		}
	}
	return console.Table(rows)
}

func figuresRow(name string, f Figures) []string { return append([]string{name}, f.Cells()...) }

// Cells are the tasks, base, new, change, interval and p, as they are printed.
func (f Figures) Cells() []string {
	test := f.Change.ByTask
	return []string{strconv.Itoa(f.Tasks), console.Percent(f.Base), console.Percent(f.New), signed(f.Change.Value), interval(test), console.PValue(test.P)}
}

func describeFlips(direction string, flips []Flip) string {
	if len(flips) == 0 {
		return ""
	}
	rows := [][]string{{direction + " ON " + strings.ToUpper(plain.Count(len(flips), "task")), "BASE", "NEW", "FAILURE"}}
	for _, f := range flips[:min(len(flips), flipsPrinted)] {
		loser, failure := f.New, "-"
		if f.change() > 0 {
			loser = f.Base
		}
		if loser.Failure != nil {
			failure = *loser.Failure
		}
		rows = append(rows, []string{f.Name(), f.Base.passes(), f.New.passes(), failure})
	}
	text := console.Table(rows)
	if len(flips) > flipsPrinted {
		text += fmt.Sprintf("and %d more, which --json lists\n", len(flips)-flipsPrinted)
	}
	return text
}

func (o Outcome) passes() string { return fmt.Sprintf("%d/%d", o.Passed, o.Scored) }

func describeVerdicts(pair Pair, manyPairs bool) (text string) {
	var counted []string
	if pair.likeness < 1 {
		counted = append(counted, "the two metrics")
	}
	if manyPairs {
		counted = append(counted, "the number of pairs")
	}
	words := map[Verdict]string{Better: "Better", Worse: "Worse", Unclear: "No clear difference", Within: "Within the margin"}
	for _, m := range pair.Metrics {
		basis := fmt.Sprintf("p %s by %s", console.PValue(*m.P), *m.By)
		if len(counted) > 0 {
			basis += ", adjusted for " + strings.Join(counted, " and ")
		}
		text += console.Paragraph("", fmt.Sprintf("%s: %s points of %s (%s).", words[m.Verdict], signed(m.Overall.Change.Value), m.Name, basis))
	}
	for _, m := range pair.Metrics {
		if across := m.Overall.Change.ByDomain; across != nil {
			text += console.Paragraph("", fmt.Sprintf("Over all domains like these %d: %s points of %s (p %s by domain).", m.Overall.Domains, interval(*across), m.Name, console.PValue(across.P)))
		}
	}
	return text
}

// describeRuledOut holds for both metrics together, since each interval errs on that side once in 40.
func describeRuledOut(pair Pair) string {
	var drops []string
	for _, m := range pair.Metrics {
		switch points := 100 * *m.RuledOut; {
		case points == 0:
			drops = append(drops, "any drop in "+m.Name)
		case points < 100:
			drops = append(drops, fmt.Sprintf("a drop over %.1f points in %s", points, m.Name))
		}
	}
	if len(drops) == 0 {
		return ""
	}
	part := ""
	if shared, all := pair.shared(); pair.early() {
		if pair.Against.Tasks < all {
			part = fmt.Sprintf(", for only %d of the base's %d tasks", pair.Against.Tasks, all)
		}
	} else if pair.sampled() {
		part = ", from a sample of " + plain.Count(shared, "task")
		if covered, all := pair.coverage(); covered < all {
			part += fmt.Sprintf(" that stands for only %d of the base's %d", covered, all)
		}
	} else if shared < all {
		part = fmt.Sprintf(", on only %d of the base's %d tasks", shared, all)
	}
	return console.Paragraph("", fmt.Sprintf("Ruled out with 95%% confidence%s: %s.", part, strings.Join(drops, ", and ")))
}

func signed(change float64) string { return fmt.Sprintf("%+.1f", 100*change) }

func interval(t stats.Test) string { return signed(t.Low) + " to " + signed(t.High) }
