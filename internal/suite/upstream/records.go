package upstream

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// readRecords calls visit for each record of a task, gold or prediction file:
// a list of objects, each with its own uuid. A complaint about the file
// ends with fix.
//
// The strings of a record share memory with all of its text, which can be
// tens of megabytes, so visit must clone those it keeps. The uuid is a clone.
func readRecords(path, fix string, visit func(uuid string, record *pyjson.Object) error) error {
	seen := map[string]int{}
	return readList(path, fix, func(number int, item any) error {
		record, _ := item.(*pyjson.Object)
		uuid := uuidOf(record)
		if uuid == "" || uuid == omitted {
			return fmt.Errorf(`%s: record %d: want a list of records, each an object with a "uuid"; %s`, path, number, fix)
		}
		if earlier, repeated := seen[uuid]; repeated {
			return fmt.Errorf("%s: records %d and %d have the same uuid %s; remove one of them", path, earlier, number, uuid)
		}
		seen[uuid] = number
		if err := visit(uuid, record); err != nil {
			return fmt.Errorf("%s: record %d (uuid %s): %w; %s", path, number, uuid, err, fix)
		}
		return nil
	})
}

func uuidOf(record *pyjson.Object) string {
	return strings.TrimSpace(idText(firstOf(record, "uuid", "sample_id")))
}

// idText gives the same clone for an id written as "7", 7 or 7.0, and is empty
// for what is no id.
func idText(id any) string {
	switch id.(type) {
	case string, int64, *big.Int:
		return textOf(id)
	case float64:
		return strings.TrimSuffix(textOf(id), ".0")
	}
	return ""
}

// firstOf returns the first value that is not null, for a field that older
// exports name differently.
func firstOf(object *pyjson.Object, keys ...string) any {
	for _, key := range keys {
		if v := object.Value(key); v != nil {
			return v
		}
	}
	return nil
}

// textOf is a value as Python prints it, and empty for null. It is a clone.
func textOf(v any) string {
	if v == nil {
		return ""
	}
	return strings.Clone(pyjson.Str(v))
}
