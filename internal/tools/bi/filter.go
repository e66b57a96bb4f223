package bi

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// predicate says whether to keep a cell's row.
type predicate func(table.Cell) (bool, error)

func (in *instance) filter(ctx context.Context, args *pyjson.Object) (string, error) {
	t, key, err := in.keyed(args)
	if err != nil {
		return "", err
	}
	if t.Len() == 0 {
		return "", tools.Failure("the table has no rows to filter; go back to an earlier handle")
	}
	t = t.Infer()
	column := t.Column(key)
	var keep predicate
	switch condition := args.Value("condition").(string); condition {
	case "contains", "like":
		var stop context.CancelFunc
		ctx, stop = awake.WithTimeoutCause(ctx, in.kind.limits.matchTime, errSlowPattern)
		defer stop()
		keep, err = textMatch(ctx, column, condition, args.Value("value"))
	default:
		keep, err = comparison(column, condition, args.Value("value"))
	}
	if err != nil {
		return "", err
	}
	positions, err := column.Filter(ctx, keep)
	if mixed := (*table.OrderError)(nil); errors.As(err, &mixed) {
		return "", tools.Failf("column %q holds %s, which cannot be ordered against the value, %s; give a value of the column's type",
			key, plural(mixed.A), pyjson.Dumps(args.Value("value")))
	} else if err != nil {
		return "", err
	}
	return in.store("filtered", t.Take(positions))
}

func plural(kind table.Kind) string {
	switch kind {
	case table.None:
		return "nulls"
	case table.Text:
		return "text"
	case table.Blob:
		return "binary data"
	}
	return "numbers"
}

var orderings = map[string]table.Order{
	"greater_than": table.Greater, "greater_than_equal_to": table.Greater | table.Same,
	"less_than": table.Less, "less_than_equal_to": table.Less | table.Same,
}

func comparison(column *table.Column, condition string, argument any) (predicate, error) {
	value, err := operand(column, argument)
	if err != nil {
		return nil, err
	}
	if wanted, ok := orderings[condition]; ok {
		return func(cell table.Cell) (bool, error) {
			if cell.IsMissing() || value.Kind == table.None {
				return false, nil
			}
			order, err := table.Compare(cell, value)
			return order&wanted != 0, err
		}, nil
	}
	wanted := condition == "equal_to"
	if value.Kind == table.None {
		return func(cell table.Cell) (bool, error) { return cell.IsMissing() == wanted, nil }, nil
	}
	return func(cell table.Cell) (bool, error) { return table.Equal(cell, value) == wanted, nil }, nil
}

// operand converts a filter's value for an inferred column.
func operand(column *table.Column, value any) (table.Cell, error) {
	value, err := convert(column, value)
	switch v := value.(type) {
	case string:
		return table.TextCell(v), err
	case int64:
		return table.IntCell(v), err
	case float64:
		return table.FloatCell(v), err
	case *big.Int:
		// No int cell is this large, so a float can stand for it.
		f, accuracy := new(big.Float).SetInt(v).Float64()
		switch {
		case column.DType() == table.Int64:
			f = math.Inf(v.Sign())
		case accuracy != big.Exact:
			f = math.NaN() // it equals no cell
		}
		return table.FloatCell(f), err
	}
	return table.NoneCell(), err
}

// convert brings a value to the column's type, as far as upstream does.
func convert(column *table.Column, value any) (any, error) {
	switch v := value.(type) {
	case int64, *big.Int:
		if column.At(0).Kind == table.Text {
			return pyjson.Str(v), nil
		}
		if column.DType() == table.Float64 {
			return toFloat(v)
		}
	case float64:
		if column.DType() == table.Int64 {
			return math.Trunc(v), nil
		}
	case string:
		switch column.DType() {
		case table.Int64:
			if n, ok := parseInt(v); ok {
				return n, nil
			}
			return nil, tools.Failf("the column holds whole numbers, and %q is not one; give a whole number", v)
		case table.Float64:
			if f, ok := parseFloat(v); ok {
				return f, nil
			}
			return nil, tools.Failf("the column holds numbers, and %q is not one; give a number, or null for missing values", v)
		}
	}
	return value, nil
}
