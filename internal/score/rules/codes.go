package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// standards are codes that need no legend where the question names their subject.
// Each entry is a code and its names.
var standards = []struct {
	subject *regexp.Regexp
	entries string
}{
	{regexp.MustCompile(`\b(?:gender|sex)`), "m male,f female"},
	{regexp.MustCompile(`\bbonds? types?\b|\b(?:types?|kinds?) of (?:the )?bond`), "- single,= double,# triple"},
	{regexp.MustCompile(`\b(?:element|atom)`), "h hydrogen,he helium,li lithium,be beryllium,b boron,c carbon,n nitrogen,o oxygen,f fluorine,ne neon," +
		"na sodium,mg magnesium,al aluminium aluminum,si silicon,p phosphorus,s sulfur sulphur,cl chlorine,ar argon,k potassium,ca calcium," +
		"ti titanium,v vanadium,cr chromium,mn manganese,fe iron,co cobalt,ni nickel,cu copper,zn zinc,ga gallium,ge germanium,as arsenic," +
		"se selenium,br bromine,kr krypton,sr strontium,y yttrium,zr zirconium,mo molybdenum,ag silver,cd cadmium,sn tin,sb antimony," +
		"te tellurium,i iodine,xe xenon,ba barium,w tungsten,pt platinum,au gold,hg mercury,pb lead,bi bismuth,u uranium"},
}

// yesAndNo are the ways in which a database stores them. "true" and "false" fold to the first.
var yesAndNo = [][2]string{{"yes", "no"}, {"+", "-"}, {"pos", "neg"}, {"y", "n"}, {"t", "f"}, {"1", "0"}}

const (
	quotedCode = "['\"`]([^'\"`\\s]{1,4})['\"`]"
	meaning    = `([A-Za-z][A-Za-z -]{2,40}?)`
)

// legends find a code and its meaning: "'F' for female", "2 = shipped", "female ('F')".
var legends = []struct {
	pattern    *regexp.Regexp
	code, name int
}{
	{regexp.MustCompile(`(?:` + quotedCode + `)(?: (?:for|means|is|indicates|denotes|represents|stands for) | ?[=(] ?)(?:an? |the )?` + meaning + `(?: and | or |[,.;)?\n]|$)`), 1, 2},
	{regexp.MustCompile(`(?:^|[ (])([A-Z]{1,4}|\d|[-+#])(?: (?:for|means|stands for) | ?= ?)(?:an? |the )?` + meaning + `(?: and | or |[,.;)?\n]|$)`), 1, 2},
	{regexp.MustCompile(`([A-Za-z-]{3,}) \(` + quotedCode + `\)`), 2, 1},
}

// legendIn returns the codes that a text explains, each followed by its meaning.
func legendIn(text string) (legend [][]string) {
	if !strings.ContainsAny(text, quotes+"=(") && !strings.Contains(text, " for ") && !strings.Contains(text, " means ") {
		return nil
	}
	text = normalize(text)
	for _, form := range legends {
		for _, m := range form.pattern.FindAllStringSubmatch(text, -1) {
			legend = append(legend, []string{m[form.code], m[form.name]})
		}
	}
	return legend
}

// Explains reports whether a description gives the meaning of a code that gold holds.
func Explains(description string, gold any) bool {
	for _, entry := range legendIn(description) {
		for cell := range pyjson.Leaves(gold) {
			if strings.EqualFold(pyjson.Str(cell), entry[0]) {
				return true
			}
		}
	}
	return false
}

// addCodes lets an answer spell out gold's codes. The other codes of the same family become rivals.
func (l *lexicon) addCodes(c Case) {
	if !slices.ContainsFunc(l.gold, func(v *value) bool { return len(v.text) <= len("false") }) {
		return
	}
	l.addYesAndNo()
	l.addFamily(legendIn(c.Question + "\n" + c.ToolNotes))
	for _, standard := range standards {
		if standard.subject.MatchString(l.question.text) {
			var family [][]string
			for entry := range strings.SplitSeq(standard.entries, ",") {
				family = append(family, strings.Fields(entry))
			}
			l.addFamily(family)
		}
	}
}

func (l *lexicon) isGold(code string) bool {
	v := newValue(code)
	return v != nil && l.byKey[v.key] != nil && l.byKey[v.key].gold
}

func (l *lexicon) addCode(code string) *value {
	v := l.add(newValue(code))
	v.rival = !v.gold
	return v
}

// addFamily adds codes, each followed by its names, if gold has one of them.
func (l *lexicon) addFamily(family [][]string) {
	if !slices.ContainsFunc(family, func(entry []string) bool { return l.isGold(entry[0]) }) {
		return
	}
	for _, entry := range family {
		if Absent(entry[0]) {
			continue
		}
		code := l.addCode(entry[0])
		for _, name := range entry[1:] {
			if v := newValue(name); v != nil && v.length > 0 && l.byKey[v.key] == nil {
				l.add(v).means = code
			}
		}
	}
}

// addYesAndNo finds gold's codes for them, if the question asks whether something is so, or for its label.
func (l *lexicon) addYesAndNo() {
	q := l.question
	for _, codes := range yesAndNo {
		counts := codes[0] == "1" && (q.predicate == "" || l.table.tall() || strings.Contains(q.text, "how many"))
		if predicate := cmp.Or(q.predicate, q.label); predicate != "" && !counts && (l.isGold(codes[0]) || l.isGold(codes[1])) {
			q.predicate = predicate
			l.yes, l.no = l.addCode(codes[0]), l.addCode(codes[1])
			l.yes.kind, l.no.kind = aYesOrNo, aYesOrNo
			return
		}
	}
}

// recordWords make "the payment status" a thing that was looked up, and no finding.
var recordWords = wordSet("status label flag record records table data field column value information")

func (p *passage) isYesOrNo(i int) bool {
	return i < len(p.tokens) && (p.tokens[i].key == "yes" || p.tokens[i].key == "no")
}

// readYesAndNo finds where an answer says yes or no: by that word, or by affirming or
// denying what the question asks about. Either outweighs a stored code beside it.
func (l *lexicon) readYesAndNo(p *passage) {
	hasCode := map[int32]bool{}
	for _, m := range p.mentions {
		if m.kind == aYesOrNo {
			hasCode[p.tokens[m.from].clause] = true
		}
	}
	negated := map[int32]bool{}
	for i, t := range p.tokens {
		m := mention{value: l.yes, from: i, to: i + 1, kind: aYesOrNo, stance: t.stance, weight: t.weight}
		next, isNo := p.next(i), t.key == "no"
		switch {
		case (t.key == "yes" || isNo) && (next == "" || !isNo):
			m.weight = declared
		case negators[t.key] || isNo || t.key == "non" || t.key == "without" || t.key == "free" && next == "of":
			negated[t.clause] = true
			continue
		case p.isLabel(m) && (!l.table.tall() || p.isYesOrNo(i+1)), hasCode[t.clause] || recordWords[next] || l.question.has(token{key: next}) && recordWords[p.next(i+1)]:
			continue
		case stem(t.key) == l.question.predicate, stem(strings.TrimPrefix(t.key, "non")) == l.question.predicate:
			isNo = negated[t.clause] || stem(t.key) != l.question.predicate
			if t.stance == denied {
				m.stance = claimed
			}
			if !p.clauses[t.clause].bracketed {
				m.weight = max(m.weight, spelled)
			}
		default:
			continue
		}
		if isNo {
			m.value = l.no
		}
		p.mentions = append(p.mentions, m)
	}
	p.sortMentions()
}
