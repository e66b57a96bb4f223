package rules

import (
	"slices"
	"strings"
)

var (
	// grammar is the words that say nothing of a subject.
	grammar = wordSet(`a an the this that these those it its they them their there here he she his her him i we you me my our your us im ive id
		is are was were be been being am has have had do does did can could may might will would shall should must
		of in on at to for from by with without as into about over under between among per than across within through
		and or nor but so if then also too not no yes both either neither each every all any some none other others another such same
		what which who whom whose when where why how while only just very more less one ones well`)
	// commonplaces open a sentence or head a section of an answer, and name nothing.
	commonplaces = wordSet(`answer answers result results summary conclusion final note notes total overall details step steps list rank ranking
		first second third last next now sure okay ok hmm oops great good done thanks hope let lets please see however therefore thus hence
		data database dataset table tool tools query api sql json csv source response record records output row rows column field value values
		ids name names number count label code type yes no true null unknown none n most least many several few nothing together altogether
		inc ltd llc co corp usd eur right correct wrong same above below following follows order etc more else again anyway meanwhile`)
)

// findStrangers adds the names that neither gold nor a response holds: runs of words with
// capitals, and ids. Where the answer writes gold without capitals, a few plain words
// count too if they stand as a list's item or complete an "is".
func (l *lexicon) findStrangers(p *passage) {
	l.extendNames(p)
	lowerCase := slices.ContainsFunc(p.mentions, func(m mention) bool { return m.isGold() && m.kind == aWord })
	for i := 0; i < len(p.tokens); i++ {
		if !l.isStrange(p, i) {
			continue
		}
		m := mention{from: i, to: i + 1, kind: kindOf(p.tokens[i : i+1])}
		capital := hasCapital(p.tokens[i].text)
		for m.kind == aName && p.next(m.to-1) != "" && !strings.ContainsAny(p.gapAfter(m.to-1), "*`\"") && !p.tokens[m.to].mentioned && hasCapital(p.tokens[m.to].text) == capital && (capital || l.isStrange(p, m.to)) {
			m.to++
		}
		i = m.to - 1
		switch {
		case m.kind != aName:
		case capital && commonplaces[p.next(i)] && p.previous(m.from) == "the": // "the Sales table"
			continue
		case capital:
		case lowerCase && m.to-m.from <= 3 && p.standsAlone(m):
			m.kind = aWord
		default:
			continue
		}
		p.mark(m)
		p.mentions = append(p.mentions, m)
	}
	p.sortMentions()
}

// extendNames makes a stranger of gold that runs on into another name: "Wii U" is not "Wii".
func (l *lexicon) extendNames(p *passage) {
	for i := range p.mentions {
		m := &p.mentions[i]
		for m.kind == aName && (m.value == nil || m.value.gold) && p.gapAfter(m.to-1) == " " && m.to < len(p.tokens) &&
			hasCapital(p.tokens[m.to].text) && l.isStrange(p, m.to) && !strings.HasSuffix(p.tokens[m.to-1].text, "'s") {
			p.tokens[m.to].mentioned = true
			m.value, m.to = nil, m.to+1
		}
	}
}

// isStrange reports whether token i may begin a name that nothing accounts for.
func (l *lexicon) isStrange(p *passage, i int) bool {
	t := p.tokens[i]
	if t.mentioned || t.number != nil || t.role != stated || grammar[t.key] || commonplaces[t.key] || cueWords[t.key] ||
		l.headings[stem(t.key)] || p.isKey(i) || strings.Contains(t.text, "'") && !strings.HasSuffix(t.text, "'s") {
		return false
	}
	if l.question.has(t) && (!l.question.options[t.key] || !hasCapital(t.text)) {
		return false
	}
	// Such a word has its capital from the sentence, as in "Looking at the data".
	if opens := i == 0 || endsSentence(p.tokens[i-1], t.gap); opens && !isBullet(t.gap) || !hasCapital(t.text) {
		runsOn := p.next(i) != "" && hasCapital(p.tokens[i+1].text)
		return runsOn || copulas[p.next(i)] || p.next(i) == "has" || !slices.ContainsFunc([]string{"ing", "ed", "ly"}, func(ending string) bool { return strings.HasSuffix(t.key, ending) })
	}
	return true
}

// standsAlone reports whether words are all of a list's item, or all that follows an "is".
func (p *passage) standsAlone(m mention) bool {
	before, after := p.previous(m.from), p.next(m.to-1)
	if before == "the" || before == "a" {
		before = p.previous(m.from - 1)
	}
	return (before == "" || copulas[before] || before == "it" || conjunctions[before]) && (after == "" || conjunctions[after] || before == "" && (copulas[after] || after == "has"))
}

// isKey reports whether token i is part of a key in pasted JSON.
func (p *passage) isKey(i int) bool {
	const mostWords = 12
	for n := 0; n < mostWords && p.gapAfter(i) == "_" && i+1 < len(p.tokens); n++ {
		i++
	}
	after := p.gapAfter(i)
	return strings.HasPrefix(after, `":`) || strings.HasPrefix(after, `':`)
}

func (p *passage) mark(m mention) {
	for i := m.from; i < m.to; i++ {
		p.tokens[i].mentioned = true
	}
}
