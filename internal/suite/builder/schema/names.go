package schema

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// These begin a name to say what sort of object it is, and nothing of what it holds.
var (
	tableMarks  = []string{"tbl", "tb", "t", "vw", "v", "dim", "fact", "fct", "stg", "lkp", "lu", "ref"}
	columnMarks = []string{"fld", "col", "fk", "pk", "str", "txt", "dbl", "bln"}
)

// name gives the tables and columns their words.
func (d *Database) name() {
	var tables, columns []string
	for _, t := range d.Tables {
		tables = append(tables, t.Name)
		for _, c := range t.Columns {
			columns = append(columns, c.Name)
		}
	}
	g := english.NewGlossary(append(tables, tableMarks[0]), columns)
	application := sharedPrefix(tables) // as in wp_posts
	if len(tables) < 3 || english.Known(english.Words(application)) {
		application = ""
	}
	for i, words := range spell(g, tables, append([]string{application}, tableMarks...)) {
		d.Tables[i].Words = words
		d.Tables[i].nameColumns(g)
	}
}

func (t *Table) nameColumns(g *english.Glossary) {
	var names, own []string
	for _, c := range t.Columns {
		if names = append(names, c.Name); c.Parent == nil || len(own) == 0 {
			own = append(own, c.Name)
		}
	}
	marks := columnMarks
	// A foreign key may bear its parent's initials, or this table's.
	for _, prefix := range []string{sharedPrefix(names), sharedPrefix(own)} {
		if !english.Known(prefix) && (english.Abbreviates(prefix, t.Words) || english.Abbreviates(prefix, english.Words(t.Name))) {
			marks = append([]string{prefix}, marks...)
		}
	}
	for i, words := range spell(g, names, marks) {
		if words == "reports to" && t.Columns[i].Parent != nil { // the one verb that is common as a key's name
			words = "supervisor id"
		}
		// A key's last letters are a word, whatever comes before them.
		if stem, ok := strings.CutSuffix(words, "id"); ok && len(stem) > 2 && !strings.Contains(words, " ") && !english.Known(words) && (t.Columns[i].Parent != nil || t.Columns[i] == t.Key) {
			words = stem + " id"
		}
		t.Columns[i].Words = words
	}
	if first, last := t.Column("first"), t.Column("last"); first != nil && last != nil && first.Affinity == Text {
		first.Words, last.Words = "first name", "last name"
	}
}

// spell reads names without the prefixes. Two that would then read alike keep their own spelling.
func spell(g *english.Glossary, names, prefixes []string) []string {
	spelt, times := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		if first, rest, _ := strings.Cut(english.Words(name), " "); len(rest) > 1 && slices.Contains(prefixes, first) && rest != "shirt" && rest != "shirts" {
			name = rest
		}
		spelt[i] = strings.TrimPrefix(g.Words(name), "tbl ")
		times[spelt[i]]++
	}
	for i, words := range spelt {
		if times[words] > 1 {
			spelt[i] = english.Words(names[i])
		}
	}
	return spelt
}

// sharedPrefix is the word that begins each of several names, or "".
func sharedPrefix(names []string) (prefix string) {
	for i, name := range names {
		first, _, more := strings.Cut(english.Words(name), " ")
		if !more || len(names) < 2 || i > 0 && first != prefix {
			return ""
		}
		prefix = first
	}
	return prefix
}
