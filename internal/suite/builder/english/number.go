package english

import (
	"slices"
	"strings"
	"sync"

	"github.com/gertd/go-pluralize"
)

// Its rules take milliseconds to compile, which other commands should not pay.
var inflector = sync.OnceValue(func() *pluralize.Client {
	c := pluralize.NewClient()
	// Where the library's Latin and its guesses are not what a schema means.
	for singular, plural := range pairs(`schema=schemas index=indexes leave=leaves base=bases cache=caches cookie=cookies calorie=calories
		menu=menus sku=skus cpu=cpus taxi=taxis lens=lenses campus=campuses bonus=bonuses census=censuses status=statuses drive=drives`) {
		c.AddIrregularRule(singular, plural)
	}
	for word := range strings.FieldsSeq("data metadata media info goods gps sms os") {
		c.AddUncountableRule(word)
	}
	return c
})

// These have each word that was inflected, since that tries hundreds of patterns.
var plurals, singulars sync.Map

// Plural inflects a phrase's noun: "dates of birth", "quantities ordered".
func Plural(phrase string) string { return inflect(phrase, &plurals, inflector().Plural) }

// Singular inflects a phrase's noun.
func Singular(phrase string) string { return inflect(phrase, &singulars, inflector().Singular) }

var (
	prepositions = set("of in on at by to for from per with")
	units        = set("cm mm km kg lb lbs mg ml ft ha kw kwh mph usd eur gbp")
)

// Unit reports whether a word is one such as "kg".
func Unit(word string) bool { return units[word] }

// Measured returns what a column measures if its whole name is a unit, as "milliseconds" is, and else "".
// Hours and minutes are not among them, since people do ask how many there were.
func Measured(name string) string {
	return map[string]string{"milliseconds": "duration", "seconds": "duration", "bytes": "size"}[name]
}

// Participle reports whether a word is one such as "ordered" or "sold".
func Participle(word string) bool {
	return len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") ||
		slices.Contains([]string{"sold", "paid", "built", "made", "won", "lost", "sent", "spent", "due", "born", "held", "used", "taken", "written", "taught"}, word)
}

func inflect(phrase string, known *sync.Map, change func(string) string) string {
	words := strings.Split(phrase, " ")
	at := len(words) - 1
	if i := slices.IndexFunc(words[1:], func(word string) bool { return prepositions[word] }); i >= 0 && !strings.HasPrefix(words[at], "record") {
		at = i
	}
	for at >= 0 && (Participle(words[at]) || units[words[at]]) {
		at--
	}
	if at < 0 || len(words[at]) < 2 || strings.ContainsFunc(words[at], func(r rune) bool { return r < 'a' || r > 'z' }) {
		return phrase
	}
	changed, ok := known.Load(words[at])
	if !ok {
		changed, _ = known.LoadOrStore(words[at], change(words[at]))
	}
	words[at] = changed.(string)
	return strings.Join(words, " ")
}
