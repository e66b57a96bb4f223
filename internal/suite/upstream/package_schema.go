package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// submittedRecord is the schema of upstream's validator, as an example: each key
// is needed, with a value of the same type. Further keys are allowed, as there, but
// not its coercions: "1" is no integer here.
var submittedRecord = pyjson.ParseObject(`{
	"domain": "", "duration_s": 0.0, "error": "",
	"output": [{"answer": "", "query": "", "sequence": {"tool_call": [{"arguments": {}, "name": ""}]}, "turn_id": 0}],
	"status": "", "uuid": ""
}`)

// validate fills in what the content says of its tasks.
func (f *SubmittedFile) validate() error {
	if !utf8.Valid(f.Content) || bytes.HasPrefix(f.Content, []byte("\uFEFF")) {
		return errors.New("upstream reads only UTF-8 with no byte order mark")
	}
	parsed, err := pyjson.Parse(string(f.Content))
	if err != nil {
		return err
	}
	if err := conform("records", parsed, []any{submittedRecord}); err != nil {
		return err
	}
	for i, item := range parsed.([]any) {
		record := item.(*pyjson.Object)
		if status := record.Value("status"); status != statusSuccess && status != statusError {
			return fmt.Errorf("records[%d].status must be %q or %q", i, statusSuccess, statusError)
		}
		if domain := record.Value("domain"); domain != f.Domain {
			return fmt.Errorf("records[%d].domain is %q, not the file's", i, domain)
		}
		f.Tasks = append(f.Tasks, record.Value("uuid").(string))
		if record.Value("status") == statusError {
			f.Unanswered++
		}
	}
	if len(f.Tasks) == 0 {
		return errors.New("it has no records")
	}
	return nil
}

// conform holds the value at a place, such as [3].output[0].answer, against an example.
func conform(at string, v, example any) error {
	if got, want := typeName(v), typeName(example); got != want && (got != "an integer" || want != "a number") {
		return fmt.Errorf("%s must be %s", at, want)
	}
	switch example := example.(type) {
	case []any:
		for i, item := range v.([]any) {
			if err := conform(fmt.Sprintf("%s[%d]", at, i), item, example[0]); err != nil {
				return err
			}
		}
	case *pyjson.Object:
		for key, field := range example.All() {
			value, ok := v.(*pyjson.Object).Get(key)
			if !ok {
				return fmt.Errorf("%s lacks %q", at, key)
			}
			if err := conform(at+"."+key, value, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func typeName(v any) string {
	switch v.(type) {
	case string:
		return "a string"
	case int64:
		return "an integer"
	case float64:
		return "a number"
	case []any:
		return "a list"
	case *pyjson.Object:
		return "an object"
	}
	return ""
}
