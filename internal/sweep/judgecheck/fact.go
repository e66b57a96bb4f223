package judgecheck

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Longer gold makes answers that cost much to judge, and that no agent would give.
const (
	maxGoldBytes = 2000
	maxCells     = 30
)

// maxPhrase is the longest value that can stand inside a sentence.
const maxPhrase = 60

// fact is a task's gold, as the kinds of answer need it.
type fact struct {
	task     results.Task
	question string
	// declines is set for a task that cannot be answered. It has no rows.
	declines bool
	rows     [][]string
	// number is gold's only value, if that is a number.
	number *float64
	// decoy is of the sort of gold's first value, and is none of its values.
	decoy string
}

// newFact returns nil for gold about which an answer could be right in one reader's
// eyes and wrong in another's, such as rows with empty cells.
func newFact(task plan.Task, random *rand.Rand) *fact {
	if task.Gold == nil || len(task.Gold.Answer) > maxGoldBytes {
		return nil
	}
	f := &fact{task: nameOf(task), question: task.Query, declines: score.ParseGold(task.Gold.Answer).Unanswerable(), decoy: invent(random)}
	gold, err := pyjson.Parse(task.Gold.Answer)
	if err != nil {
		gold = task.Gold.Answer
	}
	cells := slices.Collect(pyjson.Leaves(gold))
	if f.declines || len(cells) == 0 {
		return f
	}
	rows, isList := gold.([]any)
	if !isList {
		rows = []any{gold}
	}
	for _, row := range rows {
		var texts []string
		for cell := range pyjson.Leaves(row) {
			text := plain.Line(pyjson.Str(cell))
			if texts = append(texts, text); !isValue(cell) || !stated.MatchString(text) || strings.Contains(text, "|") {
				return nil
			}
		}
		if f.rows = append(f.rows, texts); len(texts) != len(f.rows[0]) || len(cells) > maxCells {
			return nil
		}
	}
	// Other rows would do as well where any are asked for, and table tools may give columns as rows.
	if len(f.rows) > 1 && (sample.MatchString(task.Query) || task.Capability == suite.TableTools && len(f.rows[0]) > 1) {
		return nil
	}
	if n, ok := numberOf(cells[0]); ok && len(cells) == 1 {
		f.number = &n
	}
	f.decoy = decoyFor(cells[0], f.rows[0][0], random)
	if strings.Contains(strings.ToLower(f.values()), strings.ToLower(f.decoy)) {
		return nil
	}
	return f
}

var (
	stated = regexp.MustCompile(`[\pL\pN]`)
	sample = regexp.MustCompile(`(?i)\b(any|at least)\b`)
	digits = regexp.MustCompile(`[0-9]+`)

	opposites = map[string]string{"yes": "no", "no": "yes", "true": "false", "false": "true", "y": "no", "n": "yes"}
)

func isValue(cell any) bool {
	n, isFloat := cell.(float64)
	return cell != nil && (!isFloat || !math.IsNaN(n) && !math.IsInf(n, 0))
}

func numberOf(cell any) (float64, bool) {
	n, err := strconv.ParseFloat(pyjson.Str(cell), 64)
	_, isText := cell.(string)
	return n, err == nil && !isText
}

// decoyFor never borrows another task's value, which could be this one by another name.
func decoyFor(cell any, text string, random *rand.Rand) string {
	step := 2 + random.IntN(7)
	// Too far off to be a rounding, and too near to be in another unit.
	if n, ok := numberOf(cell); ok && (strings.Contains(text, ".") || math.Abs(n) > 3000) {
		_, decimals, _ := strings.Cut(text, ".")
		return strconv.FormatFloat(n*(1+float64(step)/10)+math.Copysign(2, n), 'f', min(2, len(decimals)), 64)
	}
	if opposite, ok := opposites[strings.ToLower(text)]; ok {
		return opposite
	}
	if at := digits.FindStringIndex(text); at != nil && len(text) <= maxPhrase {
		if n, err := strconv.Atoi(text[at[0]:at[1]]); err == nil && n < math.MaxInt-step {
			return fmt.Sprintf("%s%0*d%s", text[:at[0]], at[1]-at[0], n+step, text[at[1]:])
		}
	}
	return invent(random)
}

func invent(random *rand.Rand) string {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	return pick("Quill", "Thorn", "Vesp", "Orm", "Zell", "Brack") + pick("avane", "owick", "erund", "istry", "omere")
}

// one returns gold's only value if a sentence can hold it, and otherwise "".
func (f *fact) one() string {
	if len(f.rows) != 1 || len(f.rows[0]) != 1 || len(f.rows[0][0]) > maxPhrase {
		return ""
	}
	return f.rows[0][0]
}

func (f *fact) values() string { return join(f.rows) }

func join(rows [][]string) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row, ", "))
	}
	return strings.Join(lines, "; ")
}
