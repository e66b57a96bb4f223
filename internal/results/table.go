package results

import (
	"fmt"
	"strings"
)

// alignTable lays out rows of a name and figures. A name too long for the limit
// gets a line of its own, uncut, since models often differ only in a suffix.
func alignTable(rows [][]string, limit int) string {
	const gap = 2
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	room := limit
	for _, w := range widths[1:] {
		room -= gap + w
	}
	widths[0] = min(widths[0], max(room, width(rows[0][0])))

	var out strings.Builder
	for _, row := range rows {
		name := row[0]
		if width(name) > widths[0] {
			out.WriteString(name + "\n")
			name = ""
		}
		out.WriteString(name + strings.Repeat(" ", widths[0]-width(name)))
		for i, cell := range row[1:] {
			fmt.Fprintf(&out, "%*s", gap+widths[i+1], cell)
		}
		out.WriteString("\n")
	}
	return out.String()
}
