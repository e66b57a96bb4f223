package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	lexicalCandidates = 8 // of the best-ranked tools
	lexicalTries      = 3
	cannotAnswer      = "I can not answer."
	thereAreNone      = "There are none."
)

// Lexical is the floor that a model should beat. It ranks the tools by the
// question's words, fills their arguments with the values that stand in the
// question, and reads out the first result that is not empty. It never feeds one
// result into another call, and reads neither history nor policy.
type Lexical struct{}

type candidate struct {
	name, arguments string
	score           float64
}

// Play implements [Agent].
func (Lexical) Play(_ context.Context, ep *Episode) (*vakrav1.Ending, error) {
	// It has no way to go on from a result, so a repair's last step is where it ends.
	if given := ep.Briefing.GetGiven(); len(given) > 0 {
		return answered(cmp.Or(readOut(given[len(given)-1].GetResponse()), thereAreNone)), nil
	}
	if ep.Briefing.GetTable() != "" {
		return playTable(ep)
	}
	answer := cannotAnswer
	for _, c := range candidates(ep.Briefing.GetQuery(), ep.Tools) {
		seen, err := ep.Call(c.name, c.arguments)
		if err != nil || seen.GetStepLimit() {
			return outOfSteps(), err
		}
		if !seen.GetOk() {
			continue
		}
		if answer = readOut(seen.GetResponse()); answer != "" {
			return answered(answer), nil
		}
		answer = thereAreNone
	}
	return search(ep, answer)
}

// search reads out the best passage of the best-named retriever. If there is
// none, it gives the answer that it had.
func search(ep *Episode, answer string) (*vakrav1.Ending, error) {
	for _, hit := range ep.Tools.Rank(ep.Briefing.GetQuery()) {
		tool := ep.Tools.List[hit.Text]
		if !tool.GetRetriever() {
			continue
		}
		seen, err := ep.Call(tool.GetName(), pyjson.Dumps(pyjson.NewObject("question", ep.Briefing.GetQuery())))
		if err != nil || seen.GetStepLimit() {
			return outOfSteps(), err
		}
		var found struct{ Results []struct{ Text string } }
		if json.Unmarshal([]byte(seen.GetResponse()), &found) == nil && len(found.Results) > 0 {
			answer = found.Results[0].Text
		}
		break
	}
	return answered(answer), nil
}

func candidates(question string, tools *Tools) []candidate {
	values := mentions(question)
	hits := tools.Rank(question)
	var found []candidate
	for _, hit := range hits[:min(len(hits), lexicalCandidates)] {
		tool := tools.List[hit.Text]
		if args, ok := fill(parameters(tool), values); ok && hit.Score > 0 && !tool.GetRetriever() {
			// A tool that ignores part of the question is probably a broader one.
			unused := float64(len(values) - args.Len())
			found = append(found, candidate{tool.GetName(), pyjson.Dumps(args), hit.Score / (1 + unused/2)})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return found[:min(len(found), lexicalTries)]
}

// readOut lists a response's values.
func readOut(response string) string {
	parsed, err := pyjson.Parse(response)
	if err != nil {
		return response
	}
	var values []string
	for leaf := range pyjson.Leaves(parsed) {
		if leaf != nil {
			values = append(values, pyjson.Str(leaf))
		}
	}
	return strings.Join(values, "; ")
}
