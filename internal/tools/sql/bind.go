package sql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// listMark stands in SQL for one mark per item of a split binding.
const listMark = "?..."

// maxBoundBytes bounds a call's values together, since bindings can repeat an
// argument any number of times. A value counts for at least valueOverhead.
const (
	maxBoundBytes = 32 << 20
	valueOverhead = 32
)

const errBoundTooLarge = tools.Failure("the statement's values are larger than 32 MiB together")

type binding struct {
	suite.Binding
	parts []part
}

// part is literal text, or the name of a parameter.
type part struct {
	text      string
	parameter bool
}

var bindingToken = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+`)

func compileBinding(def suite.Binding, parameters []suite.Parameter) (binding, error) {
	b := binding{Binding: def}
	if def.Type != "" && def.Type != suite.String && def.Type != suite.Integer {
		return b, fmt.Errorf("type is %q; want string or integer", def.Type)
	}
	for _, token := range bindingToken.FindAllString(def.Value, -1) {
		switch {
		case token == "{{" || token == "}}":
			b.parts = append(b.parts, part{text: token[:1]})
		case token == "{" || token == "}":
			return b, errors.New("a brace has no partner; write {{ or }} for the character itself")
		case token[0] == '{':
			name, names := token[1:len(token)-1], parameterNames(parameters)
			if !slices.Contains(names, name) {
				return b, fmt.Errorf("no parameter is named %q; %s", name, nearest.Hint(name, names))
			}
			b.parts = append(b.parts, part{text: name, parameter: true})
		default:
			b.parts = append(b.parts, part{text: token})
		}
	}
	return b, nil
}

func parameterNames(parameters []suite.Parameter) []string {
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.Name
	}
	return names
}

// Statement returns the SQL and the values for its ? marks, given arguments
// that fit the tool's schema. A statement with :name marks has no such values.
// Its errors are failures.
func (t *Tool) Statement(args *pyjson.Object) (sql string, values []any, err error) {
	sql, room := t.def.SQL, maxBoundBytes
	for _, b := range t.bindings {
		items, err := b.values(func(name string) any { return t.argument(args, name) }, &room)
		if err != nil {
			return "", nil, err
		}
		if b.Split != "" {
			sql = strings.Replace(sql, listMark, strings.Repeat(",?", len(items))[1:], 1)
		}
		values = append(values, items...)
	}
	return sql, values, nil
}

func (t *Tool) argument(args *pyjson.Object, name string) any {
	if v, ok := args.Get(name); ok {
		return v
	}
	return t.defaults[name]
}

// values takes the size of what it returns from room.
func (b binding) values(argument func(name string) any, room *int) ([]any, error) {
	var value any
	if len(b.parts) == 1 && b.parts[0].parameter {
		value = argument(b.parts[0].text)
	} else {
		var text strings.Builder
		for _, p := range b.parts {
			if p.parameter {
				text.WriteString(pyjson.Str(argument(p.text)))
			} else {
				text.WriteString(p.text)
			}
			if text.Len() > *room {
				return nil, errBoundTooLarge
			}
		}
		value = text.String()
	}
	items, text := []any{value}, pyjson.Str(value)
	if *room -= len(text) + valueOverhead; b.Split != "" {
		*room -= strings.Count(text, b.Split) * valueOverhead
	}
	if *room < 0 {
		return nil, errBoundTooLarge
	}
	if b.Split != "" {
		items = nil
		for item := range strings.SplitSeq(text, b.Split) {
			items = append(items, item)
		}
	}
	for i, item := range items {
		switch b.Type {
		case suite.String:
			items[i] = pyjson.Str(item)
		case suite.Integer:
			n, err := strconv.ParseInt(strings.TrimSpace(pyjson.Str(item)), 10, 64)
			if err != nil {
				return nil, tools.Failf("%s is not an integer", pyjson.Dumps(item))
			}
			items[i] = n
		}
	}
	return items, nil
}

// bind gives a prepared statement its values: those listed, or else the
// arguments that its marks name.
func (t *Tool) bind(stmt *sqlite3.Stmt, values []any, args *pyjson.Object) error {
	count := stmt.BindCount()
	if len(t.bindings) == 0 && count > 0 && stmt.BindName(1) != "" {
		names := parameterNames(t.def.Parameters)
		for mark := 1; mark <= count; mark++ {
			name := strings.TrimLeft(stmt.BindName(mark), ":@$")
			if name == "" {
				return tools.Failure("the statement has both :name and ? marks; use one kind")
			}
			if !slices.Contains(names, name) {
				return tools.Failf("the mark %s names no parameter; %s", stmt.BindName(mark), nearest.Hint(name, names))
			}
			values = append(values, t.argument(args, name))
		}
	}
	if len(values) != count {
		return tools.Failf("the statement takes %d values and was given %d", count, len(values))
	}
	return sqlite.Bind(stmt, values)
}
