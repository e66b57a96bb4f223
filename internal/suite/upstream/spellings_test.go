package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// spelling is gold on one table, with a call a line as "LABEL tool arguments",
// and a part of its last response.
type spelling struct{ calls, want string }

func (s spelling) gold(table string) string {
	calls := []string{fmt.Sprintf(`{"name": %q, "label": "T", "arguments": {"condition_sequence": [], "alias_to_table_dict": {"": {"original_table_name": %q}}}}`, openingTool, table)}
	for line := range strings.Lines(strings.TrimSpace(s.calls)) {
		parts := strings.SplitN(strings.TrimSpace(line), " ", 3)
		calls = append(calls, fmt.Sprintf(`{"label": %q, "name": %q, "arguments": %s}`, parts[0], parts[1], parts[2]))
	}
	return `[{"uuid": "u", "output": [{"answer": 0, "sequence": {"tool_call": [` + strings.Join(calls, ", ") + `]}}]}]`
}

func checkSpellings(t *testing.T, database, table string, spellings map[string]spelling) {
	for name, tc := range spellings {
		t.Run(name, func(t *testing.T) {
			dir := taskData(suite.TableTools, oneQuestion, tc.gold(table)).with(files{mappingFile: "", "data/databases/zoo/.keep": ""}).write(t)
			check(t, os.Symlink(database, filepath.Join(dir, zooDatabase)))
			src, err := Open(dir, "", "")
			check(t, err)
			tasks, err := src.Tasks("zoo", suite.TableTools)
			check(t, err)
			got := replayTables(t, src, "zoo", tasks)[0]
			if isPeek := strings.HasPrefix(got, "{"); got != tc.want && (!isPeek || !strings.Contains(got, tc.want)) {
				t.Errorf("gold ends with %s; want %s", got, tc.want)
			}
		})
	}
}

func TestGoldReplaysHoweverItsBuilderSpellsIt(t *testing.T) {
	database := filepath.Join(t.TempDir(), "zoo.sqlite")
	conn, err := sqlite3.Open(database)
	check(t, err)
	check(t, conn.Exec(`CREATE TABLE pens (Name, Long, Wide, Fee, Wet);
		INSERT INTO pens VALUES ('a', 4, 2, '5', 1), ('b', NULL, 3, '7', 0), ('c', 9, 1, '9', 1), ('d', 6, 0, '5', 1)`))
	check(t, conn.Close())
	const sides = `
		L retrieve_data {"data": "$T$", "key_name": "Long", "distinct": false, "limit": -1}
		W retrieve_data {"data": "$T$", "key_name": "Wide", "distinct": false, "limit": -1}`
	const ratio = sides + `
		R Calculator {"input_1": "$L.Long$", "input_2": "$W.Wide$", "operation": "divide"}`
	const getters = `
		L get_Longs {"data": "$T$"}
		W get_Wides {"data": "$T$"}
		R Calculator {"input_1": "$L$", "input_2": "$W$", "operation": "divide"}`
	checkSpellings(t, database, "pens", map[string]spelling{
		"a count of no column": {`N aggregate_data {"data": "$T$", "key_name": "", "aggregation_operation": "count", "distinct": false, "limit": -1}`, "4"},
		"the same in SEL":      {`N compute_data_count {"data": "$T$", "key_name": "", "distinct": false}`, "4"},
		"the same with null":   {`N compute_data_count {"data": "$T$", "key_name": null}`, "4"},
		"a count of no rows": {`
			F select_data_equal_to {"data": "$T$", "key_name": "Name", "value": "z"}
			N compute_data_count {"data": "$F$", "key_name": ""}`, "0"},
		"a count within arithmetic": {`
			S retrieve_data {"data": "$T$", "key_name": "", "distinct": false, "limit": -1}
			N aggregate_data {"data": "$S$", "key_name": "", "aggregation_operation": "count"}
			C Calculator {"input_1": "$N$", "input_2": 100, "operation": "multiply"}`, "400"},
		"columns in arithmetic": {ratio, "[2.0, NaN, 9.0, NaN]"},
		"columns named by their label alone": {sides + `
			C Calculator {"input_1": "$W$", "input_2": "L", "operation": "add"}`, "[6.0, NaN, 10.0, 6.0]"},
		"a column of text in another letter case": {`
			F retrieve_data {"data": "$T$", "key_name": "fee"}
			C Calculator {"input_1": "$F.fee$", "input_2": 2, "operation": "multiply"}`, "[10, 14, 18, 10]"},
		"a ranking with gaps, descending": {ratio + `
			S sort_data {"data": "$T$", "key_name": "", "ascending": false, "ranking_array": "$R$"}`, `["c", "a", "b"]`},
		"a ranking with gaps, ascending": {ratio + `
			S sort_data {"data": "$T$", "key_name": "", "ascending": true, "ranking_array": "$R$"}`, `["a", "c", "b"]`},
		"a ranking in SEL": {getters + `
			S sort_data_ascending {"data": "$T$", "key_name": "", "ranking_array": "$R$"}
			N get_names {"data": "$S$"}
			K truncate {"truncate_array": "$N$", "n": 2}`, `["a", "c"]`},
		"a column as the ranking": {sides + `
			S sort_data {"data": "$T$", "key_name": "", "ranking_array": "$L.Long$"}`, `["c", "d", "a"]`},
		"a sum of arithmetic, used again": {ratio + `
			S aggregate_data {"data": "$R$", "key_name": "", "aggregation_operation": "sum", "distinct": false, "limit": -1}
			C Calculator {"input_1": "$S$", "input_2": 2, "operation": "divide"}`, "5.5"},
		"a maximum of arithmetic in SEL": {getters + `
			M compute_data_max {"data": "$R$", "key_name": "", "distinct": false}`, "9.0"},
		"a label that is used twice": {ratio + `
			R Calculator {"input_1": "$R$", "input_2": 1, "operation": "add"}
			C Calculator {"input_1": "$R$", "input_2": 2, "operation": "multiply"}`, "[6.0, NaN, 20.0, NaN]"},
		"a truth value":   {`F filter_data {"data": "T", "key_name": "Wet", "value": true, "condition": "equal_to"}`, `"num_records": 3`},
		"several columns": {`C retrieve_data {"data": "$T$", "key_name": ["name", "WIDE"]}`, `[2, 3, 1]`},
	})
}

// The values are those of upstream's Python functions.
func TestArithmeticOnARealTable(t *testing.T) {
	const comics = `F filter_data {"data": "$T$", "key_name": "publisher_id", "value": "17", "condition": "equal_to"}`
	const difference = comics + `
		H retrieve_data {"data": "$F$", "key_name": "height_cm", "distinct": false, "limit": -1}
		W retrieve_data {"data": "$F$", "key_name": "weight_kg", "distinct": false, "limit": -1}
		D Calculator {"input_1": "$H.height_cm$", "input_2": "$W.weight_kg$", "operation": "subtract"}`
	checkSpellings(t, testkit.Shared(t, "vakra-mini", "data", "databases", "superhero", "superhero.sqlite"), "superhero", map[string]spelling{
		"a count": {comics + `
			N aggregate_data {"data": "$F$", "key_name": "", "aggregation_operation": "count", "distinct": false, "limit": -1}`, "4"},
		"a difference": {difference, "[113.0, 124.0, 106.0, 95.0]"},
		"a ranking": {difference + `
			S sort_data {"data": "$F$", "key_name": "", "ascending": false, "ranking_array": "$D$"}
			N retrieve_data {"data": "$S$", "key_name": "superhero_name", "distinct": false, "limit": 1}`, `["Naruto Uzumaki"]`},
	})
}
