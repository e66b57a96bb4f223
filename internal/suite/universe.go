package suite

import "strings"

// PeekRows is how many rows of a table the table tools show.
const PeekRows = 3

// Tables offers the generic table tools on a database.
type Tables struct {
	Database string `json:"database"`
	// Universes are those that get_data can switch to outside an episode. Within
	// one, only the task's own can be used.
	Universes []Universe `json:"universes,omitempty"`
	// ResetHandles gives get_data the argument reset_handles.
	ResetHandles bool `json:"reset_handles,omitempty"`
}

// Universe is one table, or several joined, that a task starts from.
type Universe struct {
	// ID is the task's.
	ID string `json:"id"`
	// Selection offers the expanded tools (SEL) in place of the generic ones (SLOT).
	Selection bool            `json:"selection,omitempty"`
	Tables    []UniverseTable `json:"tables"`
	// Joins are inner joins, made in this order.
	Joins []Join `json:"joins,omitempty"`
}

// UniverseTable is a table of the database within a universe.
type UniverseTable struct {
	// Alias is what joins call the table. If it is empty, there are no joins and
	// the columns keep their names.
	Alias string `json:"alias,omitempty"`
	Table string `json:"table"`
	// Prefix goes before each column's name, with an underscore.
	Prefix string `json:"prefix,omitempty"`
}

var cleanColumn = strings.NewReplacer(" ", "_", "/", "_", "-", "_", "(", "", ")", "")

// ColumnName is how the table tools spell one of the table's columns.
func (t UniverseTable) ColumnName(column string) string {
	name := cleanColumn.Replace(strings.TrimSpace(column))
	if t.Alias == "" {
		return name
	}
	return t.Prefix + "_" + name
}

// Join says that two columns are equal. Each is written alias.column.
type Join struct {
	Left  string `json:"left"`
	Right string `json:"right"`
}
