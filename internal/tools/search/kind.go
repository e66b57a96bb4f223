// Package search is the retriever kind of tool: it finds the passages of a
// collection that are nearest to a question, by BM25 or by a model's vectors.
//
// Schemas and responses are those of VAKRA's retrievers. An index is built when
// it is first searched, and all the domains of a process share it.
package search

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	inputSchema = `{"type":"object","properties":{"question":{"type":"string","title":"Question"},` +
		`"n_results":{"type":"integer","title":"N Results","default":10}},"required":["question"]}`
	defaultResults = 10
	// maxResults is already more text than most context windows hold.
	maxResults       = 1000
	maxResponseBytes = 32 << 20
)

// Kind is a domain's retrievers.
type Kind struct {
	catalog *tools.Catalog
	byName  map[string]*collection // nil for a retriever without passages
	shared  *Shared
}

// NewKind serves defs on collections, which stay the caller's to close. A
// retriever whose collection is not among them finds nothing. If shared is nil,
// the kind keeps its own indexes and has no embedder.
func NewKind(defs []suite.Retriever, collections map[string]sqlite.File, shared *Shared) *Kind {
	k := &Kind{byName: make(map[string]*collection, len(defs)), shared: cmp.Or(shared, NewShared(nil, DefaultBudget))}
	specs := make([]*vakrav1.Tool, len(defs))
	for i, def := range defs {
		specs[i] = &vakrav1.Tool{Name: def.Name, Description: def.Description, InputSchema: inputSchema, Retriever: true}
		k.byName[def.Name] = nil
		if file := collections[def.Collection]; file != nil {
			k.byName[def.Name] = &collection{name: def.Collection, file: file}
		}
	}
	k.catalog = tools.NewCatalog(specs)
	return k
}

// Open implements [tools.Kind].
func (k *Kind) Open(_ context.Context, scope tools.Scope) (tools.Instance, error) {
	if scope.Capability != suite.MultiTurn || len(k.byName) == 0 {
		return nil, nil
	}
	return instance{k, scope.Embedder}, nil
}

// Close implements [tools.Kind].
func (*Kind) Close() error { return nil }

type instance struct {
	*Kind
	embedder string
}

func (in instance) Catalog() *tools.Catalog { return in.catalog }

func (in instance) Call(ctx context.Context, name string, args *pyjson.Object) (string, error) {
	n, err := resultCount(args)
	if err != nil {
		return "", err
	}
	c := in.byName[name]
	if c == nil {
		return respond(nil)
	}
	question, _ := args.Value("question").(string)
	matches, err := in.shared.search(ctx, c, in.embedder, question, n)
	if err != nil {
		return "", fmt.Errorf("search the collection %s: %w", c.name, err)
	}
	return respond(matches)
}

// resultCount refuses what Chroma refuses.
func resultCount(args *pyjson.Object) (int, error) {
	value, given := args.Get("n_results")
	if !given {
		return defaultResults, nil
	}
	n, fits := value.(int64)
	if !fits || n < 1 {
		return 0, tools.Failf("n_results is out of range; ask for 1 to %d", maxResults)
	}
	return int(min(n, maxResults)), nil
}

func respond(matches []match) (string, error) {
	results, size := make([]any, len(matches)), 0
	for i, m := range matches {
		if size += len(m.ID) + len(m.Text) + len(m.Metadata); size > maxResponseBytes {
			return "", tools.Failf("the result is larger than %d MiB; ask for less", maxResponseBytes>>20)
		}
		metadata, err := pyjson.Parse(cmp.Or(m.Metadata, "{}"))
		if err != nil {
			return "", fmt.Errorf("the metadata of passage %q is damaged: %w", m.ID, err)
		}
		results[i] = pyjson.NewObject("id", m.ID, "text", m.Text, "distance", m.distance, "metadata", metadata)
	}
	return pyjson.DumpsIndented(pyjson.NewObject("results", results)), nil
}
