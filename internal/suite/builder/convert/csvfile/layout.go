package csvfile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// headRows is how many rows decide the separator and the header.
const headRows = 200

var (
	errEnough  = errors.New("enough rows")
	errLongRow = errors.New("long row")
	sepLine    = regexp.MustCompile(`^"?(?i:sep)=([,;\t|])"?[,;\t|]*\n`)
	year       = regexp.MustCompile(`^(19|20)\d\d$`)
)

// text ends every line with \n, and stops a row that has no end before it fills the memory.
type text struct {
	in      io.Reader
	afterCR bool
	inRow   int
}

func (t *text) Read(p []byte) (int, error) {
	if t.inRow > source.MaxRowSize {
		return 0, errLongRow
	}
	n, err := t.in.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !t.afterCR {
			kept = append(kept, b)
		}
		t.afterCR = b == '\r'
	}
	t.inRow += len(kept)
	return len(kept), err
}

// each gives the trimmed cells of every row that has any, after the line numbered from.
// A lenient reading takes any quotes, since it may have the wrong separator.
func (f *file) each(comma rune, from int, lenient bool, use func(line int, cells []string) error) error {
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	decoded, err := yamlfile.Stream(f.path, opened)
	if err != nil {
		return err
	}
	lines := &text{in: decoded}
	in := bufio.NewReaderSize(lines, 64<<10)
	head, _ := in.Peek(source.MaxColumns + 8) // a later read repeats the error
	if said := sepLine.FindSubmatch(head); said != nil {
		f.stated = rune(said[1][0])
		comma, from = f.stated, max(from, 1)
	}
	for range from {
		_, _ = in.ReadString('\n')
	}
	reader := csv.NewReader(in)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = comma, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = lenient, comma != '\t'
	for line := from; ; {
		cells, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return f.at(from + bad.StartLine).Errorf("a double quote is out of place or never closed; put the whole cell in double quotes, and write each one inside it twice")
		} else if errors.Is(err, errLongRow) {
			return f.at(line+1).Errorf("the row is over the limit of %d MiB; check that its double quotes are closed", source.MaxRowSize>>20)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ = reader.FieldPos(0)
		line, lines.inRow = line+from, 0
		for i, cell := range cells {
			if err := yamlfile.CheckText(f.at(line), cell); err != nil {
				return err
			}
			cells[i] = norm.NFC.String(strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")))
		}
		if filled(cells) == 0 {
			continue
		}
		if err := use(line, cells); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (f *file) at(line int) yamlfile.Pos { return yamlfile.Pos{File: f.path, Line: line} }

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

type row struct {
	line  int
	cells []string
}

// findSeparator takes the one that splits the most rows, and then the most evenly.
func (f *file) findSeparator() (head []row, _ error) {
	var best []int
	for _, comma := range ",;\t|" {
		var rows []row
		widths, split, size := map[int]int{}, 0, 0
		err := f.each(comma, 0, true, func(line int, cells []string) error {
			rows = append(rows, row{line, slices.Clone(cells)})
			if len(cells) > 1 {
				widths[len(cells)]++
				split++
			}
			if size += len(strings.Join(cells, "")); len(rows) == headRows || size > source.MaxRowSize {
				return errEnough
			}
			return nil
		})
		if err != nil && len(rows) < 2 && comma == ',' { // a later fault is met again, by the right separator
			return nil, err
		}
		score := []int{0, 0, 0}
		for width, n := range widths {
			if next := []int{split, n, width}; split*3 > len(rows) && slices.Compare(next, score) > 0 {
				score = next
			}
		}
		if slices.Compare(score, best) > 0 {
			best, head, f.comma = score, rows, cmp.Or(f.stated, comma)
		}
	}
	return head, nil
}

// findHeader passes over titles, which fill at most half of a row or are a label and a value.
func (f *file) findHeader() error {
	head, err := f.findSeparator()
	if err != nil {
		return err
	}
	widest := 0
	for _, r := range head {
		widest = max(widest, filled(r.cells))
	}
	for i, r := range head {
		n, value := filled(r.cells), slices.IndexFunc(r.cells, isValue)
		label := value >= 0 || strings.HasPrefix(r.cells[0], "# ") || strings.HasSuffix(r.cells[0], ":")
		switch {
		case n*2 <= widest, n < widest && label:
			continue
		case value >= 0:
			return f.at(r.line).Errorf("column %d has a number or a date where its name should be; begin the table with a row that names every column", value+1)
		case i > 0:
			f.table.Note("the header is on line %d, and what is above it is left out", r.line)
		}
		f.header = r
		return nil
	}
	return fmt.Errorf("%s is empty; export it again, or take it out of the folder", f.path)
}

// isValue is false of a year, by which columns are often named.
func isValue(cell string) bool {
	_, isDate := parseDate(cell, true)
	_, isUSDate := parseDate(cell, false)
	_, _, isNumber := parseNumber(cell, '.')
	return isDate || isUSDate || isNumber && !year.MatchString(cell)
}

// body gives the rows under the header, each as wide as it. Files that were joined repeat it.
func (f *file) body(use func(line int, cells []string) error) error {
	header := f.header.cells
	named := len(header)
	for header[named-1] == "" {
		named--
	}
	return f.each(f.comma, f.header.line-1, false, func(line int, cells []string) error {
		if len(cells) < named || filled(cells[named:]) > 0 {
			return f.at(line).Errorf("the row has %s, and the header on line %d names %d; put a cell that holds a separator or a line break in double quotes, and remove what is no part of the table",
				plain.Count(len(cells), "cell"), f.header.line, named)
		}
		if line == f.header.line || named > 1 && slices.Equal(cells[:named], header[:named]) {
			return nil
		}
		return use(line, cells[:named])
	})
}
