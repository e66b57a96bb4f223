package bi

import (
	"context"
	"math"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// change gives a cell's new value.
type change func(table.Cell) (table.Cell, error)

func (in *instance) transform(ctx context.Context, args *pyjson.Object) (string, error) {
	t, key, err := in.keyed(args)
	if err != nil {
		return "", err
	}
	options, _ := args.Value("operation_args").(*pyjson.Object)
	var f change
	switch args.Value("operation_type") {
	case "substring":
		f = substring(options)
	case "abs":
		f = absolute
	default:
		pattern, ok := options.Get("pattern")
		if options == nil {
			pattern = "%Y"
		} else if !ok {
			return "", tools.Failure(`operation_args has no pattern; give "%Y", "%m" or "%d" under that name`)
		}
		f = datePart(pattern)
	}
	if t, err = t.Map(ctx, key, in.room(), f); err != nil {
		return "", err
	}
	return in.store("transformed", t)
}

// substring is a Python slice. Bad indexes fail only once there is a cell to cut.
func substring(options *pyjson.Object) change {
	start, startOK := sliceIndex(options, "start_index", 0, 0)
	end, endOK := sliceIndex(options, "end_index", -1, math.MaxInt32)
	return func(cell table.Cell) (table.Cell, error) {
		switch {
		case cell.Kind != table.Text && cell.Kind != table.Blob:
			return cell, tools.Failf("a substring needs text in every cell, and the column holds %s; use a text column, and filter out its nulls first", plural(cell.Kind))
		case !startOK || !endOK:
			return cell, tools.Failure("start_index and end_index must be whole numbers, written without quotes or a decimal point")
		}
		from := byteOffset(cell, start)
		cell.Text = cell.Text[from:max(from, byteOffset(cell, end))]
		return cell, nil
	}
}

func sliceIndex(options *pyjson.Object, name string, ifAbsent, ifNull int) (int, bool) {
	switch value, ok := options.Get(name); {
	case !ok:
		return ifAbsent, true
	case value == nil:
		return ifNull, true
	case value == false:
		return 0, true
	case value == true:
		return 1, true
	default:
		return toIndex(value)
	}
}

// byteOffset finds a slice index, which counts a text's code points or a blob's bytes.
func byteOffset(cell table.Cell, index int) int {
	text := cell.Text
	if cell.Kind == table.Blob {
		if index < 0 {
			index += len(text)
		}
		return min(max(index, 0), len(text))
	}
	if index < 0 {
		index += utf8.RuneCountInString(text)
	}
	for offset := range text {
		if index--; index < 0 {
			return offset
		}
	}
	return len(text)
}

func absolute(cell table.Cell) (table.Cell, error) {
	switch {
	case cell.Kind == table.Float:
		return table.FloatCell(math.Abs(cell.Float())), nil
	case cell.Kind != table.Int:
		return cell, tools.Failf("an absolute value needs a number in every cell, and the column holds %s; use a numeric column, and filter out its nulls first", plural(cell.Kind))
	case cell.Int() == math.MinInt64:
		return cell, tools.Failf("the absolute value of %d does not fit in a cell; filter that row out first", cell.Int())
	}
	return table.IntCell(max(cell.Int(), -cell.Int())), nil
}

// datePart leaves what is not a date as it is, and gives None for an unknown pattern.
func datePart(pattern any) change {
	return func(cell table.Cell) (table.Cell, error) {
		if cell.Kind != table.Text {
			return cell, nil
		}
		date, ok := parseISO(cell.Text)
		switch {
		case !ok:
			return cell, nil
		case pattern == "%Y":
			return table.IntCell(int64(date.Year())), nil
		case pattern == "%m":
			return table.IntCell(int64(date.Month())), nil
		case pattern == "%d":
			return table.IntCell(int64(date.Day())), nil
		}
		return table.NoneCell(), nil
	}
}
