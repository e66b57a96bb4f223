package upstream

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

var trainInput = strings.Replace(zooInput, "test", "train", 1)

func TestTheDefaultSplitHasQuestions(t *testing.T) {
	for name, tc := range map[string]struct {
		test files
		want string
	}{
		"test has some":             {files{zooInput: oneQuestion}, "test"},
		"test has only metadata":    {files{"data/test/.hf_metadata.json": "{}", "data/test/README.md": "{"}, "train"},
		"test has only folders":     {files{strings.Replace(zooInput, "zoo.json", ".gitkeep", 1): ""}, "train"},
		"test has only gold":        {files{zooOutput: oneQuestion}, "train"},
		"test has an empty list":    {files{zooInput: "[]\n"}, "train"},
		"test has an empty file":    {files{zooInput: ""}, "train"},
		"test has only LFS pointer": {files{zooInput: yamlfile.LFSPointer + "v1\n"}, "train"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := zooCheckout.with(tc.test).with(files{trainInput: oneQuestion}).open(t).split; got != tc.want {
				t.Errorf("the split is %s; want %s", got, tc.want)
			}
		})
	}
}

func TestOtherSplitSaysWhereTasksAre(t *testing.T) {
	src := zooCheckout.with(files{
		zooInput: oneQuestion,
		"data/train/capability_2_dashboard_apis/input/farm.json":    oneQuestion,
		"data/train/capability_3_multihop_reasoning/input/zoo.json": oneQuestion,
		domainsFile: `{"test": {"capability_1_bi_apis": {"domains": ["sea"]}}, "train": {"capability_1_bi_apis": {"domains": ["sea", "pond"]}}}`,
	}).open(t)
	for name, tc := range map[string]struct {
		domain       string
		capabilities []int
		want         string
	}{
		"a domain of the other split":       {"Farm", suite.Capabilities, "use --split train"},
		"a capability of the other split":   {"zoo", []int{3}, "use --split train"},
		"any domain in that capability":     {"", []int{3}, "use --split train"},
		"a domain that was not downloaded":  {"pond", suite.Capabilities, "only in the train split"},
		"one of both splits needs no other": {"sea", suite.Capabilities, ""},
		"a domain of this split":            {"zoo", suite.Capabilities, ""},
		"a domain of neither":               {"moon", suite.Capabilities, ""},
	} {
		if got := src.OtherSplit(tc.domain, tc.capabilities); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s: got %q; want %q", name, got, tc.want)
		}
	}
}

// The Hub's cache keeps a dataset as links, which break when its folder is copied or mounted alone.
func TestABrokenLinkIsNotAnAbsentFile(t *testing.T) {
	for _, name := range []string{zooInput, zooOutput, path.Dir(zooInput), path.Dir(zooOutput), "data/test"} {
		t.Run(name, func(t *testing.T) {
			dir := zooCheckout.with(files{zooInput: oneQuestion, zooOutput: "[]", trainInput: oneQuestion}).write(t)
			check(t, os.RemoveAll(filepath.Join(dir, name)))
			check(t, os.Symlink("blobs/gone", filepath.Join(dir, name)))
			src, err := Open(dir, "", "")
			if err == nil {
				_, err = src.Tasks("zoo", suite.Endpoints)
			}
			wantError(t, err, name+" is a link that leads nowhere")

			src, err = Open(dir, "", "train")
			check(t, err)
			if tasks, err := src.Tasks("zoo", suite.Endpoints); len(tasks) != 1 {
				t.Errorf("the other split has %d tasks, and the error %v", len(tasks), err)
			}
		})
	}
}
