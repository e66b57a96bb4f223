package upstream

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Checksums returns the checksums of tool lists that the checkout records, by
// capability and then domain. It has none for capability 1 or for some domains.
// If the checkout lacks the file, the error wraps [suite.ErrUnavailable].
func (s *Source) Checksums() (map[int]map[string]string, error) {
	path := filepath.Join(s.checkout, checksumsFile)
	object, err := readOptionalObject(path, checkoutFix)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, suite.Unavailable("there are no checksums of tool lists at %s", path)
	}
	all := map[int]map[string]string{}
	for key, v := range object.All() {
		capability, err := strconv.Atoi(key)
		if err != nil {
			continue // a comment
		}
		domains, ok := v.(*pyjson.Object)
		if !ok {
			return nil, fmt.Errorf("%s: want a checksum for each domain under %q; %s", path, key, checkoutFix)
		}
		all[capability] = map[string]string{}
		for domain, checksum := range domains.All() {
			all[capability][domain] = textOf(checksum)
		}
	}
	return all, nil
}

// Checksum is upstream's checksum of a tool list. It covers names and schemas,
// but neither descriptions nor order.
func Checksum(tools []*vakrav1.Tool) string {
	byName := func(a, b *vakrav1.Tool) int { return strings.Compare(a.GetName(), b.GetName()) }
	list := make([]any, 0, len(tools))
	for _, tool := range slices.SortedStableFunc(slices.Values(tools), byName) {
		schema, err := pyjson.Parse(tool.GetInputSchema())
		if err != nil {
			schema = tool.GetInputSchema() // which then matches no recorded checksum
		}
		list = append(list, pyjson.NewObject("name", tool.GetName(), "inputSchema", schema))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(pyjson.DumpsCanonical(list))))
}

const (
	staleChecksum = "the checkout's checksum is stale: VAKRA's own server lists the same tools as ours"
	repeatedNames = "VAKRA lists four of these tools' names twice, and we list each once"
)

// knownDifferences has the first digits of the recorded checksum and of ours.
var knownDifferences = []struct{ recorded, served, why string }{
	{"de7936ddfb299c73", "fd2735118bc2d723", staleChecksum}, // food_inspection, capability 3
	{"3549b4c0c1d0a882", "427bc6d5350618f7", staleChecksum}, // genes, capability 3
	{"b5dc1c65deb9b240", "6492ac4e3ea3a3d9", staleChecksum}, // food_inspection, capability 4
	{"39553ecbb3d49b44", "6837ca0113548e97", staleChecksum}, // world, capability 4
	{"c99d3a3436d9d1bd", "e7b6142b09ad79a9", repeatedNames}, // movie, capabilities 2 and 3
	{"5e251279332a4ee5", "18df715282b7b875", repeatedNames}, // movie, capability 4
}

// KnownDifference says why a checkout's recorded checksum is not that of the
// tools we serve, or returns "" if no reason is known. It goes by both checksums
// and not by the domain, so that it never excuses a new difference.
func KnownDifference(recorded, served string) string {
	for _, known := range knownDifferences {
		if strings.HasPrefix(recorded, known.recorded) && strings.HasPrefix(served, known.served) {
			return known.why
		}
	}
	return ""
}
