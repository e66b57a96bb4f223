package host

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/viewer"
)

func TestBriefsAreFoundInEveryBlock(t *testing.T) {
	briefOf := func(row int) viewer.Brief {
		if row%100 == 55 {
			return viewer.Brief{Why: fmt.Sprint("ÉCLAIR ", row)}
		}
		return viewer.Brief{Answer: strings.Repeat("x", row%300)}
	}
	for _, rows := range []int{0, 1, blockRows, 2*blockRows + 60} {
		var b briefs
		want := []int{}
		for row := range rows {
			if b.add(briefOf(row)); row%100 == 55 {
				want = append(want, row)
			}
		}
		for row := range rows {
			if got := b.at(row); got != briefOf(row) {
				t.Fatalf("row %d of %d = %v", row, rows, got)
			}
		}
		if got := b.search("éclair"); !slices.Equal(got, want) {
			t.Errorf("among %d rows, the search finds %v; want %v", rows, got, want)
		}
	}
}
