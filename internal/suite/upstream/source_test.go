package upstream

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// files are contents by path.
type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func (f files) open(t *testing.T) *Source {
	t.Helper()
	src, err := Open(f.write(t), "", "")
	check(t, err)
	return src
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), part) {
			t.Errorf("error = %v; want %q in it", err, part)
		}
	}
}

// module returns a domain's file, whose functions are the tools' names plus _fn.
func module(domain string, tools ...string) string {
	source := "from fastapi import APIRouter\napp = APIRouter()\ntry:\n    cursor = connect()\nexcept OSError:\n    cursor = None\n"
	for _, tool := range tools {
		source += fmt.Sprintf(`
@app.get("/v1/%s/%s", operation_id="%[2]s", summary="Finds one.")
async def %[2]s_fn():
    cursor.execute("""SELECT
1""")
    return {"all": cursor.fetchall()}
`, domain, tool)
	}
	return source
}

const (
	zooInput  = "data/test/capability_2_dashboard_apis/input/zoo.json"
	zooOutput = "data/test/capability_2_dashboard_apis/output/zoo.json"
)

var zooCheckout = files{
	appFile:                         "app.include_router(zoo_shop.app)\napp.include_router(zoo.app)\napp.include_router(zoology.app)\napp.include_router(broken.app)\n",
	serverFolder + "/zoo_shop.py":   module("zoo_shop", "count", "price"),
	serverFolder + "/zoo.py":        module("zoo", "pens", "count"),
	serverFolder + "/zoology.py":    module("zoology", "price", "genus"),
	serverFolder + "/zoo_closed.py": module("zoo_closed", "gates"),
	serverFolder + "/broken.py":     strings.Replace(module("broken", "x"), "cursor.fetchall()", "sorted(cursor.fetchall())", 1),
}

func TestIsCheckout(t *testing.T) {
	for name, tc := range map[string]struct {
		files files
		want  bool
	}{
		"the application makes one": {files{appFile: ""}, true},
		"the configs make one":      {files{configsFolder + "/x.yaml": ""}, true},
		"a dataset alone does not":  {files{zooInput: "[]"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := tc.files.write(t)
			_, err := Open(dir, "", "")
			if IsCheckout(dir) != tc.want || (err == nil) != tc.want {
				t.Errorf("IsCheckout = %v, Open = %v; want %v", IsCheckout(dir), err, tc.want)
			}
		})
	}
}

func TestOpenChoosesDataAndSplit(t *testing.T) {
	both := files{"data/test/x": "", "data/train/x": ""}
	for name, tc := range map[string]struct {
		files                  files
		data, split, name, err string
	}{
		"test is preferred":           {files: both, name: "VAKRA (test)"},
		"train can be asked for":      {files: both, split: "train", name: "VAKRA (train)"},
		"train is the fallback":       {files: files{"other/train/x": ""}, data: "other", name: "VAKRA (train)"},
		"no dataset is needed":        {name: "VAKRA"},
		"databases alone are enough":  {files: files{"other/databases/x": ""}, data: "other", name: "VAKRA"},
		"named data must exist":       {data: "other", err: "point --data at"},
		"named data must be the root": {files: both, data: "data/test", err: "is not VAKRA's dataset"},
		"named split must exist":      {files: files{"data/train/x": ""}, split: "test", err: "use --split train"},
		"named split needs a dataset": {split: "test", err: "point --data at"},
		"there are two splits":        {files: both, split: "dev", err: "takes test or train"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := zooCheckout.with(tc.files).write(t)
			if tc.data != "" {
				tc.data = filepath.Join(dir, tc.data)
			}
			src, err := Open(dir, tc.data, tc.split)
			if tc.err != "" {
				wantError(t, err, tc.err)
			} else if err != nil || src.Name() != tc.name {
				t.Errorf("Open = %+v, %v; want %s", src, err, tc.name)
			}
		})
	}
}

func TestDomainsAreThoseMountedOrWithTasks(t *testing.T) {
	const input = "data/test/capability_3_multihop_reasoning/input/"
	src := zooCheckout.with(files{zooInput: "", input + "bpo.json": "", input + "._bpo.json": "", input + "notes.txt": ""}).open(t)
	if got, want := src.Domains(), []string{"bpo", "broken", "zoo", "zoo_shop", "zoology"}; !slices.Equal(got, want) {
		t.Errorf("Domains = %v; want %v", got, want)
	}
}

func TestToolsLeakByPrefixAndListEachNameOnce(t *testing.T) {
	src := zooCheckout.open(t)
	for domain, want := range map[string][]string{
		"zoo":     {"zoo_shop.price", "zoo.pens", "zoo.count", "zoology.genus"},
		"zoology": {"zoology.price", "zoology.genus"},
	} {
		tools, err := src.Tools(domain, suite.Endpoints)
		check(t, err)
		var got []string
		for _, tool := range tools.SQL {
			got = append(got, tool.Database+"."+tool.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Tools(%s) = %v; want %v", domain, got, want)
		}
	}
}

func TestWindowsCheckoutGivesTheSameTools(t *testing.T) {
	windows := files{}
	for name, content := range zooCheckout {
		windows[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	want, err := zooCheckout.open(t).Tools("zoo", suite.Endpoints)
	check(t, err)
	if got, err := windows.open(t).Tools("zoo", suite.Endpoints); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Tools = %+v, %v; want %+v", got, err, want)
	}
}

func TestToolsSayWhyThereAreNone(t *testing.T) {
	farm := files{strings.Replace(zooInput, "zoo", "farm", 1): "[]"}
	for name, tc := range map[string]struct {
		files       files
		domain, why string
		unavailable bool
	}{
		"bpo has no SQL":         {zooCheckout, "bpo", "only in capability 3", true},
		"unmounted domain":       {zooCheckout, "zoo_closed", "does not mount it", true},
		"tasks without handlers": {zooCheckout.with(farm), "farm", "server/farm.py", true},
		"only configs and data":  {farm.with(files{configsFolder + "/x": ""}), "farm", "need a checkout of IBM/vakra", true},
		"mistyped domain":        {zooCheckout, "zoolgy", `did you mean "zoology"`, false},
		"unreadable handler":     {zooCheckout, "broken", "server/broken.py:12: handler x_fn: this call of sorted", false},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tc.files.open(t).Tools(tc.domain, suite.Endpoints)
			wantError(t, err, tc.why)
			if errors.Is(err, suite.ErrUnavailable) != tc.unavailable {
				t.Errorf("unavailable = %v", !tc.unavailable)
			}
		})
	}
}

func TestDatabase(t *testing.T) {
	src := zooCheckout.with(files{
		"data/databases/zoo/zoo.sqlite":     emptyDatabase,
		"data/databases/lfs/lfs.sqlite":     yamlfile.LFSPointer + "v1\n",
		"data/databases/empty/empty.sqlite": "",
	}).open(t)
	if db, err := src.Database("zoo"); err != nil || filepath.Base(db.Path) != "zoo.sqlite" {
		t.Errorf("Database = %v, %v", db, err)
	}
	for name, tc := range map[string]struct {
		why         string
		unavailable bool
	}{
		"absent": {"data/databases/absent/absent.sqlite", true},
		"lfs":    {"git lfs pull", true},
		"empty":  {"not a SQLite file", false},
		"../zoo": {"not the name", false},
	} {
		_, err := src.Database(name)
		wantError(t, err, tc.why)
		if errors.Is(err, suite.ErrUnavailable) != tc.unavailable {
			t.Errorf("Database(%s): unavailable = %v", name, !tc.unavailable)
		}
	}
}

func TestJudgePrompts(t *testing.T) {
	const first = "CorrectnessPrompt = '''Is {prediction}\r\nright?'''\n"
	for name, tc := range map[string]struct {
		files files
		want  suite.JudgePrompts
		err   string
	}{
		"no evaluator means none":   {},
		"both are read":             {files: files{promptFile: first + "GroundednessPrompt = '{doc}'"}, want: suite.JudgePrompts{Correctness: "Is {prediction}\nright?", Groundedness: "{doc}"}},
		"a missing one is an error": {files: files{promptFile: first}, err: "GroundednessPrompt is not defined"},
		"a computed one is refused": {files: files{promptFile: first + "GroundednessPrompt = load()"}, err: "prompt.py:3"},
		"a changed one is refused":  {files: files{promptFile: first + "CorrectnessPrompt += 'x'"}, err: "prompt.py:3"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := zooCheckout.with(tc.files).open(t).JudgePrompts()
			if tc.err != "" {
				wantError(t, err, tc.err)
			} else if err != nil || got != tc.want {
				t.Errorf("JudgePrompts = %+v, %v; want %+v", got, err, tc.want)
			}
		})
	}
}
