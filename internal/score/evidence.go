package score

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// Window is how many of an episode's last calls count towards its score.
	Window = 20
	// maxGoldResponse bounds what every result repeats of gold.
	maxGoldResponse = 4 << 10
	maxToolNotes    = 2 << 10
)

// Evidence compares an episode's calls with gold's, which have been replayed.
// It changes neither.
//
// Gold without calls is matched by any episode, as on the leaderboard. Steps are
// achieved by any call of any episode, since they serve to explain a failure.
func Evidence(result *vakrav1.Result, goldAnswer string, gold []*vakrav1.Call) *vakrav1.Evidence {
	return EvidenceFor(&suite.Task{Gold: &suite.Gold{Answer: goldAnswer}}, result, gold, nil)
}

// EvidenceFor is [Evidence] under the rules of a task's own evaluator. If that
// replays only the last calls, and they then get other responses, replayed has them.
func EvidenceFor(task *suite.Task, result *vakrav1.Result, gold, replayed []*vakrav1.Call) *vakrav1.Evidence {
	counted := make(map[string]bool, Window)
	for _, call := range countedCalls(result, replayed) {
		counted[compared(call)] = true
	}
	// Gold begins with the same opening, so it too must be among the last calls.
	opening := result.GetOpening()
	evidence := &vakrav1.Evidence{GoldAnswer: task.Gold.Answer, ExactMatch: opening == nil || counted[compared(opening)], ReplayedCalls: replayed}
	if own := task.Evaluator; own != (suite.Evaluator{}) {
		evidence.Rules = &vakrav1.EvaluatorRules{LastCallsOnly: own.LastCallsOnly, LongMatchPasses: own.LongMatchPasses, PassK: own.PassK}
	}
	for _, call := range gold {
		step := &vakrav1.GoldStep{Call: &vakrav1.Call{
			Name:      call.GetName(),
			Arguments: call.GetArguments(),
			// A copy, or the result would keep the whole response in memory.
			Response:  strings.Clone(plain.Head(call.GetResponse(), maxGoldResponse)),
			Outcome:   call.GetOutcome(),
			Duration:  call.GetDuration(),
			Retriever: call.GetRetriever(),
		}}
		if i := achiever(call, result.GetCalls()); i >= 0 {
			step.AchievedBy = new(int32(i))
		}
		evidence.ExactMatch = evidence.ExactMatch && counted[compared(call)]
		evidence.GoldSteps = append(evidence.GoldSteps, step)
	}
	if stored := task.Gold.ResponseDigests; len(stored) > 0 {
		got := map[string]bool{}
		for response := range counted {
			got[suite.ResponseDigest(response)] = true
		}
		evidence.ExactMatch = !slices.ContainsFunc(stored, func(digest string) bool { return !got[digest] })
	}
	return evidence
}

// ToolNotes returns the descriptions of gold's tools and their arguments that
// explain a code in gold's answer, for [vakrav1.Evidence.ToolNotes].
func ToolNotes(evidence *vakrav1.Evidence, tools []*vakrav1.Tool) string {
	var notes []string
	for _, tool := range tools {
		if slices.ContainsFunc(evidence.GetGoldSteps(), func(step *vakrav1.GoldStep) bool { return step.GetCall().GetName() == tool.GetName() }) {
			notes = append(notes, notesOf(notesKey{evidence.GetGoldAnswer(), tool.GetDescription(), tool.GetInputSchema()})...)
		}
	}
	return strings.Clone(plain.Head(strings.Join(notes, "\n"), maxToolNotes))
}

type notesKey struct{ gold, description, schema string }

// toolNotes are the same for every episode of a task.
var toolNotes = memo.New[notesKey, []string](16 << 20)

func notesOf(key notesKey) []string {
	return toolNotes.Value(key, func() ([]string, int) {
		texts := []string{key.description}
		arguments, _ := pyjson.ParseObject(key.schema).Value("properties").(*pyjson.Object)
		for _, argument := range arguments.All() {
			schema, _ := argument.(*pyjson.Object)
			text, _ := schema.Value("description").(string)
			texts = append(texts, text)
		}
		gold := ParseGold(key.gold).value
		return slices.DeleteFunc(texts, func(text string) bool { return !rules.Explains(text, gold) }), 1 + len(key.gold) + len(key.description) + len(key.schema)
	})
}

// achiever returns the index of the first call with the same result as gold's,
// or -1. Tables are the same by content, whatever their handles.
func achiever(gold *vakrav1.Call, calls []*vakrav1.Call) int {
	if gold.GetRetriever() {
		return firstRetrieval(gold, calls)
	}
	return slices.IndexFunc(calls, func(call *vakrav1.Call) bool {
		if gold.GetContentDigest() != "" && call.GetContentDigest() != "" {
			return gold.GetContentDigest() == call.GetContentDigest()
		}
		return gold.GetResponse() == call.GetResponse()
	})
}

// compared is what the leaderboard reads of a call's response.
func compared(call *vakrav1.Call) string {
	if call.GetRetriever() {
		return pyjson.Repr(rules.Passages(call))
	}
	return call.GetResponse()
}

// countedCalls returns the calls that a score may rest on.
func countedCalls(result *vakrav1.Result, replayed []*vakrav1.Call) []*vakrav1.Call {
	calls := replayed
	if len(replayed) == 0 && result.GetEnding().GetStatus() == vakrav1.Status_STATUS_ANSWERED {
		calls = result.GetCalls()
	}
	if opening := result.GetOpening(); opening != nil {
		calls = append([]*vakrav1.Call{opening}, calls...)
	}
	return calls[max(0, len(calls)-Window):]
}

// firstRetrieval returns the index of the first call that found all of gold's
// passages, among others or not. It returns -1 if none did, or gold has none.
func firstRetrieval(gold *vakrav1.Call, calls []*vakrav1.Call) int {
	wanted := rules.Passages(gold)
	return slices.IndexFunc(calls, func(call *vakrav1.Call) bool {
		if !call.GetRetriever() || len(wanted) == 0 {
			return false
		}
		found := rules.Passages(call)
		return !slices.ContainsFunc(wanted, func(text any) bool { return !slices.Contains(found, text) })
	})
}
