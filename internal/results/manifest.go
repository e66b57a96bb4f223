package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Manifest says what produced a run's figures. It holds no time of export, so
// exporting a run again gives the same bytes.
type Manifest struct {
	Version  string        `json:"version"`
	Run      string        `json:"run"`
	Suite    SuiteManifest `json:"suite"`
	Settings Settings      `json:"settings"`
	Judge    JudgeManifest `json:"judge"`
	// Retriever is "bm25" or the embedder, and nil in a run without capability 4.
	Retriever *string `json:"retriever"`
	// EmptyRetrievers are those that were offered with no documents, by domain.
	EmptyRetrievers map[string][]string `json:"empty_retrievers"`
	// MCPServers are the outside servers that gave tools, by domain.
	MCPServers map[string][]string `json:"mcp_servers"`
}

// SuiteManifest identifies the domains that a run selected.
type SuiteManifest struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Domains has each domain's content digest, by name.
	Domains map[string]string `json:"domains"`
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
}

// AgentSettings describes an agent. A limit of zero is no limit, and is left out.
type AgentSettings struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Model    string `json:"model,omitempty"`
	Revision string `json:"revision,omitempty"`
	Design   string `json:"design,omitempty"`
	Queue    string `json:"queue,omitempty"`
	Sampling
	MaxSteps  int32   `json:"max_steps,omitempty"`
	Timeout   float64 `json:"timeout_s,omitempty"`
	TopKTools int32   `json:"top_k_tools,omitempty"`
	// ToolEmbedder is empty where BM25 makes the shortlist.
	ToolEmbedder    string `json:"tool_embedder,omitempty"`
	SystemPrompt    string `json:"system_prompt,omitempty"`
	RepairToolNames bool   `json:"repair_tool_names,omitempty"`
	KeepToolNames   bool   `json:"keep_tool_names,omitempty"`
	// ToolFaults is set for an agent's twin under them.
	ToolFaults *ToolFaults `json:"tool_faults,omitempty"`
}

// ToolFaults is the chance of each kind of fault for a call, and their seed.
type ToolFaults struct {
	Timeout float64 `json:"timeout"`
	Error   float64 `json:"error"`
	Cut     float64 `json:"cut"`
	Seed    int64   `json:"seed"`
}

// Sampling is what was sent with each model call. What was unsent is left out.
type Sampling struct {
	Temperature *float64 `json:"temperature,omitempty"`
	// TemperatureRefused says that the default was left unsent, since the model refused it.
	TemperatureRefused bool            `json:"temperature_refused,omitempty"`
	Seed               *int64          `json:"seed,omitempty"`
	TopP               *float64        `json:"top_p,omitempty"`
	MaxTokens          *int64          `json:"max_tokens,omitempty"`
	ReasoningEffort    string          `json:"reasoning_effort,omitempty"`
	ReasoningBudget    *int64          `json:"reasoning_budget,omitempty"`
	ExtraBody          json.RawMessage `json:"extra_body,omitempty"`
}

// JudgeManifest names the judge.
type JudgeManifest struct {
	Name string `json:"name"`
	// Prompts is "suite" or "built-in" for a model, and empty for the rules.
	Prompts string `json:"prompts,omitempty"`
	// These are left out for the rules. Sampling is also left out where it is the
	// leaderboard's, temperature 0.
	Model    string    `json:"model,omitempty"`
	Votes    int32     `json:"votes,omitempty"`
	Sampling *Sampling `json:"sampling,omitempty"`
}

const rulesJudge = "rules"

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
	if spec.GetNow() != nil {
		manifest.Settings.Now = new(spec.GetNow().AsTime())
	}
	for _, agent := range spec.GetAgents() {
		manifest.Settings.Agents = append(manifest.Settings.Agents, agentSettings(agent))
	}
	return manifest
}

func epochsOf(spec *vakrav1.RunSpec) int { return max(1, int(spec.GetEpochs())) }

func suiteManifest(spec *vakrav1.RunSpec) SuiteManifest {
	domains := map[string]string{}
	var digests []string
	for _, shard := range spec.GetShards() {
		domains[shard.GetDomain()] = shard.GetDigest()
		digests = append(digests, shard.GetDigest())
	}
	slices.Sort(digests)
	hash := sha256.New()
	for _, digest := range digests {
		hash.Write([]byte(digest + "\n"))
	}
	return SuiteManifest{Name: spec.GetSuite(), Digest: hex.EncodeToString(hash.Sum(nil)), Domains: domains}
}

func judgeManifest(judge *vakrav1.JudgeSpec) JudgeManifest {
	name := cmp.Or(judge.GetName(), rulesJudge)
	if name == rulesJudge {
		return JudgeManifest{Name: name}
	}
	manifest := JudgeManifest{Name: name, Prompts: "built-in", Model: cmp.Or(judge.GetModel(), name), Votes: max(1, judge.GetVotes())}
	if judge.GetCorrectnessPrompt() != "" && judge.GetGroundednessPrompt() != "" {
		manifest.Prompts = SuitePrompts
	}
	if judge.GetSampling() != nil {
		manifest.Sampling = new(samplingOf(judge.GetSampling()))
	}
	return manifest
}

func samplingOf(s *vakrav1.Sampling) Sampling {
	if s == nil {
		return Sampling{}
	}
	sampling := Sampling{
		Temperature: s.Temperature, Seed: s.Seed, TopP: s.TopP, MaxTokens: s.MaxTokens,
		ReasoningEffort: s.GetReasoningEffort(), ReasoningBudget: s.ReasoningBudget,
		TemperatureRefused: s.GetDefaultTemperature() && s.Temperature == nil,
	}
	if body := s.GetExtraBody(); body != "" {
		sampling.ExtraBody = objectOrText(body)
	}
	return sampling
}

func agentSettings(agent *vakrav1.AgentSpec) AgentSettings {
	settings := AgentSettings{Name: agent.GetName(), MaxSteps: agent.GetMaxSteps()}
	// The kind is the name of the field that is set, so a new kind needs no change here.
	message := agent.ProtoReflect()
	if kind := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")); kind != nil {
		settings.Kind = string(kind.Name())
	}
	if react := agent.GetReact(); react != nil {
		settings.Model = react.GetModel()
		settings.Timeout = react.GetTimeout().AsDuration().Seconds()
		settings.TopKTools, settings.ToolEmbedder = react.GetTopKTools(), react.GetToolEmbedder()
		settings.Revision, settings.SystemPrompt, settings.RepairToolNames = react.GetRevision(), react.GetSystemPrompt(), react.GetRepairToolNames()
		settings.KeepToolNames = react.GetKeepToolNames()
		settings.Sampling, settings.Design = samplingOf(react.GetSampling()), "react"
		if design := react.GetDesign(); design != vakrav1.Design_DESIGN_UNSPECIFIED {
			settings.Design = strings.ToLower(strings.TrimPrefix(design.String(), "DESIGN_"))
		}
	}
	if faults := agent.GetToolFaults(); faults != nil {
		settings.ToolFaults = &ToolFaults{Timeout: faults.GetTimeout(), Error: faults.GetError(), Cut: faults.GetCut(), Seed: faults.GetSeed()}
	}
	if remote := agent.GetRemote(); remote != nil {
		settings.Queue, settings.Timeout = remote.GetQueue(), remote.GetTimeout().AsDuration().Seconds()
	}
	return settings
}
