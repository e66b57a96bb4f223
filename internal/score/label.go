package score

import (
	"regexp"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const labels = `(yes|partial|no|unsure)`

var (
	conclusionBlock = regexp.MustCompile(`(?is)<conclusion>(.*?)(?:</conclusion>|$)`)
	decoration      = regexp.MustCompile("(?i)</?(?:conclusion|label)>|^\\s*(?:[-•>#]+|\\d+[.)])\\s|```\\w*|[*_`\"'“”\\[\\]{}]")

	// announced is a label given as the verdict, anywhere in a line.
	announced = regexp.MustCompile(`(?i)(?:(?:\b(?:label|verdict|conclusion|decision|final answer)|^answer|^overall)\s*(?::|\bis\b:?))\s*` + labels + `\b(.*)`)
	// leading is a label at the start of a line. It may be about one claim only.
	leading = regexp.MustCompile(`(?i)^(?:grounded(?:ness)?\s*[:?]\s*)?` + labels + `\b(.*)`)

	// inWords is a whole reply that spells out a verdict against the answer. VAKRA's evaluator gives it 0 too.
	inWords = regexp.MustCompile(`(?i)^\W*(?:the (?:response|answer) is )?(?:(?:only )?partially grounded|not (?:fully |entirely )?grounded|ungrounded)\W*$`)

	// These read what follows a label.
	setOff    = regexp.MustCompile(`^\s*(?:$|[.,:;!(–—]|-\s)`)
	options   = regexp.MustCompile(`(?i)^\s*(?:(?:[,/|]|or\b)\s*` + labels + `\s*(?:$|[,/|.]|or\b)|(?:is|means|if|for|when|or)\b)`)
	qualified = regexp.MustCompile(`(?i)^\s*\?|^[\s,(:;–—-]*(?:but|however|although|though|except|mostly|partly|partially|probably|maybe|and no)\b`)
)

// labelLine is a line of a reply that gives a label.
type labelLine struct {
	index       int
	label, rest string
	// plain is a label that stands alone or is announced. It outranks one that
	// merely opens a sentence.
	plain bool
}

// readGroundedness reads a label, of which only "yes" passes. It returns nil
// unless the reply gives exactly one verdict.
func readGroundedness(reply string) *vakrav1.Finding {
	text := withoutThoughts(reply)
	var blocks []string
	for _, m := range conclusionBlock.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, m[1])
	}
	lines, found := findLabels(strings.Join(blocks, "\n"))
	if len(found) == 0 {
		lines, found = findLabels(text)
	}
	if slices.ContainsFunc(found, func(l labelLine) bool { return l.plain }) {
		found = slices.DeleteFunc(found, func(l labelLine) bool { return !l.plain })
	}
	if len(found) == 0 {
		if inWords.MatchString(text) {
			return fail(oneLine(text))
		}
		return nil
	}

	last := found[len(found)-1]
	grounded := last.label == "yes"
	for _, l := range found {
		if (l.label == "yes") != grounded || grounded && qualified.MatchString(l.rest) {
			return nil
		}
	}
	explanation := strings.TrimLeft(last.rest, " .,:;!-–—")
	switch {
	case explanation != "":
	case last.index+1 < len(lines):
		explanation = lines[last.index+1]
	case last.index > 0:
		explanation = lines[last.index-1]
	}
	return &vakrav1.Finding{Pass: grounded, Explanation: oneLine(explanation)}
}

// findLabels returns a text's lines without decoration, and those that give a label.
func findLabels(text string) (lines []string, found []labelLine) {
	for _, raw := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line := strings.TrimSpace(decoration.ReplaceAllString(raw, ""))
		if line == "" {
			continue
		}
		if l, ok := readLabel(line); ok {
			l.index = len(lines)
			found = append(found, l)
		}
		lines = append(lines, strings.TrimSpace(raw))
	}
	return lines, withoutMenus(found)
}

func readLabel(line string) (labelLine, bool) {
	m, plain := leading.FindStringSubmatch(line), false
	if m == nil {
		m, plain = announced.FindStringSubmatch(line), true
	}
	if m == nil || options.MatchString(m[2]) {
		return labelLine{}, false
	}
	label := strings.ToLower(m[1])
	alone := strings.EqualFold(strings.TrimRight(line, ".! "), label)
	// "No" and "partial" also open ordinary sentences: "No claim is unsupported."
	ok := label == "yes" || setOff.MatchString(m[2])
	return labelLine{label: label, rest: m[2], plain: plain || alone}, ok
}

// withoutMenus drops the prompt's options where a model repeats them one to a
// line: three or more different labels in a row.
func withoutMenus(found []labelLine) []labelLine {
	var kept []labelLine
	for len(found) > 0 {
		seen := map[string]bool{}
		n := 0
		for n < len(found) && found[n].index == found[0].index+n && !seen[found[n].label] {
			seen[found[n].label] = true
			n++
		}
		if n < 3 {
			kept = append(kept, found[:n]...)
		}
		found = found[n:]
	}
	return kept
}
