package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	// byteOrderMark keeps Excel from reading UTF-8 in the system's code page.
	byteOrderMark = "\uFEFF"
	// maxSheetRows is how many fit under the header in Excel and LibreOffice.
	maxSheetRows = 1<<20 - 1
)

type csvEncoder struct {
	out       io.Writer
	records   *csv.Writer
	columns   runColumns
	fields    []int // of row
	header    []string
	rows, cut int
}

func newCSV(w io.Writer, summary *results.Summary) *csvEncoder {
	c := &csvEncoder{out: w, records: csv.NewWriter(w), columns: newRunColumns(summary)}
	c.records.UseCRLF = true
	for field := range reflect.TypeFor[row]().Fields() {
		if field.Type.Kind() != reflect.Slice {
			name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
			c.fields, c.header = append(c.fields, field.Index[0]), append(c.header, name)
		}
	}
	return c
}

func (c *csvEncoder) add(e *results.Episode) (string, error) {
	if c.rows++; c.rows == 1 {
		if _, err := io.WriteString(c.out, byteOrderMark); err != nil {
			return "", err
		}
		if err := c.records.Write(c.header); err != nil {
			return "", err
		}
	}
	r, record := reflect.ValueOf(c.columns.row(e)), make([]string, len(c.fields))
	for i, field := range c.fields {
		record[i] = c.format(reflect.Indirect(r.Field(field)))
	}
	return "", c.records.Write(record)
}

func (c *csvEncoder) format(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		text, cut := cell(v.String())
		if cut {
			c.cut++
		}
		return text
	case reflect.Float64:
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

func (c *csvEncoder) finish() (notes []string, _ error) {
	if c.cut > 0 {
		notes = append(notes, fmt.Sprintf("Cut %s to a spreadsheet's limit; Parquet keeps text whole.", plain.Count(c.cut, "cell")))
	}
	if c.rows > maxSheetRows {
		notes = append(notes, fmt.Sprintf("A spreadsheet loads only the first %d episodes; choose fewer, or use Parquet.", maxSheetRows))
	}
	c.records.Flush()
	return notes, c.records.Error()
}
