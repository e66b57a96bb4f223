package chains

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// phrase is the wording of a chain so far. A step wraps the noun of the one before while
// that is short. Else the noun is settled in a sentence, and is "that order" from then on.
type phrase struct {
	// before are the sentences that lead up to it.
	before []string
	noun   string
	// that is what it is called once it is settled.
	that string
	// depth is how many steps the noun holds.
	depth int
	// value is the quoted value, if the question gives it, and settled says that a sentence has found it.
	value   string
	settled bool
	// its is set if the noun is a field of the row that the last sentence took.
	its bool
	// question asks for it, after the sentences in lead.
	lead     []string
	question string
}

// maxDepth is how many times "of" can follow "of" before a reader is lost.
const maxDepth = 2

// literal stands for a value that the question gives. If it names a row, t is its table.
func literal(t *thing, value any) phrase {
	p := phrase{noun: english.Quote(value), value: english.Quote(value)}
	switch {
	case t == nil:
	case t.byName():
		p.noun = "the " + t.Noun() + " " + p.value
	default:
		p.noun = "the " + t.Noun() + " with the " + strings.TrimPrefix(t.called(), t.Noun()+" ") + " " + p.value
	}
	return p
}

// found stands for what the last of some sentences has found. If that sentence speaks of
// two employees, "that employee" could be either.
func found(before []string, that, sentence string) phrase {
	p := phrase{before: before, noun: "that " + that, that: that, settled: true}
	sentence, _, _ = strings.Cut(sentence, "“") // what is quoted speaks of the same one
	times := 0
	for _, lead := range []string{"the ", "that ", "'s "} {
		times += strings.Count(sentence, lead+strings.TrimSuffix(that, "y")) // "the categories" too
	}
	if times > 1 {
		p.noun = "the " + that + " you just found"
	}
	return p
}

// then adds a sentence that finds something.
func (p phrase) then(sentence, that string) phrase {
	if len(p.before) > 0 && !strings.HasPrefix(sentence, "among ") {
		sentence = "then " + sentence
	}
	return found(append(slices.Clip(p.before), english.Sentence(sentence)), that, sentence)
}

// settle makes the noun one that can stand inside a clause.
func (p phrase) settle() phrase {
	switch last := len(p.before) - 1; {
	case p.depth == 0:
		return p
	case p.its:
		sentence := strings.TrimSuffix(p.before[last], ".") + ", and find its " + p.that + "."
		return found(append(slices.Clone(p.before[:last]), sentence), p.that, "the "+p.that+" "+sentence)
	}
	return p.then("find "+p.noun, p.that)
}

// field stands for something that the noun has.
func (p phrase) field(f *field) phrase {
	if p.depth >= maxDepth {
		p = p.settle()
	}
	words := f.brief()
	next := phrase{before: p.before, noun: "the " + words + " of " + p.noun, that: f.words, depth: p.depth + 1}
	switch {
	case !p.settled || !strings.HasPrefix(p.noun, "that "):
	case strings.HasPrefix(words, p.that+" "): // not "that order's order date"
		next.noun = "its " + words
	case !strings.HasSuffix(p.noun, "s"):
		next.noun = p.noun + "'s " + words
	}
	return next
}

// again stands for the answer of the turn before.
func (p phrase) again() phrase { return found(nil, p.that, p.question) }

// asking ends a chain with a question about the noun.
func (p phrase) asking(question string) phrase { return phrase{lead: p.before, question: question} }

func (p phrase) String() string {
	return strings.Join(append(slices.Clip(p.lead), p.question), " ")
}
