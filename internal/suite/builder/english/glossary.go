package english

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// vocabularyText has words that schemas are made of. A compound such as "passport" is
// there so that it stays whole.
//
//go:embed vocabulary.txt
var vocabularyText string

var vocabulary = sync.OnceValue(func() map[string]bool { return set(vocabularyText) })

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

func pairs(text string) map[string]string {
	all := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		short, long, _ := strings.Cut(pair, "=")
		all[short] = strings.ReplaceAll(long, "_", " ")
	}
	return all
}

// abbreviations have one meaning in a schema. "min", "temp" and "comm" have several.
var abbreviations = pairs(`abbr=abbreviation abbrev=abbreviation acct=account addr=address amt=amount appt=appointment apt=apartment
	attr=attribute avail=available avg=average bal=balance bldg=building categ=category cnt=count ctry=country cntry=country cust=customer
	dept=department desc=description descr=description dest=destination diag=diagnosis dob=date_of_birth dt=date emp=employee empl=employee
	fname=first_name freq=frequency grp=group hosp=hospital hrs=hours img=image lang=language lat=latitude lname=last_name lng=longitude
	loc=location lon=longitude lvl=level mfr=manufacturer mgmt=management mgr=manager mkt=market msg=message nbr=number num=number
	ord=order org=organization pct=percent pkg=package pmt=payment prev=previous prod=product proj=project pymt=payment qty=quantity
	qtr=quarter rep=representative sal=salary sched=schedule seq=sequence src=source stu=student subj=subject supp=supplier svc=service
	tel=telephone tot=total txn=transaction usr=user veh=vehicle whs=warehouse whse=warehouse wt=weight yr=year yrs=years`)

// closing are abbreviations only at the end of a longer name.
var closing = pairs("no=number nr=number cd=code ts=timestamp flg=flag typ=type")

var (
	// Words of two letters count in a run-together name only in these places.
	opens, links, closes = set("is"), set("of in on to by"), set("id no nr dt cd at by to on in")
	// endings are words that also end words: "dosage", "township", "parking".
	endings = set("age ship king ring ping ant ion ate able less man men let led red ted ties ding ling sing wing ward ness")
	// keyWords end the name of a column that tells which row is meant.
	keyWords = set("id key no number code name")
)

// Glossary reads the names of one database, with the help of the words that they show.
type Glossary struct{ shown map[string]bool }

// NewGlossary learns the words of a database. A column's name shows words only if it has
// several, as RootBeerID does, since one alone may be run together.
func NewGlossary(tables, columns []string) *Glossary {
	g := &Glossary{shown: map[string]bool{}}
	for i, name := range slices.Concat(tables, columns) {
		if words := strings.Fields(Words(name)); i < len(tables) || len(words) > 1 {
			for _, word := range words {
				g.shown[word], g.shown[Singular(word)] = true, true
			}
		}
	}
	return g
}

// Known reports whether a word, or its singular, is in the vocabulary of schemas.
func Known(word string) bool {
	v := vocabulary()
	stem, plural := strings.CutSuffix(word, "s")
	return v[word] || plural && (v[stem] || strings.HasSuffix(word, "es") && v[Singular(word)])
}

// Words is [Words] that also splits what is run together, and spells abbreviations out:
// "CUSTOMERNO" is "customer number". What it cannot account for in full stays as it is.
func (g *Glossary) Words(identifier string) string {
	var words []string
	for word := range strings.FieldsSeq(Words(identifier)) {
		words = append(words, g.split(word)...)
	}
	for i, word := range words {
		last := i == len(words)-1
		switch stem, plural := strings.CutSuffix(word, "s"); {
		case word == "no" && !last && words[i+1] == "of":
			words[i] = "number"
		case i == 0 && !last && (word == "num" || word == "nbr" || word == "n") && words[1] != "of" && Singular(words[len(words)-1]) != words[len(words)-1]:
			words[i] = "number of"
		case abbreviations[word] != "":
			words[i] = abbreviations[word]
		case plural && len(stem) > 2 && abbreviations[stem] != "" && !Known(word):
			words[i] = Plural(abbreviations[stem])
		case i > 0 && last && closing[word] != "" && words[i-1] != "yes" && words[i-1] != "or":
			words[i] = closing[word]
		}
	}
	if len(words) == 0 {
		return identifier
	}
	return strings.Join(words, " ")
}

// maxRun is the length of the longest word that is searched for others.
const maxRun = 64

// split finds the fewest words that make up a run of letters. Of two ways with as many,
// it takes the one with more of the vocabulary, and then the longer last word.
func (g *Glossary) split(run string) []string {
	if len(run) < 5 || len(run) > maxRun || Known(run) || derived(run) || abbreviations[run] != "" {
		return []string{run}
	}
	type way struct {
		words []string
		cost  int
	}
	best := make([]*way, len(run)+1)
	best[0] = &way{}
	for end := 2; end <= len(run); end++ {
		for start, before := range best[:end-1] {
			if before == nil || end-start == len(run) {
				continue
			}
			if cost := g.cost(run, start, end); cost > 0 && (best[end] == nil || before.cost+cost < best[end].cost) {
				best[end] = &way{append(slices.Clip(before.words), run[start:end]), before.cost + cost}
			}
		}
	}
	found := best[len(run)]
	// Short words meet by chance, as in "cartel" and "barred".
	if found == nil || !keyWords[found.words[len(found.words)-1]] && !slices.ContainsFunc(found.words, func(word string) bool { return len(word) > 3 }) {
		return []string{run}
	}
	var words []string
	for _, word := range found.words {
		words = append(words, g.split(word)...) // one that the database shows may be run together itself
	}
	return words
}

// derived reports whether a word is one such as "worked" or "scorer".
func derived(word string) bool {
	return slices.ContainsFunc([]string{"ed", "er", "ing"}, func(ending string) bool {
		stem, ok := strings.CutSuffix(word, ending)
		return ok && len(stem) > 3 && (vocabulary()[stem] || vocabulary()[stem+"e"])
	})
}

// cost is 0 for a part of a run that is no word there.
func (g *Glossary) cost(run string, start, end int) int {
	word, first, last := run[start:end], start == 0, end == len(run)
	switch {
	case len(word) == 2:
		// "on" and "in" end too many words, such as "carton", to follow any but a participle.
		if first && opens[word] || !first && !last && links[word] || last && closes[word] && (!prepositions[word] || word == "to" || strings.HasSuffix(run[:start], "ed")) {
			return 12
		}
	case !first && endings[word]:
	case vocabulary()[word]:
		return 10
	case Known(word), abbreviations[word] != "":
		return 11
	case g.shown[word] || g.shown[strings.TrimSuffix(word, "s")]:
		return 13
	case derived(word):
		return 14
	}
	return 0
}

// Abbreviates reports whether a few letters begin a name and follow it in order, as "ps" does "part supplier".
func Abbreviates(letters, name string) bool {
	if letters == "" || len(letters) > 4 || !strings.HasPrefix(name, letters[:1]) {
		return false
	}
	for _, letter := range letters {
		var found bool
		if _, name, found = strings.Cut(name, string(letter)); !found {
			return false
		}
	}
	return true
}
