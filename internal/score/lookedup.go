package score

import (
	"regexp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A gold step's response is cut, so it may not parse.
var responseKey = regexp.MustCompile(`"([^"\\]+)": `)

// wasLookedUp reports whether a right, grounded answer came from the agent's calls. Groundedness
// alone does not show that. "There are none" and "yes" need no source, a small number or one of three
// rows is met by chance, and a tool can be made to repeat what it is passed.
func wasLookedUp(result *vakrav1.Result, c Case) bool {
	if result.GetEvidence().GetExactMatch() || c.Gold.Unanswerable() {
		return true
	}
	seen, opening := c.forRules(), result.GetOpening()
	if len(c.Calls) > 0 && c.Calls[0] == opening {
		opening = sizeOnly(opening)
		seen.Calls = append([]*vakrav1.Call{opening}, c.Calls[1:]...)
	}
	var calls []*vakrav1.Call
	for i, echo := range rules.Echoes(seen) {
		if !echo && !failed(seen.Calls[i]) {
			calls = append(calls, seen.Calls[i])
		}
	}
	// The answer has the working of a sum, and gold's own has no aside that needs a source.
	shownBy := func(calls []*vakrav1.Call) bool {
		return slices.ContainsFunc([]string{c.Answer, GoldText(c.Gold.source)}, func(answer string) bool {
			seen.Calls, seen.Answer = calls, answer
			return rules.Invented(seen) == ""
		})
	}
	if slices.ContainsFunc(calls, func(call *vakrav1.Call) bool { return call != opening && isLikeGold(call, result) }) {
		return slices.Equal(calls, c.Calls) || shownBy(calls)
	}
	// The calls are unlike gold's, so only what they show in full counts.
	return !shownBy(nil) && shownBy(slices.DeleteFunc(calls, func(call *vakrav1.Call) bool { return call != opening && rules.IsPeek(call) }))
}

// sizeOnly drops the rows of a table's opening, unless they are all of it: the agent did not choose them.
func sizeOnly(opening *vakrav1.Call) *vakrav1.Call {
	if rows, _ := pyjson.ParseObject(opening.GetResponse()).Value("num_records").(int64); rows > suite.PeekRows {
		return &vakrav1.Call{Response: pyjson.Str(rows), Outcome: opening.GetOutcome()}
	}
	return opening
}

// isLikeGold reports whether a call has something in common with one of gold's: its result,
// the value of an argument, or a column of its response.
func isLikeGold(call *vakrav1.Call, result *vakrav1.Result) bool {
	start := pyjson.ParseObject(result.GetOpening().GetResponse()).Value("handle")
	own := traits(call)
	return slices.ContainsFunc(result.GetEvidence().GetGoldSteps(), func(step *vakrav1.GoldStep) bool {
		if by := int(step.GetAchievedBy()); step.AchievedBy != nil && by < len(result.GetCalls()) && result.GetCalls()[by] == call {
			return true
		}
		return slices.ContainsFunc(traits(step.GetCall()), func(trait string) bool { return trait != start && slices.Contains(own, trait) })
	})
}

// traits leaves out flags and the keys that all peeks or all searches have.
func traits(call *vakrav1.Call) (all []string) {
	arguments, _ := pyjson.Parse(call.GetArguments()) // what is not JSON has none
	for leaf := range pyjson.Leaves(arguments) {
		if _, flag := leaf.(bool); !flag && !rules.Absent(leaf) {
			all = append(all, pyjson.Str(leaf))
		}
	}
	if call.GetRetriever() {
		return append(all, call.GetName())
	}
	if !rules.IsPeek(call) {
		for _, key := range responseKey.FindAllStringSubmatch(call.GetResponse()[:min(len(call.GetResponse()), maxGoldResponse)], -1) {
			all = append(all, key[0])
		}
	}
	return all
}
