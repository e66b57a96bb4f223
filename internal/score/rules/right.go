package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Right finds whether an answer claims the columns of gold that the question asks for.
// It may round a fraction.
func Right(c Case) *vakrav1.Finding {
	return compare(c, func(d *Desk) string {
		claim := d.asked(d.lexicon, c.Answer)
		if why := claim.differs(c.Answer); why != "" || len(claim.wanted) == 0 {
			return why
		}
		return cmp.Or(claim.mispaired(), claim.swapped())
	})
}

// Correct finds whether an answer claims gold's first column, with every number exact, as
// VAKRA's judge is told to. The rest of gold is never held against it.
func Correct(c Case) *vakrav1.Finding {
	return compare(c, func(d *Desk) string {
		l := d.lexicon
		first := wantOf(l.table.columns[:min(1, len(l.table.columns))])
		why := l.claimOf(c.Answer, first, true).differs(c.Answer)
		if why != "" && len(l.goldNumbers.rounded) > 0 && l.claimOf(c.Answer, first, false).differs(c.Answer) == "" {
			return why + " Without an exact match of the calls, a rounded number does not count."
		}
		return why
	})
}

// compare settles the cases that need no reading, and leaves the rest to differs.
func compare(c Case, differs func(*Desk) string) *vakrav1.Finding {
	switch why := c.Unread(); {
	case why != "":
		return fail(why)
	case c.GoldDeclines && Declines(c.Answer):
		if guess := c.open().lexicon.guess(c.Answer); guess != "" {
			return fail(fmt.Sprintf("Gold declines, and the answer gives %s for all that.", guess))
		}
		return pass("Gold declines, and so does the answer.")
	case c.GoldDeclines:
		return fail("Gold declines, and the answer does not.")
	case c.Verbatim:
		return pass("The answer is gold's own.")
	}
	if why := differs(c.open()); why != "" {
		return fail(why)
	}
	return pass("The answer claims what gold holds.")
}

// differs says how the claim differs from the wanted values, or returns "".
func (c *claim) differs(answer string) string {
	isZero := len(c.wanted) == 1 && c.wanted[0].key == "number 0"
	switch _, givesZero := c.gives[c.byKey["number 0"]]; {
	case len(c.wanted) == 0 && !c.saysNone(answer):
		return "Gold is empty, and the answer does not say that there are none."
	case len(c.wanted) == 0, isZero && !givesZero && c.saysNone(answer) && len(c.leads) == 0:
		return c.tooMuch(answer)
	}
	if why := c.lacks(); why != "" {
		return why
	}
	for _, l := range c.leads {
		if !l.isGold() {
			return fmt.Sprintf("The answer claims %s, and has gold only in passing.", c.show(l.mention))
		}
	}
	if c.refuses() {
		return "The answer declines."
	}
	if !slices.ContainsFunc(c.leads, func(l lead) bool { return !l.echo }) && (Declines(answer) || c.kinds[aNumber] && !c.question.negative && c.saysNone(answer)) {
		return fmt.Sprintf("The answer has %s only in repeating the question.", list(c.wanted))
	}
	return cmp.Or(c.tooMuch(answer), c.misordered())
}

// lacks names the wanted values that the claim does not give.
func (c *claim) lacks() string {
	missing := slices.DeleteFunc(slices.Clone(c.wanted), func(v *value) bool {
		_, given := c.gives[v]
		return given
	})
	if len(missing) == 0 {
		return ""
	}
	if len(missing) > 1 {
		return fmt.Sprintf("The answer lacks %d of gold's %d values: %s.", len(missing), len(c.wanted), list(missing))
	}
	for _, m := range slices.Backward(c.mentions) {
		if m.value == missing[0] {
			how := map[stance]string{secondary: "has %s only in passing", denied: "denies %s", doubted: "does not commit to %s", retracted: "takes back %s"}[m.stance]
			return "The answer " + fmt.Sprintf(cmp.Or(how, "lacks %s"), m.value) + "."
		}
	}
	return fmt.Sprintf("The answer lacks %s.", missing[0])
}

// tooMuch names what the claim has besides gold.
func (c *claim) tooMuch(answer string) string {
	if extras := c.extras(); len(extras) > 0 {
		return fmt.Sprintf("The answer lists %s along with gold.", c.showAll(extras))
	}
	if crowd := c.crowd(); len(crowd) > 0 {
		return fmt.Sprintf("The answer singles nothing out, and also names %s.", c.showAll(crowd))
	}
	if c.pastesStrays(answer) {
		return "The answer singles nothing out, and pastes responses that have nothing to do with gold."
	}
	return ""
}

// saysNone reports whether the answer says that there are none, and claims no count of its own.
func (c *claim) saysNone(answer string) bool {
	counts := slices.ContainsFunc(c.mentions, func(m mention) bool {
		t := c.tokens[m.from]
		return m.kind == aNumber && m.stance == claimed && !m.given && t.role == stated && t.number.value != 0 && (m.value == nil || len(c.gold) > 0 && m.value.rival)
	})
	return !counts && findsNothing(answer) && (len(c.tokens) == 0 || slices.ContainsFunc(c.tokens, func(t token) bool { return t.stance != doubted }))
}

const shownValues = 3

func list(values []*value) string {
	return listOf(len(values), func(i int) string { return values[i].String() })
}

func (p *passage) showAll(mentions []mention) string {
	return listOf(len(mentions), func(i int) string { return p.show(mentions[i]) })
}

// listOf shows the first few of n values.
func listOf(n int, show func(int) string) string {
	var texts []string
	for i := range min(shownValues, n) {
		texts = append(texts, show(i))
	}
	if n > shownValues {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), n-shownValues)
	}
	return strings.Join(texts, ", ")
}
