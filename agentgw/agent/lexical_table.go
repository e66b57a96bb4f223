package agent

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/bm25"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// peek is what a table tool says of a table.
type peek struct {
	Handle  string
	Rows    int64
	Columns []peekColumn
}

type peekColumn struct {
	name    string
	numeric bool
	first   []any
}

func readPeek(response string) peek {
	parsed, _ := pyjson.Parse(response) // a complaint is a table with no rows
	fields, _ := parsed.(*pyjson.Object)
	var p peek
	p.Handle, _ = fields.Value("handle").(string)
	p.Rows, _ = fields.Value("num_records").(int64)
	details, _ := fields.Value("key_details").([]any)
	for _, detail := range details {
		column, _ := detail.(*pyjson.Object)
		first, _ := column.Value("first_3_values").([]any)
		p.Columns = append(p.Columns, peekColumn{pyjson.Str(column.Value("name")), column.Value("dtype") != "object", first})
	}
	return p
}

var asksForCount = regexp.MustCompile(`(?i)\bhow many\b|\bnumber of\b|\bcount\b`)

// playTable is [Lexical] on a table. For each value in the question it keeps the
// rows that have it, in the best-named column where any row does. It then gives
// the number of rows, or the best-named of the other columns.
func playTable(ep *Episode) (*vakrav1.Ending, error) {
	question, table := ep.Briefing.GetQuery(), readPeek(ep.Briefing.GetTable())
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.name
	}
	ranked, filtered := bm25.New(names).Rank(question), map[int]bool{}
	for _, value := range mentions(question) {
		tries := 0
		for _, hit := range ranked {
			if tries == lexicalTries || table.Columns[hit.Text].numeric != value.numeric {
				continue
			}
			tries++
			seen, err := ep.Call(equalityFilter(ep.Tools, table.Handle, names[hit.Text], value.text))
			if err != nil || seen.GetStepLimit() {
				return outOfSteps(), err
			}
			if kept := readPeek(seen.GetResponse()); kept.Rows > 0 && len(kept.Columns) == len(names) {
				table, filtered[hit.Text] = kept, true
				break
			}
		}
	}
	if asksForCount.MatchString(question) {
		return answered(fmt.Sprint(table.Rows)), nil
	}
	for _, hit := range ranked {
		if !filtered[hit.Text] {
			return answered(readOut(pyjson.Dumps(table.Columns[hit.Text].first))), nil
		}
	}
	return answered(cannotAnswer), nil
}

// equalityFilter is the call that keeps equal rows, in whichever tools the task has.
func equalityFilter(tools *Tools, handle, column, value string) (name, arguments string) {
	name = "select_data_equal_to"
	if !slices.ContainsFunc(tools.List, func(tool *vakrav1.Tool) bool { return tool.GetName() == name }) {
		name = "filter_data"
	}
	encoded, _ := json.Marshal(map[string]string{"data_label": handle, "key_name": column, "value": value, "condition": "equal_to"}) // strings always encode
	return name, string(encoded)
}
