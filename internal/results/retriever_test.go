package results_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestUnfitRetriever(t *testing.T) {
	const granite, all = "openai/ibm-granite/granite-embedding-english-r2", "P|P|P|P"
	for name, tc := range map[string]struct {
		script, embedder string
		empty            []string
		retriever, cause string
	}{
		"the leaderboard's embedder is fit":   {all, granite, nil, granite, ""},
		"a provider may respell it":           {all, "ollama/Granite_Embedding:english-R2", nil, "ollama/Granite_Embedding:english-R2", ""},
		"BM25 is not":                         {all, "", nil, "bm25", "rank by BM25"},
		"the model's small sibling is not":    {all, "openai/granite-embedding-small-english-r2", nil, "openai/granite-embedding-small-english-r2", "rank by openai/"},
		"an empty retriever is not":           {all, granite, []string{"query_zoo"}, granite, "no documents for query_zoo"},
		"many empty retrievers are counted":   {all, granite, strings.Fields("g f e d c b a"), granite, "a, b, c, d, e and 2 more"},
		"without capability 4 nothing counts": {"P|P|P", "", []string{"query_zoo"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun("a", tc.script)
			r.spec.Suite, r.spec.Embedder, r.spec.Shards[0].EmptyRetrievers = "VAKRA (test)", tc.embedder, tc.empty
			r.spec.Judge = &vakrav1.JudgeSpec{Name: "openai/gpt-oss-120b", CorrectnessPrompt: "c", GroundednessPrompt: "g"}
			got, fit := results.UnfitRetriever(r.spec), tc.cause == ""
			if (got == "") != fit || !strings.Contains(got, tc.cause) {
				t.Errorf("UnfitRetriever = %q; want the cause %q", got, tc.cause)
			}
			s := r.export(t, t.TempDir())
			if results.OrZero(s.UnfitRetriever) != got || slices.Contains(s.Notes, got) == fit || s.Comparable != (fit && tc.script == all) {
				t.Errorf("the summary has %q, comparable %v, and notes %q", results.OrZero(s.UnfitRetriever), s.Comparable, s.Notes)
			}
			if got := results.OrZero(s.Manifest.Retriever); got != tc.retriever {
				t.Errorf("the manifest's retriever is %q; want %q", got, tc.retriever)
			}
		})
	}
}

func TestManifestNamesWhatToolsDependOn(t *testing.T) {
	r := newRun("a", "|||P")
	r.spec.Shards[0].EmptyRetrievers, r.spec.Shards[0].McpServers = []string{"query_zoo"}, []string{"desk"}
	r.spec.Agents[0].Kind = &vakrav1.AgentSpec_React{React: &vakrav1.ReactAgent{ToolEmbedder: "ollama/all-minilm"}}
	dir := t.TempDir()
	r.export(t, dir)
	got := strings.Join(strings.Fields(read(t, dir, results.SummaryFile)), "")
	for _, want := range []string{`"empty_retrievers":{"hockey":["query_zoo"]}`, `"mcp_servers":{"hockey":["desk"]}`, `"tool_embedder":"ollama/all-minilm"`} {
		if !strings.Contains(got, want) {
			t.Errorf("summary.json lacks %s", want)
		}
	}
}
