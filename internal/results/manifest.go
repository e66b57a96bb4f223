package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Manifest says what produced a run's figures. It holds no time of export, so
// exporting a run again gives the same bytes.
type Manifest struct {
	Version string `json:"version"`
	Run     string `json:"run"`
	// Created is set for a repair, whose Settings.Now is that of the run that it repairs.
	Created  *time.Time    `json:"created,omitempty"`
	Suite    SuiteManifest `json:"suite"`
	Settings Settings      `json:"settings"`
	Judge    JudgeManifest `json:"judge"`
	// Tags are the user's labels.
	Tags map[string]string `json:"tags,omitempty"`
	// Retriever is "bm25" or the embedder, and nil in a run without capability 4.
	Retriever *string `json:"retriever"`
	// EmptyRetrievers are those that were offered with no documents, by domain.
	EmptyRetrievers map[string][]string `json:"empty_retrievers"`
	// MCPServers are the outside servers that gave tools, by domain.
	MCPServers map[string][]string `json:"mcp_servers"`
}

// Started is when the run was first submitted, or nil.
func (m Manifest) Started() *time.Time { return cmp.Or(m.Created, m.Settings.Now) }

// SuiteManifest identifies the domains that a run selected.
type SuiteManifest struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Selection is [runspec.Selection]. A summary of the first release has none.
	Selection string `json:"selection,omitempty"`
	// Domains has each domain's content digest, by name.
	Domains map[string]string `json:"domains"`
	// Capabilities has the digest of each capability alone, by domain, if the run has them.
	Capabilities map[string]map[int32]string `json:"capabilities,omitempty"`
}

// Settings are the choices that can change a run's episodes.
type Settings struct {
	Agents      []AgentSettings `json:"agents"`
	Epochs      int             `json:"epochs"`
	Seed        int64           `json:"seed"`
	Concurrency int32           `json:"concurrency"`
	// Now is what SQL read as the current time.
	Now *time.Time `json:"now"`
	// Repair is the name of the run that this one repairs, or nil.
	Repair *string `json:"repair"`
	Part
	// ExcludedDomains are those that --exclude-domain named.
	ExcludedDomains []string `json:"excluded_domains,omitempty"`
}

// JudgeManifest names the judge.
type JudgeManifest struct {
	Name string `json:"name"`
	// Version is that of the rules, and left out for a model.
	Version int `json:"version,omitempty"`
	// Prompts is "suite" or "built-in" for a model, and empty for the rules.
	Prompts string `json:"prompts,omitempty"`
	// These are left out for the rules. Sampling is also left out where it is the
	// leaderboard's, temperature 0.
	Model    string    `json:"model,omitempty"`
	Votes    int32     `json:"votes,omitempty"`
	Sampling *Sampling `json:"sampling,omitempty"`
}

// UnmarshalJSON gives the rules their version where a folder has only their name.
func (j *JudgeManifest) UnmarshalJSON(data []byte) error {
	type fields JudgeManifest
	if err := json.Unmarshal(data, (*fields)(j)); err != nil {
		return err
	}
	if name, version := score.SplitJudge(j.Name); version > 0 {
		*j = JudgeManifest{Name: name, Version: cmp.Or(j.Version, version)}
	}
	return nil
}

// Label is the judge's name, with its version if it has one.
func (j JudgeManifest) Label() string { return JudgeLabel(j.Name, j.Version) }

// JudgeLabel is [JudgeManifest.Label] of a name and a version.
func JudgeLabel(name string, version int) string {
	if version == 0 {
		return name
	}
	return fmt.Sprintf("%s (version %d)", name, version)
}

// SuitePrompts is the [JudgeManifest.Prompts] of a model that had the suite's own.
const SuitePrompts = "suite"

// NewManifest describes a run, as exported by that version of vakra.
func NewManifest(spec *vakrav1.RunSpec, version string) Manifest {
	manifest := Manifest{
		Version:  version,
		Run:      spec.GetName(),
		Suite:    suiteManifest(spec),
		Settings: Settings{Agents: []AgentSettings{}, Epochs: epochsOf(spec), Seed: spec.GetSeed(), Concurrency: spec.GetConcurrency()},
		Judge:    judgeManifest(spec.GetJudge()),

		Tags:            runspec.Tags(spec),
		EmptyRetrievers: emptyRetrievers(spec),
		MCPServers:      map[string][]string{},
	}
	if slices.ContainsFunc(spec.GetShards(), searches) {
		manifest.Retriever = new(cmp.Or(spec.GetEmbedder(), lexicalRetriever))
	}
	for _, shard := range spec.GetShards() {
		if servers := shard.GetMcpServers(); len(servers) > 0 {
			manifest.MCPServers[shard.GetDomain()] = servers
		}
	}
	manifest.Settings.Repair = TextOrNil(spec.GetRepair().GetRun())
	if spec.GetCreated() != nil {
		manifest.Created = new(spec.GetCreated().AsTime())
	}
	manifest.Settings.Part, manifest.Settings.ExcludedDomains = PartOf(spec), spec.GetExcludedDomains()
	if spec.GetNow() != nil {
		manifest.Settings.Now = new(spec.GetNow().AsTime())
	}
	for _, agent := range spec.GetAgents() {
		manifest.Settings.Agents = append(manifest.Settings.Agents, AgentSettings{agent})
	}
	return manifest
}

func epochsOf(spec *vakrav1.RunSpec) int { return max(1, int(spec.GetEpochs())) }

func suiteManifest(spec *vakrav1.RunSpec) SuiteManifest {
	domains, parts := map[string]string{}, map[string]map[int32]string{}
	var digests []string
	for _, shard := range spec.GetShards() {
		domains[shard.GetDomain()] = shard.GetDigest()
		digests = append(digests, shard.GetDigest())
		if len(shard.GetCapabilityDigests()) > 0 {
			parts[shard.GetDomain()] = shard.GetCapabilityDigests()
		}
	}
	slices.Sort(digests)
	hash := sha256.New()
	for _, digest := range digests {
		hash.Write([]byte(digest + "\n"))
	}
	return SuiteManifest{Name: spec.GetSuite(), Digest: hex.EncodeToString(hash.Sum(nil)), Selection: runspec.Selection(spec), Domains: domains, Capabilities: parts}
}

func judgeManifest(judge *vakrav1.JudgeSpec) JudgeManifest {
	name, version := score.SplitJudge(cmp.Or(judge.GetName(), score.RulesName))
	if version > 0 {
		return JudgeManifest{Name: name, Version: version}
	}
	manifest := JudgeManifest{Name: name, Prompts: "built-in", Model: cmp.Or(judge.GetModel(), name), Votes: max(1, judge.GetVotes())}
	if judge.GetCorrectnessPrompt() != "" && judge.GetGroundednessPrompt() != "" {
		manifest.Prompts = SuitePrompts
	}
	if judge.GetSampling() != nil {
		manifest.Sampling = &Sampling{judge.GetSampling()}
	}
	return manifest
}

// Embedder is the model that the run's retrievers ranked by, or "" for BM25.
func (m Manifest) Embedder() string {
	if m.Retriever == nil || *m.Retriever == lexicalRetriever {
		return ""
	}
	return *m.Retriever
}
