package score

import (
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// passages returns the texts in a retriever's response. Ids and distances belong
// to one index, so nothing is scored by them. A failed call has none.
func passages(call *vakrav1.Call) []any {
	parsed, _ := pyjson.Parse(call.GetResponse()) // a complaint is not JSON
	response, _ := parsed.(*pyjson.Object)
	results, _ := response.Value("results").([]any)
	texts := []any{}
	for _, result := range results {
		passage, _ := result.(*pyjson.Object)
		if text, ok := passage.Value("text").(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// firstRetrieval returns the index of the first call that found all of gold's
// passages, among others or not. It returns -1 if none did, or gold has none.
func firstRetrieval(gold *vakrav1.Call, calls []*vakrav1.Call) int {
	wanted := passages(gold)
	return slices.IndexFunc(calls, func(call *vakrav1.Call) bool {
		if !call.GetRetriever() || len(wanted) == 0 {
			return false
		}
		found := passages(call)
		return !slices.ContainsFunc(wanted, func(text any) bool { return !slices.Contains(found, text) })
	})
}
