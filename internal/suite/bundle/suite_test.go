package bundle_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

var threeChunks = []byte(strings.Repeat("a", chunk.Size) + strings.Repeat("b", chunk.Size) + "c")

// petSuite lacks the tools of capability 3.
func petSuite(sources *chunk.Sources) *vakrav1.SuiteManifest {
	return &vakrav1.SuiteManifest{
		Title: "Pets", CorrectnessPrompt: "Right?",
		Domains: []*vakrav1.SuiteDomain{{Name: "pets", Parts: []*vakrav1.SuitePart{
			{Capability: 2, Tasks: sources.AddBytes("", must(json.Marshal(tasks[:1]))), Tools: sources.AddBytes("", must(json.Marshal(toolset))), RunnableTasks: 1},
			{Capability: 3, Tasks: sources.AddBytes("", must(json.Marshal(tasks[1:])))},
		}}},
		Databases:   []*vakrav1.Database{{Name: "a", File: sources.AddBytes("", threeChunks)}},
		Collections: []*vakrav1.Collection{{Name: "pets", File: sources.AddBytes("", suite.EncodePassages([]suite.Passage{{ID: "1", Text: "Rex"}}))}},
	}
}

func fetchFrom(sources *chunk.Sources, count *int) bundle.Fetch {
	return func(digest string) ([]byte, error) {
		*count++
		c, err := sources.Read(digest)
		return c.GetData(), err
	}
}

func TestAPushedSuiteGivesWhatWasPushedAndFetchesNoMore(t *testing.T) {
	sources, fetched := &chunk.Sources{}, 0
	file := must(bundle.PackSuite(sources, petSuite(sources)))
	// A change here would give every pushed suite a new version, and make old ones unreadable.
	if got := bundle.SuiteVersion(file); got != "4a7028d1c56f" {
		t.Errorf("the version is %s; the stored format has changed", got)
	}
	src := must(bundle.OpenSuite("cluster:pets", file, fetchFrom(sources, &fetched)))
	database, across := must(src.Database("a")).Remote, make([]byte, 2)
	for range 2 {
		if must(database.ReadAt(across, 2*chunk.Size-1)); string(across) != "bc" || fetched != 3 {
			t.Errorf("read %q with %d chunks fetched; want bc, from the manifest and two more", across, fetched)
		}
	}
	if !bytes.Equal(must(io.ReadAll(database)), threeChunks) || !reflect.DeepEqual(must(src.Tasks("pets", 3)), tasks[1:]) ||
		!reflect.DeepEqual(must(src.Tools("pets", 2)), &toolset) || must(src.Documents("pets"))[0].Text != "Rex" ||
		must(src.JudgePrompts()).Correctness != "Right?" || must(src.Tasks("pets", 4)) != nil {
		t.Error("the suite does not give what was pushed")
	}
	_, noTools := src.Tools("pets", 3)
	_, noDatabase := src.Database("b")
	_, noDocuments := src.Documents("b")
	for _, err := range []error{noTools, noDatabase, noDocuments} {
		if !errors.Is(err, suite.ErrUnavailable) || !strings.Contains(err.Error(), "cluster:pets was pushed without") {
			t.Errorf("a part that was not pushed gives %v", err)
		}
	}
}

func FuzzSuiteManifest(f *testing.F) {
	manifest := petSuite(&chunk.Sources{})
	manifest.Format = 1
	f.Add(must(proto.Marshal(manifest)))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		sources := &chunk.Sources{}
		petSuite(sources)
		src, err := bundle.OpenSuite("fuzzed", sources.AddBytes("", encoded), fetchFrom(sources, new(int)))
		if err != nil {
			return
		}
		for _, domain := range src.Domains() {
			_, _ = src.Tasks(domain, 2)
			_, _ = src.Tools(domain, 2)
			_, _ = src.Documents(domain)
		}
		if database, err := src.Database("a"); err == nil {
			if n, err := io.Copy(io.Discard, database.Remote); err == nil && n != database.Remote.Size() {
				t.Errorf("read %d of %d bytes without an error", n, database.Remote.Size())
			}
		}
	})
}
