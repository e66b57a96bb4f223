package chains

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// phrase is the wording of a chain so far. Each step wraps that of the step before, at
// its own end, so that five deep it can still be read from left to right.
type phrase struct {
	// noun follows "the height of", bare follows "whose publisher is", and name is the
	// very value that a tool takes.
	noun, bare, name string
	// that is what a later turn calls the result, after "that".
	that     string
	question string
	// definitions explain the letters that stand in it, innermost first.
	definitions []string
}

// literal stands for a value that the question gives. If it names a row, t is its table.
func literal(t *thing, value any) phrase {
	_, text := value.(string)
	return named(t, english.Quote(value), text)
}

func named(t *thing, value string, text bool) phrase {
	p := phrase{noun: value, bare: value, name: value}
	switch {
	case t == nil:
	case text && t.identity.column != t.Key || t.called() == "" || t.called() == "name":
		p.noun = "the " + t.Noun() + " " + value
	default:
		p.noun = "the " + t.Noun() + " with the " + t.called() + " " + value
		p.bare = p.noun
	}
	return p
}

// again stands for the answer of the turn before.
func (p phrase) again() phrase {
	return phrase{noun: "that " + p.that, bare: "that " + p.that, name: "that " + p.that}
}

// asking ends a chain with a question that nothing can follow.
func (p phrase) asking(question string) phrase {
	return phrase{question: question, definitions: p.definitions}
}

// letters stand for values where a user's own sentence leaves no room for a phrase.
var letters = []string{"X", "Y", "Z", "W", "V", "U", "T", "S", "R", "Q"}

// define gives a letter to what text says.
func (p phrase) define(text string) (letter string, definitions []string) {
	letter = letters[len(p.definitions)]
	return letter, append(slices.Clip(p.definitions), letter+" is "+text)
}

func (p phrase) String() string {
	parts := slices.Clone(p.definitions)
	slices.Reverse(parts)
	if len(parts) == 0 {
		return p.question
	}
	return english.Close(p.question) + "\nHere " + strings.Join(parts, "\n")
}
