package rules

import (
	"fmt"
	"slices"
)

// An answer may give context, such as an earlier hop's result, an id beside
// each name, or the runners-up. These limits part that from naming everything
// in sight so as to be sure of naming gold.
const (
	spareOthers   = 8 // other values of any kind,
	othersPerGold = 3 // and this many more for each of gold's
	spareRivals   = 2 // values from a column that also has gold's
	goldPerStray  = 20
)

// hedge explains how the answer names too much besides gold, or returns "".
// What the question names is never held against the answer.
func (r comparison) hedge() string {
	named := func(v *value) bool { return r.answer.names[v] }
	extra := func(v *value) bool { return named(v) && !v.gold && !r.question.names[v] }
	// A long list is not lost by one stray item.
	strays := len(r.gold) / goldPerStray

	var others, rivals []*value
	isOther, isRival := map[*value]bool{}, map[*value]bool{}
	for _, column := range r.columns {
		hasGold := slices.ContainsFunc(column, func(v *value) bool { return v.gold })
		var extras []*value
		for _, v := range column {
			if !extra(v) {
				continue
			}
			extras = append(extras, v)
			if !isOther[v] {
				isOther[v], others = true, append(others, v)
			}
			if hasGold && !isRival[v] {
				isRival[v], rivals = true, append(rivals, v)
			}
		}
		if hasGold && len(extras) > strays && !slices.ContainsFunc(column, func(v *value) bool { return !named(v) }) {
			return fmt.Sprintf("The answer repeats a response's whole list, with %s besides gold.", list(extras))
		}
	}

	if listed := r.listedWithGold(isOther, isRival); len(listed) > strays {
		return fmt.Sprintf("The answer lists %s along with gold.", list(listed))
	}
	if len(rivals) > spareRivals+strays {
		return fmt.Sprintf("The answer also names %s, from the same list as gold.", list(rivals))
	}
	spare := spareOthers + othersPerGold*len(r.gold)
	if len(r.gold) == 0 {
		spare = spareRivals
	}
	if len(others) > spare {
		return fmt.Sprintf("The answer also names %s from the responses.", list(others))
	}
	return ""
}

// listedWithGold returns what the answer puts on a level with gold: rivals in
// one list with a gold value, and any other value offered with an "or".
func (r comparison) listedWithGold(isOther, isRival map[*value]bool) []*value {
	var listed, pending []*value
	seen := map[*value]bool{}
	hasGold := false
	for i, m := range r.answer.mentions {
		joint, joined := "", false
		if i > 0 {
			joint, joined = r.joint(r.answer.mentions[i-1], m)
		}
		if !joined {
			pending, hasGold = pending[:0], false
		}
		if joint == "or" && isOther[r.answer.mentions[i-1].value] {
			pending = append(pending, r.answer.mentions[i-1].value)
		}
		if isRival[m.value] || joint == "or" && isOther[m.value] {
			pending = append(pending, m.value)
		}
		if hasGold = hasGold || m.value.gold; hasGold {
			for _, v := range pending {
				if !seen[v] {
					seen[v], listed = true, append(listed, v)
				}
			}
			pending = pending[:0]
		}
	}
	return listed
}

// joint reports whether two mentions are neighbours in a list, and by which word.
func (r comparison) joint(a, b mention) (word string, joined bool) {
	if a.to >= b.from {
		return "", a.to > b.from || !endsSentence(r.answer.tokens[b.from].gap)
	}
	between := r.answer.tokens[a.to]
	numbering := between.role == filler && between.number != nil
	if a.to+1 == b.from && (numbering || between.key == "and" || between.key == "or") {
		return between.key, true
	}
	return "", false
}

func endsSentence(gap string) bool {
	return slices.ContainsFunc([]byte(gap), func(c byte) bool { return c == '.' || c == '!' || c == '?' })
}
