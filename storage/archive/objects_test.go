package archive_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// contract is what a folder and a bucket must both do.
var contract = map[string]func(*testing.T, archive.Location){
	"an object is missing, then whole, then replaced, then missing": func(t *testing.T, l archive.Location) {
		for _, key := range []string{"top", "a/b/c", "odd/é +%20&=.zst"} {
			checkMissing(t, l, key)
			for _, data := range []string{"first", "", "2"} {
				check(l.Put(t.Context(), key, []byte(data)))
				if got, err := l.Get(t.Context(), key); string(got) != data || err != nil || !must(l.Has(t.Context(), key)) {
					t.Errorf("Get(%s) = %q, %v; want %q", key, got, err, data)
				}
			}
			check(errors.Join(l.Delete(t.Context(), key), l.Delete(t.Context(), key)))
			checkMissing(t, l, key)
		}
	},
	"a listing is of one level, in order": func(t *testing.T, l archive.Location) {
		for _, key := range []string{"format", "runs/a/1", "runs/a/2", "runs/a-b/1", "runs/b", "runs/c/d/e", "runs2/x"} {
			check(l.Put(t.Context(), key, []byte("x")))
		}
		for ask, want := range map[[2]string]string{
			{"", ""}: "format runs/ runs2/", {".", "format"}: "runs/ runs2/",
			{"runs", ""}: "a-b/ a/ b c/", {"runs/", "a-b/"}: "a/ b c/", {"runs", "a/"}: "b c/", {"runs", "a"}: "a-b/ a/ b c/", {"runs", "c/"}: "",
			{"runs/a", "1"}: "2", {"runs/a", "0"}: "1 2", {"run", ""}: "", {"none/such", ""}: "",
		} {
			if got, err := l.List(t.Context(), ask[0], ask[1]); strings.Join(got, " ") != want || err != nil {
				t.Errorf("List(%q) = %q, %v; want %s", ask, got, err, want)
			}
		}
	},
	"suites are kept by name and version": checkSuites,
	"a listing is longer than a page": func(t *testing.T, l archive.Location) {
		var want []string
		var group errgroup.Group
		group.SetLimit(8)
		for i := range 1010 {
			name := fmt.Sprintf("%04d", i)
			want = append(want, name)
			group.Go(func() error { return l.Put(t.Context(), "many/"+name, nil) })
		}
		check(group.Wait())
		if got, err := l.List(t.Context(), "many", "0003"); !slices.Equal(got, want[4:]) {
			t.Errorf("List = %d names, %v; want %d", len(got), err, len(want[4:]))
		}
	},
	"a large file is uploaded": func(t *testing.T, l archive.Location) {
		data := make([]byte, 17<<20)
		must(rand.NewChaCha8([32]byte{}).Read(data))
		file := filepath.Join(t.TempDir(), "large")
		check(os.WriteFile(file, data, 0o600))
		check(l.MoveIf(t.Context(), "out/large", "", file, "application/x-ndjson"))
		if got, err := l.Get(t.Context(), "out/large"); !bytes.Equal(got, data) {
			t.Errorf("Get = %d bytes, %v; want the file's %d", len(got), err, len(data))
		}
	},
	"a write on a version that is gone changes nothing": func(t *testing.T, l archive.Location) {
		check(l.PutIf(t.Context(), "object", "", []byte("first")))
		first := must(l.Version(t.Context(), "object"))
		check(l.PutIf(t.Context(), "object", first, []byte("second")))
		for _, version := range []string{"", first} {
			if err := l.PutIf(t.Context(), "object", version, nil); !errors.Is(err, archive.ErrChanged) || string(must(l.Get(t.Context(), "object"))) != "second" {
				t.Errorf("PutIf on version %q = %v; want a refusal", version, err)
			}
		}
	},
	"an object of any size is downloaded": func(t *testing.T, l archive.Location) {
		data := make([]byte, 17<<20)
		must(rand.NewChaCha8([32]byte{}).Read(data))
		for _, size := range []int{0, 1, 16 << 20, len(data)} { // 16 MiB is one part exactly
			check(l.Put(t.Context(), "object", data[:size]))
			var got bytes.Buffer
			if err := l.Download(t.Context(), "object", &got); err != nil || !bytes.Equal(got.Bytes(), data[:size]) {
				t.Errorf("Download = %d bytes, %v; want the %d that were put", got.Len(), err, size)
			}
		}
		if err := l.Download(t.Context(), "absent", io.Discard); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Download of a missing object = %v", err)
		}
	},
	"keys stay inside": func(t *testing.T, l archive.Location) {
		for _, key := range []string{"", ".", "../x", "a/../b", "/x", "a//b", "a/"} {
			checkError(t, l.Put(t.Context(), key, nil), "not a key")
		}
	},
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func checkMissing(t *testing.T, l archive.Location, key string) {
	t.Helper()
	if _, err := l.Get(t.Context(), key); !errors.Is(err, fs.ErrNotExist) || must(l.Has(t.Context(), key)) {
		t.Errorf("Get(%s) = %v; want it missing", key, err)
	}
}

// checkUnanswered wants every call to fail, and none to say "not found".
func checkUnanswered(ctx context.Context, t *testing.T, l archive.Location, want string) {
	t.Helper()
	_, get := l.Get(ctx, "key")
	_, has := l.Has(ctx, "key")
	_, list := l.List(ctx, "dir", "")
	for _, err := range []error{get, has, list, l.Put(ctx, "key", []byte("x")), l.Delete(ctx, "key"), l.Download(ctx, "key", io.Discard)} {
		if checkError(t, err, want); errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v passes for a missing object", err)
		}
	}
}

func TestFolder(t *testing.T) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) { test(t, must(archive.Locate(t.Context(), filepath.Join(t.TempDir(), "new")))) })
	}
}

func TestADeletionLeavesALinkToAFolder(t *testing.T) {
	dir := t.TempDir()
	check(os.Symlink(t.TempDir(), filepath.Join(dir, "linked")))
	l := archive.Folder(dir)
	check(errors.Join(l.Put(t.Context(), "linked/a", nil), l.Put(t.Context(), "linked/b", nil), l.Delete(t.Context(), "linked/a")))
	if !must(l.Has(t.Context(), "linked/b")) {
		t.Error("the other object is gone")
	}
}

func TestSeaweedFS(t *testing.T) {
	server := s3test.Start(t)
	server.Setenv(t)
	bucket := server.Bucket(t)
	for name, test := range contract {
		t.Run(name, func(t *testing.T) { test(t, must(archive.Locate(t.Context(), bucket+"/under/"+name))) })
	}
	t.Run("a whole bucket, of unstated region", func(t *testing.T) {
		t.Setenv("AWS_REGION", "")
		contract["a listing is of one level, in order"](t, must(archive.Locate(t.Context(), server.Bucket(t))))
	})
	t.Run("an upload has its content type", func(t *testing.T) {
		check(must(archive.Locate(t.Context(), bucket)).MoveIf(t.Context(), "page", "", "objects_test.go", "text/html"))
		if got := must(server.Client.StatObject(t.Context(), bucket[len("s3://"):], "page", minio.StatObjectOptions{})); got.ContentType != "text/html" {
			t.Errorf("content type = %q; want text/html", got.ContentType)
		}
	})
	t.Run("a download is never of two versions", func(t *testing.T) {
		l, data := must(archive.Locate(t.Context(), bucket)), make([]byte, 17<<20)
		check(l.Put(t.Context(), "changing", data))
		err := l.Download(t.Context(), "changing", writerFunc(func(part []byte) (int, error) {
			return len(part), l.Put(t.Context(), "changing", append(data, 1))
		}))
		checkError(t, err, "was replaced while it was being read")
	})
	t.Run("of rivals that write on one version, one wins", func(t *testing.T) {
		l := must(archive.Locate(t.Context(), bucket))
		for range 2 { // to create, and to replace
			version := must(l.Version(t.Context(), "raced"))
			var winners atomic.Int32
			var rivals sync.WaitGroup
			for i := range 8 {
				rivals.Go(func() {
					if l.PutIf(t.Context(), "raced", version, append([]byte(version), byte(i))) == nil {
						winners.Add(1)
					}
				})
			}
			if rivals.Wait(); winners.Load() != 1 {
				t.Errorf("%d writes on version %q succeeded", winners.Load(), version)
			}
		}
	})
	t.Run("a missing bucket", func(t *testing.T) {
		_, err := archive.Locate(t.Context(), "s3://none-such/prefix")
		checkError(t, err, `has no bucket "none-such"`)
	})
	for _, variable := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		t.Run("a wrong "+variable, func(t *testing.T) {
			t.Setenv(variable, "wrong")
			_, err := archive.Locate(t.Context(), bucket)
			checkError(t, err, "the credentials are wrong")
		})
	}
	t.Run("a caller that gives up", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		l := must(archive.Locate(ctx, bucket))
		cancel()
		checkUnanswered(ctx, t, l, "context canceled")
	})
}
