package rules

import (
	"slices"
	"strings"
)

// stance is how far an answer stands behind what it says. Each is weaker than the last.
type stance uint8

const (
	claimed stance = iota
	// aside is background: brackets, a note, a reason, a step of the working.
	aside
	// secondary is a runner-up, or what the answer is compared with.
	secondary
	denied
	// doubted is a guess, or a question.
	doubted
	// retracted is what a correction replaces.
	retracted
)

// weight is how much an answer stresses what it says.
type weight uint8

const (
	ordinary weight = iota
	bolded
	// spelled is a yes or no that is put into words.
	spelled
	// declared is boxed, or called the answer.
	declared
)

// reach is the words that a cue applies to.
type reach uint8

const (
	// object is what follows, up to the clause's end or an "is".
	object reach = iota
	restOfClause
	// subject is what comes before, in the clause.
	subject
	wholeClause
	restOfSentence
)

// cue is a phrase that sets the stance of the words near it, or corrects or declares the answer.
type cue struct {
	stance             stance
	reach              reach
	corrects, declares bool
	// withdraws marks a correction that needs nothing in its place.
	withdraws bool
}

const longestCue = 3

var (
	negators = wordSet("not never neither nor cannot cant isnt arent wasnt werent doesnt dont didnt hasnt havent wont couldnt wouldnt shouldnt unable")

	cues, cueWords = indexCues(map[cue]string{
		{stance: denied}:                      "rather than,instead of,no longer,as opposed to,excluding,except,apart from,rule out,ruled out",
		{stance: denied, reach: restOfClause}: "misconception,myth,wrong to,incorrect to,mistake to,false that,untrue that,not true that",
		{stance: denied, reach: subject}: "is wrong,was wrong,is incorrect,was incorrect,is a mistake,was a mistake,is excluded,was excluded," +
			"are excluded,were excluded,is ruled out,was ruled out,be ruled out,nothing to do,is a misconception,is a typo,was a typo,was an error,would be incorrect",
		{stance: doubted, reach: restOfClause}: "maybe,perhaps,possibly,might be,may be,could be,guess,guessing,no idea,whether,not sure,unsure,not certain,unclear",

		{stance: secondary}: "than,ahead of,followed by,compared,versus,vs,unlike,beat,beats,beating,outsold,outsells,outselling,surpassing,surpasses," +
			"surpassed,overtook,overtaking,outranks,outranking,edging,edges out,edged out,confused with,rival,competitor,up from,down from,then comes,then come",
		{stance: secondary, reach: subject}: "behind,trails,trailing,trailed,follows with,follows at,follows closely,second to,falls short,fell short,just missed,narrowly missed,just misses,came close,comes close",
		{stance: secondary, reach: wholeClause}: "runner up,runners up,second,third,2 nd,comes next,came next,is next,next is,next comes,next highest,next most,next best," +
			"next closest,next largest,next lowest,next one,initially,at first,first thought,first got,i thought,first glance,might expect,might think,may think,would expect," +
			"tempting,often assumed,commonly assumed,formerly,used to be,honorable mention,honourable mention",

		{stance: aside}:                        "out of,among,amongst,based on,according to,including,such as,despite,divided by,dividing,frac,i checked,i considered,i examined,looked at",
		{stance: aside, reach: restOfClause}:   "although,though,while,whereas,because,since,if,unless,for example,for instance",
		{stance: aside, reach: restOfSentence}: "note,caveat,for context,for reference,for comparison,by comparison,in comparison,by contrast,in contrast,by the way,incidentally,in mind,fyi,separately",

		{withdraws: true}: "oops,whoops,correction,scratch that,strike that,my mistake,my bad,misread,misspoke,take that back,disregard,retract,i was wrong",
		{corrects: true}: "wait,actually,sorry,i mean,i meant,second thought,second look,closer look,closer inspection,on reflection,rechecking,re checking," +
			"rechecked,recheck,recounting,checking again,looking again,make that,turns out,should be,should read,or rather," +
			"revised,corrected,the correct,the actual,the real,the right,is really,it really",
		{corrects: true, declares: true}: "final answer,the answer is,the answers are,my answer is,correct answer is,boxed",
	})

	// fronted open a sentence with its setting: "Of the 343 molecules, …".
	fronted = wordSet("of in for on at from with across after")
	// verdictWords make "X is not …" deny X.
	verdictWords = wordSet("right correct answer one it qualify included count match")
	// tellingVerbs make "cannot …" a refusal.
	tellingVerbs = wordSet("answer answered determine determined tell say identify confirm verify provide give offer know")
)

// indexCues returns the cues by their words, and the words that are one alone.
func indexCues(lists map[cue]string) (map[[longestCue]string]cue, map[string]bool) {
	byWords, alone := map[[longestCue]string]cue{}, map[string]bool{"runner": true, "runners": true}
	for c, list := range lists {
		for phrase := range strings.SplitSeq(list, ",") {
			var words [longestCue]string
			if copy(words[:], strings.Fields(phrase)) == 1 {
				alone[phrase] = true
			}
			byWords[words] = c
		}
	}
	for word := range negators {
		alone[word] = true
	}
	return byWords, alone
}

// refusalAt is a token at which the answer says that it cannot tell something.
type refusalAt struct {
	token int
	// outright marks "I cannot answer", which is about the whole question.
	outright bool
}

// cueAt returns the cue that begins at token i and its length, or 0. Words of the
// question are no cue, since the answer may just repeat them.
func (p *passage) cueAt(i int, q *question) (cue, int) {
	t := p.tokens[i]
	if t.mentioned || p.isKey(i) {
		return cue{}, 0
	}
	words := [longestCue]string{t.key, p.next(i)}
	if words[1] != "" {
		words[2] = p.next(i + 1)
	}
	for n := longestCue; n > 0; n-- {
		if words[n-1] == "" {
			continue
		}
		c, ok := cues[words]
		asked := !slices.ContainsFunc(words[:n], func(word string) bool { return !q.words[word] })
		if ok && (t.key != "than" || !p.deniesAnyMore(i)) && (!asked || c.stance == doubted || c.stance == aside) && !p.tokens[i+n-1].mentioned {
			return c, n
		}
		words[n-1] = ""
	}

	opens := i == 0 || p.clauses[t.clause].sentence != p.clauses[p.tokens[i-1].clause].sentence
	switch after := p.gapAfter(i); {
	case negators[t.key]:
		return p.negation(i, q), 1
	case t.key == "answer" && strings.Contains(after, ":") && p.previous(i) != "to":
		return cue{corrects: true, declares: true}, 1
	case opens && fronted[t.key], t.key == "of" && i > 0 && (p.tokens[i-1].number != nil || i > 1 && p.tokens[i-2].number != nil && p.tokens[i-2].mentioned && q.has(p.tokens[i-1]) && p.next(i) == "the"):
		return cue{stance: aside}, 1
	case (t.key == "which" || t.key == "who" || t.key == "whose") && strings.Contains(t.gap, ","):
		return cue{stance: aside, reach: restOfClause}, 1
	}
	return cue{}, 0
}

// deniesAnyMore reports whether the "than" at token i is that of "no port has more than X".
func (p *passage) deniesAnyMore(i int) bool {
	const behind = 12
	return slices.ContainsFunc(p.tokens[max(0, i-behind):max(0, i-2)], func(t token) bool {
		return t.clause == p.tokens[i].clause && (t.key == "no" || t.key == "none" || t.key == "nobody" || t.key == "nothing")
	})
}

// negation reads the "not" at token i by the few words after it.
func (p *passage) negation(i int, q *question) cue {
	const ahead = 5
	var words []token
	for j := i; len(words) < ahead && p.next(j) != "" && p.tokens[j+1].clause == p.tokens[i].clause; j++ {
		words = append(words, p.tokens[j+1])
	}
	first := slices.IndexFunc(words, func(t token) bool { return t.mentioned || !grammar[t.key] })
	direct := first >= 0 && words[first].mentioned
	auxiliary := strings.HasSuffix(p.tokens[i].key, "nt") || grammar[p.previous(i)]

	switch {
	case p.next(i) == "only" || p.next(i) == "just" || p.next(i) == "to" && p.next(i+1) == "mention":
		return cue{}
	case first >= 0 && tellingVerbs[words[first].key], first >= 0 && first+1 < len(words) && tellingVerbs[words[first+1].key] && !direct:
		outright := slices.ContainsFunc(words, func(t token) bool { return strings.HasPrefix(t.key, "answer") })
		p.refusals = append(p.refusals, refusalAt{i, outright})
		return cue{stance: doubted, reach: restOfClause}
	case p.next(i) == "think" || p.next(i) == "believe":
		return cue{stance: denied, reach: restOfClause}
	case auxiliary && !q.negative && q.predicate == "" && first >= 0 && !slices.ContainsFunc(words, func(t token) bool { return !grammar[t.key] && !q.has(t) }):
		return cue{stance: denied, reach: wholeClause} // "X is not what was asked for"
	case direct:
		return cue{stance: denied}
	case q.negative && (first < 0 || q.has(words[first])): // "heroes that are not human include …"
		return cue{}
	case auxiliary && !q.negative && q.predicate == "" && !slices.ContainsFunc(words, func(t token) bool { return t.mentioned && !q.has(t) }) &&
		(first < 0 || verdictWords[words[first].key] || q.topics[stem(words[first].key)] > 0 || strings.HasSuffix(words[first].key, "est") || words[first].key == "top"):
		return cue{stance: denied, reach: wholeClause}
	}
	return cue{stance: denied}
}

// scope is the stances in force at a token, by how long they last.
type scope struct {
	sentence, clause, object stance
	declared                 bool
}

func (s scope) stance() stance { return max(s.sentence, s.clause, s.object) }

// readStances gives each token its stance and weight.
func (p *passage) readStances(q *question) {
	var (
		now, outer scope
		// heading is the scope of a line that ends in a colon, which its list inherits.
		heading                     scope
		sentenceFrom, from, outFrom int
		skip                        int
		boxed                       bool
	)
	for i := range p.tokens {
		t := &p.tokens[i]
		c := p.clauses[t.clause]
		if i > 0 && t.clause != p.tokens[i-1].clause {
			last := p.clauses[p.tokens[i-1].clause]
			if last.bracketed && !c.bracketed {
				now, from = outer, outFrom
			}
			switch {
			case c.sentence != last.sentence:
				p.closeSentence(sentenceFrom, i, q)
				announced := c.line != last.line && strings.Contains(t.gap, ":")
				if announced && !p.lines[last.line].item {
					heading = scope{sentence: min(max(now.sentence, now.clause), secondary), declared: now.declared}
				} else if !p.lines[c.line].item {
					heading = scope{}
				}
				now, sentenceFrom, from = heading, i, i
				if c.bracketed {
					outer, now.sentence = now, max(now.sentence, aside)
				}
			case c.bracketed && !last.bracketed:
				outer, outFrom, from = now, from, i
				if now = (scope{sentence: max(now.stance(), aside)}); now.sentence == denied {
					now.sentence = aside
				}
			case t.clause < p.tokens[i-1].clause: // it goes on after brackets
			case !c.wordy && c.opener <= joins && now.stance() <= secondary && (now.stance() == secondary || now.declared || t.key == "and"): // a list goes on
				from = i
			default:
				now, from = scope{sentence: now.sentence}, i
			}
		}
		if !t.mentioned && (copulas[t.key] && !negators[p.previous(i)] || t.key == "include") || strings.Contains(t.gap, ":") && (now.object != secondary || i > skip+1) || now.object == secondary && p.opensMargin(i) {
			now.object = claimed
		}
		if t.key == "with" && !t.mentioned {
			from = i
		}

		if cue, n := p.cueAt(i, q); n > 0 && i >= skip {
			skip = i + n
			if cue.corrects && (!boxed || t.key != "boxed") {
				p.corrections = append(p.corrections, i)
			}
			if cue.withdraws {
				p.withdrawn = i
			}
			boxed = boxed || t.key == "boxed"
			if cue.declares {
				now = scope{declared: true}
			}
			switch cue.reach {
			case object:
				now.object = max(now.object, cue.stance)
			case restOfSentence:
				now.sentence = max(now.sentence, cue.stance)
			case restOfClause, wholeClause:
				now.clause = max(now.clause, cue.stance)
			}
			if cue.reach == subject || cue.reach == wholeClause {
				p.weaken(from, i, cue.stance)
				from = i
			}
		}
		if t.stance = max(t.stance, now.stance()); p.isOperand(i) {
			t.stance = max(t.stance, aside)
		}
		if now.declared && t.stance == claimed {
			t.weight = declared
		}
	}
	p.closeSentence(sentenceFrom, len(p.tokens), q)
}

// closeSentence doubts a sentence that asks, or only repeats the question.
func (p *passage) closeSentence(from, to int, q *question) {
	if from == to {
		return
	}
	const leastWords = 3
	repeats := to-from >= leastWords && slices.ContainsFunc(p.tokens[from:to], func(t token) bool { return !t.mentioned && !hasCapital(t.text) })
	for i := from + 1; i < to && repeats; i++ {
		repeats = q.pairs[[2]string{p.tokens[i-1].key, p.tokens[i].key}]
	}
	// A title may end in a question mark.
	asks := strings.Contains(p.gapAfter(to-1), "?") && (to < len(p.tokens) && p.tokens[to].key == "no" && p.next(to) == "" || !p.tokens[to-1].mentioned || p.tokens[to-1].number != nil || grammar[p.tokens[from].key] && !p.tokens[from].mentioned && p.tokens[from].key != "the")
	if repeats || asks {
		p.weaken(from, to, doubted)
	}
}

// opensMargin reports whether token i is the "by" of "outsold it by about 300".
func (p *passage) opensMargin(i int) bool {
	const ahead = 4
	return p.tokens[i].key == "by" && p.previous(i) != "followed" && !strings.HasSuffix(p.previous(i), "ly") &&
		slices.ContainsFunc(p.tokens[i:min(i+1+ahead, len(p.tokens))], func(t token) bool { return t.number != nil && t.clause == p.tokens[i].clause })
}

// isOperand reports whether token i is a number that a sum is made of.
func (p *passage) isOperand(i int) bool {
	isOperator := func(gap string) bool {
		gap = strings.Trim(gap, " ()$")
		return gap == "/" || gap == "×" || gap == "÷" || gap == "+"
	}
	after := p.gapAfter(i)
	return p.tokens[i].number != nil && (isOperator(after) || strings.ContainsAny(after, "=≈") && i+1 < len(p.tokens) && p.tokens[i+1].number != nil ||
		i > 0 && p.tokens[i-1].number != nil && isOperator(p.tokens[i].gap))
}

func (p *passage) weaken(from, to int, least stance) {
	for i := from; i < to; i++ {
		p.tokens[i].stance = max(p.tokens[i].stance, least)
	}
}
