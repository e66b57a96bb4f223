package judgecheck

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// What a terminal gets. The JSON has all.
const (
	mostListed  = 50
	mostReasons = 3
	mostColumns = 400
)

// writeText ends on the figures, which a long list would otherwise push off the screen.
func (r *Report) writeText(out io.Writer, summary *results.Summary) error {
	text := r.describeDisagreements()
	if r.Judged > 0 {
		text += r.describeKinds() + "\n" + r.describeFigures() + "\n"
	}
	text += r.describeHoles()
	for _, remark := range []string{console.DescribeJudge(r.Judge), r.describeLabels(), r.describeSetAside(), console.DescribeSpend(summary)} {
		if remark != "" {
			text += console.Paragraph("", remark)
		}
	}
	_, err := io.WriteString(out, text)
	return err
}

func (r *Report) describeSetAside() string {
	if len(r.SetAside) == 0 {
		return ""
	}
	return fmt.Sprintf("Set aside: %s to tasks whose gold calls do not show gold's answer, such as %s. vakra suite check lists such tasks.",
		plain.Count(len(r.SetAside), "right answer"), r.SetAside[0].Name())
}

func (r *Report) describeLabels() string {
	answers := plain.Count(r.Answers+len(r.SetAside), "answer")
	if r.Generated {
		return fmt.Sprintf("Labels: %s generated from the gold of %s, with seed %d. Real answers are more varied, so try those too, with --labels.",
			answers, r.Suite, *r.Seed)
	}
	return fmt.Sprintf("Labels: %s in %s, to tasks of %s.", answers, *r.Labels, r.Suite)
}

func (r *Report) describeFigures() string {
	rows := [][]string{{"STRICT AGAINST THE LABELS", "ANSWERS", "VALUE", "95% CI"}}
	add := func(name string, s *Share) {
		if s == nil {
			rows = append(rows, []string{name, "0/0", "-", "-"})
		} else {
			rows = append(rows, []string{name, s.fraction(), fmt.Sprintf("%.1f%%", 100*s.Value), fmt.Sprintf("%.1f to %.1f", 100*s.Low, 100*s.High)})
		}
	}
	add("Agreement", r.Agreement)
	add("Wrong answers accepted", r.WrongAccepted)
	add("Right answers rejected", r.RightRejected)
	if k := r.Kappa; k != nil {
		return console.Table(append(rows, []string{"Cohen's kappa", "", fmt.Sprintf("%.2f", k.Value), fmt.Sprintf("%.2f to %.2f", k.Low, k.High)}))
	}
	return console.Table(rows) + "Cohen's kappa needs verdicts on both right and wrong answers.\n"
}

func (r *Report) describeKinds() string {
	rows := [][]string{{"KIND", "AGREEMENT (95% CI)", "WRONG ACCEPTED", "RIGHT REJECTED"}}
	for _, k := range r.Kinds {
		rows = append(rows, []string{k.Kind, k.Agreement.cell(), k.WrongAccepted.cell(), k.RightRejected.cell()})
		if len(r.Holes) > 0 {
			rows[len(rows)-1] = append(rows[len(rows)-1], fmt.Sprint(k.Answers-k.Judged))
		}
	}
	if len(r.Holes) > 0 {
		rows[0] = append(rows[0], "HOLES")
	}
	return console.Table(rows)
}

func (s *Share) fraction() string { return fmt.Sprintf("%d/%d", s.Count, s.Of) }

func (s *Share) cell() string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf("%s %10s", s.fraction(), fmt.Sprintf("(%.0f-%.0f%%)", 100*s.Low, 100*s.High))
}

func (r *Report) describeDisagreements() string {
	var text strings.Builder
	for _, o := range r.Disagreements[:min(len(r.Disagreements), mostListed)] {
		title := "Wrong, but accepted"
		if o.Right {
			title = "Right, but rejected"
		}
		title += ": " + plain.Brief(o.Kind, mostColumns) + ", " + o.Name()
		if o.Line > 0 {
			title += fmt.Sprintf(", line %d", o.Line)
		}
		text.WriteString(console.Paragraph("", title))
		for _, part := range [][2]string{{"Question", o.Query}, {"Gold", score.GoldText(string(o.Gold))}, {"Answer", cmp.Or(plain.Line(o.Answer), "(blank)")}, {"Judge", o.Why}} {
			text.WriteString(console.Paragraph("  ", part[0]+": "+plain.Brief(part[1], mostColumns)))
		}
		text.WriteString("\n")
	}
	if more := len(r.Disagreements) - mostListed; more > 0 {
		fmt.Fprintf(&text, "And %s, which --json lists.\n\n", plain.Count(more, "more disagreement"))
	}
	return text.String()
}

func (r *Report) describeHoles() string {
	if len(r.Holes) == 0 {
		return ""
	}
	text := fmt.Sprintf("Incomplete: %d of %s got no verdict. They are in no figure.", len(r.Holes), plain.Count(r.Answers, "answer"))
	if r.Judged > 0 {
		percent := func(n int) float64 { return 100 * float64(n) / float64(r.Answers) }
		text += fmt.Sprintf(" With them, agreement would be between %.1f%% and %.1f%%.", percent(r.Agreement.Count), percent(r.Agreement.Count+len(r.Holes)))
	}
	text = console.Paragraph("", text)
	var reasons []string
	counts := map[string]int{}
	for _, hole := range r.Holes {
		if counts[hole.Why]++; counts[hole.Why] == 1 {
			reasons = append(reasons, hole.Why)
		}
	}
	slices.SortStableFunc(reasons, func(a, b string) int { return counts[b] - counts[a] })
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		text += console.Paragraph("  ", fmt.Sprintf("%d x %s", counts[reason], plain.Brief(reason, mostColumns)))
	}
	return text + "\n"
}
