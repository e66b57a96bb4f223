package upstream

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// useLiveColumns respells gold's column names as the database has them. The
// functions that gold calls ignore letter case, and the live tools do not.
//
// Gold stays as it is where the database or a table cannot be read. The task
// cannot run then either, and running it is what reports the cause.
func (s *Source) useLiveColumns(domain string, tasks []suite.Task) {
	translatable := func(task suite.Task) bool { return task.Gold != nil && task.Universe != nil }
	database, err := s.Database(domain)
	if err != nil || !slices.ContainsFunc(tasks, translatable) {
		return
	}
	file, err := sqlite.OpenLocal(context.Background(), database)
	if err != nil {
		return
	}
	defer file.Close()
	db := sqlite.Open(file)
	defer db.Close()
	for _, task := range tasks {
		if !translatable(task) {
			continue
		}
		columns := columnsOf(db, task.Universe)
		for i, c := range task.Gold.Calls {
			task.Gold.Calls[i] = respell(c, columns)
		}
	}
}

func respell(c suite.GoldCall, columns []string) suite.GoldCall {
	if plural, ok := strings.CutPrefix(c.Name, "get_"); ok && strings.HasSuffix(plural, "s") {
		c.Name = "get_" + spell(strings.TrimSuffix(plural, "s"), columns) + "s"
	}
	arguments := pyjson.ParseObject(c.Arguments)
	switch keys := arguments.Value("key_name").(type) {
	case string:
		arguments.Set("key_name", spell(keys, columns))
	case []any:
		for i, key := range keys {
			keys[i] = spell(textOf(key), columns)
		}
	default:
		return c
	}
	c.Arguments = pyjson.Dumps(arguments)
	return c
}

func spell(name string, columns []string) string {
	i := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
	if i < 0 || slices.Contains(columns, name) {
		return name
	}
	return columns[i]
}

// columnsOf names a universe's columns, without reading a row.
func columnsOf(db *sqlite.DB, universe *suite.Universe) (columns []string) {
	for _, table := range universe.Tables {
		names, _ := db.Columns(context.Background(), table.Table, time.Minute)
		for _, name := range names {
			columns = append(columns, table.ColumnName(name))
		}
	}
	return columns
}
