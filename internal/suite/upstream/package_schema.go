package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// schemaRule checks the value at a place, such as [3].output[0].answer.
type schemaRule func(at string, v any) error

// submissionSchema is that of upstream's validator, without its coercions: "1"
// is no integer here. Further keys are allowed, as there.
var submissionSchema = ruleList(ruleObject(map[string]schemaRule{
	"uuid":       ruleType[string]("a string"),
	"domain":     ruleType[string]("a string"),
	"status":     ruleStatus,
	"error":      ruleType[string]("a string"),
	"duration_s": ruleNumber,
	"output": ruleList(ruleObject(map[string]schemaRule{
		"turn_id": ruleType[int64]("an integer"),
		"query":   ruleType[string]("a string"),
		"answer":  ruleType[string]("a string"),
		"sequence": ruleObject(map[string]schemaRule{
			"tool_call": ruleList(ruleObject(map[string]schemaRule{
				"name":      ruleType[string]("a string"),
				"arguments": ruleObject(nil),
			})),
		}),
	})),
}))

// validate fills in what the content says of its tasks.
func (f *SubmittedFile) validate() error {
	if !utf8.Valid(f.Content) || bytes.HasPrefix(f.Content, []byte("\uFEFF")) {
		return errors.New("upstream reads only UTF-8 with no byte order mark")
	}
	parsed, err := pyjson.Parse(string(f.Content))
	if err != nil {
		return err
	}
	if err := submissionSchema("records", parsed); err != nil {
		return err
	}
	for i, item := range parsed.([]any) {
		record := item.(*pyjson.Object)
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

func ruleType[T any](want string) schemaRule {
	return func(at string, v any) error {
		if _, ok := v.(T); !ok {
			return fmt.Errorf("%s must be %s", at, want)
		}
		return nil
	}
}

func ruleNumber(at string, v any) error {
	if _, whole := v.(int64); whole {
		return nil
	}
	return ruleType[float64]("a number")(at, v)
}

func ruleStatus(at string, v any) error {
	if text, _ := v.(string); text != statusSuccess && text != statusError {
		return fmt.Errorf("%s must be %q or %q", at, statusSuccess, statusError)
	}
	return nil
}

func ruleList(item schemaRule) schemaRule {
	return func(at string, v any) error {
		list, ok := v.([]any)
		if !ok {
			return fmt.Errorf("%s must be a list", at)
		}
		for i, value := range list {
			if err := item(fmt.Sprintf("%s[%d]", at, i), value); err != nil {
				return err
			}
		}
		return nil
	}
}

func ruleObject(fields map[string]schemaRule) schemaRule {
	keys := slices.Sorted(maps.Keys(fields))
	return func(at string, v any) error {
		object, ok := v.(*pyjson.Object)
		if !ok {
			return fmt.Errorf("%s must be an object", at)
		}
		for _, key := range keys {
			value, ok := object.Get(key)
			if !ok {
				return fmt.Errorf("%s lacks %q", at, key)
			}
			if err := fields[key](at+"."+key, value); err != nil {
				return err
			}
		}
		return nil
	}
}
