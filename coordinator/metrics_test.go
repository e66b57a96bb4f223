package coordinator

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
)

// The counters are the process's, so this test must not be parallel.
func TestAResultCountsOnceHoweverOftenItIsSent(t *testing.T) {
	read := func() (committed, duplicate, refused float64) {
		return testutil.ToFloat64(resultsTotal.WithLabelValues("committed")), testutil.ToFloat64(resultsTotal.WithLabelValues("duplicate")),
			testutil.ToFloat64(commitsTotal.WithLabelValues("refused"))
	}
	n := newLoneSite(t).lead()
	check(t, n.submit(newSpec(1)))
	committed, duplicate, refused := read()
	mend := n.breakArchive()
	roletest.WantCode(t, n.commit("1", "lost"), codes.Unavailable, "cannot write to the archive")
	mend()
	for range 3 {
		check(t, n.commit("1", "right"))
	}
	if c, d, r := read(); c-committed != 1 || d-duplicate != 2 || r-refused != 1 {
		t.Errorf("%v committed, %v duplicates, %v refused; want 1, 2 and 1", c-committed, d-duplicate, r-refused)
	}
}
