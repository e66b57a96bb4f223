package upstream

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestReleasedGoldBecomesLiveCalls(t *testing.T) {
	type calls = []suite.GoldCall
	step := func(name, arguments, label string) suite.GoldCall {
		return suite.GoldCall{Name: name, Arguments: arguments, Label: label}
	}
	column := step("retrieve_data", `{"data_label": "h", "key_name": "age"}`, "C")
	for name, tc := range map[string]struct{ released, want calls }{
		"a table's argument is renamed in place": {
			calls{step("sort_data", `{"data": "$T$", "key_name": "data"}`, "A"), step("get_ages", `{"data_source": "$A.data_path$"}`, "")},
			calls{step("sort_data", `{"data_label": "$start$", "key_name": "data"}`, "A"), step("get_ages", `{"data_label": "$A$"}`, "")},
		},
		"so are both of concatenate's": {
			calls{step("concatenate_data", `{"data_1": "$T$", "data_source_2": "$T.data_path$"}`, "")},
			calls{step("concatenate_data", `{"data_label_1": "$start$", "data_label_2": "$start$"}`, "")},
		},
		"a price is no label": {
			calls{step("filter_data", `{"value": "$5.00$"}`, "")}, calls{step("filter_data", `{"value": "$5.00$"}`, "")},
		},
		"gold's own start is another table": {
			calls{step("a", "{}", "start"), step("b", `{"x": ["$start$", "$T$"]}`, "")},
			calls{step("a", "{}", "start_of_gold"), step("b", `{"x": ["$start_of_gold$", "$start$"]}`, "")},
		},
		"Calculator gets numbers for text": {
			calls{step("Calculator", `{"input_1": "2.0", "input_2": ["3", "x", 2.0]}`, "")},
			calls{step("Calculator", `{"input_1": 2.0, "input_2": [3, "x", 2.0]}`, "")},
		},
		"aggregating a retrieved column names it": {
			calls{column, step("aggregate_data", `{"data": "$C$"}`, "")},
			calls{column, step("aggregate_data", `{"data_label": "$C$", "key_name": "age"}`, "")},
		},
		"a retrieved column's unique values are retrieved": {
			calls{column, step("select_unique_values", `{"unique_array": "$C$"}`, "")},
			calls{column, step("retrieve_data", `{"data_label": "$C$", "key_name": "age", "distinct": true}`, "")},
		},
		"arguments that are not JSON stay": {calls{step("a", "{data", "")}, calls{step("a", "{data", "")}},
	} {
		t.Run(name, func(t *testing.T) {
			got := liveChain(append(calls{step(openingTool, "{}", "T")}, tc.released...))
			if !reflect.DeepEqual(got, tc.want) {
				t.Errorf("calls = %+v\nwant %+v", got, tc.want)
			}
		})
	}
}

func TestTrainGoldReplaysWhateverItsLetterCase(t *testing.T) {
	dir := taskData(suite.TableTools, oneQuestion, `[{"uuid": "u", "output": [{"answer": 12, "sequence": {"tool_call": [
		{"name": "initialize_active_data", "label": "T", "arguments": {"alias_to_table_dict": {"T1": {"original_table_name": "pens", "modified_table_name": "pens"}}}},
		{"name": "filter_data", "label": "F", "arguments": {"data": "$T$", "key_name": "PENS_kind", "value": "wet", "condition": "equal_to"}},
		{"name": "retrieve_data", "label": "C", "arguments": {"data": "$F$", "key_name": "pens_area_m2"}},
		{"name": "select_unique_values", "label": "U", "arguments": {"unique_array": "$C$"}},
		{"name": "aggregate_data", "label": "S", "arguments": {"data": "$U$", "aggregation_operation": "sum"}},
		{"name": "Calculator", "arguments": {"input_1": "$S$", "input_2": "2", "operation": "multiply"}}]}}]}]`).with(files{mappingFile: ""}).write(t)
	folder := filepath.Join(dir, "data", "databases", "zoo")
	check(t, os.MkdirAll(folder, 0o777))
	conn, err := sqlite3.Open(filepath.Join(folder, "zoo.sqlite"))
	check(t, err)
	check(t, conn.Exec(`CREATE TABLE pens (Kind, "Area (m2)"); INSERT INTO pens VALUES ('wet', 2), ('dry', 9), ('wet', 4), ('wet', 2)`))
	check(t, conn.Close())

	src, err := Open(dir, "", "")
	check(t, err)
	tasks, err := src.Tasks("zoo", suite.TableTools)
	check(t, err)
	if got := replayTables(t, src, "zoo", tasks); !slices.Equal(got, []string{"12.0"}) {
		t.Errorf("gold ends with %v; want 12.0", got)
	}
}

// replayTables returns the last response of each task that has gold, and fails
// the test for any call that a tool refuses.
func replayTables(t *testing.T, src *Source, domain string, tasks []suite.Task) (last []string) {
	t.Helper()
	toolset, err := src.Tools(domain, suite.TableTools)
	check(t, err)
	database, err := src.Database(domain)
	check(t, err)
	file, err := sqlite.OpenLocal(t.Context(), database)
	check(t, err)
	defer file.Close()
	db := sqlite.Open(file)
	defer db.Close()
	kind := bi.NewKind(toolset.Tables, db, bi.NewCache(1<<28))
	defer kind.Close()
	for _, task := range tasks {
		if task.Gold == nil {
			continue
		}
		session, err := tools.Open(t.Context(), []tools.Kind{kind}, tools.Scope{Capability: suite.TableTools, Task: &task})
		check(t, err)
		calls, err := replay.Gold(t.Context(), session, &task)
		session.Close()
		check(t, err)
		for _, c := range calls {
			if c.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
				t.Errorf("%s: %s(%.200s) = %.200s", task.ID, c.GetName(), c.GetArguments(), c.GetResponse())
			}
		}
		last = append(last, calls[len(calls)-1].GetResponse())
	}
	return last
}
