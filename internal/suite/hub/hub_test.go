package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/vakra-cluster/vakra/internal/suite/hub/hubtest"
)

const (
	repo     = "lab/zoo"
	database = "db/zoo.sqlite"
)

var content = strings.Repeat("0123456789", 10)

// bench is a client, the Hub that it talks to, and its folder.
type bench struct {
	*hubtest.Hub
	t      *testing.T
	client *Client
	dir    string
	waits  []time.Duration
}

func newBench(t *testing.T, dataset hubtest.Dataset, token string) *bench {
	b := &bench{Hub: hubtest.New(t, map[string]hubtest.Dataset{repo: dataset}), t: t, dir: t.TempDir()}
	endpoint, _ := url.Parse(b.URL)
	var mu sync.Mutex
	b.client = &Client{endpoint: endpoint, token: token, stall: stallLimit, wait: func(_ context.Context, d time.Duration) error {
		mu.Lock()
		defer mu.Unlock()
		b.waits = append(b.waits, d)
		return nil
	}}
	return b
}

func oneFile(t *testing.T) *bench {
	return newBench(t, hubtest.Dataset{Files: map[string]string{database: content}}, hubtest.Token)
}

func (b *bench) plan(revision string) (*Plan, error) {
	snapshot, err := b.client.List(b.t.Context(), repo, revision)
	if err != nil {
		return nil, err
	}
	return NewPlan(b.dir, snapshot.Files)
}

func (b *bench) fetch() error {
	plan, err := b.plan("main")
	if err != nil {
		return err
	}
	return b.client.Download(b.t.Context(), plan, &Progress{})
}

// mustFetch checks that the folder then has the dataset, and nothing left over.
func (b *bench) mustFetch(wantServed ...string) {
	b.t.Helper()
	if err := b.fetch(); err != nil {
		b.t.Fatal(err)
	}
	for name, want := range b.Datasets[repo].Files {
		if got, err := os.ReadFile(filepath.Join(b.dir, name)); err != nil || string(got) != want {
			b.t.Errorf("%s = %q, %v; want %q", name, got, err, want)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(b.dir, "*", ".*")); len(left) > 0 {
		b.t.Errorf("left over: %v", left)
	}
	if got := slices.Sorted(slices.Values(b.Served())); !slices.Equal(got, slices.Sorted(slices.Values(wantServed))) {
		b.t.Errorf("served %q; want %q", got, wantServed)
	}
}

// script answers the next requests for content, one each. A nil step serves as usual.
func (b *bench) script(steps ...http.HandlerFunc) {
	var n atomic.Int32
	b.SetIntercept(func(w http.ResponseWriter, r *http.Request, _ string) bool {
		i := int(n.Add(1)) - 1
		if i >= len(steps) || steps[i] == nil {
			return false
		}
		steps[i](w, r)
		return true
	})
}

// cut sends the bytes in [from, to), having promised the rest.
func cut(from, to int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)-from))
		if from > 0 {
			w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", from, len(content)-1, len(content)))
			w.WriteHeader(http.StatusPartialContent)
		}
		fmt.Fprint(w, content[from:to])
	}
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

func body(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func from(offset int) string { return fmt.Sprintf("%s bytes=%d-", database, offset) }

func TestEveryPageAndKindOfFileArrivesOnce(t *testing.T) {
	files := map[string]string{"a.json": "[]", "t/empty.json": "", "t/50% of #1?.json": "{}", database: content, "db/twin.sqlite": content}
	b := newBench(t, hubtest.Dataset{Files: files, Gated: true}, hubtest.Token)
	b.mustFetch("a.json", "t/empty.json", "t/50% of #1?.json", database, "db/twin.sqlite")
	plan, err := b.plan("refs/pr/1")
	if err != nil || slices.ContainsFunc(plan.Entries, func(e Entry) bool { return e.State != Complete }) {
		t.Errorf("the next plan is %+v, %v; want all complete", plan, err)
	}
	b.mustFetch()
}

func TestTroubleIsOutlasted(t *testing.T) {
	const s = time.Second
	type steps = []http.HandlerFunc
	for name, tc := range map[string]struct {
		steps  steps
		served []string
		waits  []time.Duration
	}{
		"a cut is continued":                 {steps{cut(0, 40)}, []string{database, from(40)}, []time.Duration{s}},
		"a short response is continued":      {steps{body(content[:40])}, []string{database, from(40)}, []time.Duration{s}},
		"a server may ignore the range":      {steps{cut(0, 40), body(content)}, []string{database, from(40)}, []time.Duration{s}},
		"a wrong range starts over":          {steps{cut(0, 40), cut(50, 100)}, []string{database, from(40), database}, []time.Duration{s, 2 * s}},
		"server errors double the wait":      {steps{status(503), status(500)}, []string{database, database, database}, []time.Duration{s, 2 * s}},
		"an expired link is asked for again": {steps{status(403)}, []string{database, database}, []time.Duration{s}},
		"a rate limit says how long":         {steps{status(429, "RateLimit", `"resolvers";r=0;t=55`)}, []string{database, database}, []time.Duration{55 * s}},
		"Retry-After is obeyed, to a limit":  {steps{status(429, "Retry-After", "9000")}, []string{database, database}, []time.Duration{maxWait}},
		"wrong content is fetched again":     {steps{body(strings.Repeat("x", 100))}, []string{database, database}, nil},
		"tries that gain are not counted": {
			steps{cut(0, 1), cut(1, 2), cut(2, 3), cut(3, 4), cut(4, 5), cut(5, 6)},
			[]string{database, from(1), from(2), from(3), from(4), from(5), from(6)}, slices.Repeat([]time.Duration{s}, 6),
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := oneFile(t)
			b.script(tc.steps...)
			b.mustFetch(tc.served...)
			if !slices.Equal(b.waits, tc.waits) {
				t.Errorf("waited %v; want %v", b.waits, tc.waits)
			}
		})
	}
}

func TestFailureLeavesNoFileUnderItsName(t *testing.T) {
	for name, tc := range map[string]struct {
		step http.HandlerFunc
		want string
	}{
		"content that is always wrong":     {body(strings.Repeat("x", 200)), "checksum"},
		"a server that stays down":         {status(502), "gave up after 6 tries"},
		"a cut that is always at one byte": {cut(0, 40), "gave up after 6 tries"},
		"a dropped connection":             {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "gave up"},
		"a file that is gone":              {status(404), "404 Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			b := oneFile(t)
			b.script(slices.Repeat([]http.HandlerFunc{tc.step}, 50)...)
			if got := fmt.Sprint(b.fetch()); !strings.Contains(got, tc.want) || !strings.Contains(got, database) || strings.Contains(got, "Signature") {
				t.Errorf("got %s; want %q and the file's name, and no signature", got, tc.want)
			}
			if _, err := os.Stat(filepath.Join(b.dir, database)); err == nil {
				t.Error("the file took its name")
			}
		})
	}
}

func TestSilenceEndsATry(t *testing.T) {
	b := oneFile(t)
	plan, err := b.plan("main")
	if err != nil {
		t.Fatal(err)
	}
	b.script(slices.Repeat([]http.HandlerFunc{func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}, 50)...)
	b.client.stall = 10 * time.Millisecond
	if err := b.client.Download(t.Context(), plan, &Progress{}); !errors.Is(err, errStalled) {
		t.Errorf("got %v; want %v", err, errStalled)
	}
}

func TestTheNextRun(t *testing.T) {
	interrupt := func(b *bench) {
		b.script(cut(0, 40), status(404))
		if b.fetch() == nil {
			b.t.Fatal("the first run did not fail")
		}
	}
	finish := func(b *bench) { b.mustFetch(database) }
	put := func(b *bench, text string, changed time.Time) {
		path := filepath.Join(b.dir, database)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666), os.Chtimes(path, changed, changed)); err != nil {
			b.t.Fatal(err)
		}
	}
	revise := func(b *bench) { b.Datasets[repo].Files[database] = strings.Repeat("n", 100) }
	long := time.Unix(1e9, 0)
	for name, tc := range map[string]struct {
		before func(*bench)
		served []string
	}{
		"continues a partial file":            {interrupt, []string{from(40)}},
		"does not continue another version":   {func(b *bench) { interrupt(b); revise(b) }, []string{database}},
		"replaces another version":            {func(b *bench) { finish(b); revise(b) }, []string{database}},
		"adopts a file that came another way": {func(b *bench) { put(b, content, long) }, nil},
		"replaces an LFS pointer":             {func(b *bench) { put(b, "version https://git-lfs", long) }, []string{database}},
		"recovers from a spoilt partial file": {func(b *bench) {
			b.script(body("spoilt"), status(404))
			_ = b.fetch()
		}, []string{from(6), database}},
	} {
		t.Run(name, func(t *testing.T) {
			b := oneFile(t)
			tc.before(b)
			b.Served()
			b.mustFetch(tc.served...)
		})
	}
}

func TestAFileOfTheUsersIsKept(t *testing.T) {
	for name, tc := range map[string]struct {
		fetched, revised bool
		suffix, text     string
	}{
		"edited":                         {true, false, "", "longer, and " + content},
		"edited, with its size and time": {true, false, "", strings.Repeat("x", len(content))},
		"edited, and revised on the Hub": {true, true, "", strings.Repeat("x", len(content))},
		"edited in its log":              {true, true, "-wal", "frames"},
		"never fetched":                  {false, false, "", "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			b := oneFile(t)
			path, changed := filepath.Join(b.dir, database), time.Now()
			if tc.fetched {
				b.mustFetch(database)
				info, _ := os.Stat(path)
				changed = info.ModTime()
			}
			if tc.revised {
				b.Datasets[repo].Files[database] = strings.Repeat("n", 100)
			}
			edited := path + tc.suffix
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(edited, []byte(tc.text), 0o666), os.Chtimes(edited, changed, changed)); err != nil {
				t.Fatal(err)
			}
			before, _ := os.ReadFile(path)
			said := ""
			b.client.Note = func(note string) { said += note }
			err := b.fetch()
			if after, _ := os.ReadFile(path); err != nil || string(after) != string(before) || !strings.Contains(said, "Kept "+path) {
				t.Errorf("the fetch gave %v, said %q and left %q", err, said, after)
			}
		})
	}
}

func TestRefusalsNameTheFix(t *testing.T) {
	for name, tc := range map[string]struct{ token, want string }{
		"no token":               {"", "set HF_TOKEN"},
		"a token without access": {hubtest.Stranger, "your token does not open it"},
		"an invalid token":       {"hf_expired", "your token was refused"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, hubtest.Dataset{Files: map[string]string{database: content}, Gated: true}, tc.token)
			if got := fmt.Sprint(b.fetch()); !strings.Contains(got, tc.want) || strings.Contains(got, "hf_") || len(b.waits) > 0 {
				t.Errorf("got %s after %d waits; want %q at once, and no token", got, len(b.waits), tc.want)
			}
			if _, err := os.Stat(filepath.Join(b.dir, "db")); err == nil {
				t.Error("an empty folder was left")
			}
		})
	}
	if _, err := oneFile(t).plan("v9"); !strings.Contains(fmt.Sprint(err), "v9: lab/zoo has no such revision") {
		t.Errorf("an unknown revision gives %v", err)
	}
}

func TestAMirrorGetsItsLoginOnEveryPage(t *testing.T) {
	b := newBench(t, hubtest.Dataset{Files: map[string]string{"a.json": "1", "b.json": "2", "c.json": "3", database: content}}, "")
	proxy := httputil.NewSingleHostReverseProxy(b.client.endpoint)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "hush" || password != "h@sh" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		proxy.ServeHTTP(w, r)
	}))
	defer mirror.Close()
	t.Setenv("HF_ENDPOINT", "http://hush:h%40sh@"+mirror.Listener.Addr().String())
	t.Setenv("HF_TOKEN", "")
	t.Setenv("HUGGING_FACE_HUB_TOKEN", "")
	t.Setenv("HF_TOKEN_PATH", os.DevNull)
	var err error
	if b.client, err = FromEnvironment(); err != nil {
		t.Fatal(err)
	}
	b.mustFetch("a.json", "b.json", "c.json", database)
	if _, err := b.plan("v9"); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("an unknown revision gives %v; want an error without the login", err)
	}
}

func TestPathsStayInTheFolder(t *testing.T) {
	for _, name := range []string{"../out.json", "/out.json", "a/../../out.json", `a\..\out.json`, "", "."} {
		b := newBench(t, hubtest.Dataset{Files: map[string]string{name: "[]"}}, "")
		if _, err := b.plan("main"); !strings.Contains(fmt.Sprint(err), "no path inside") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

func TestOneFetchAtATime(t *testing.T) {
	b := oneFile(t)
	lock := flock.New(filepath.Join(b.dir, stateFolder, "lock"))
	if err := errors.Join(os.Mkdir(filepath.Join(b.dir, stateFolder), 0o777), lock.Lock()); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if err := b.fetch(); !strings.Contains(fmt.Sprint(err), "another fetch") {
		t.Errorf("got %v", err)
	}
}

func TestTokenIsFoundAsTheHubsToolsFindIt(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{".cache/huggingface/token", "xdg/huggingface/token", "hf/token", "named"} {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(name+"\r\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	// Each outranks those before it.
	ranks := [][3]string{
		{"HOME", home, ".cache/huggingface/token"},
		{"XDG_CACHE_HOME", home + "/xdg", "xdg/huggingface/token"},
		{"HF_HOME", "~/hf", "hf/token"},
		{"HF_TOKEN_PATH", home + "/named", "named"},
		{"HUGGING_FACE_HUB_TOKEN", "older", "older"},
		{"HF_TOKEN", " newer\n", "newer"},
	}
	for _, rank := range ranks {
		t.Setenv(rank[0], "")
	}
	for _, rank := range ranks {
		if t.Setenv(rank[0], rank[1]); findToken() != rank[2] {
			t.Errorf("with %s the token is %q; want %q", rank[0], findToken(), rank[2])
		}
	}
}

func FuzzNextPageKeepsToTheEndpoint(f *testing.F) {
	current, _ := url.Parse("http://mirror.test/hub/api/tree")
	c := &Client{endpoint: current}
	for header, want := range map[string]string{
		`<http://mirror.test/a?c=1>; rel="prev", <http://mirror.test/a?c=2,3>; rel="next"`: "http://mirror.test/a?c=2,3",
		`</a?c=2>; rel=next`:                             "http://mirror.test/a?c=2",
		`<https://origin.test/api/tree?c=2>; rel="next"`: "http://mirror.test/hub/api/tree?c=2",
		`</a?c=1>; rel="prev"`:                           "",
	} {
		if got, err := c.nextPage(current, []string{header}); got != want || err != nil {
			f.Errorf("%s gives %q, %v; want %q", header, got, err, want)
		}
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		next, _ := c.nextPage(current, []string{header})
		if address, err := url.Parse(next); next != "" && err == nil && !c.isHub(address) {
			t.Errorf("%q leads to %s", header, next)
		}
	})
}
