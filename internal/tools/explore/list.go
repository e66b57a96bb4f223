package explore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// List writes the tools for a person to read, or as JSON. It needs no database,
// but only with one can it list the tools that are made from a table's columns.
func List(ctx context.Context, o Options, asJSON bool, w io.Writer) error {
	c, err := o.choose()
	if err != nil {
		return err
	}
	src := c.src
	if c.scope.Capability != suite.TableTools {
		src = withoutDatabases{src}
	} else if _, _, err := source.Databases(src, c.domain, c.toolset); errors.Is(err, suite.ErrUnavailable) {
		fmt.Fprintf(c.stderr, "warning: getters, which are made from a table's columns, are not listed: %v\n", err)
	}
	return c.withSession(ctx, src, slog.LevelWarn, func(session *tools.Session) error { return write(session.Specs(), asJSON, w) })
}

// withoutDatabases lets tools be listed whatever state their databases are in.
type withoutDatabases struct{ suite.Source }

func (withoutDatabases) Database(string) (suite.Database, error) {
	return suite.Database{}, suite.ErrUnavailable
}

func write(specs []*vakrav1.Tool, asJSON bool, w io.Writer) error {
	out, all := bufio.NewWriter(w), []any{}
	for _, tool := range specs {
		schema, err := pyjson.Parse(tool.GetInputSchema())
		if err != nil {
			return fmt.Errorf("the schema of %s: %w", tool.GetName(), err)
		}
		if all = append(all, pyjson.NewObject("name", tool.GetName(), "description", tool.GetDescription(), "inputSchema", schema)); !asJSON {
			fmt.Fprintf(out, "%s\n    %s\n", signature(tool, schema), strings.ReplaceAll(strings.TrimSpace(tool.GetDescription()), "\n", "\n    "))
		}
	}
	if asJSON {
		fmt.Fprintln(out, pyjson.DumpsIndented(all))
	}
	return out.Flush()
}

// signature writes a tool as name(a: string, b?: integer).
func signature(tool *vakrav1.Tool, parsed any) string {
	schema, _ := parsed.(*pyjson.Object)
	properties, _ := schema.Value("properties").(*pyjson.Object)
	required := slices.Collect(pyjson.Leaves(schema.Value("required")))
	var parameters []string
	for name, v := range properties.All() {
		if !slices.Contains(required, any(name)) {
			name += "?"
		}
		property, _ := v.(*pyjson.Object)
		if kind, ok := property.Value("type").(string); ok {
			name += ": " + kind
		}
		parameters = append(parameters, name)
	}
	return tool.GetName() + "(" + strings.Join(parameters, ", ") + ")"
}
