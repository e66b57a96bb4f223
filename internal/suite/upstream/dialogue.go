package upstream

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// dialogueResult is a judged episode's entry in results.json.
func dialogueResult(capability string, episode *vakrav1.EpisodeRecord) *pyjson.Object {
	key, result := episode.GetKey(), episode.GetResult()
	score := points(episode.GetVerdict().GetScore())
	_, answer := submitted(result)
	turn := pyjson.NewObject("turn_id", int64(result.GetTurnId()), "query", result.GetQuery(), "pred_answer", answer, "score", score, "metadata", stages(episode))
	details := pyjson.NewObject("dialogue_score", score, "num_turns", int64(result.GetHistoryTurns())+1, "per_turn", []any{turn}, "aggregate", "mean")
	if result.GetEvidence().GetRules().GetPassK() {
		addPassK(turn, score)
		addPassK(details, score)
	}
	return pyjson.NewObject(
		"uuid", key.GetTask(),
		"score", score,
		"metadata", pyjson.NewObject(
			"capability", capability,
			"domain", key.GetDomain(),
			"policy", pyjson.NewObject("dialogue_aggregate", "mean", "execute_mcp_tools", true),
		),
		"details", details,
	)
}

// addPassK adds the figures of upstream's repeated groundedness trials. Its score
// is the first trial's, and ours is the only one, so both equal the score.
func addPassK(to *pyjson.Object, score any) {
	to.Set("pass_at_k", score)
	to.Set("pass_power_k", score)
}

// stages tells how the waterfall went. A stage that it did not reach is null.
func stages(episode *vakrav1.EpisodeRecord) *pyjson.Object {
	result, verdict := episode.GetResult(), episode.GetVerdict()
	calls, _ := submitted(result)
	gold, made := int64(len(result.GetEvidence().GetGoldSteps())), int64(len(calls))
	if episode.GetKey().GetCapability() == suite.TableTools {
		gold, made = gold+1, made+1 // upstream puts get_data before both, whatever the agent did
	}
	if result.GetEvidence().GetRules().GetLastCallsOnly() {
		made = min(made, score.Window)
	}
	out := pyjson.NewObject("gt_steps", gold, "pred_steps", made, "extra_steps", max(0, made-gold))
	explanations := pyjson.NewObject()
	exact := exactMatch(result)
	if violation := result.GetPolicyViolation(); violation != "" {
		out.Set("policy_adherance_score", 0.0) //nolint:misspell // upstream's spelling
		explanations.Set("policy", violation)
		exact = nil
	}
	for _, stage := range []struct {
		name    string
		finding *vakrav1.Finding
	}{{"exactmatch", exact}, {"answer", verdict.GetCorrect()}, {"groundedness", verdict.GetGrounded()}} {
		var score, explanation any
		if stage.finding != nil {
			score, explanation = points(stage.finding.GetPass()), stage.finding.GetExplanation()
		}
		out.Set(stage.name+"_score", score)
		explanations.Set(stage.name, explanation)
	}
	out.Set("score_explanation", explanations)
	return out
}

func exactMatch(result *vakrav1.Result) *vakrav1.Finding {
	evidence := result.GetEvidence()
	if evidence.GetExactMatch() {
		return &vakrav1.Finding{Pass: true, Explanation: "The agent got every response that gold's calls get."}
	}
	if result.GetEnding().GetStatus() != vakrav1.Status_STATUS_ANSWERED {
		return &vakrav1.Finding{Explanation: "The episode ended without an answer, so its calls do not count."}
	}
	for i, step := range evidence.GetGoldSteps() {
		if step.AchievedBy == nil {
			return &vakrav1.Finding{Explanation: fmt.Sprintf("No call got the response of gold's call %d, %s.", i+1, step.GetCall().GetName())}
		}
	}
	return &vakrav1.Finding{Explanation: "Not every response of gold's is, to the letter, among the agent's last 20."}
}

func points(pass bool) float64 {
	if pass {
		return 1
	}
	return 0
}
