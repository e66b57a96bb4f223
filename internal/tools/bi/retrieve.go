package bi

import (
	"context"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

func (in *instance) retrieve(ctx context.Context, args *pyjson.Object) (string, error) {
	t, key, err := in.keyed(args)
	if err != nil {
		return "", err
	}
	keys, isList := args.Value("key_name").([]any)
	if !isList {
		keys = []any{key}
	}
	names, columns := make([]string, len(keys)), make([]*table.Column, len(keys))
	for i, key := range keys {
		names[i] = key.(string)
		if columns[i] = t.Column(names[i]); columns[i] == nil {
			return "", noColumn(t, names[i])
		}
	}
	picked := table.New(names, columns)
	if !isList && args.Value("distinct") == true {
		positions, err := columns[0].Distinct(ctx)
		if err != nil {
			return "", err
		}
		picked = picked.Take(positions)
	}
	return in.store("retrieved", picked.Head(limitOf(args)).NaNToNone())
}

// getColumn is a getter: it lists a whole column, with null for NaN.
func (in *instance) getColumn(ctx context.Context, args *pyjson.Object, name string) (string, error) {
	t, err := in.table(args, "data_label")
	if err != nil {
		return "", err
	}
	if t.Column(name) == nil {
		return "", noColumn(t, name)
	}
	list := in.newList()
	err = t.NaNToNone().Column(name).Each(ctx, func(_ int, cell table.Cell) error {
		value, err := printable(name, cell)
		if err != nil {
			return err
		}
		return list.add(value)
	})
	if err != nil {
		return "", err
	}
	return list.String(), nil
}
