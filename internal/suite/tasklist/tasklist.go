// Package tasklist reads a list of tasks as people type or save one: a name on each line,
// names parted by commas or spaces, a JSON or YAML list, or a table with a column of them.
//
// An id can hold spaces, quotes and #, so the text alone does not say where one ends. The
// package gives each way to read a line, and leaves the choice to whoever has the suite.
package tasklist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const (
	maxBytes = 64 << 20
	// mostTitleLines may stand above the header of a table of several columns.
	mostTitleLines = 5
)

// Entry is a line that names tasks.
type Entry struct {
	// At is zero for what was not in a file.
	At yamlfile.Pos
	// Readings are the ways to part it into names, from the most literal. None is empty.
	Readings [][]string
}

// ReadFile reads a list, which may be empty.
func ReadFile(path string) ([]Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := yamlfile.Read(path, file, maxBytes)
	if err != nil {
		return nil, err
	}
	text, err := yamlfile.Text(path, data)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path, text string) (entries []Entry, noColumn error) {
	at, offset := yamlfile.Pos{File: path}, 0
	for line := range strings.Lines(text) {
		at.Line++
		if e, ok := Line(line); ok && !frame.MatchString(line) {
			underTitle := len(entries) <= mostTitleLines && strings.ContainsAny(line, ",;\t")
			if (len(entries) == 0 || underTitle) && slices.ContainsFunc(e.Readings, func(cells []string) bool { return column(cells, idColumns...) >= 0 }) {
				table, err := parseTable(at, line, text[offset:])
				if !errors.Is(err, errNoColumn) {
					return table, err
				}
				noColumn = err // unless it is a title, such as "Broken tasks"
			}
			e.At = at
			entries = append(entries, e)
		}
		offset += len(line)
	}
	return entries, noColumn
}

var (
	comment = regexp.MustCompile(`(^|\s)#.*`)
	bullet  = regexp.MustCompile(`^[-*]\s+|^---$`)
	// frame is what Excel may put above a table, and Markdown around code.
	frame = regexp.MustCompile("^(sep=.|```\\w*)\\s*$")
)

// Line reads one line. It reports false if that names nothing.
func Line(line string) (e Entry, ok bool) {
	line = strings.TrimSpace(line)
	bare := bullet.ReplaceAllString(comment.ReplaceAllString(line, ""), "")
	cells := unwrap(strings.FieldsFunc(bare, func(r rune) bool { return r == ',' || r == ';' || r == '\t' }))
	words := unwrap(strings.Fields(strings.Join(cells, " ")))
	if len(words) == 0 {
		return e, false
	}
	e.Readings = slices.CompactFunc([][]string{{line}, cells, words}, slices.Equal)
	return e, true
}

func unwrap(texts []string) (names []string) {
	for _, text := range texts {
		if name := strings.Trim(text, " \u00a0\u200b\"'`“”‘’[]"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// idColumns are the headers of a column of ids, ours first.
var idColumns = []string{"task", "task_id", "task id", "uuid", "id", "tasks", "ids"}

func column(header []string, names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) }); i >= 0 {
			return i
		}
	}
	return -1
}

var errNoColumn = errors.New("this seems to be a table's header, but no column is called task; part the columns with commas")

// parseTable reads text from its header on. The domain and the capability narrow an id, if
// the table has them, and other columns are passed over.
func parseTable(start yamlfile.Pos, headerLine, text string) (entries []Entry, _ error) {
	rows := csv.NewReader(strings.NewReader(text))
	rows.FieldsPerRecord = -1
	if i := strings.IndexAny(headerLine, ",;\t"); i >= 0 {
		rows.Comma = rune(headerLine[i])
	}
	rows.TrimLeadingSpace = rows.Comma != '\t' // or an empty cell would be lost
	header, err := rows.Read()
	id, domain, capability := column(header, idColumns...), column(header, "domain"), column(header, "capability")
	if id < 0 {
		return nil, start.Errorf("%w", errNoColumn)
	}
	for err == nil {
		var row []string
		if row, err = rows.Read(); err != nil {
			break
		}
		cell := func(i int) string {
			if i < 0 || i >= len(row) {
				return ""
			}
			return strings.TrimSpace(row[i])
		}
		// Only "# " begins a remark here, since a spreadsheet's broken cell is #N/A.
		if cell(id) == "" || strings.HasPrefix(cell(0)+" ", "# ") {
			continue
		}
		e, ok := Line(cell(id))
		if !ok {
			e.Readings = [][]string{{cell(id)}}
		}
		if cell(domain) != "" { // the cell may still hold the whole name
			e.Readings = [][]string{{cell(id)}}
			if name := strings.TrimPrefix(strings.TrimSuffix(cell(capability), ".0")+"/"+cell(domain)+"/", "/"); !strings.HasPrefix(cell(id), name) {
				e.Readings[0][0] = name + cell(id)
			}
		}
		line, _ := rows.FieldPos(0)
		e.At = yamlfile.Pos{File: start.File, Line: start.Line + line - 1}
		entries = append(entries, e)
	}
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		start.Line += broken.StartLine - 1
		return nil, start.Errorf("%w; mend the row's quotes", broken.Err)
	} else if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", start.File, err)
	}
	return entries, nil
}
