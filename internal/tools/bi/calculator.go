package bi

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

// tooManyDigits is the least int that Python refuses to print.
var tooManyDigits = new(big.Int).Exp(big.NewInt(10), big.NewInt(4300), nil)

func (in *instance) calculate(ctx context.Context, args *pyjson.Object) (string, error) {
	operation := args.Value("operation").(string)
	left, leftIsList := operands(args.Value("input_1"))
	right, rightIsList := operands(args.Value("input_2"))
	if !leftIsList && !rightIsList {
		result, err := arithmetic(left[0], right[0], operation)
		if err != nil {
			return "", err
		}
		return pyjson.Str(result), nil
	}
	if len(left) != len(right) && min(len(left), len(right)) != 1 {
		return "", tools.Failf("input_1 has %d numbers and input_2 has %d; give lists of one length, or a single number for one side", len(left), len(right))
	}
	// One float among the results makes floats of all.
	floats := slices.ContainsFunc(slices.Concat(left, right), func(item any) bool { return item == nil || isFloat(item) })
	list := in.newList()
	for i := range max(len(left), len(right)) {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		result, err := arithmetic(left[i%len(left)], right[i%len(right)], operation)
		if err == nil && floats {
			result, err = toFloat(result)
		}
		if err == nil {
			err = list.add(result)
		}
		if err != nil {
			return "", err
		}
	}
	return list.String(), nil
}

func operands(input any) (items []any, isList bool) {
	if items, isList = input.([]any); isList {
		return items, true
	}
	return []any{input}, false
}

// arithmetic is Python's, but that null and a divisor not above zero give NaN.
func arithmetic(a, b any, operation string) (any, error) {
	if a == nil || b == nil || operation == "divide" && !isPositive(b) {
		return math.NaN(), nil
	}
	if x, y := toBig(a), toBig(b); x != nil && y != nil {
		return exactArithmetic(x, y, operation)
	}
	x, err := toFloat(a)
	if err != nil {
		return nil, err
	}
	y, err := toFloat(b)
	switch operation {
	case "add":
		return x + y, err
	case "subtract":
		return x - y, err
	case "multiply":
		return x * y, err
	}
	return x / y, err
}

func exactArithmetic(x, y *big.Int, operation string) (any, error) {
	result := new(big.Int)
	switch operation {
	case "add":
		result.Add(x, y)
	case "subtract":
		result.Sub(x, y)
	case "multiply":
		result.Mul(x, y)
	default:
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(quotient, 0) {
			return nil, errHugeNumber
		}
		return quotient, nil
	}
	if result.CmpAbs(tooManyDigits) >= 0 {
		return nil, errHugeNumber
	}
	if result.IsInt64() {
		return result.Int64(), nil
	}
	return result, nil
}

func isPositive(number any) bool {
	if f, ok := number.(float64); ok {
		return f > 0
	}
	return toBig(number).Sign() > 0
}
