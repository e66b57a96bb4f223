package results

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// leaderboardEmbedder is the model behind the index that VAKRA's leaderboard replays on.
	leaderboardEmbedder = "granite-embedding-english-r2"
	lexicalRetriever    = "bm25"
	retrieversNamed     = 5
)

var separators = regexp.MustCompile(`[^a-z0-9]+`)

// UnfitRetriever says, in sentences that end with the fix, why a run's
// capability-4 episodes are not fit for VAKRA's leaderboard. It is empty if they
// are, or if there are none.
//
// It goes by the embedder's name, and cannot tell what a server runs under it.
func UnfitRetriever(spec *vakrav1.RunSpec) string {
	if !slices.ContainsFunc(spec.GetShards(), searches) {
		return ""
	}
	var causes, fixes []string
	if !isLeaderboardEmbedder(spec.GetEmbedder()) {
		causes = append(causes, "retrievers rank by "+cmp.Or(spec.GetEmbedder(), "BM25"))
		fixes = append(fixes, "run with --embedder PROVIDER/"+leaderboardEmbedder)
	}
	empty := slices.Concat(slices.Collect(maps.Values(emptyRetrievers(spec)))...)
	slices.Sort(empty)
	if empty = slices.Compact(empty); len(empty) > 0 {
		causes = append(causes, "there are no documents for "+plain.Some(empty, retrieversNamed))
		fixes = append(fixes, `get the documents with "vakra suite fetch --capability 4"`)
	}
	if len(causes) == 0 {
		return ""
	}
	return fmt.Sprintf("Capability 4 is not fit to submit, because the leaderboard replays searches on its own index, and here %s. To submit it, %s.",
		strings.Join(causes, ", and "), strings.Join(fixes, ", and "))
}

// isLeaderboardEmbedder allows for providers' own prefixes, suffixes and
// separators, as in ollama/hf.co/lab/Granite_Embedding_English_R2-GGUF:f16.
func isLeaderboardEmbedder(name string) bool {
	bare := func(s string) string { return separators.ReplaceAllString(strings.ToLower(s), "") }
	return strings.Contains(bare(name), bare(leaderboardEmbedder))
}

// searches says whether any of a shard's tasks is offered retrievers.
func searches(shard *vakrav1.Shard) bool {
	return slices.ContainsFunc(shard.GetTasks(), func(task *vakrav1.TaskRef) bool { return task.GetCapability() == suite.MultiTurn })
}

func emptyRetrievers(spec *vakrav1.RunSpec) map[string][]string {
	byDomain := map[string][]string{}
	for _, shard := range spec.GetShards() {
		if empty := shard.GetEmptyRetrievers(); len(empty) > 0 && searches(shard) {
			byDomain[shard.GetDomain()] = empty
		}
	}
	return byDomain
}
