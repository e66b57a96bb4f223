package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

var (
	keyWord = regexp.MustCompile(`(^| )(id|key|code|no|nr|num|number|uuid|sku|isbn)$`)
	// upward names a column that refers to another row of its own table.
	upward = regexp.MustCompile(`^(parent|manager|supervisor|boss|reports ?to)( ?id)?$`)
	// warehouse is what a table's name has besides the name of its rows.
	warehouse = regexp.MustCompile(`^(dim|fact|fct|tbl|stg|raw) `)
)

var keyEndings = []string{"id", "key", "uuid", "code", "no", "nr", "num", "number"}

func squash(words string) string { return strings.ReplaceAll(words, " ", "") }

// nouns are the ways in which a column can name a table: order_items by "orderitem", and
// shop_customers by "customer" too.
func nouns(t *source.Table) (whole []string, last string) {
	words := warehouse.ReplaceAllString(english.Words(t.Name), "")
	one := english.Singular(words)
	return []string{squash(one), squash(words)}, one[strings.LastIndexByte(one, ' ')+1:]
}

// naming says how well a column's name says that it is one of a table's keys: 3 for
// customer_id, 2 for billing_customer_id, 1 if it has only the table's last word, or 0.
func naming(c *source.Column, t *source.Table, key string) int {
	words := strings.Fields(english.Words(c.Name))
	whole, last := nouns(t)
	says := func(name string, nouns ...string) bool {
		return slices.ContainsFunc(nouns, func(noun string) bool {
			ending, ok := strings.CutPrefix(name, noun)
			return ok && (ending == "" || ending == key || slices.Contains(keyEndings, ending))
		})
	}
	for i := range words {
		if says(strings.Join(words[i:], ""), whole...) {
			return 3 - min(i, 1)
		}
	}
	if says(strings.Join(words, ""), last) {
		return 1
	}
	return 0
}

func (s *stage) canBeKey(c *source.Column) bool {
	return (c.Kind == source.Number || c.Kind == source.Text || c.Kind == source.Any) && s.columns[c].floats == 0 && s.columns[c].integers+s.columns[c].texts > 0
}

func isLinked(t *staged, c *source.Column) bool {
	return slices.ContainsFunc(t.Links, func(l source.Link) bool { return slices.Contains(l.From, c) })
}

// inferKey takes the first unique column among id, customer_id in customers, and a first
// column that is named as a key or as its table.
func (s *stage) inferKey(t *staged) {
	rank := func(c *source.Column) int {
		words, named := english.Words(c.Name), naming(c, t.Table, "")
		switch {
		case !s.canBeKey(c) || s.columns[c].nulls > 0 || s.columns[c].integers != t.rows && s.columns[c].texts != t.rows:
		case words == "id":
			return 4
		case named == 3 && strings.HasSuffix(words, "id"):
			return 3
		case named > 0 && named != 2 && keyWord.MatchString(words), c == t.Columns[0] && named == 3:
			return 2
		case c == t.Columns[0] && (keyWord.MatchString(words) || len(words) > 4 && strings.HasSuffix(words, "id")), words == "uuid":
			return 1
		}
		return 0
	}
	candidates := slices.DeleteFunc(slices.Clone(t.Columns), func(c *source.Column) bool { return rank(c) == 0 })
	slices.SortStableFunc(candidates, func(a, b *source.Column) int { return rank(b) - rank(a) })
	for _, c := range candidates {
		if s.unique(t, c) {
			t.Key = []*source.Column{c}
			return
		}
		if rank(c) > 2 {
			t.Note("%s is not its key, since a value is there twice", c.Name)
		}
	}
}

// inferPair gives a table that links others the key of its first two such columns.
func (s *stage) inferPair(t *staged) {
	pair := slices.DeleteFunc(slices.Clone(t.Columns), func(c *source.Column) bool {
		return !s.canBeKey(c) || s.columns[c].nulls > 0 || !isLinked(t, c) && !keyWord.MatchString(english.Words(c.Name))
	})
	if len(pair) >= 2 && len(t.Links) > 0 && s.unique(t, pair[:2]...) {
		t.Key = pair[:2]
	}
}

// affinity is how strongly names say that a column refers to a table's key, or 0.
func affinity(t *staged, c *source.Column, parent *staged) int {
	key := parent.Key[0]
	words, keyWords := english.Words(c.Name), english.Words(key.Name)
	own := len(t.Key) == 1 && t.Key[0] == c
	named := naming(c, parent.Table, squash(keyWords))
	switch {
	case c == key, own && named <= naming(c, t.Table, ""), t == parent && named != 2 && !upward.MatchString(words):
		return 0
	case t == parent:
		return 2
	case named > 0:
		return named
	case !own && squash(words) == squash(keyWords) && !slices.Contains(keyEndings, words): // as a sku does
		return 1
	}
	return 0
}

// strays is the percentage of a column's values that may refer to nothing, as in an
// export that took a while, or after rows were deleted.
const strays = 5

// inferLink needs both a name and the values, since small numbers are within any id.
func (s *stage) inferLink(t *staged, c *source.Column) {
	parents := slices.DeleteFunc(slices.Clone(s.tables), func(p *staged) bool { return len(p.Key) != 1 || affinity(t, c, p) == 0 })
	slices.SortStableFunc(parents, func(a, b *staged) int { return affinity(t, c, b) - affinity(t, c, a) })
	seen, note := s.columns[c], ""
	for _, parent := range parents {
		key, value := parent.Key[0], "c."+seen.name
		// Of the codes 12 and A7, one file may have only those that look like numbers.
		asText := s.sqlType(key) == "TEXT" && seen.integers > 0 && c.Declared == ""
		if asText {
			value += " || ''"
		}
		if !s.unique(parent, key) {
			continue
		}
		missing := s.count("SELECT count(*) FROM %s AS c WHERE %s NOTNULL AND NOT EXISTS (SELECT 1 FROM %s AS p WHERE p.%s = %[2]s)", t.name, value, parent.name, s.columns[key].name)
		if missing*100 > (t.rows-seen.nulls)*strays {
			if note == "" && keyWord.MatchString(english.Words(c.Name)) {
				note = fmt.Sprintf("%s is not linked to %s.%s, which lacks the values of %d rows", c.Name, parent.Name, key.Name, missing)
			}
			continue
		}
		if asText {
			s.asText(t, c)
		}
		if t.Links = append(t.Links, source.Link{From: []*source.Column{c}, Parent: parent.Table, To: parent.Key, Inferred: true}); missing > 0 {
			t.Note("%s refers to nothing in %d rows", c.Name, missing)
		}
		return
	}
	if note != "" {
		t.Note("%s", note)
	}
}

func (s *stage) asText(t *staged, c *source.Column) {
	seen := s.columns[c]
	s.exec("UPDATE %s SET %s = %[2]s || '' WHERE typeof(%[2]s) = 'integer'", t.name, seen.name)
	seen.texts, seen.integers = seen.texts+seen.integers, 0
}

// inferKeys adds the keys that the source does not declare.
func (s *stage) inferKeys() {
	for _, t := range s.tables {
		if t.keyInferred = len(t.Key) == 0; t.keyInferred {
			s.inferKey(t)
		}
	}
	for _, t := range s.tables {
		for _, c := range t.Columns {
			if s.canBeKey(c) && !isLinked(t, c) {
				s.inferLink(t, c)
			}
		}
	}
	for _, t := range s.tables {
		if len(t.Key) == 0 {
			s.inferPair(t)
		}
	}
}
