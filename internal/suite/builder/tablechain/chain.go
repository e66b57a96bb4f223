// Package tablechain translates a SELECT into a universe and a chain of calls to
// VAKRA's table tools.
//
// The tools are not SQL: they infer types, sort NULL last and show three rows. So a
// chain is only a candidate, until it has been run and held against the statement.
package tablechain

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Unsupported names what a statement has that the table tools cannot do.
type Unsupported string

func (u Unsupported) Error() string { return "the table tools cannot express " + string(u) }

const (
	// maxCalls is VAKRA's own longest chain.
	maxCalls = 12
	// maxArguments bounds a list that the agent has to type out for the next call.
	maxArguments = 2000
)

// Chain is a way to a statement's result.
type Chain struct {
	Universe suite.Universe
	Calls    []suite.GoldCall
	// Distinct says that the statement's rows are the chain's, less repeats.
	Distinct bool

	from    string // the universe, in SQL
	answers []answer
}

// answer is a call that shows some columns of the result.
type answer struct {
	call int
	// digits, unless negative, is what the statement rounds to. The agent has to.
	digits int
}

// CountRows is a statement for the size of the universe, which stops at limit.
func (c *Chain) CountRows(limit int) string {
	return fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)", c.from, limit)
}

// Rows reads the result from the responses alone, as an agent has to.
func (c *Chain) Rows(calls []*vakrav1.Call) ([][]any, error) {
	if slices.ContainsFunc(calls, func(call *vakrav1.Call) bool { return len(call.GetArguments()) > maxArguments }) {
		return nil, errors.New("the agent would have to type out a long list")
	}
	var columns [][]any
	for _, a := range c.answers {
		response, _ := pyjson.Parse(calls[a.call].GetResponse()) // "nan" is no value
		switch response := response.(type) {
		case []any:
			columns = append(columns, response)
		case *pyjson.Object:
			if n, _ := response.Value("num_records").(int64); n > suite.PeekRows {
				return nil, fmt.Errorf("the result has %d rows, and the tools show %d", n, suite.PeekRows)
			}
			details, _ := response.Value("key_details").([]any)
			for _, detail := range details {
				values, _ := detail.(*pyjson.Object).Value("first_3_values").([]any)
				columns = append(columns, values)
			}
		default:
			columns = append(columns, []any{rounded(response, a.digits)})
		}
	}
	rows := make([][]any, len(columns[0]))
	for _, column := range columns {
		for i, cell := range column[:min(len(column), len(rows))] {
			rows[i] = append(rows[i], cell)
		}
	}
	return rows, nil
}

func rounded(value any, digits int) any {
	if f, ok := value.(float64); ok && digits >= 0 {
		return math.Round(f*math.Pow10(digits)) / math.Pow10(digits)
	}
	return value
}

// call adds a call, and returns how a later one refers to its result.
func (c *Chain) call(name string, arguments ...any) string {
	label := "step" + strconv.Itoa(len(c.Calls)+1)
	c.Calls = append(c.Calls, suite.GoldCall{Name: name, Arguments: pyjson.Dumps(pyjson.NewObject(arguments...)), Label: label})
	return "$" + label + "$"
}

// either adds a call to a generic tool, or to its expanded form, which needs the last
// argument no more.
func (c *Chain) either(generic, expanded string, arguments ...any) string {
	if c.Universe.Selection {
		return c.call(expanded, arguments[:len(arguments)-2]...)
	}
	return c.call(generic, arguments...)
}

// shows notes that the last call gives a part of the answer.
func (c *Chain) shows(digits int) { c.answers = append(c.answers, answer{len(c.Calls) - 1, digits}) }
