package results

import (
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestSuiteDigestDependsOnContentAlone(t *testing.T) {
	digest := func(first, second string) string {
		return suiteManifest(&vakrav1.RunSpec{Shards: []*vakrav1.Shard{{Digest: first}, {Digest: second}}}).Digest
	}
	if digest("a", "b") != digest("b", "a") {
		t.Error("the order of the shards changes the digest")
	}
	if digest("a", "b") == digest("a", "c") {
		t.Error("a changed domain leaves the digest as it was")
	}
}
