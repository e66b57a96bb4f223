// Package suite is the data model of a benchmark: domains with their
// databases, tools and tasks.
//
// A [Source] reads one format into this model: package native the folders that
// people write, and package upstream a VAKRA checkout. Nothing after the source
// knows which it was.
//
// The JSON form of [Toolset] and [Task] is stored in archives. Fields may be
// added to it, but none may be renamed or given a new meaning.
package suite

import (
	"fmt"
	"io"
	"slices"
)

// Capabilities that VAKRA defines.
const (
	TableTools = 1
	Endpoints  = 2
	MultiHop   = 3
	MultiTurn  = 4
)

// Source is a suite where the user keeps it. It reads a domain only when asked,
// so that a fault in one domain does not stop a run of the others. Its methods
// are safe for concurrent use.
type Source interface {
	// Name is what outputs call the suite. It holds no path.
	Name() string
	// Domains lists, sorted, every domain that has tools or tasks.
	Domains() []string
	// Tools reads the tools that a domain has in one capability. It needs neither
	// databases nor documents. If they cannot be served, the error wraps
	// [ErrUnavailable].
	Tools(domain string, capability int) (*Toolset, error)
	// Documents reads a collection that a retriever names. If the user does not
	// have it, the error wraps [ErrUnavailable] and says where it should be.
	Documents(collection string) ([]Passage, error)
	// Database locates a database that a tool names. If the user does not have
	// it, the error wraps [ErrUnavailable] and says where it should be.
	Database(name string) (Database, error)
	// Tasks reads a domain's tasks of one capability, in the source's order.
	// Having none is no error.
	Tasks(domain string, capability int) ([]Task, error)
	// JudgePrompts returns the suite's own prompts, or the zero value.
	JudgePrompts() (JudgePrompts, error)
}

// Database is a SQLite database: a file of the user's, bytes built in memory, or
// content that a cluster holds. One of its fields is set.
type Database struct {
	Path   string
	Data   []byte
	Remote *io.SectionReader
}

// JudgePrompts are Python format strings for a model judge.
type JudgePrompts struct {
	Correctness  string // takes {question}, {answer} and {prediction}
	Groundedness string // takes {doc} and {response}
}

// Capabilities lists all four.
var Capabilities = []int{TableTools, Endpoints, MultiHop, MultiTurn}

// CheckCapability refuses a number that is no capability.
func CheckCapability(n int) error {
	if !slices.Contains(Capabilities, n) {
		return fmt.Errorf("there is no capability %d; VAKRA has 1 to 4", n)
	}
	return nil
}

// CheckCapabilities refuses a list with a number that is no capability.
func CheckCapabilities(list []int) error {
	for _, n := range list {
		if err := CheckCapability(n); err != nil {
			return err
		}
	}
	return nil
}

// Chosen returns the capabilities that a user's list asks for, each once and in order. An empty list asks for all.
func Chosen(list []int) []int {
	if len(list) == 0 {
		return Capabilities
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
