// Package parquetfile reads a Parquet file as a table. A struct's fields become columns,
// and a list of plain values JSON. Maps, and lists of anything else, are left out.
package parquetfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

// leaf is where a column's values are in a row.
type leaf struct {
	index   int
	convert func(parquet.Value) any
	// element is the definition level at which a list has one, or 0 if this is no list.
	element int
}

type file struct {
	path   string
	table  *source.Table
	leaves map[*source.Column]leaf
	// logical has each leaf's type as the file states it, since the library forgets some, such as FLOAT16.
	logical []format.LogicalTypeValue
}

// Table does not open the file yet.
func Table(name, path string) *source.Table {
	f := &file{path: path, leaves: map[*source.Column]leaf{}}
	f.table = &source.Table{Name: name, Survey: f.survey, Read: f.read}
	return f.table
}

func (f *file) damaged(cause any) error {
	return fmt.Errorf("%s cannot be read as Parquet: %v; export it again, without encryption", f.path, cause)
}

func (f *file) open(use func(*parquet.File) error) (err error) {
	defer func() { // the library panics on some damage
		if cause := recover(); cause != nil {
			err = f.damaged(cause)
		}
	}()
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	content, err := parquet.OpenFile(opened, info.Size(), parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true))
	if err != nil {
		return f.damaged(err)
	}
	return use(content)
}

func (f *file) survey(context.Context) error {
	return f.open(func(content *parquet.File) error {
		f.table.Rows, f.table.Size = content.NumRows(), 0
		for _, group := range content.Metadata().RowGroups {
			f.table.Size += group.TotalByteSize
		}
		for _, element := range content.Metadata().Schema {
			if element.Type.Valid {
				f.logical = append(f.logical, element.LogicalType.Value)
			}
		}
		for _, c := range content.Root().Columns() {
			if !strings.HasPrefix(c.Name(), "__index_level_") { // pandas' row numbers
				f.add(c.Name(), c)
			}
		}
		return nil
	})
}

func (f *file) add(name string, c *parquet.Column) {
	var l leaf
	if inner := c.Columns(); c.Repeated() {
		l.element = c.MaxDefinitionLevel()
	} else if len(inner) == 1 && inner[0].Repeated() {
		c, l.element = inner[0], inner[0].MaxDefinitionLevel()
		if len(c.Columns()) == 1 {
			c = c.Columns()[0]
		}
	}
	switch {
	case l.element > 0 && (!c.Leaf() || c.MaxRepetitionLevel() > 1):
		f.table.Note("%s is left out: it is a map, or a list of more than plain values", name)
	case !c.Leaf():
		for _, field := range c.Columns() {
			f.add(name+"_"+field.Name(), field)
		}
	default:
		column := &source.Column{Name: name}
		if column.Kind, l.convert = converter(c.Type(), f.logical[c.Index()]); l.element > 0 {
			column.Kind, column.From = source.JSON, "list"
		}
		l.index = c.Index()
		f.table.Columns, f.leaves[column] = append(f.table.Columns, column), l
	}
}

func (l leaf) value(values []parquet.Value) any {
	switch {
	case l.element == 0 && values[0].IsNull(), values[0].DefinitionLevel() < l.element-1:
		return nil
	case l.element == 0:
		return l.convert(values[0])
	case values[0].DefinitionLevel() < l.element:
		return "[]"
	}
	list := make([]any, len(values))
	for i, v := range values {
		if !v.IsNull() {
			list[i] = l.convert(v)
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(list) // of texts and finite numbers
	return strings.TrimSpace(text.String())
}

func (f *file) read(ctx context.Context, columns []*source.Column, limit int, use func([]any) error) error {
	return f.open(func(content *parquet.File) error {
		leaves, values := make([]leaf, len(columns)), make([]any, len(columns))
		for i, c := range columns {
			leaves[i] = f.leaves[c]
		}
		byLeaf, batch := make([][]parquet.Value, len(content.Schema().Columns())), make([]parquet.Row, 64)
		rows := parquet.NewReader(content)
		defer rows.Close()
		for limit > 0 && ctx.Err() == nil {
			n, err := rows.ReadRows(batch[:min(len(batch), limit)])
			if err != nil && !errors.Is(err, io.EOF) {
				return f.damaged(err)
			}
			for _, row := range batch[:n] {
				for i, found := range row.Range {
					byLeaf[i] = found
				}
				for i, l := range leaves {
					values[i] = l.value(byLeaf[l.index])
				}
				if err := use(values); err != nil {
					return err
				}
			}
			if limit -= n; err != nil {
				break
			}
		}
		return ctx.Err()
	})
}
