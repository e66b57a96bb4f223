package bi

import (
	"context"
	"errors"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

func (in *instance) aggregate(ctx context.Context, args *pyjson.Object) (string, error) {
	t, key, err := in.keyed(args)
	if err != nil {
		return "", err
	}
	operation := args.Value("aggregation_operation").(string)
	switch {
	case key != "" && t.Len() == 0:
		return "", tools.Failure("the table has no rows to aggregate; to count them all the same, leave out key_name")
	case key != "":
	case operation != "count":
		return "", tools.Failf("%s needs a column; give key_name", operation)
	case len(t.Names()) == 0:
		return "", tools.Failure("the table has no columns; go back to an earlier handle")
	default:
		key = t.Names()[0]
	}
	result, err := aggregateColumn(ctx, t.Column(key), operation, args)
	var mixed *table.OrderError
	var odd *table.NotNumberError
	switch {
	case errors.As(err, &mixed) && (mixed.A|mixed.B)&table.None != 0, errors.As(err, &odd) && odd.Kind == table.None:
		return "", tools.Failf("column %q holds nulls, which %s cannot use; first keep the rows that are not_equal_to null", key, operation)
	case mixed != nil:
		return "", tools.Failf("column %q mixes %s with %s, which have no order; filter it to one type first", key, plural(mixed.B), plural(mixed.A))
	case odd != nil:
		return "", tools.Failf("%s needs numbers, and column %q holds %s; use a numeric column, or sort by this one", operation, key, plural(odd.Kind))
	}
	return result, err
}

func aggregateColumn(ctx context.Context, column *table.Column, operation string, args *pyjson.Object) (string, error) {
	if args.Value("distinct") == true {
		positions, err := column.Distinct(ctx)
		if err != nil {
			return "", err
		}
		column = column.Take(positions)
	}
	return reduce(ctx, column.Head(limitOf(args)), operation)
}

var reductions = map[string]func(*table.Numbers) float64{
	"min": (*table.Numbers).Min, "max": (*table.Numbers).Max,
	"sum": (*table.Numbers).Sum, "mean": (*table.Numbers).Mean, "std": (*table.Numbers).Std,
}

func reduce(ctx context.Context, column *table.Column, operation string) (string, error) {
	switch operation {
	case "count":
		return strconv.Itoa(column.Len()), nil
	case "min", "max", "argmin", "argmax":
		if column.Len() == 0 {
			return "", tools.Failf("%s needs at least one value; raise limit, or leave it out", operation)
		}
	}
	if wins, ok := map[string]table.Order{"argmin": table.Less, "argmax": table.Greater}[operation]; ok {
		position, err := column.Extreme(ctx, wins)
		return strconv.Itoa(position), err
	}
	numbers, err := column.Numbers(ctx)
	if err != nil {
		return "", err
	}
	return pyjson.Str(reductions[operation](numbers)), nil
}
