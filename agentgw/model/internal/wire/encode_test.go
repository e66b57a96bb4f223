package wire

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzABodyIsEncodedAsTheLibraryWould(f *testing.F) {
	f.Add("", "")
	for r := range rune(128) {
		f.Add("name", "a"+string(r))
	}
	f.Add("<name>", "a \"b\"\n\\ \u2028 é \xff")
	f.Fuzz(func(t *testing.T, name, text string) {
		long := strings.Repeat(text, 1+longText/max(1, len(text)))
		body := Body{"z": long, "nested": Body{name: long, "n": 1.5}, "messages": []map[string]any{
			{"content": long, name: text}, {}, nil,
			{"calls": []any{long, nil, map[string]string{name: text}, json.RawMessage(`{ "a": 1 }`)}, "none": []any(nil), "empty": []any{}},
		}}
		want, _ := json.Marshal(body)
		if got, err := body.Encode(""); err != nil || got.String() != string(want) || got.size != int64(len(want)) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	})
}
