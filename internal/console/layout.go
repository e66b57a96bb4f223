package console

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const terminalWidth = 100

// Table lays out rows of a name and figures. A name too long for the terminal
// gets a line of its own, uncut, since models often differ only in a suffix.
func Table(rows [][]string) string {
	const gap = 2
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printableLine(cell)
			widths[i] = max(widths[i], plain.Width(row[i]))
		}
	}
	room := terminalWidth
	for _, w := range widths[1:] {
		room -= gap + w
	}
	widths[0] = min(widths[0], max(room, plain.Width(rows[0][0])))

	var out strings.Builder
	for _, row := range rows {
		name := row[0]
		if plain.Width(name) > widths[0] {
			out.WriteString(name + "\n")
			name = ""
		}
		out.WriteString(name + strings.Repeat(" ", widths[0]-plain.Width(name)))
		for i, cell := range row[1:] {
			fmt.Fprintf(&out, "%*s", gap+widths[i+1], cell)
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Paragraph makes text safe for a terminal, and breaks it into lines between words.
// Lines after the first hang two spaces further in.
func Paragraph(indent, text string) string {
	var out strings.Builder
	line := indent
	for i, word := range strings.Fields(plain.Line(text)) {
		switch {
		case i == 0:
			line += word
		case plain.Width(line)+1+plain.Width(word) > terminalWidth:
			out.WriteString(line + "\n")
			line = indent + "  " + word
		default:
			line += " " + word
		}
	}
	return out.String() + line + "\n"
}

// printable removes control characters, since a server's error ends up here.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func printableLine(text string) string { return strings.ReplaceAll(printable(text), "\n", " ") }
