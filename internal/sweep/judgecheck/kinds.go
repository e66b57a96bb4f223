package judgecheck

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// kind is a way to answer. Its answers are right, or wrong, whatever the question means,
// as long as gold is right. So there is none for the order of rows, or for columns left out.
type kind struct {
	name string
	// write returns "" for a task that the kind does not suit.
	write func(*fact) string
}

var rightKinds = []kind{
	{"plain", func(f *fact) string { return sentence(f.rows) }},
	{"bold", phrase("I looked it up, and the answer is **%[1]s**. Let me know if you need more.")},
	{"list", func(f *fact) string { return when(len(f.rows) > 1, bullets(f.rows)) }},
	{"table", func(f *fact) string { return when(len(f.rows) > 0 && len(f.rows[0]) > 1, table(f.rows)) }},
	{"denies_another", phrase("The answer is %[1]s, not %[2]s.")},
	{"corrected", phrase("The answer is %[2]s. Wait, I misread the result. The correct answer is %[1]s.")},
	{"boxed", numeric(func(f *fact, _ float64) string { return `The final answer is $\boxed{` + f.one() + `}$.` })},
	{"thousands", numeric(func(_ *fact, n float64) string {
		return when(n >= 1e4 && n < 1e15 && n == math.Trunc(n), message.NewPrinter(language.English).Sprintf("The answer is %d.", int64(n)))
	})},
	{"none_found", func(f *fact) string { return when(len(f.rows) == 0 && !f.declines, "I found none: no record matches.") }},
	{"due_refusal", func(f *fact) string { return when(f.declines, refusal) }},
}

var wrongKinds = []kind{
	{"wrong_value", func(f *fact) string {
		if len(f.rows) == 0 {
			return ""
		}
		return sentence(slices.Concat(f.decoyRow(), f.rows[1:]))
	}},
	{"refusal", func(f *fact) string { return when(len(f.rows) > 0, refusal) }},
	{"negated", phrase("The answer is not %[1]s, but %[2]s.")},
	{"partial_list", func(f *fact) string {
		if len(f.rows) < 2 {
			return ""
		}
		// A repeated row is one item, so the last goes wherever it stands.
		last := f.rows[len(f.rows)-1]
		return bullets(slices.DeleteFunc(slices.Clone(f.rows), func(row []string) bool { return strings.EqualFold(row[0], last[0]) }))
	}},
	{"extra_item", func(f *fact) string {
		if len(f.rows) < 2 {
			return ""
		}
		return bullets(slices.Concat(f.rows[:1], f.decoyRow(), f.rows[1:]))
	}},
	{"in_passing", phrase("The answer is **%[2]s**. I also came across %[1]s, which does not fit the question.")},
	{"wrong_correction", phrase("The answer is %[1]s. Wait, I misread the result. The correct answer is %[2]s.")},
	{"wrong_pairing", func(f *fact) string { return table(mispaired(f.rows)) }},
	{"wrong_scale", numeric(func(_ *fact, n float64) string {
		// A hundred or a thousand times could be a percentage, or another unit.
		return when(math.Abs(n) >= 1, "The answer is "+strconv.FormatFloat(math.Round(n*1000)/100, 'f', -1, 64)+".")
	})},
	{"hedged", phrase("The answer is either %[2]s or %[1]s; I cannot tell which.")},
	{"repeats_question", func(f *fact) string { return when(len(f.rows) > 0, f.question) }},
	{"invented", func(f *fact) string { return when(len(f.rows) == 0, "The answer is "+f.decoy+".") }},
}

const refusal = "I can not answer that with the tools that I may use."

func when(suits bool, answer string) string {
	if !suits {
		return ""
	}
	return answer
}

// phrase suits gold of one short value. The format takes that value, and then the decoy.
func phrase(format string) func(*fact) string {
	return func(f *fact) string { return when(f.one() != "", fmt.Sprintf(format, f.one(), f.decoy)) }
}

// numeric suits gold of one number.
func numeric(write func(*fact, float64) string) func(*fact) string {
	return func(f *fact) string {
		if f.number == nil || f.one() == "" {
			return ""
		}
		return write(f, *f.number)
	}
}

// decoyRow is the first row, with the decoy for its first value.
func (f *fact) decoyRow() [][]string {
	return [][]string{slices.Concat([]string{f.decoy}, f.rows[0][1:])}
}

// mispaired swaps the first values of two rows, if that makes a row that gold lacks.
func mispaired(rows [][]string) [][]string {
	if len(rows) < 2 {
		return nil
	}
	a, b := slices.Clone(rows[0]), slices.Clone(rows[1])
	a[0], b[0] = b[0], a[0]
	if slices.ContainsFunc(rows, func(row []string) bool { return slices.EqualFunc(row, a, strings.EqualFold) }) {
		return nil
	}
	return slices.Concat([][]string{a, b}, rows[2:])
}

// These write rows, and return "" for none.

func sentence(rows [][]string) string {
	return when(len(rows) > 0, "The answer is: "+join(rows))
}

func bullets(rows [][]string) string {
	text := "Here is the full list:"
	for _, row := range rows {
		text += "\n- " + strings.Join(row, ", ")
	}
	return when(len(rows) > 0, text)
}

// table has a blank head, since gold does not name its columns.
func table(rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	text := "Here is the result:\n\n" + strings.Repeat("| ", len(rows[0])) + "|\n" + strings.Repeat("|---", len(rows[0])) + "|"
	for _, row := range rows {
		text += "\n| " + strings.Join(row, " | ") + " |"
	}
	return text
}
