package upstream

import (
	"errors"
	"reflect"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestChecksumCoversSortedNamesAndSchemas(t *testing.T) {
	got := Checksum([]*vakrav1.Tool{{Name: "b", Description: "x", InputSchema: `{"z": 1, "a": "é"}`}, {Name: "a", InputSchema: "{}"}})
	if want := hexDigest(`[{"inputSchema":{},"name":"a"},{"inputSchema":{"a":"\u00e9","z":1},"name":"b"}]`); got != want {
		t.Errorf("Checksum = %s; want %s", got, want)
	}
}

func TestChecksumsAreByCapabilityAndDomain(t *testing.T) {
	got, err := zooCheckout.with(files{checksumsFile: `{"_comment": "x", "2": {"zoo": "ab"}}`}).open(t).Checksums()
	if want := (map[int]map[string]string{2: {"zoo": "ab"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Checksums = %v, %v; want %v", got, err, want)
	}
	if _, err := zooCheckout.open(t).Checksums(); !errors.Is(err, suite.ErrUnavailable) {
		t.Errorf("without the file, error = %v; want unavailable", err)
	}
}

func TestKnownDifferenceDoesNotExcuseANewOne(t *testing.T) {
	if why := KnownDifference(knownDifferences[0].recorded, Checksum(nil)); why != "" {
		t.Errorf("an empty tool list is excused: %s", why)
	}
}
