package bi

import (
	"context"
	"math"
	"math/big"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

func (in *instance) unique(_ context.Context, args *pyjson.Object) (string, error) {
	var kept []any
	seen := map[string]bool{}
	for _, item := range args.Value("unique_array").([]any) {
		// Python holds 1, 1.0 and true equal, so they get one spelling.
		same := item
		switch v := item.(type) {
		case []any, *pyjson.Object:
			return "", tools.Failure("unique_array holds a list or an object; give a flat list of numbers and strings")
		case bool:
			same = map[bool]int64{false: 0, true: 1}[v]
		case float64:
			if v == math.Trunc(v) {
				same, _ = big.NewFloat(v).Int(nil)
			}
		}
		if key := pyjson.Dumps(same); !seen[key] {
			seen[key], kept = true, append(kept, item)
		}
	}
	return in.list(kept)
}

func (in *instance) truncate(_ context.Context, args *pyjson.Object) (string, error) {
	items, ok := args.Value("truncate_array").([]any)
	if !ok {
		return "", tools.Failure("truncate_array is an object; give a list of values")
	}
	n, _ := toIndex(args.Value("n"))
	return in.list(items[:min(n, len(items))])
}
