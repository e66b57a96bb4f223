package rules

import (
	"strings"
)

// clause is a part of a sentence. One that brackets interrupt goes on after them.
type clause struct {
	sentence, line int32
	// fit weighs the question's topics that it has: how well it could be the answer.
	fit       int16
	bracketed bool
	// wordy says that it is more than a list's item.
	wordy bool
	// opener is set if a word such as "but" or "so" begins it.
	opener opener
}

type opener uint8

const (
	joins opener = iota + 1
	contrasts
	concludes
)

// line is a line of the answer, beginning at a token.
type line struct {
	from   int32
	indent int16
	// item marks a bullet, a numbered line or a table's row, row the last, and pasted JSON.
	item, row, pasted bool
}

var (
	clauseOpeners = func() map[string]opener {
		byWord := map[string]opener{}
		for kind, words := range map[opener]string{
			joins:     "and while whereas although though because since meaning",
			contrasts: "but however yet",
			concludes: "so therefore thus hence",
		} {
			for word := range strings.FieldsSeq(words) {
				byWord[word] = kind
			}
		}
		return byWord
	}()
	copulas       = wordSet("is are was were")
	verbs         = wordSet("is are was were has have had it")
	conjunctions  = wordSet("and or nor plus")
	abbreviations = wordSet("vs approx dr mr mrs ms st e g")
)

// endsSentence reports whether the gap after a token ends a sentence or a line.
func endsSentence(before token, gap string) bool {
	if len(gap) < 2 || strings.Contains(gap, "\n") {
		return strings.ContainsAny(gap, "\n;")
	}
	stop := strings.IndexAny(gap, ".!?;")
	numbering := before.role == filler && before.number != nil
	return stop >= 0 && strings.Contains(gap[stop:], " ") && !numbering && (gap[0] != '.' || !abbreviations[before.key])
}

func endsClause(gap string) bool {
	return strings.ContainsAny(gap, ",|—…") || strings.Contains(gap, " - ") || strings.Contains(gap, "--")
}

// margin returns what a gap has on its last line.
func margin(gap string) string { return gap[strings.LastIndexByte(gap, '\n')+1:] }

func isBullet(gap string) bool {
	start := strings.TrimLeft(margin(gap), " \t")
	return strings.HasPrefix(start, "- ") || strings.HasPrefix(start, "* ") || strings.HasPrefix(start, "+ ") || strings.HasPrefix(start, "•") || strings.HasPrefix(start, "|")
}

// outline cuts the answer into lines, sentences and clauses, and finds what is in bold
// or struck out. Punctuation inside a value cuts nothing.
func (p *passage) outline(q *question) {
	var (
		sentence, current, outer int32
		depth, inside            int
		bold, struck             bool
		counted                  = map[string]int32{} // the clause in which each topic last counted
		mentions                 = p.mentions
	)
	p.clauses = make([]clause, 0, len(mentions)+1) // a table has one for each cell
	for i := range p.tokens {
		t := &p.tokens[i]
		gap := t.gap
		if i < inside {
			gap = strings.Map(func(r rune) rune {
				if strings.ContainsRune("()*", r) {
					return r
				}
				return -1
			}, gap)
		}
		for ; len(mentions) > 0 && mentions[0].from <= i; mentions = mentions[1:] {
			inside = max(inside, mentions[0].to)
		}

		newLine := i == 0 || strings.Contains(gap, "\n")
		if newLine {
			gap, depth, bold, struck = margin(gap), 0, false, false
			start := strings.TrimLeft(gap, " \t")
			p.lines = append(p.lines, line{
				from: int32(i), indent: int16(min(len(gap)-len(start), 99)),
				item: isBullet(gap) || t.role == filler && t.number != nil, row: strings.Contains(gap+p.gapAfter(i), "|"),
			})
		}
		bold = bold != (strings.Count(gap, "**")%2 == 1)
		struck = struck != (strings.Count(gap, "~~")%2 == 1)
		was := depth
		depth = max(0, depth-strings.Count(gap, ")")) + strings.Count(gap, "(")
		if strings.Contains(gap, "()") {
			depth = was
		}

		next := clause{line: int32(len(p.lines) - 1), bracketed: depth > 0}
		if !t.mentioned {
			next.opener = clauseOpeners[t.key]
		}
		cut := newLine || endsClause(gap) || next.opener != 0
		if newLine || depth == 0 && endsSentence(p.tokens[i-1], gap) {
			sentence, cut = sentence+1, true
		}
		switch {
		case was == 0 && depth > 0:
			outer, cut = current, true
		case was > 0 && depth == 0 && !cut:
			current = outer
			cut = p.clauses[outer].sentence != sentence || p.clauses[outer].bracketed
		case depth > 0 && strings.Contains(gap, ";"):
			cut = true
		}
		if next.sentence = sentence; cut {
			current, p.clauses = int32(len(p.clauses)), append(p.clauses, next)
		}

		t.clause = current
		if bold {
			t.weight = bolded
		}
		if struck {
			t.stance = denied
		}
		c, ln := &p.clauses[current], &p.lines[len(p.lines)-1]
		if p.isKey(i) {
			ln.pasted = true
		} else if !t.mentioned && t.role != datePart {
			topic := stem(t.key)
			c.wordy = c.wordy || verbs[t.key] || t.number == nil && !grammar[t.key] && !q.has(*t)
			if q.topics[topic] > 0 && counted[topic] != current+1 && !ln.pasted {
				counted[topic], c.fit = current+1, min(c.fit+int16(q.topics[topic]), maxFit)
			}
		}
	}
}

func (p *passage) clauseOf(m mention) clause { return p.clauses[p.tokens[m.from].clause] }
