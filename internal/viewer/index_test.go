package viewer

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"testing"
)

func TestALongColumnKeepsEveryRow(t *testing.T) {
	const rows = 2 * packBytes
	var index Index
	for row := range rows {
		e := Episode{Epoch: row % 7}
		if row == rows/2 {
			e.Failure = "wrong_tool"
		}
		index.Add(&e)
	}
	packed, packErr := index.Compress()
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err = errors.Join(packErr, err); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Columns map[string]struct{ Codes []int }
	}
	if err := json.NewDecoder(text).Decode(&got); err != nil {
		t.Fatal(err)
	}
	epochs, failures := got.Columns["epoch"].Codes, got.Columns["failure"].Codes
	if len(epochs) != rows || len(failures) != rows {
		t.Fatalf("the columns have %d and %d rows; want %d", len(epochs), len(failures), rows)
	}
	for row := range rows {
		if epochs[row] != row%7+1 || (failures[row] == 1) != (row == rows/2) {
			t.Fatalf("row %d has the codes %d and %d", row, epochs[row], failures[row])
		}
	}
}
