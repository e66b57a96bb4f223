package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/vakra-cluster/vakra/internal/text/bm25"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Tools is a tool list, shared by the episodes that have it. It never changes.
type Tools struct {
	Digest string
	List   []*vakrav1.Tool
	index  func() *bm25.Index
	// JSON is the list in the protocol's JSON, made once. It is most of what a claim over HTTP is sent.
	JSON func() ([]byte, error)
}

// NewTools wraps a list. It is indexed only if an agent ranks it.
func NewTools(digest string, list []*vakrav1.Tool) *Tools {
	return &Tools{Digest: digest, List: list, JSON: sync.OnceValues(func() ([]byte, error) { return encode(list) }), index: sync.OnceValue(func() *bm25.Index {
		texts := make([]string, len(list))
		for i, tool := range list {
			words := []string{tool.GetName(), tool.GetDescription()}
			for _, p := range parameters(tool) {
				words = append(words, p.name, p.description)
			}
			texts[i] = strings.Join(words, " ")
		}
		return bm25.New(texts)
	})}
}

func encode(list []*vakrav1.Tool) ([]byte, error) {
	items := make([]json.RawMessage, len(list))
	for i, tool := range list {
		var err error
		if items[i], err = (protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}).Marshal(tool); err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

// Rank orders the tools by the words they share with a question.
func (t *Tools) Rank(question string) []bm25.Hit {
	return t.index().Rank(question)
}

// parameter is what a tool's schema says of one argument.
type parameter struct {
	name, kind, description string
	required                bool
}

func parameters(tool *vakrav1.Tool) []parameter {
	parsed, _ := pyjson.Parse(tool.GetInputSchema()) // a schema that is not JSON has none
	schema, _ := parsed.(*pyjson.Object)
	properties, _ := schema.Value("properties").(*pyjson.Object)
	required, _ := schema.Value("required").([]any)
	var list []parameter
	for name, v := range properties.All() {
		property, _ := v.(*pyjson.Object)
		p := parameter{name: name, required: slices.ContainsFunc(required, func(r any) bool { s, _ := r.(string); return s == name })}
		p.kind, _ = property.Value("type").(string)
		p.description, _ = property.Value("description").(string)
		list = append(list, p)
	}
	return list
}
