package native

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// The values of a task's key "tools".
const (
	slot      = "slot"
	selection = "selection"
)

// table is the universe of a task, with where each part was written.
type table struct {
	suite.Universe
	at   []yamlfile.Pos // in the order of Tables
	used []usedColumn   // by gold
}

type usedColumn struct {
	name string
	at   yamlfile.Pos
}

var (
	// tableItem is "TABLE as ALIAS on A.COLUMN = B.COLUMN", both tails optional.
	// A TABLE in double quotes may hold those words.
	tableItem = regexp.MustCompile(`(?is)^(?:"([^"]+)"|(.+?))(?:\s+as\s+(\S+))?(?:\s+on\s+(.*))?$`)
	condition = regexp.MustCompile(`^([^.=]+)\.([^=]+?)\s*=\s*([^.=]+)\.([^=]+)$`)
	// alias has to fit in a column's name, and so in a getter's.
	alias = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// readTable reads a task's table: a name, or a list in which each item after
// the first joins a table to an earlier one.
func readTable(id string, n, tools *yamlfile.Node) (*table, error) {
	t := &table{Universe: suite.Universe{ID: id}}
	if !tools.IsNull() {
		if tools.Text != slot && tools.Text != selection {
			return nil, tools.Errorf("tools is %s; want %s (the generic table tools) or %s (their expanded forms)", tools.Describe(), slot, selection)
		}
		t.Selection = tools.Text == selection
	}
	items := n.Items
	if n.Kind != yamlfile.List || len(items) == 0 {
		items = []*yamlfile.Node{n}
	}
	for _, item := range items {
		text := strings.TrimSpace(item.Text)
		if item.Kind != yamlfile.Scalar || text == "" {
			return nil, item.Errorf("the table is %s; want a table's name, or a list such as [book, author on book.author_id = author.id]", item.Describe())
		}
		t.at = append(t.at, item.Pos)
		if len(items) == 1 {
			t.Tables = []suite.UniverseTable{{Table: text}}
		} else if err := t.add(text, item.Pos); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *table) add(text string, at yamlfile.Pos) error {
	parts := tableItem.FindStringSubmatch(text)
	name := parts[1] + parts[2]
	as, on := cmp.Or(parts[3], name), parts[4]
	var earlier []string
	for _, other := range t.Tables {
		earlier = append(earlier, other.Alias)
	}
	switch {
	case !alias.MatchString(as):
		return at.Errorf("%.80q cannot go before the names of columns; write \"TABLE as NAME on A.COLUMN = B.COLUMN\", with a NAME of ASCII letters, digits and _", as)
	case containsFold(earlier, as):
		return at.Errorf("%s is in the list twice; give this one another name, as in \"%s as other\"", as, name)
	case len(earlier) == 0 && on != "":
		return at.Errorf("the first table has nothing to be joined to; move the condition to the table that it adds")
	}
	t.Tables = append(t.Tables, suite.UniverseTable{Alias: as, Table: name, Prefix: as})
	if len(earlier) == 0 {
		return nil
	}
	sides := condition.FindStringSubmatch(on)
	if sides == nil {
		return at.Errorf("%s needs one condition that joins it; write \"%s on %s.COLUMN = %s.COLUMN\"", as, name, earlier[0], as)
	}
	old, added := sides[1:3], sides[3:5]
	if old[0] == as {
		old, added = added, old
	}
	if added[0] != as || !slices.Contains(earlier, old[0]) {
		return at.Errorf("the condition compares %.80s with %.80s; want %s on one side, and on the other a table above it: %s", sides[1], sides[3], as, strings.Join(earlier, ", "))
	}
	t.Joins = append(t.Joins, suite.Join{Left: strings.Join(old, "."), Right: strings.Join(added, ".")})
	return nil
}

// verify checks that the database has the tables, the columns that join them
// and those that gold uses.
func (t *table) verify(s schema) error {
	byAlias := map[string][]string{}
	var names []string
	for i, part := range t.Tables {
		columns := s.columns(part.Table)
		if columns == nil {
			return t.at[i].Errorf("the database has no table %.80q; %s", part.Table, nearest.Hint(part.Table, s.tables()))
		}
		byAlias[part.Alias] = columns
		for _, column := range columns {
			names = append(names, part.ColumnName(column))
		}
	}
	for i, join := range t.Joins {
		for _, side := range []string{join.Left, join.Right} {
			if as, column, _ := strings.Cut(side, "."); !containsFold(byAlias[as], column) {
				return t.at[i+1].Errorf("%s has no column %.80q; %s", as, column, nearest.Hint(column, byAlias[as]))
			}
		}
	}
	for _, column := range t.used {
		if !slices.Contains(names, column.name) {
			return column.at.Errorf("the task's table has no column %.80q; %s", column.name, nearest.Hint(column.name, names))
		}
	}
	return nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
