package native

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// compile checks a tool's bindings and template.
func compile(tool *suite.SQLTool, node *yamlfile.Node) error {
	if _, err := sql.Compile(tool); err != nil {
		// The error starts with the name of the field at fault.
		key, _, _ := strings.Cut(err.Error(), " ")
		return cmp.Or(node.Get(strings.TrimSuffix(key, ":")), node).Errorf("tool %s: %w", tool.Name, err)
	}
	return nil
}

// verify checks every tool's statement and every task's table on the database,
// which errors call label.
func verify(list *toolList, tables []*table, database suite.Database, label string) error {
	ctx := context.Background()
	file, err := sqlite.OpenLocal(ctx, database)
	if err != nil {
		return err
	}
	defer file.Close()
	db := sqlite.Open(file)
	defer db.Close()
	if err := db.Check(ctx); err != nil || file.Size() == 0 {
		return fmt.Errorf("%s is not a SQLite database, or is cut short; export it again", label)
	}
	for i := range list.SQL {
		tool, err := sql.Compile(&list.SQL[i])
		if err == nil {
			err = tool.Verify(ctx, db)
		}
		if err != nil {
			return list.nodes[i].Errorf("tool %s: %s", list.SQL[i].Name, explainTool(ctx, err, db))
		}
	}
	if len(tables) == 0 {
		return nil
	}
	schema, err := readSchema(ctx, db)
	if err != nil {
		return fmt.Errorf("read the tables of %s: %w", label, err)
	}
	for _, t := range tables {
		if err := t.verify(schema); err != nil {
			return err
		}
	}
	return nil
}

var unknownName = regexp.MustCompile(`^no such (table|column): (?:\S+\.)?(.+)$`)

// explainTool adds a fix to the errors that come without one.
func explainTool(ctx context.Context, err error, db *sqlite.DB) string {
	message := sqliteMessage(err)
	if strings.HasPrefix(message, "the statement takes") {
		return message + "; give it one ? for each item of bind, or without bind for each parameter"
	}
	match := unknownName.FindStringSubmatch(message)
	if match == nil {
		return message
	}
	schema, _ := readSchema(ctx, db) // it is only for a hint
	names := schema.tables()
	if match[1] == "column" {
		names = schema.allColumns()
	}
	if slices.Contains(names, match[2]) {
		return message + "; check which table it belongs to"
	}
	return message + "; " + nearest.Hint(match[2], names)
}
