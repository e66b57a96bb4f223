package bi

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// instance is the table tools within one episode.
type instance struct {
	kind     *Kind
	fixed    bool            // the universe is a task's
	universe *suite.Universe // nil if there is none
	toolset  *toolset
	data     *table.Table // nil until the universe is loaded
	release  func()       // gives data back to the cache
	handles  handles
}

// Catalog implements [tools.Instance].
func (in *instance) Catalog() *tools.Catalog { return in.toolset.catalog }

// Call implements [tools.Instance].
func (in *instance) Call(ctx context.Context, name string, args *pyjson.Object) (string, error) {
	t, ok := in.toolset.byName[name]
	if !ok {
		return "", fmt.Errorf("%s is not in the catalog", name)
	}
	args = finite(args).(*pyjson.Object)
	for name, value := range t.fixed.All() {
		args.Set(name, value)
	}
	response, err := t.run(in, ctx, args)
	if errors.Is(err, table.ErrTooLarge) {
		err = in.outOfRoom()
	}
	return response, err
}

// finite copies v with null for NaN and the infinities, which is how they reach
// upstream's server and how the schema check has read them.
func finite(v any) any {
	switch v := v.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = finite(item)
		}
		return list
	case *pyjson.Object:
		object := &pyjson.Object{}
		for key, item := range v.All() {
			object.Set(key, finite(item))
		}
		return object
	}
	return v
}

// ContentDigest implements [tools.Referrer].
func (in *instance) ContentDigest(response string) string {
	handle := handleOf(response)
	if t := in.handles.tables[handle]; t != nil {
		// After reset_handles, an earlier response's handle may be another table's.
		if peek, _ := in.peek(handle, t); peek == response {
			return t.Digest()
		}
	}
	return ""
}

// Close drops the episode's tables, and lets the cache evict its universe.
func (in *instance) Close() {
	if in.release != nil {
		in.release()
	}
	in.data, in.release, in.handles = nil, nil, handles{}
}

func (in *instance) getData(ctx context.Context, args *pyjson.Object) (string, error) {
	u, err := in.choose(args.Value("tool_universe_id"))
	if err != nil {
		return "", err
	}
	if u != in.universe {
		in.Close()
	}
	if in.data == nil {
		toolset, err := in.kind.toolset(ctx, u)
		if err != nil {
			return "", err
		}
		if in.data, in.release, err = in.kind.acquire(ctx, u); err != nil {
			return "", err
		}
		in.universe, in.toolset = u, toolset
	}
	if in.kind.def.ResetHandles && args.Value("reset_handles") == true {
		in.handles = handles{}
	}
	return in.store("retrieved", in.data)
}

// choose returns the universe that get_data's argument asks for.
func (in *instance) choose(argument any) (*suite.Universe, error) {
	id, given := argument.(string)
	switch {
	case in.universe == nil:
		return nil, tools.Failure("the suite defines no table to start from")
	case !given || id == in.universe.ID:
		return in.universe, nil
	case in.fixed:
		return nil, tools.Failure("a task cannot switch to another universe; leave out tool_universe_id")
	}
	all := in.kind.def.Universes
	if i := slices.IndexFunc(all, func(u suite.Universe) bool { return u.ID == id }); i >= 0 {
		return &all[i], nil
	}
	var ids []any
	for _, u := range all[:min(10, len(all))] {
		ids = append(ids, u.ID)
	}
	return nil, tools.Failf("there is no universe %q; this domain has %d, beginning with %s", id, len(all), pyjson.Dumps(ids))
}
