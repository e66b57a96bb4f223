// Package schema describes a user's database: its tables and keys, the words for
// them, and the values that its columns hold. Nothing here writes to it.
package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// Table is a table or a view.
type Table struct {
	Name    string
	Words   string
	View    bool
	Columns []*Column
	// Key is the primary key, if that is one column.
	Key *Column

	rows int64 // as [Database.Measure] has counted them
}

// Column is a column of a [Table].
type Column struct {
	Table *Table
	Name  string
	Words string
	// About and Notes are the user's words on what it is, and on what its values mean.
	About, Notes string
	Affinity     Affinity
	// Parent is the key that it refers to, or nil. Parents never form a ring.
	Parent *Column

	profile *Profile
}

// Affinity is what SQLite converts a value to before comparing it with a column.
type Affinity int

// Other stands for BLOB and for NUMERIC, which dates have too.
const (
	Other Affinity = iota
	Integer
	Real
	Text
)

// affinityOf follows sqlite.org/datatype3.html, section 3.1.
func affinityOf(declared string) Affinity {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToUpper(declared), part) })
	}
	switch {
	case has("INT"):
		return Integer
	case has("CHAR", "CLOB", "TEXT"):
		return Text
	case has("REAL", "FLOA", "DOUB") && !has("BLOB"): //nolint:misspell // SQLite looks for these four letters
		return Real
	}
	return Other
}

// Column finds a column in any letter case, or returns nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Noun is what one row is called. A table that only says things about the rows of
// others has a name such as "disabled", which is no noun by itself. Nor can "equipment" be counted.
func (t *Table) Noun() string {
	noun, ownKey := english.Singular(t.Words), t.Key != nil && t.Key.Parent == nil
	switch last := noun[strings.LastIndexByte(noun, ' ')+1:]; {
	case last == "record":
	case !ownKey && slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Parent != nil }):
		// "order lines" are things of their own, but "hero powers" are not powers.
		if noun == t.Words || !english.Known(last) || last == "sale" ||
			slices.ContainsFunc(t.Columns, func(c *Column) bool {
				return c.Parent != nil && strings.HasSuffix(english.Singular(c.Parent.Table.Words), last)
			}) {
			return noun + " record"
		}
	case slices.Contains([]string{"staff", "personnel", "crew", "faculty"}, last) && t.namesPeople():
		return noun + " member"
	case slices.Contains([]string{"data", "info", "information", "equipment", "history", "inventory", "stock", "feedback", "news", "weather"}, last):
		return noun + " record"
	}
	return noun
}

func (t *Table) namesPeople() bool {
	return english.Plural(t.Words) == english.Singular(t.Words) || slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Words == "last name" })
}

// Root is the column that a column's values come from: the last of its parents, or
// itself. Two columns hold the same kind of value if they have one root.
func (c *Column) Root() *Column {
	for c != nil && c.Parent != nil {
		c = c.Parent
	}
	return c
}

// Role is what a foreign key's row is to the row that refers to it: the role of
// eye_colour_id is "eye colour".
func (c *Column) Role() string {
	words := slices.DeleteFunc(strings.Fields(strings.TrimPrefix(c.Words, "link to ")), func(word string) bool {
		return slices.Contains([]string{"id", "key", "fk", "code", "no", "number", "name", "ref", "link"}, word)
	})
	role, noun := strings.Join(words, " "), english.Singular(c.Parent.Table.Words)
	if len(words) == 0 || strings.ReplaceAll(role, " ", "") == strings.ReplaceAll(noun, " ", "")+"id" {
		return noun
	}
	rest := cmp.Or(strings.Join(words[1:], " "), noun)
	switch last := words[len(words)-1]; {
	case words[0] == "from":
		return "origin " + rest
	case words[0] == "to":
		return "destination " + rest
	case len(words) > 1 && (last == "1" || last == "2"):
		return map[string]string{"1": "first ", "2": "second "}[last] + strings.Join(words[:len(words)-1], " ")
	case len(role) < 3 || len(words) == 1 && !english.Known(role) && english.Abbreviates(role, noun):
		return noun
	}
	return role
}

var endsInPreposition = regexp.MustCompile(` (in|on|to|by|at|from|via|with|for)$`)

// RoleNoun is [Column.Role] as a noun that can be counted. "Ship via" and "staff" are none.
func (c *Column) RoleNoun() string {
	role, noun := c.Role(), c.Parent.Table.Noun()
	switch {
	case role == english.Singular(c.Parent.Table.Words) && c.Parent.Parent == nil:
		return noun
	case !endsInPreposition.MatchString(role):
		return role
	case c.Table == c.Parent.Table || slices.ContainsFunc(c.Table.Columns, func(other *Column) bool { return other != c && other.Parent == c.Parent }):
		return english.Qualify(strings.ReplaceAll(role, " ", "-"), noun)
	}
	return noun
}

// Renames reports whether a foreign key's role says what its table's name does not, as "manager" does of an employee.
func (c *Column) Renames() bool {
	role, noun := strings.ReplaceAll(c.Role(), " ", ""), strings.ReplaceAll(english.Singular(c.Parent.Table.Words), " ", "")
	return !strings.Contains(noun, role) && english.Singular(role) != noun
}

// vague names say nothing without their table's.
var vague = []string{"id", "name", "type", "value", "code", "number", "key", "date", "description", "status", "label", "title", "count", "no"}

// Phrase names the column to a reader who does not see its table.
func (c *Column) Phrase() string {
	if !slices.Contains(vague, c.Words) {
		return c.Words
	}
	owner := c.Table
	if root := c.Root(); root.Words == c.Words {
		owner = root.Table
	}
	return english.Qualify(english.Singular(owner.Words), c.Words)
}

func (c *Column) String() string { return c.Table.Name + "." + c.Name }

// refer makes parent the column's parent, unless it has one or a ring would form.
func (c *Column) refer(parent *Column) {
	if c.Parent == nil && parent.Root() != c {
		c.Parent = parent
	}
}
