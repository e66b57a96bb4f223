package postgres

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

// reader says how to select a column of some type, and what to make of its text.
type reader struct {
	kind     source.Kind
	sql      string
	convert  func(string) any
	declared string
}

func asText(text string) any { return text }

func asMoment(text string) any {
	if strings.HasSuffix(text, "infinity") {
		return nil
	}
	return strings.TrimSuffix(text, "+00")
}

// readerOf goes by a type's output function. Enums, UUIDs, ranges and the rest are their text.
func readerOf(output string) reader {
	r := reader{kind: source.Text, sql: "%s", convert: asText}
	switch output {
	case "int2out", "int4out", "int8out", "oidout", "numeric_out":
		r.kind, r.convert = source.Number, source.Decimal
	case "cash_out":
		r.kind, r.convert, r.sql = source.Number, source.Decimal, "%s::numeric"
	case "float4out", "float8out":
		r.kind, r.convert = source.Number, func(text string) any {
			f, _ := strconv.ParseFloat(text, 64) // Go reads all that the server writes
			return source.Float(f)
		}
	case "boolout":
		r.kind, r.convert, r.sql = source.Boolean, source.Decimal, "%s::bool::int"
	case "date_out":
		r.kind, r.convert = source.Date, asMoment
	case "timestamp_out", "timestamptz_out":
		r.kind, r.convert = source.Moment, asMoment
	case "json_out", "jsonb_out", "array_out", "record_out", "hstore_out":
		r.kind, r.sql = source.JSON, "to_json(%s)"
	case "bpcharout": // without its padding, as the server compares it
		r.sql = "%s::text"
	case "citextout":
		r.declared = "TEXT COLLATE NOCASE"
	case "byteaout":
		r.kind, r.convert = source.Bytes, func(text string) any {
			data, _ := hex.DecodeString(strings.TrimPrefix(text, `\x`))
			return data
		}
	}
	return r
}

func (t *table) read(ctx context.Context, columns []*source.Column, limit int, use func([]any) error) error {
	name := func(c *source.Column) string { return "t." + pgx.Identifier{c.Name}.Sanitize() }
	var selected, order []string
	var readers []reader
	for _, c := range columns {
		selected, readers = append(selected, fmt.Sprintf(t.readers[c].sql, name(c))), append(readers, t.readers[c])
	}
	for _, c := range t.Key {
		order = append(order, name(c))
	}
	sql := "SELECT " + strings.Join(selected, ", ") + " FROM " + t.from + " AS t"
	if len(order) > 0 {
		sql += " ORDER BY " + strings.Join(order, ", ")
	}
	values := make([]any, len(columns))
	return t.db.each(ctx, sql+" LIMIT "+strconv.Itoa(limit), func(cells [][]byte) error {
		for i, cell := range cells {
			if values[i] = nil; cell != nil {
				values[i] = readers[i].convert(string(cell))
			}
		}
		return use(values)
	})
}
