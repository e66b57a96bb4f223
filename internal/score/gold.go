package score

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// noneText is the answer to a question whose gold holds no value.
const noneText = "There are none."

// Gold is a task's reference answer: SQL rows, a flat list, a scalar or text.
type Gold struct {
	value  any
	source string
}

// Long answers are read once, and not for each agent. A parsed one is some eight times its text,
// and each memo has room for one of 16 MiB, as long as a dataset's rows may be.
var (
	golds      = memo.New[string, Gold](128 << 20)
	goldTexts  = memo.New[string, string](32 << 20)
	firstTexts = memo.New[string, string](32 << 20)
)

// ParseGold reads gold's answer. What is not JSON is taken as text.
func ParseGold(goldAnswer string) Gold {
	return golds.Value(goldAnswer, func() (Gold, int) {
		v, err := pyjson.Parse(goldAnswer)
		if err != nil {
			v = goldAnswer
		}
		return Gold{v, goldAnswer}, 8 * len(goldAnswer)
	})
}

// GoldText is the answer of the gold baseline: all of gold's values, with "; "
// between rows and " | " between columns, since values often hold commas.
func GoldText(goldAnswer string) string {
	return goldTexts.Value(goldAnswer, func() (string, int) { return ParseGold(goldAnswer).text(), 2 * len(goldAnswer) })
}

// FirstColumnText is gold's answer as a model judge is given it for correctness.
func FirstColumnText(goldAnswer string) string {
	return firstTexts.Value(goldAnswer, func() (string, int) { return ParseGold(goldAnswer).firstColumnText(), 2 * len(goldAnswer) })
}

// Unanswerable reports whether gold declines the question. Rows never do,
// whatever text is among them.
func (g Gold) Unanswerable() bool {
	var only []any
	for leaf := range pyjson.Leaves(g.value) {
		if only = append(only, leaf); len(only) > 1 {
			return false
		}
	}
	if len(only) == 0 {
		return false
	}
	text, _ := only[0].(string)
	text = squeeze(text)
	return strings.Contains(text, "i can not answer") || strings.HasPrefix(text, "i cannot answer")
}

func (g Gold) rows() []any {
	if rows, ok := g.value.([]any); ok {
		return rows
	}
	if g.value == nil {
		return nil
	}
	return []any{g.value}
}

// firstColumn is all that the leaderboard's judge sees of gold.
func (g Gold) firstColumn() []any {
	var column []any
	for _, row := range g.rows() {
		if cells, ok := row.([]any); ok {
			column = append(column, cells[:min(1, len(cells))]...)
		} else {
			column = append(column, row)
		}
	}
	return column
}

// firstColumnText is the leaderboard's rendering of gold, in which null is "None".
func (g Gold) firstColumnText() string {
	var cells []string
	for _, cell := range g.firstColumn() {
		cells = append(cells, pyjson.Str(cell))
	}
	return strings.Join(cells, ", ")
}

// oneColumn reports whether the first column holds every value that gold has.
func (g Gold) oneColumn() bool {
	return !slices.ContainsFunc(g.rows(), func(row any) bool {
		cells, _ := row.([]any)
		return len(cells) > 1 && holdsValue(cells[1:])
	})
}

func (g Gold) text() string {
	var text strings.Builder
	text.Grow(len(g.source))
	for _, row := range g.rows() {
		gap := "; "
		for leaf := range pyjson.Leaves(row) {
			if rules.Absent(leaf) {
				continue
			}
			if text.Len() > 0 {
				text.WriteString(gap)
			}
			text.WriteString(rules.CellText(leaf))
			gap = " | "
		}
	}
	return cmp.Or(text.String(), noneText)
}

func holdsValue(v any) bool {
	for leaf := range pyjson.Leaves(v) {
		if !rules.Absent(leaf) {
			return true
		}
	}
	return false
}
