package chains

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// No model reads the user's documents, so what is asked of them is to fill a gap.

const gap = "___"

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s+`)
	// figure is a number after a few words.
	figure = regexp.MustCompile(`((?:\p{L}+ ){2,4})(\d+(?:[.,]\d+)*)\b`)
)

// note is a passage that names one row of a table, and no other.
type note struct {
	passage *suite.Passage
	subject string
	// clue is a sentence of it that no other passage has, with the name left out.
	clue string
}

// recall finds a row by what a passage says of it.
type recall struct {
	thing *thing
	notes []note
	last  note // the one taken
}

// complete finds a number that a passage states of a row.
type complete struct {
	thing *thing
	notes map[string][]note
	lead  string // the words before the number taken
}

// Read takes the user's passages for the searches, and withholds nothing.
func (w *Walker) Read(ctx context.Context, passages []suite.Passage) {
	w.Passages, w.searches = passages, map[*schema.Column][]step{}
	for _, t := range w.things {
		if t.identity == nil {
			continue
		}
		notes := findNotes(passages, w.db.Profile(ctx, t.identity.column).Values)
		if len(notes) == 0 {
			continue
		}
		bySubject := map[string][]note{}
		for _, n := range notes {
			bySubject[n.subject] = append(bySubject[n.subject], n)
		}
		w.Subjects = append(w.Subjects, english.Plural(t.Noun()))
		w.searches[nil] = append(w.searches[nil], &recall{thing: t, notes: slices.DeleteFunc(notes, func(n note) bool { return n.clue == "" })})
		w.searches[t.identity.kind()] = append(w.searches[t.identity.kind()], &complete{thing: t, notes: bySubject})
	}
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func findNotes(passages []suite.Passage, names []any) (notes []note) {
	byFirstWord := map[string][]string{}
	for _, value := range names {
		if name, _ := value.(string); len(name) >= 3 && english.Tellable(name) {
			byFirstWord[words(name)[0]] = append(byFirstWord[words(name)[0]], name)
		}
	}
	said := map[string]int{}
	var sentences [][]string
	for i := range passages {
		subject := onlyName(passages[i].Text, byFirstWord)
		if subject == "" {
			continue
		}
		own := sentenceEnd.Split(strings.ReplaceAll(passages[i].Text, subject, gap), -1)
		for _, sentence := range own {
			said[strings.Join(words(sentence), " ")]++
		}
		notes, sentences = append(notes, note{passage: &passages[i], subject: subject}), append(sentences, own)
	}
	for i, own := range sentences {
		for _, sentence := range own {
			if w := words(sentence); len(w) >= 5 && len(sentence) <= 300 && said[strings.Join(w, " ")] == 1 && len(sentence) > len(notes[i].clue) {
				notes[i].clue = strings.TrimRight(sentence, ".")
			}
		}
	}
	return notes
}

// onlyName returns the one name that a text has, not counting those inside longer ones.
func onlyName(text string, byFirstWord map[string][]string) string {
	var found []string
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words(text)))) {
		for _, name := range byFirstWord[word] {
			if at := strings.Index(text, name); at >= 0 && english.Whole(text, english.Span{Start: at, End: at + len(name)}) {
				found = append(found, name)
			}
		}
	}
	if len(found) == 0 {
		return ""
	}
	longest := slices.MaxFunc(found, func(a, b string) int { return len(a) - len(b) })
	rest := strings.ReplaceAll(text, longest, gap)
	if slices.ContainsFunc(found, func(name string) bool { return strings.Contains(rest, name) }) {
		return ""
	}
	return longest
}

func (r *recall) gives() *schema.Column { return r.thing.identity.kind() }

func (r *recall) take(_ context.Context, w *Walker, _ any) (Link, bool) {
	r.last = pick(w.random, r.notes)
	return Link{Search: strings.TrimSpace(strings.ReplaceAll(r.last.clue, gap, "")), Passage: r.last.passage, Rows: [][]any{{r.last.subject}}, Gives: r.gives()}, r.last.passage != nil
}

func (r *recall) say(phrase) phrase {
	noun := "the " + r.thing.Noun() + " of which the documents say “" + r.last.clue + "”"
	return r.thing.identity.asked(phrase{noun: noun, that: r.thing.Noun(), depth: maxDepth})
}

func (*complete) gives() *schema.Column { return nil }

func (c *complete) take(_ context.Context, w *Walker, value any) (Link, bool) {
	name, _ := value.(string)
	n := pick(w.random, c.notes[name])
	if n.passage == nil {
		return Link{}, false
	}
	match := pick(w.random, figure.FindAllStringSubmatch(strings.ReplaceAll(n.passage.Text, name, gap), -1))
	times := 0
	for _, other := range c.notes[name] {
		if match != nil {
			times += strings.Count(other.passage.Text, match[1])
		}
	}
	if times != 1 { // or the gap would have two answers
		return Link{}, false
	}
	c.lead = match[1]
	return Link{Search: name + " " + strings.TrimSpace(c.lead), Passage: n.passage, Rows: [][]any{{match[2]}}, Takes: c.thing.identity.kind()}, true
}

func (c *complete) say(x phrase) phrase {
	x = x.settle()
	return x.asking("Which number completes “" + c.lead + gap + "” in what the documents say of " + x.noun + "?")
}
