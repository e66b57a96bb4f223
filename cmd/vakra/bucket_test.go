package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
)

// download copies what is under an s3:// URL, as any S3 client would.
func download(t *testing.T, store *s3test.Server, url, dir string) {
	t.Helper()
	bucket, prefix, _ := strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	for object := range store.Client.ListObjects(t.Context(), bucket, minio.ListObjectsOptions{Prefix: prefix + "/", Recursive: true}) {
		path := filepath.Join(dir, strings.TrimPrefix(object.Key, prefix))
		if err := store.Client.FGetObject(t.Context(), bucket, object.Key, path, minio.GetObjectOptions{}); err != nil {
			t.Fatal(object.Err, err)
		}
	}
}

func TestOutputGoesToABucket(t *testing.T) {
	t.Parallel()
	store := s3test.Start(t)
	machine := func(t *testing.T, models *fakemodel.Server, env ...string) *user {
		u := newUser(t, append(store.Env(), env...)...)
		u.env = append(u.env, "OPENAI_BASE_URL="+models.URL, "OPENAI_API_KEY="+testKey, "TMPDIR="+u.dir)
		return u
	}

	t.Run("an embedded run resumes on another machine", func(t *testing.T) {
		s := newStall(t, 5)
		server := fakemodel.Start(t, s.respond)
		out := store.Bucket(t) + "/night"
		args := ten("--concurrency", "1", "--out", out)
		p := machine(t, server).start(args...)
		p.awaitSignal(s.reached, "the sixth task")
		u := machine(t, server)
		mustContain(t, &u.run(exitFailed, args...).stderr, "another vakra is running in "+out)
		p.kill()
		server.Take()
		close(s.lifted)

		p = u.run(0, args...)
		mustContain(t, &p.stderr, "Resuming")
		mustContain(t, &p.stdout, out+"/report.html")
		s.wantNoRepeats(t, server.Take())
		if left, _ := os.ReadDir(u.dir); len(left) > 0 {
			t.Errorf("the command left %v on disk", left)
		}
		download(t, store, out, u.path("got"))
		wantTally(t, u.episodes("got"), map[string]int{"openai/careful answered 1": 10})
		if p := u.run(0, "runs", "export", out, "--out", "copy"); strings.Contains(p.stderr.String(), "still has") {
			t.Errorf("a command that ended kept its lease:\n%s", &p.stderr)
		}
		wantSameExport(t, u.path("got"), u.path("copy"))
	})

	t.Run("a job finds its cluster's run again by the bucket", func(t *testing.T) {
		u := machine(t, fakemodel.Start(t, newOracle(t, source.Location{}).respond))
		c := startStanding(u, "executor")
		out := store.Bucket(t) + "/night"
		args := ten("--cluster", c.address, "--out", out)
		name := strings.TrimSpace(u.run(0, append(args, "--detach", "--agent", "gold")...).stdout.String())
		mustContain(t, &u.run(0, append(args, "--agent", "gold")...).stderr, "knows it as "+name)

		// A new run of that name leaves none of the old one's files.
		u.run(0, "runs", "delete", out, "--cluster", c.address, "--yes")
		u.run(0, args...)
		u.run(0, "runs", "export", name, "--cluster", c.address, "--out", "local")
		download(t, store, out, u.path("got"))
		wantSameExport(t, u.path("got"), u.path("local"))
		if fileExists(u.path("got", "submission", "gold")) {
			t.Error("the bucket kept the submission of an agent that the run does not have")
		}
	})

	t.Run("results are compared, exported and viewed where they are", func(t *testing.T) {
		u, out := newUser(t, store.Env()...), store.Bucket(t)+"/night"
		scratch := t.TempDir()
		u.env = append(u.env, "TMPDIR="+scratch)
		u.run(0, "run", "--limit", "3", "--out", out)
		download(t, store, out, u.path("got"))
		for _, args := range [][]string{{"compare", "--json"}, {"export", "--format", "csv"}, {"export", "--format", "chat"}} {
			there, here := u.run(0, append(args, out)...).stdout.String(), u.run(0, append(args, "got")...).stdout.String()
			if strings.ReplaceAll(there, `"`+out+`"`, `"got"`) != here {
				t.Errorf("%v on the bucket gave\n%s\nand on a copy\n%s", args, there, here)
			}
		}
		mustContain(t, &u.run(exitFailed, "compare", "got", out+"s").stderr, out+"s/summary.json")
		mustContain(t, &u.run(0, "run", "--limit", "3", "--agent", "lexical", "--against", out, "--out", "held").stdout, "lexical in "+out)
		view := u.start("view", out, "--listen", "127.0.0.1:0")
		view.await("episodes of " + out)
		view.signal(os.Interrupt)
		view.wait(0)
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("the commands left %v on disk", left)
		}
	})

	t.Run("an object of the user's is not overwritten", func(t *testing.T) {
		u, bucket := newUser(t, store.Env()...), store.Bucket(t)
		args := small("--out", bucket+"/out")
		u.run(0, args...)
		for _, name := range []string{"report.html", "results/gold/notes.txt"} {
			if _, err := store.Client.PutObject(t.Context(), strings.TrimPrefix(bucket, "s3://"), "out/"+name, strings.NewReader("mine"), 4, minio.PutObjectOptions{}); err != nil {
				t.Fatal(err)
			}
		}
		mustContain(t, &u.run(exitFailed, args...).stderr, bucket+"/out/report.html", bucket+"/out/results/gold/notes.txt")
	})

	t.Run("a bucket that cannot be written costs nothing", func(t *testing.T) {
		server := fakemodel.Start(t, newOracle(t, source.Location{}).respond)
		mustContain(t, &machine(t, server).run(exitFailed, ten("--out", "s3://absent/night")...).stderr, "absent")
		out := store.Bucket(t) + "/night"
		mustContain(t, &machine(t, server, "AWS_SECRET_ACCESS_KEY=wrong").run(exitFailed, ten("--out", out)...).stderr, out)
		if calls := server.Take(); len(calls) > 0 {
			t.Errorf("the models got %d calls", len(calls))
		}
	})
}
