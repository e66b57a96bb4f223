package bi

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

func (in *instance) sort(ctx context.Context, args *pyjson.Object) (string, error) {
	t, key, err := in.keyed(args)
	if err != nil {
		return "", err
	}
	t = t.Infer()
	by := t.Column(key)
	switch ranking, ranked := args.Value("ranking_array").([]any); {
	case !ranked && key == "":
		return "", tools.Failure("there is nothing to order by; give key_name or ranking_array")
	case t.Len() == 0:
		return "", tools.Failure("the table has no rows to sort; go back to an earlier handle")
	case ranked && len(ranking) != t.Len():
		return "", tools.Failf("ranking_array has %d numbers and the table has %d rows; give one for each row, or leave it out", len(ranking), t.Len())
	case ranked:
		if by, err = rankingColumn(ranking); err != nil {
			return "", err
		}
	}
	positions, err := by.Sort(ctx, args.Value("ascending") == true)
	if mixed := (*table.OrderError)(nil); errors.As(err, &mixed) {
		return "", tools.Failf("column %q mixes %s with %s, which have no order; filter it to one type first", key, plural(mixed.A), plural(mixed.B))
	} else if err != nil {
		return "", err
	}
	return in.store("sorted", t.Take(positions))
}

// rankingColumn returns a column that orders as the numbers do: exactly if they
// are all ints, of whatever size, and as floats otherwise.
func rankingColumn(numbers []any) (*table.Column, error) {
	var b table.Builder
	if slices.ContainsFunc(numbers, isFloat) {
		for _, number := range numbers {
			f, err := toFloat(number)
			if err != nil {
				return nil, err
			}
			b.Add(table.FloatCell(f))
		}
		return b.Column(), nil
	}
	ints := make([]*big.Int, len(numbers))
	for i, number := range numbers {
		ints[i] = toBig(number)
	}
	sorted := slices.SortedFunc(slices.Values(ints), (*big.Int).Cmp)
	for _, n := range ints {
		rank, _ := slices.BinarySearchFunc(sorted, n, (*big.Int).Cmp)
		b.Add(table.IntCell(int64(rank)))
	}
	return b.Column(), nil
}

func isFloat(value any) bool {
	_, ok := value.(float64)
	return ok
}
