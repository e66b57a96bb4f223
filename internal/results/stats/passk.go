package stats

// PassAny is the unbiased estimate of pass@k for a task that passed in some of
// its tries: the share of the ways to pick k tries that include a pass. It needs
// k <= tries.
func PassAny(passed, tries, k int) float64 { return 1 - PassAll(tries-passed, tries, k) }

// PassAll is the unbiased estimate of pass^k: the share of the ways to pick k
// tries that are all passes. It needs k <= tries.
func PassAll(passed, tries, k int) float64 {
	if passed < k {
		return 0
	}
	share := 1.0
	for i := range k {
		share *= float64(passed-i) / float64(tries-i)
	}
	return share
}
