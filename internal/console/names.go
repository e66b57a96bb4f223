package console

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// fitNames gives names one width, of at most limit, and keeps them apart. Checkpoints
// often differ only at their ends, so it cuts out a part that leaves no two alike,
// and numbers them if there is no such part.
func fitNames(names []string, limit int) []string {
	width := 0
	for _, name := range names {
		width = min(max(width, utf8.RuneCountInString(name)), max(limit, 8))
	}
	fitted := make([]string, len(names))
	for _, head := range []int{width / 3, 0, 2 * width / 3, width - 1} {
		for i, name := range names {
			fitted[i] = elide(name, head, width)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(fitted)))) == len(names) {
			return fitted
		}
	}
	for i, name := range names {
		fitted[i] = elide(fmt.Sprint(i+1, " ", name), width/2, width)
	}
	return fitted
}

// elide pads text to width, or keeps head characters of its beginning and then its end.
func elide(text string, head, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:head]) + "…" + string(runes[len(runes)-(width-head-1):])
	}
	return fmt.Sprintf("%-*s", width, text)
}
