package ask

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// from is a FROM clause that grows with the fields that are read.
type from struct {
	text   string
	joined map[string]bool
}

const subjectAlias = "T"

func (s *subject) from() *from {
	return &from{sqlite.Quote(s.Name) + " AS " + subjectAlias, map[string]bool{}}
}

// alias joins a table, under the name by which its tool and its columns will be known: "order customer".
func (c *from) alias(joins []*schema.Column) string {
	alias, path := subjectAlias, ""
	for _, key := range joins {
		child := alias
		path = strings.TrimSpace(path + " " + key.RoleNoun())
		if alias = sqlite.Quote(path); !c.joined[alias] {
			c.joined[alias] = true
			c.text += fmt.Sprintf(" JOIN %s AS %s ON %s.%s = %[2]s.%[5]s", sqlite.Quote(key.Parent.Table.Name), alias, child, sqlite.Quote(key.Name), sqlite.Quote(key.Parent.Name))
		}
	}
	return alias
}

func (c *from) columns(f *field) (names []string) {
	for _, column := range f.columns {
		names = append(names, c.alias(f.joins)+"."+sqlite.Quote(column.Name))
	}
	return names
}

var operators = map[relation]string{is: "=", above: ">", atLeast: ">=", below: "<", atMost: "<=", inYear: "="}

// condition writes a question mark for each value, if there are none.
func (c *from) condition(f filter, values []any) string {
	value := func(i int) string {
		if values == nil {
			return "?"
		}
		return query.Literal(values[i])
	}
	var tests []string
	for i, column := range c.columns(f.field) {
		if f.relation == inYear {
			column = "strftime('%Y', " + column + ")"
		} else if f.kind == moment { // or the last day of a range would end as it begins
			column = "date(" + column + ")"
		}
		if f.relation == between {
			return column + " BETWEEN " + value(0) + " AND " + value(1)
		}
		tests = append(tests, column+" "+operators[f.relation]+" "+value(i))
	}
	return strings.Join(tests, " AND ")
}

// conditions takes the values of each filter, and then of each test.
func (p *plan) conditions(c *from, values [][]any) (where, tests []string) {
	for i, f := range slices.Concat(p.filters, p.tests) {
		if values == nil {
			where = append(where, c.condition(f, nil))
		} else {
			where = append(where, c.condition(f, values[i]))
		}
	}
	where, tests = slices.Clip(where[:len(p.filters)]), where[len(p.filters):]
	for i, test := range tests {
		tests[i] = "COUNT(CASE WHEN " + test + " THEN 1 END)"
	}
	return where, tests
}

func (c *from) statement(selected string, where []string) string {
	if len(where) == 0 {
		return "SELECT " + selected + " FROM " + c.text
	}
	return "SELECT " + selected + " FROM " + c.text + " WHERE " + strings.Join(where, " AND ")
}

func (p *plan) sql(values [][]any) string {
	c := p.subject.from()
	where, tests := p.conditions(c, values)
	var selected, measure, tail string
	if p.measure != nil {
		measure = c.columns(p.measure)[0]
	}
	if p.target != nil {
		selected = strings.Join(c.columns(p.target), ", ")
	}
	// NULL is no value to a person, and to SQLite the lowest.
	if (p.shape == variety || p.shape == commonest) && p.target.gaps && (p.target.kind == category || len(p.target.joins) == 0) {
		where = append(where, selected+" IS NOT NULL")
	} else if p.shape == top && !p.highest && p.measure.gaps {
		where = append(where, measure+" IS NOT NULL")
	}
	switch p.shape {
	case variety:
		selected = "DISTINCT " + selected
	case count:
		selected = "COUNT(*)"
	case distinct:
		if selected = "COUNT(DISTINCT " + selected + ")"; len(p.target.columns) > 1 {
			selected = fmt.Sprintf("COUNT(DISTINCT %s.%s)", c.alias(p.target.joins), sqlite.Quote(p.target.joins[len(p.target.joins)-1].Parent.Name))
		}
	case top:
		tail = " ORDER BY " + measure + either(p.highest, " DESC", " ASC") + " LIMIT 1"
	case extreme:
		selected = either(p.highest, "MAX(", "MIN(") + measure + ")"
	case commonest:
		tail = " GROUP BY " + selected + " ORDER BY COUNT(*) DESC LIMIT 1"
	case total:
		if selected = "SUM(" + measure + ")"; p.measure.fractions {
			selected = "ROUND(" + selected + ", 2)"
		}
	case average:
		selected = "ROUND(AVG(" + measure + "), 2)"
	case percentage:
		selected = "ROUND(" + tests[0] + " * 100.0 / COUNT(*), 2)"
	case ratio:
		selected = "ROUND(CAST(" + tests[0] + " AS REAL) / " + tests[1] + ", 2)"
	case difference:
		selected = tests[0] + " - " + tests[1]
	}
	return c.statement(selected, where) + tail
}

// support is a statement for how many rows the answer rests on, and how many pass each test.
// It finds none where the lowest of them is 0, which may stand for "not known".
func (p *plan) support(values [][]any) string {
	c, counted := p.subject.from(), "*"
	where, tests := p.conditions(c, values)
	if p.measure != nil {
		counted = c.columns(p.measure)[0]
	}
	rows := "COUNT(" + counted + ")"
	if p.shape == top && !p.highest {
		rows += " * (MIN(" + counted + ") <> 0)"
	}
	return c.statement(strings.Join(append([]string{rows}, tests...), ", "), where)
}

// exclusions has, for each condition and each end of a range, a statement for a row that it alone leaves out.
func (p *plan) exclusions(values [][]any) (statements []string) {
	c := p.subject.from()
	where, _ := p.conditions(c, values)
	for i, f := range slices.Concat(p.filters, p.tests) {
		others := slices.Clone(where)
		if i < len(where) {
			others = slices.Delete(others, i, i+1)
		}
		fails := []string{"NOT (" + c.condition(f, values[i]) + ")"}
		if f.relation == between {
			fails = []string{c.condition(filter{f.field, below}, values[i][:1]), c.condition(filter{f.field, above}, values[i][1:])}
		}
		for _, test := range fails {
			statements = append(statements, c.statement("1", append(slices.Clip(others), test))+" LIMIT 1")
		}
	}
	return statements
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
