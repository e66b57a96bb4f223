package bi

import (
	"context"
	"errors"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

func (in *instance) concatenate(ctx context.Context, args *pyjson.Object) (string, error) {
	first, err := in.table(args, "data_label_1")
	if err != nil {
		return "", err
	}
	second, err := in.table(args, "data_label_2")
	if err != nil {
		return "", err
	}
	joined, err := table.Concat(ctx, first, second, in.room())
	if errors.Is(err, table.ErrColumnsDiffer) {
		return "", tools.Failf("the tables must have the same columns, but the first has %s and the second %s", listOf(first.Names()), listOf(second.Names()))
	} else if err != nil {
		return "", err
	}
	return in.store("concatenated", joined)
}
