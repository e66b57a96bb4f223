package console

import (
	"io"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Forecast is what a run is expected to use.
type Forecast struct {
	Rows        []ForecastRow
	Episodes    int64
	BudgetNanos int64
	Method      string
}

// ForecastRow is an agent or the judge. Usage is nil if it cannot be known.
type ForecastRow struct {
	Name     string
	Episodes int64
	Usage    *vakrav1.Usage
}

// Write writes the forecast as plain text for a terminal.
func (f Forecast) Write(w io.Writer) error {
	rows := [][]string{{"AGENT", "EPISODES", "MODEL CALLS", "INPUT TOKENS", "OUTPUT TOKENS", "COST"}}
	add := func(name string, episodes int64, cells ...string) {
		rows = append(rows, append([]string{plain.Line(name), strconv.FormatInt(episodes, 10)}, cells...))
	}
	var total results.Usage
	for _, row := range f.Rows {
		if row.Usage == nil {
			add(row.Name, row.Episodes, "?", "?", "?", "?")
			continue
		}
		add(row.Name, row.Episodes, usageCells(results.UsageOf(row.Usage))...)
		total.Add(results.UsageOf(row.Usage))
	}
	cells := usageCells(total)
	if total.UnpricedCalls > 0 && total.CostNanos > 0 {
		cells[3] = "over " + usd.FormatNanos(total.CostNanos)
	}
	add("total", f.Episodes, cells...)

	text := Table(rows) + "\n" + "This is an estimate; nothing was run.\n"
	if total.UnpricedCalls > 0 {
		text += Paragraph("", "Prices go under endpoints in the --config file. Those of an outside cluster are not read.")
	}
	if f.BudgetNanos > 0 && total.CostNanos > f.BudgetNanos {
		text += "The budget of " + usd.FormatNanos(f.BudgetNanos) + " would pause the run before its end.\n"
	}
	_, err := io.WriteString(w, text+Paragraph("", f.Method))
	return err
}

func usageCells(u results.Usage) []string {
	return []string{abbreviate(u.ModelCalls), abbreviate(u.InputTokens), abbreviate(u.OutputTokens), costCell(u)}
}
