// Package input reads what a user hands to a build: databases, their descriptions,
// questions and documents. An error names the file, the line and the fix.
package input

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// record is a row of a CSV file or an object of a JSON one.
type record struct {
	at     yamlfile.Pos
	fields map[string]string // by [fold] of the column's name
}

// get returns the first of the named fields that has text.
func (r record) get(names ...string) string {
	for _, name := range names {
		if text := strings.TrimSpace(r.fields[name]); text != "" {
			return text
		}
	}
	return ""
}

// fold lets "DB ID" be db_id.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// headerWithin is how many lines of titles may stand above the header.
const headerWithin = 20

var errNoHeader = errors.New("no header")

// sheet is a CSV file's layout.
type sheet struct {
	header []string
	comma  rune
	line   int // of the header, from 1
	body   string
}

// findHeader takes the first line that, under some separator, has a column of each
// of the wanted kinds.
func findHeader(text string, wanted ...[]string) (sheet, error) {
	for line := 1; line <= headerWithin && text != ""; line++ {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		for _, comma := range ",;\t|" {
			header := strings.Split(first, string(comma))
			for i := range header {
				header[i] = fold(header[i])
			}
			lacks := func(names []string) bool {
				return !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(header, name) })
			}
			if len(header) > 1 && !slices.ContainsFunc(wanted, lacks) {
				return sheet{header, comma, line, text}, nil
			}
		}
	}
	return sheet{}, errNoHeader
}

// records skips blank rows and repeats of the header. Unless it is lenient, a row
// that could have been cut in the wrong places is an error.
func (s sheet) records(path string, lenient bool) ([]record, error) {
	reader := csv.NewReader(strings.NewReader(s.body))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = s.comma, -1, lenient, s.comma != '\t'
	var records []record
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, yamlfile.Pos{File: path, Line: s.line + bad.StartLine}.Errorf(
				"a double quote is out of place or never closed; put the whole cell in double quotes, and write each one inside it twice")
		}
		line, _ := reader.FieldPos(0)
		r := record{yamlfile.Pos{File: path, Line: s.line + line}, map[string]string{}}
		blank, repeat := true, true
		for i, cell := range cells {
			if strings.TrimSpace(cell) == "" {
				continue
			}
			if i >= len(s.header) && !lenient {
				return nil, r.at.Errorf("the row has more cells than the header; put a cell that holds %q in double quotes", s.comma)
			}
			if i < len(s.header) {
				r.fields[s.header[i]], blank, repeat = cell, false, repeat && fold(cell) == s.header[i]
			}
		}
		if !blank && !repeat {
			records = append(records, r)
		}
	}
}
