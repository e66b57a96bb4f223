package builtin_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestTableAnswerIsWhatTheLastCallShows(t *testing.T) {
	for _, e := range playAll(t, suite.TableTools) {
		answer := values(t, e.Gold.Answer)
		if last := shown(t, e.calls); !slices.EqualFunc(answer, last, alike) {
			t.Errorf("%s: the answer is %s; the last call shows %v", e.ID, e.Gold.Answer, last)
		}
		if len(answer) == 0 || len(answer) > maxAnswerValues || slices.Contains(answer, nil) || len(e.calls) > 5 {
			t.Errorf("%s: %d calls give %s; want at most 5 calls, 1 to %d values and no NULL", e.ID, len(e.calls), e.Gold.Answer, maxAnswerValues)
		}
	}
}

func TestAThirdOfTableTasksAreSelection(t *testing.T) {
	episodes, selection := playAll(t, suite.TableTools), 0
	for _, e := range episodes {
		if e.Universe.Selection {
			selection++
		}
	}
	if selection*3 != len(episodes) {
		t.Errorf("%d of %d tasks have the selection tools", selection, len(episodes))
	}
}

// Sorts are stable, so reversing the rows first makes a tie fall the other way.
func TestNoAnswerRestsOnATie(t *testing.T) {
	for _, e := range playAll(t, suite.TableTools) {
		i := slices.IndexFunc(e.Gold.Calls, func(c suite.GoldCall) bool { return strings.HasPrefix(c.Name, "sort_data") })
		if i < 0 {
			continue
		}
		sort, task := e.Gold.Calls[i], e.Task
		ranks := make([]any, object(t, e.calls[i].GetResponse()).Value("num_records").(int64))
		for row := range ranks {
			if ranks[row] = int64(row); sort.Name == "sort_data_ascending" {
				ranks[row] = int64(-row)
			}
		}
		arguments := object(t, sort.Arguments)
		reverse := suite.GoldCall{Name: sort.Name, Label: "reversed", Arguments: pyjson.Dumps(pyjson.NewObject("data_label", arguments.Value("data_label"), "ranking_array", ranks))}
		arguments.Set("data_label", "$reversed$")
		sort.Arguments = pyjson.Dumps(arguments)
		task.Gold = &suite.Gold{Calls: slices.Replace(slices.Clone(e.Gold.Calls), i, i+1, reverse, sort)}
		if got, want := shown(t, play(t, e.box, task)), shown(t, e.calls); !slices.Equal(got, want) {
			t.Errorf("%s: the answer is %v or %v, by the order of rows", e.ID, want, got)
		}
	}
}

// shown lists the values of the last response, a table's row by row. It fails
// if the table has more rows than the response shows.
func shown(t *testing.T, calls []*vakrav1.Call) []any {
	t.Helper()
	response := calls[len(calls)-1].GetResponse()
	table, ok := must(pyjson.Parse(response))(t).(*pyjson.Object)
	if !ok {
		return values(t, response)
	}
	var cells []any
	for row := range int(table.Value("num_records").(int64)) {
		for _, column := range table.Value("key_details").([]any) {
			first := column.(*pyjson.Object).Value("first_3_values").([]any)
			if row >= len(first) {
				t.Fatalf("not all rows can be seen in %s", response)
			}
			cells = append(cells, first[row])
		}
	}
	return cells
}

// alike lets an answer round a computed number to two decimals.
func alike(answer, cell any) bool {
	computed, ok := cell.(float64)
	if !ok {
		return answer == cell
	}
	if whole, ok := answer.(int64); ok {
		answer = float64(whole)
	}
	return answer == math.Round(computed*100)/100
}

func object(t *testing.T, text string) *pyjson.Object {
	t.Helper()
	return must(pyjson.Parse(text))(t).(*pyjson.Object)
}
