package console

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
)

// points is a rate out of 100, to one decimal. Only a true 0 or 1 prints as
// "0" or "100", so one failure in thousands still shows.
func points(rate float64) string {
	switch {
	case rate <= 0:
		return "0"
	case rate >= 1:
		return "100"
	}
	return fmt.Sprintf("%.1f", min(99.9, max(0.1, 100*rate)))
}

// between words bounds for a sentence.
func between(b *results.Bounds) string {
	return fmt.Sprintf("between %s%% and %s%%", strings.TrimSuffix(points(b.Lower), ".0"), strings.TrimSuffix(points(b.Upper), ".0"))
}

// abbreviate writes a count in at most five characters.
func abbreviate(n int64) string {
	value, units := float64(n), []string{"", "k", "M", "B", "T"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.3g%s", value, units[0])
}

// Percent writes a rate from 0 to 1. Only a true 0 or 1 prints as 0% or 100%.
func Percent(rate float64) string { return points(rate) + "%" }

func intervalCell(rate *results.Estimate, open *results.Bounds) string {
	switch {
	case open != nil:
		return "incomplete"
	case rate == nil:
		return "no gold"
	}
	// The padding lines the scores up, whatever the width of their intervals.
	return fmt.Sprintf("%s%% %11s", points(rate.Value), "("+points(rate.Low)+"-"+points(rate.High)+")")
}

func rateCell(rate *results.Estimate, open *results.Bounds) string {
	switch {
	case open != nil:
		return "?"
	case rate == nil:
		return "-"
	}
	return points(rate.Value) + "%"
}

func costCell(u results.Usage) string {
	switch {
	case u.UnpricedCalls > 0:
		return "no price"
	case u.ModelCalls == 0 && u.CostNanos == 0:
		return "-"
	case u.EstimatedCalls > 0:
		return "~" + usd.FormatNanos(u.CostNanos)
	}
	return usd.FormatNanos(u.CostNanos)
}

// Excess follows an amount and its budget, which rounding could make look the same.
// It is empty within the budget.
func Excess(spentNanos, budgetNanos int64) string {
	if spentNanos <= budgetNanos {
		return ""
	}
	return " (" + usd.FormatNanos(spentNanos-budgetNanos) + " over)"
}

// IntervalCell writes a rate with its interval, as the leaderboard does but with no padding.
func IntervalCell(rate *results.Estimate, open *results.Bounds) string {
	return plain.Line(intervalCell(rate, open))
}

// PValue writes p to three decimals.
func PValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

// ChangeCell writes a difference of rates in points, with its interval.
func ChangeCell(change results.Estimate) string {
	return fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100*change.Value, 100*change.Low, 100*change.High)
}
