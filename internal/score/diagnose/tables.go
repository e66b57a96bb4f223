package diagnose

import (
	"regexp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// tables says where each handle of capability 1 comes from. Gold and the agent
// number their tables apart, so equal handles need not be equal tables.
type tables struct {
	opening invocation
	gold    map[string]*step
	agent   map[string]*attempt
}

// handlePrefix reads only the start of a response, since gold's may be cut.
var handlePrefix = regexp.MustCompile(`^\{"handle": ("(?:[^"\\]|\\.)*")`)

func handleOf(call *vakrav1.Call) string {
	match := handlePrefix.FindStringSubmatch(call.GetResponse())
	if match == nil {
		return ""
	}
	parsed, _ := pyjson.Parse(match[1]) // what is no string names no table
	handle, _ := parsed.(string)
	return handle
}

// followTables credits another way to one of gold's tables, such as two filters
// in the other order: neither side's tables on the way count against the agent.
func (t *trace) followTables() {
	t.tables = tables{opening: read(t.result.GetOpening()), gold: map[string]*step{}, agent: map[string]*attempt{}}
	for _, s := range t.steps {
		if s.handle != "" {
			t.tables.gold[s.handle] = s
		}
	}
	for _, call := range t.calls {
		if call.handle != "" {
			t.tables.agent[call.handle] = call
		}
	}
	for _, s := range slices.Backward(t.steps) {
		if !s.missed() && !s.failed() {
			for _, source := range inputs(s.invocation, t.tables.gold) {
				source.bypassed = source.by == none
			}
		}
	}
	for _, call := range slices.Backward(t.calls) {
		if call.useful {
			for _, source := range inputs(call.invocation, t.tables.agent) {
				source.useful = true
			}
		}
	}
}

// inputs returns the makers of the tables that a call takes.
func inputs[T any](v invocation, makers map[string]*T) (found []*T) {
	for _, value := range v.args.All() {
		if handle, ok := value.(string); ok && makers[handle] != nil {
			found = append(found, makers[handle])
		}
	}
	return found
}

// isGoldHandle reports whether one of gold's arguments names a table.
func (ts tables) isGoldHandle(value any) bool {
	handle, _ := value.(string)
	return handle != "" && (handle == ts.opening.handle || ts.gold[handle] != nil)
}

func (ts tables) isAgentHandle(handle string) bool {
	return handle != "" && (handle == ts.opening.handle || ts.agent[handle] != nil)
}

// ownHandle returns the agent's handle for one of gold's tables, or "" if it never had that table.
func (t *trace) ownHandle(gold string) string {
	switch source := t.tables.gold[gold]; {
	case source == nil:
		return t.tables.opening.handle
	case source.by == none:
		return ""
	default:
		return t.calls[source.by].handle
	}
}

// sameTable reports whether the agent's handle has the content of gold's.
func (t *trace) sameTable(gold string, given any) bool {
	handle, _ := given.(string)
	own := t.ownHandle(gold)
	if own == "" || handle == own {
		return own != ""
	}
	maker, ownMaker := t.tables.agent[handle], t.tables.agent[own]
	if ownMaker == nil {
		return maker != nil && t.reopens(maker)
	}
	return maker != nil && maker.sameResult(ownMaker)
}

// reopens reports whether a call only loaded the task's table again.
func (t *trace) reopens(call *attempt) bool {
	return call.handle != "" && call.GetName() == t.tables.opening.GetName()
}
