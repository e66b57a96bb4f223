package bi

import (
	"context"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/pyre"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

const errSlowPattern = tools.Failure("the pattern takes too long to match; use a simpler one, or fewer rows")

// textMatch returns the test for contains or like on an inferred column.
func textMatch(ctx context.Context, column *table.Column, condition string, argument any) (predicate, error) {
	value, err := convert(column, argument)
	pattern, isText := value.(string)
	switch {
	case err != nil || column.DType() != table.Object:
		return nil, tools.Failf("%s works on text, and the column holds numbers; use a condition such as equal_to", condition)
	case !isText:
		return nil, tools.Failf("%s needs a pattern, and %s is not text; give the value as a string", condition, pyjson.Dumps(argument))
	}
	var keep predicate
	if condition == "like" {
		keep, err = like(pattern)
	} else {
		keep, err = contains(column, pattern)
	}
	// One cell can take long, so the context is looked at for each.
	return func(cell table.Cell) (bool, error) {
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		return keep(cell)
	}, err
}

func contains(column *table.Column, pattern string) (predicate, error) {
	if onlyBlobs(column) {
		return nil, tools.Failure("contains works on text, and the column holds binary data; use another column")
	}
	re, err := pyre.Compile(pattern)
	if err != nil {
		return nil, tools.Failf(`contains takes a regular expression, and this is not one: %v; put \ before any of ()[]{}*+?.|^$\ that is meant as itself`, err)
	}
	return func(cell table.Cell) (bool, error) {
		if cell.Kind != table.Text {
			return false, nil
		}
		found, err := re.Search(cell.Text)
		if err != nil {
			return false, errSlowPattern
		}
		return found, nil
	}, nil
}

func onlyBlobs(column *table.Column) bool {
	found := false
	for row := range column.Len() {
		if cell := column.At(row); cell.Kind == table.Blob {
			found = true
		} else if !cell.IsMissing() {
			return false
		}
	}
	return found
}

var likeWildcards = strings.NewReplacer("%", ".*", "_", ".")

func like(pattern string) (predicate, error) {
	var expression strings.Builder
	for rest := likeWildcards.Replace(pattern); rest != ""; {
		token := rest[:1]
		switch {
		case strings.HasPrefix(rest, `\.*`): // upstream's escaping makes this any number of dots
			token = `\.*`
			expression.WriteString(token)
		case strings.HasPrefix(rest, ".*"):
			token = ".*"
			expression.WriteString(token)
		case token == ".":
			expression.WriteString(token)
		default:
			expression.WriteString(regexp.QuoteMeta(token))
		}
		rest = rest[len(token):]
	}
	re, err := regexp.Compile(`\A` + expression.String() + `\n?\z`)
	if err != nil {
		return nil, tools.Failure("the pattern is too long; use a shorter one")
	}
	return func(cell table.Cell) (bool, error) {
		if cell.Kind != table.Text && !cell.IsNaN() {
			return false, tools.Failf("like needs text in every cell, and the column also holds %s; use contains, or filter those rows out first", plural(cell.Kind))
		}
		return cell.Kind == table.Text && re.MatchString(cell.Text), nil
	}, nil
}
