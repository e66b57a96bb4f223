package rules

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// maxStrayBytes is how much of a response's start shows that it was pasted.
	maxStrayBytes = 200
	maxQueryBytes = 500
	// peekValues is the key of a peek's cells. Its other values describe the table.
	peekValues = "first_3_values"
)

// step is a call, as the lexicon's values that it was passed and that it got.
type step struct{ passed, got []*value }

func hasGold(values []*value) bool {
	return slices.ContainsFunc(values, func(v *value) bool { return v.gold })
}

// IsPeek reports whether a call made a table, of which it shows only the size and three rows.
func IsPeek(call *vakrav1.Call) bool { return strings.HasPrefix(call.GetResponse(), `{"handle": `) }

// findStrays parts the calls that have to do with gold from the rest. Those are the ones that returned
// gold or as many values as it counts, that were passed gold, or that returned what one of these was passed.
func (l *lexicon) findStrays(calls []*vakrav1.Call, steps []step) {
	found := slices.ContainsFunc(steps, func(s step) bool { return hasGold(s.got) })
	queries := ""
	for _, call := range calls {
		if call.GetRetriever() { // a passage may hold gold, and a query what an earlier call returned
			found, queries = true, queries+strings.ToLower(plain.Head(call.GetArguments(), maxQueryBytes))
		}
	}
	needed, near := map[*value]bool{}, map[*value]bool{}
	isNeeded := func(v *value) bool {
		return needed[v] || queries != "" && v.length > 0 && strings.Contains(queries, strings.ToLower(v.text))
	}
	var strays []*value
	for i, s := range slices.Backward(steps) {
		counted := len(l.gold) == 1 && l.gold[0].number != nil && len(s.got) > 1 && l.gold[0].number.value == float64(len(s.got))
		if hasGold(s.got) || hasGold(s.passed) || counted || slices.ContainsFunc(s.got, isNeeded) {
			for _, v := range s.passed {
				needed[v] = true
			}
			for _, v := range s.got {
				near[v] = true
			}
			continue
		}
		if response := calls[i].GetResponse(); IsPeek(calls[i]) {
			s.got = slices.DeleteFunc(s.got, func(v *value) bool { return v.heading != peekValues })
		} else if strings.HasPrefix(response, "{") || strings.HasPrefix(response, "Error: ") {
			l.strayResponses = append(l.strayResponses, squeeze(response[:min(len(response), maxStrayBytes)]))
		}
		strays = append(strays, s.got...)
	}
	for _, v := range strays {
		v.stray = found && !near[v] && !v.passedOn
	}
	slices.Sort(l.strayResponses)
	l.strayResponses = slices.Compact(l.strayResponses)
}

// squeeze drops what differs between ways of writing the same JSON.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '"' || r == '\'' || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}, text)
}

// pastesStrays reports whether the answer is pasted responses, with one that did not lead to gold.
// Where gold is empty, any one of them may be the one that found nothing.
func (c *claim) pastesStrays(answer string) bool {
	isPasted := func(ln line) bool { return ln.pasted }
	// A list's values are on lines of their own, below the line with its key.
	isSaid := func(l lead) bool {
		clause := c.clauseOf(l.mention)
		return !c.lines[clause.line].pasted && (clause.wordy || clause.fit > 0 || l.weight > ordinary || !slices.ContainsFunc(c.lines[:clause.line], isPasted))
	}
	if len(c.strayResponses) == 0 || !slices.ContainsFunc(c.lines, isPasted) || slices.ContainsFunc(c.leads, isSaid) {
		return false
	}
	spare, answer := 0, squeeze(answer)
	if len(c.wanted) == 0 {
		spare = 1
	}
	for _, response := range c.strayResponses {
		if strings.Contains(answer, response) {
			spare--
		}
	}
	return spare < 0
}

// Echoes says of each call whether it was passed a value of the answer that neither the question nor an
// earlier call had given. Its response then shows nothing that the agent did not bring. A search is never one.
func Echoes(c Case) []bool {
	l := c.open().lexicon
	asked, echoes := l.asked.columns, make([]bool, len(c.Calls))
	known := newSources(l)
	known.addText(c.Question)
	for i, response := range responses(c.Calls) {
		passed := newSources(l)
		arguments, _ := pyjson.Parse(c.Calls[i].GetArguments()) // what is not JSON passes nothing on
		for cell := range pyjson.Leaves(arguments) {
			passed.addOnce(pyjson.Str(cell))
		}
		passed.numbers.sort()
		known.numbers.sort()
		echoes[i] = !c.Calls[i].GetRetriever() && slices.ContainsFunc(asked, func(c column) bool {
			return slices.ContainsFunc(c.values, func(v *value) bool { return passed.has(v) && !known.has(v) })
		})
		if !echoes[i] && i < len(c.Calls)-1 {
			known.addResponse(response)
		}
	}
	return echoes
}
