package tools_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// echo is a kind whose tools answer with their arguments, or with err.
type echo struct {
	catalog *tools.Catalog
	err     error
}

func (e echo) Open(context.Context, tools.Scope) (tools.Instance, error) { return e, nil }
func (e echo) Close() error                                              { return nil }
func (e echo) Catalog() *tools.Catalog                                   { return e.catalog }
func (e echo) Call(_ context.Context, _ string, args *pyjson.Object) (string, error) {
	return pyjson.Dumps(args), e.err
}

func open(t *testing.T, schema string, callErr error) *tools.Session {
	t.Helper()
	kind := echo{tools.NewCatalog([]*vakrav1.Tool{{Name: "echo", InputSchema: schema}}), callErr}
	session, err := tools.Open(t.Context(), []tools.Kind{kind}, tools.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestCallOutcomes(t *testing.T) {
	const (
		schema  = `{"properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}, "required": ["a"]}`
		invalid = vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS
	)
	for name, tc := range map[string]struct {
		tool, args string
		err        error
		outcome    vakrav1.CallOutcome
		want       string
	}{
		"extra argument is allowed":    {"echo", `{"a": 1, "z": "2"}`, nil, vakrav1.CallOutcome_CALL_OUTCOME_OK, `{"a": 1, "z": "2"}`},
		"unknown tool gets no hint":    {"ecko", `{}`, nil, vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL, `Error: there is no tool named "ecko"`},
		"blank is no arguments":        {"echo", " ", nil, invalid, "Error: invalid arguments: missing property 'a'"},
		"a list is not arguments":      {"echo", "[1]", nil, invalid, "Error: the arguments must be a JSON object of names and values"},
		"broken JSON is the agent's":   {"echo", `{"a"`, nil, invalid, "Error: the arguments are not valid JSON (line 1, column 5: the text ends; want a colon); send one JSON object"},
		"problems have a stable order": {"echo", `{"b": "x", "a": []}`, nil, invalid, "Error: invalid arguments: a: got array, want integer; b: got string, want integer"},
		"failure names the coerced call, in valid text": {
			"echo", `{"b": "2", "a": 1}`, fmt.Errorf("wrapped: %w", tools.Failure("no\xff")),
			vakrav1.CallOutcome_CALL_OUTCOME_FAILED, "Error: echo failed on {\"a\":1,\"b\":2}: no\uFFFD",
		},
	} {
		t.Run(name, func(t *testing.T) {
			call, err := open(t, schema, tc.err).Call(t.Context(), tc.tool, tc.args)
			if err != nil || call.GetOutcome() != tc.outcome || call.GetResponse() != tc.want || call.GetArguments() != tc.args {
				t.Errorf("Call = %v, %v; want %s with %s", call, err, tc.outcome, tc.want)
			}
		})
	}
}

func TestFaultNeverBecomesAResponse(t *testing.T) {
	fault := errors.New("disk gone")
	if call, err := open(t, "{}", fault).Call(t.Context(), "echo", ""); call != nil || !errors.Is(err, fault) {
		t.Errorf("Call = %v, %v; want only the fault", call, err)
	}
}

func TestBadSchemaIsAFault(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, schema := range map[string]string{
		"not JSON":         "{",
		"not a schema":     `{"type": "whole"}`,
		"refers to a file": fmt.Sprintf(`{"$ref": %q}`, "file://"+filepath.ToSlash(file)),
	} {
		t.Run(name, func(t *testing.T) {
			if call, err := open(t, schema, nil).Call(t.Context(), "echo", ""); err == nil || !strings.Contains(err.Error(), "input schema") {
				t.Errorf("Call = %v, %v; want a fault about the schema", call, err)
			}
		})
	}
}

func TestDigestFollowsTheSpecs(t *testing.T) {
	first, same, other := open(t, "{}", nil), open(t, "{}", nil), open(t, `{"type": "object"}`, nil)
	if first.Digest() != same.Digest() || first.Digest() == other.Digest() {
		t.Errorf("digests = %s, %s, %s; want only the first two alike", first.Digest(), same.Digest(), other.Digest())
	}
}
