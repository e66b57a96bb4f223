package input

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Question is a question with the SQL that answers it. Any field but At and Number
// can be empty.
type Question struct {
	At yamlfile.Pos
	// Number is its position in the file, from 1, and ID what the file calls it.
	Number   int
	ID       string
	Database string
	Text     string
	SQL      string
	Hint     string
}

// The names of the fields, folded: BIRD's, Spider's, sql-eval's and the obvious ones.
var (
	idFields       = []string{"questionid", "id"}
	databaseFields = []string{"dbid", "dbname", "database", "databasename", "db"}
	textFields     = []string{"question"}
	sqlFields      = []string{"sql", "query"}
	hintFields     = []string{"evidence", "hint", "instructions"}
)

// Questions reads BIRD's or Spider's JSON, the same as JSON Lines or YAML, or CSV.
func Questions(path string) ([]Question, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the questions: %w", err)
	}
	return parseQuestions(path, data)
}

func parseQuestions(path string, data []byte) ([]Question, error) {
	if strings.HasPrefix(string(data), "PK\x03\x04") {
		return nil, fmt.Errorf("%s is a workbook or an archive; save the questions as CSV or JSON", path)
	}
	text, err := yamlfile.Text(path, data)
	if err != nil {
		return nil, err
	}
	var records []record
	start := strings.TrimSpace(text) + " "
	if slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) || start[0] == '[' || start[0] == '{' {
		records, err = objects(path, data)
	} else {
		records, err = rows(path, text)
	}
	if err != nil {
		return nil, err
	}
	var questions []Question
	for i, r := range records {
		questions = append(questions, Question{
			At: r.at, Number: i + 1, ID: r.get(idFields...), Database: r.get(databaseFields...),
			Text: r.get(textFields...), SQL: r.get(sqlFields...), Hint: r.get(hintFields...),
		})
	}
	switch {
	case len(questions) == 0:
		return nil, fmt.Errorf("%s has no questions; add some, or leave out --questions to have them generated", path)
	case !slices.ContainsFunc(questions, func(q Question) bool { return q.Text != "" && q.SQL != "" }):
		return nil, questions[0].At.Errorf(`no entry has both a question and its SQL; name them "question", and "SQL" or "query"`)
	}
	return questions, nil
}

func rows(path, text string) ([]record, error) {
	s, err := findHeader(text, textFields, sqlFields)
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%s:1: there is no header; begin the file with the line db_id,question,sql", path)
	}
	for _, name := range slices.Concat(idFields, databaseFields, textFields, sqlFields, hintFields) {
		if i := slices.Index(s.header, name); i >= 0 && slices.Contains(s.header[i+1:], name) {
			return nil, fmt.Errorf("%s:%d: two columns are named %s; rename or remove one", path, s.line, name)
		}
	}
	return s.records(path, false)
}

func objects(path string, data []byte) ([]record, error) {
	doc, err := yamlfile.ParseList(path, data)
	if err != nil || doc.IsNull() {
		return nil, err
	}
	items := doc.Items
	if doc.Kind != yamlfile.List {
		items = []*yamlfile.Node{doc}
	}
	var records []record
	for _, item := range items {
		if item.Kind != yamlfile.Mapping {
			return nil, item.Errorf(`the entry is %s; want an object with "db_id", "question" and "SQL"`, item.Describe())
		}
		r := record{item.Pos, map[string]string{}}
		for _, f := range item.Fields {
			if f.Value.Kind == yamlfile.Scalar && !f.Value.IsNull() { // Spider's "sql" is a tree, and its "query" the text
				r.fields[fold(f.Key)] = f.Value.Text
			}
		}
		records = append(records, r)
	}
	return records, nil
}
