package bytesize_test

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/bytesize"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"20GiB": 20 << 30, "20Gi": 20 << 30, "1.5 gib": 3 << 29, "500MB": 500e6, "500M": 500e6,
		"": 0, "20": 0, "0GiB": 0, "-1GiB": 0, "GiB": 0, "9EiB": 0, "20 gigs": 0,
	} {
		if got, err := bytesize.Parse(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("20GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := bytesize.Parse(text); err == nil && size <= 0 {
			t.Errorf("Parse(%q) = %d", text, size)
		}
	})
}
