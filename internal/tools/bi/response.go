package bi

import (
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// peek is the response for a table: its size, and three cells of each column.
func (in *instance) peek(handle string, t *table.Table) (string, error) {
	details := []any{}
	for _, name := range t.Names() {
		c := t.Column(name)
		first := make([]any, min(3, c.Len()))
		for row := range first {
			var err error
			if first[row], err = printable(name, c.At(row)); err != nil {
				return "", err
			}
		}
		dtype := string(c.DType())
		switch {
		case dtype != "":
		case c.Len() == 0:
			dtype = "unknown"
		default:
			dtype = c.At(0).Kind.String()
		}
		details = append(details, pyjson.NewObject("name", name, "dtype", dtype, "first_3_values", first))
	}
	response := pyjson.Dumps(pyjson.NewObject("handle", handle, "num_records", int64(t.Len()), "key_details", details))
	if len(response) > in.kind.limits.responseBytes {
		return "", tooLong(in.kind.limits.responseBytes)
	}
	return response, nil
}

// handleOf returns the handle in a peek, and "" for any other response.
func handleOf(response string) string {
	if !strings.HasPrefix(response, `{"handle": `) {
		return ""
	}
	handle, _ := pyjson.ParseObject(response).Value("handle").(string)
	return handle
}

// printable returns a cell of the named column as a JSON value.
func printable(column string, cell table.Cell) (any, error) {
	switch cell.Kind {
	case table.Int:
		return cell.Int(), nil
	case table.Float:
		return cell.Float(), nil
	case table.Text:
		return cell.Text, nil
	case table.Blob:
		return nil, tools.Failf("column %q holds binary data, which cannot be shown; use the other columns", column)
	}
	return nil, nil
}

// listWriter prints a JSON list item by item, so that one beyond the limit is
// refused before it is built.
type listWriter struct {
	text  strings.Builder
	limit int
}

func (in *instance) newList() *listWriter { return &listWriter{limit: in.kind.limits.responseBytes} }

func (w *listWriter) add(item any) error {
	if w.text.Len() > 0 {
		w.text.WriteString(", ")
	}
	if w.text.WriteString(pyjson.Dumps(item)); w.text.Len()+len("[]") > w.limit {
		return tooLong(w.limit)
	}
	return nil
}

func (w *listWriter) String() string { return "[" + w.text.String() + "]" }

func (in *instance) list(items []any) (string, error) {
	w := in.newList()
	for _, item := range items {
		if err := w.add(item); err != nil {
			return "", err
		}
	}
	return w.String(), nil
}

func tooLong(limit int) error {
	return tools.Failf("the response is larger than %d MiB; filter the data first", limit>>20)
}
