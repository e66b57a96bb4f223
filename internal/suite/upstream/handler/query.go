package handler

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// variableMarks is how a tool's SQL asks for a mark per item of a split.
const variableMarks = "?..."

// query is what a handler passes to execute.
type query struct {
	sql  string
	bind []suite.Binding
}

// newQuery reads execute's arguments: the SQL, and perhaps the values. It does
// not compare the number of marks and values: some of VAKRA's handlers get that
// wrong, and they must stay listed and fail when called.
func newQuery(args []value) (*query, error) {
	var values list
	if len(args) == 2 {
		var ok bool
		if values, ok = spread(args[1]); !ok {
			return nil, errors.New("execute's values must be a tuple or a list")
		}
	}
	sql, err := sqlText(args[0], values)
	if err != nil {
		return nil, err
	}
	q := &query{sql: sql}
	for _, v := range values {
		b, err := binding(v)
		if err != nil {
			return nil, err
		}
		q.bind = append(q.bind, b)
	}
	return q, nil
}

func sqlText(v value, values list) (string, error) {
	notConstant := errors.New("the SQL must be constant text, with ? marks for the values")
	parts := stringParts(v)
	if parts == nil {
		return "", notConstant
	}
	var sql strings.Builder
	for _, part := range parts {
		text, ok := known[string](part)
		switch m, isMarks := part.(marks); {
		case isMarks && !countsFirstSplit(m, values):
			return "", errors.New("a run of marks must be as long as the first split among the values")
		case isMarks:
			text = variableMarks
		case !ok:
			return "", notConstant
		case strings.Contains(text, variableMarks):
			return "", errors.New("SQL that holds the text " + variableMarks + " is not supported")
		}
		sql.WriteString(text)
	}
	return sql.String(), nil
}

func countsFirstSplit(m marks, values list) bool {
	i := slices.IndexFunc(values, is[spliced])
	if i < 0 {
		return false
	}
	first := values[i].(spliced)
	return first.text == m.of.text && first.separator == m.of.separator
}

func binding(v value) (suite.Binding, error) {
	switch v := v.(type) {
	case argument:
		return suite.Binding{Value: "{" + v.Name + "}"}, nil
	case spliced:
		return suite.Binding{Value: v.text, Split: v.separator, Type: v.to}, nil
	case converted:
		b, err := binding(v.of)
		b.Type = v.to
		return b, err
	}
	if n, ok := known[int64](v); ok {
		return suite.Binding{Value: strconv.FormatInt(n, 10), Type: suite.Integer}, nil
	}
	parts := stringParts(v)
	if parts == nil {
		return suite.Binding{}, errUnbindable
	}
	text, err := bindingText(parts)
	b := suite.Binding{Value: text}
	// Alone in a template a parameter would keep its type, but f"{n}" is text.
	if i := slices.IndexFunc(parts, is[argument]); i >= 0 && text == "{"+parts[i].(argument).Name+"}" {
		b.Type = suite.String
	}
	return b, err
}

var (
	errUnbindable = errors.New("a bound value must be a parameter, an integer, or text made of parameters and constants")
	escapeBraces  = strings.NewReplacer("{", "{{", "}", "}}")
)

// bindingText writes a string as the template of a [suite.Binding].
func bindingText(parts joined) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		if a, ok := part.(argument); ok {
			text.WriteString("{" + a.Name + "}")
		} else if literal, ok := known[string](part); ok {
			text.WriteString(escapeBraces.Replace(literal))
		} else {
			return "", errUnbindable
		}
	}
	return text.String(), nil
}
