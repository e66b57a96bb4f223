package results

import (
	"math"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Spec returns the agent that a manifest describes, without any tool faults. It is
// nil for one that a manifest does not hold whole, such as predictions.
func (a AgentSettings) Spec() *vakrav1.AgentSpec {
	spec := &vakrav1.AgentSpec{Name: a.Name, MaxSteps: a.MaxSteps}
	timeout := durationpb.New(time.Duration(math.Round(a.Timeout * float64(time.Second))))
	design, known := vakrav1.Design_value["DESIGN_"+strings.ToUpper(a.Design)]
	switch {
	case a.Kind == "gold":
		spec.Kind = &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}
	case a.Kind == "lexical":
		spec.Kind = &vakrav1.AgentSpec_Lexical{Lexical: &vakrav1.LexicalAgent{}}
	case a.Kind == "remote":
		spec.Kind = &vakrav1.AgentSpec_Remote{Remote: &vakrav1.RemoteAgent{Queue: a.Queue, Timeout: timeout}}
	case a.Kind == "react" && (known || a.Design == "react" || a.Design == ""):
		spec.Kind = &vakrav1.AgentSpec_React{React: &vakrav1.ReactAgent{
			Model: a.Model, Revision: a.Revision, Design: vakrav1.Design(design), Sampling: a.Sampling.Spec(), Timeout: timeout,
			TopKTools: a.TopKTools, ToolEmbedder: a.ToolEmbedder, SystemPrompt: a.SystemPrompt, RepairToolNames: a.RepairToolNames,
			KeepToolNames: a.KeepToolNames,
		}}
	default:
		return nil
	}
	return spec
}

// Spec returns the sampling that a manifest describes, or nil for nil.
func (s *Sampling) Spec() *vakrav1.Sampling {
	if s == nil {
		return nil
	}
	spec := &vakrav1.Sampling{
		Temperature: s.Temperature, Seed: s.Seed, TopP: s.TopP, MaxTokens: s.MaxTokens,
		ReasoningEffort: s.ReasoningEffort, ReasoningBudget: s.ReasoningBudget,
	}
	if s.TemperatureRefused {
		spec.Temperature, spec.DefaultTemperature = new(0.0), true // as it was asked for
	}
	// It is spelled as a sweep file's is, since a judge is named after the text.
	if body, err := pyjson.Parse(string(s.ExtraBody)); err == nil {
		spec.ExtraBody = pyjson.Dumps(body)
	}
	return spec
}

// Embedder is the model that the run's retrievers ranked by, or "" for BM25.
func (m Manifest) Embedder() string {
	if m.Retriever == nil || *m.Retriever == lexicalRetriever {
		return ""
	}
	return *m.Retriever
}
