package bi

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// handles holds an episode's tables. The zero value is empty.
type handles struct {
	tables   map[string]*table.Table
	counters map[string]int // by prefix
	bytes    int64
}

// room returns how much more memory the episode's tables may take.
func (in *instance) room() int64 { return in.kind.limits.handleBytes - in.handles.bytes }

func (in *instance) outOfRoom() error {
	return tools.Failf("the result does not fit: an episode's tables may take %d MiB together; work on fewer rows or columns",
		in.kind.limits.handleBytes>>20)
}

// store gives t a handle and returns its peek. As upstream, the handle is made
// even if the peek then fails.
func (in *instance) store(prefix string, t *table.Table) (string, error) {
	h := &in.handles
	if len(h.tables) >= in.kind.limits.handles {
		return "", tools.Failf("an episode may hold %d tables, and has them all; go on with the handles that you have", len(h.tables))
	}
	if t.Bytes() > in.room() {
		return "", in.outOfRoom()
	}
	if h.tables == nil {
		h.tables, h.counters = map[string]*table.Table{}, map[string]int{}
	}
	suffix := "data"
	if names := t.Names(); len(names) > 0 && strings.Contains(names[0], "_") {
		suffix, _, _ = strings.Cut(names[0], "_")
	}
	h.counters[prefix]++
	handle := fmt.Sprintf("%s_%s_%d", prefix, suffix, h.counters[prefix])
	h.tables[handle] = t
	h.bytes += t.Bytes()
	return in.peek(handle, t)
}

// table returns the table whose handle is the named argument.
func (in *instance) table(args *pyjson.Object, argument string) (*table.Table, error) {
	handle, _ := args.Value(argument).(string)
	if t := in.handles.tables[handle]; t != nil {
		return t, nil
	}
	return nil, tools.Failf("there is no table with the handle %q; as %s, pass the handle that get_data or a later call returned", handle, argument)
}

// keyed returns the table of data_label, and key_name if that was passed. Then it
// must be one of the table's columns, even if it is "" or will not be used.
func (in *instance) keyed(args *pyjson.Object) (t *table.Table, key string, err error) {
	if t, err = in.table(args, "data_label"); err != nil {
		return nil, "", err
	}
	key, passed := args.Value("key_name").(string)
	if passed && t.Column(key) == nil {
		return nil, "", noColumn(t, key)
	}
	return t, key, nil
}

func noColumn(t *table.Table, name string) error {
	return tools.Failf("the table has no column %q; letter case matters, and its columns are %s", name, listOf(t.Names()))
}

func listOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
