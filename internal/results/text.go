package results

import (
	"fmt"
	"strings"
	"unicode"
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
func between(b *Bounds) string {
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

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// oneLine makes text from a provider or a user safe to print: a control
// character could move a terminal's cursor and overwrite a score.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func shorten(text string, limit int) string {
	if width(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-3]) + "..."
}

// wrap breaks text into lines between words. Lines after the first hang two
// spaces further in.
func wrap(indent, text string, limit int) string {
	var out strings.Builder
	line := indent
	for i, word := range strings.Fields(oneLine(text)) {
		switch {
		case i == 0:
			line += word
		case width(line)+1+width(word) > limit:
			out.WriteString(line + "\n")
			line = indent + "  " + word
		default:
			line += " " + word
		}
	}
	return out.String() + line + "\n"
}

// width takes every character but a combining accent as one column, which East
// Asian ones are not.
func width(text string) (columns int) {
	for _, r := range text {
		if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}
