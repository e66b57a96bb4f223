package pyjson_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestObjectIsADictAtEverySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var object pyjson.Object
		var order []string
		values := map[string]any{}
		for i, n := range rapid.SliceOfN(rapid.IntRange(0, 99), 60, 60).Draw(t, "keys") {
			key := strconv.Itoa(n)
			got, found := object.Get(key)
			if got != values[key] || found != (values[key] != nil) {
				t.Fatalf("Get(%s) = %v, %t; want %v", key, got, found, values[key])
			}
			if !found {
				order = append(order, key)
			}
			values[key] = int64(i)
			object.Set(key, int64(i))
		}
		var keys []string
		for key := range object.All() {
			keys = append(keys, key)
		}
		if !slices.Equal(keys, order) {
			t.Fatalf("keys = %v; want %v", keys, order)
		}
	})
}

func TestLeavesAreScalarsInOrder(t *testing.T) {
	v := pyjson.NewObject("b", []any{int64(1), nil, []any{}}, "nil", (*pyjson.Object)(nil), "a", "x")
	if got, want := slices.Collect(pyjson.Leaves(v)), []any{int64(1), nil, "x"}; !slices.Equal(got, want) {
		t.Errorf("Leaves = %v; want %v", got, want)
	}
}
