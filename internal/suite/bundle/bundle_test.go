package bundle_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	toolset = suite.Toolset{SQL: []suite.SQLTool{{Name: "count", Database: "a", SQL: "SELECT 1 < 2", Result: `"$0"`, Empty: "[]"}}}
	tasks   = []suite.Task{
		{ID: "t", Capability: 2, Query: strings.Repeat("é", chunk.Size)}, // it spans chunks
		{ID: "t", Capability: 3, Query: "Who?", Gold: &suite.Gold{Answer: "2.0", Calls: []suite.GoldCall{{Name: "count", Arguments: "{}"}}}},
	}
)

func pack(database string) (sources *chunk.Sources, digest string, manifest *vakrav1.DomainManifest) {
	sources = &chunk.Sources{}
	databases := map[string]*vakrav1.File{}
	for _, name := range []string{"a", "b", "c"} {
		databases[name] = sources.AddBytes(name, []byte(name+database))
	}
	digest = must(bundle.Pack(sources, "pets", &toolset, tasks, bundle.Files{Databases: databases}))
	return sources, digest, must(bundle.ParseManifest(must(sources.Read(digest)).GetData()))
}

func open(sources *chunk.Sources, manifest *vakrav1.DomainManifest) (*bundle.Domain, error) {
	return bundle.Open(manifest, func(file *vakrav1.File) (bundle.File, error) {
		var data []byte
		for _, digest := range file.GetChunks() {
			data = append(data, must(sources.Read(digest)).GetData()...)
		}
		return bytes.NewReader(data), nil
	})
}

func TestDomainArrivesAsItWasPacked(t *testing.T) {
	sources, digest, manifest := pack("data")
	if listed := slices.Sorted(slices.Values(append(bundle.Chunks(manifest), digest))); !slices.Equal(listed, sources.Digests()) {
		t.Errorf("the manifest leads to %.8s; want %.8s", listed, sources.Digests())
	}
	domain := must(open(sources, manifest))
	if !reflect.DeepEqual(domain.Tools, toolset) || len(domain.Databases) != 3 {
		t.Errorf("the domain has %v and %d databases; want %v and 3", domain.Tools, len(domain.Databases), toolset)
	}
	for _, want := range tasks {
		if got, err := domain.Task(int32(want.Capability), want.ID); !reflect.DeepEqual(got, &want) {
			t.Errorf("the task of capability %d differs: %v", want.Capability, err)
		}
	}
	if got, err := domain.Task(4, "t"); err == nil {
		t.Errorf("Task of another capability = %v; want an error", got)
	}
}

// A new digest for the same content would stop every run from resuming.
func TestDigestDependsOnContentAlone(t *testing.T) {
	const want = "f00fa16cb0db119aae789a394ca3908d1af7a806e82dfe5f8706217116ed42d7"
	if _, got, _ := pack("data"); got != want {
		t.Errorf("digest = %s; want %s", got, want)
	}
	if _, got, _ := pack("other"); got == want {
		t.Error("another database gives the same digest")
	}
}

func TestNewerBundleIsRefused(t *testing.T) {
	sources, _, manifest := pack("data")
	manifest.Tools = sources.AddBytes("tools", []byte(`{"sql": [], "telepathy": []}`))
	if _, err := open(sources, manifest); err == nil || !strings.Contains(err.Error(), "telepathy") {
		t.Errorf("Open = %v; want the unknown field named", err)
	}
	manifest.Format++
	if _, err := bundle.ParseManifest(must(proto.Marshal(manifest))); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("ParseManifest = %v; want it to ask for an upgrade", err)
	}
}
