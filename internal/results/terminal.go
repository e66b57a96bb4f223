package results

import (
	"strings"
	"unicode"
)

// Table lays out rows of a name and figures for a terminal, as the leaderboard does.
func Table(rows [][]string) string {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.Map(printable, cell)
		}
	}
	return alignTable(rows, terminalWidth)
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// Paragraph makes text safe for a terminal, and breaks it into lines.
func Paragraph(indent, text string) string { return wrap(indent, text, terminalWidth) }

// Percent writes a rate from 0 to 1. Only a true 0 or 1 prints as 0% or 100%.
func Percent(rate float64) string { return points(rate) + "%" }
