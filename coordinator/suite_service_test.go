package coordinator

import (
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func (n *node) suites() vakrav1.SuiteServiceClient {
	conn, err := rpc.Dial(n.role.process.Address())
	check(n.t, err)
	n.t.Cleanup(func() { _ = conn.Close() })
	return vakrav1.NewSuiteServiceClient(conn)
}

// pushManifest pushes the manifest of a suite with one database, and not the database.
func (n *node) pushManifest(database string) *vakrav1.File {
	sources := &chunk.Sources{}
	file, err := bundle.PackSuite(sources, &vakrav1.SuiteManifest{Databases: []*vakrav1.Database{{Name: "db", File: sources.AddBytes("db", []byte(database))}}})
	check(n.t, err)
	c, err := sources.Read(file.GetChunks()[0])
	check(n.t, err)
	check(n.t, n.push(c.GetDigest(), string(c.GetData())))
	return file
}

func (n *node) pushSuite(database string) *vakrav1.File {
	check(n.t, n.push(chunk.Digest([]byte(database)), database))
	return n.pushManifest(database)
}

func TestANameKeepsItsContentUnlessReplacedAndKeepsEveryVersion(t *testing.T) {
	s := newSite(t)
	leader, standby := s.lead(), s.start(s.config())
	ctx, old, changed := t.Context(), standby.pushSuite("old"), standby.pushSuite("changed")
	first, err := standby.suites().PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: "pets", Manifest: old})
	check(t, err)
	suites := leader.suites()
	if again, err := suites.PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: "pets", Manifest: old}); !proto.Equal(again.GetSuite(), first.GetSuite()) {
		t.Errorf("the same content again = %v, %v; want %v", again, err, first)
	}
	_, err = suites.PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: "pets", Manifest: changed})
	roletest.WantCode(t, err, codes.AlreadyExists, "--replace")
	second, err := suites.PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: "pets", Manifest: changed, Replace: true})
	check(t, err)

	// Another etcd, and the same archive.
	standby.stop()
	leader.stop()
	cfg := leader.role.cfg
	etcd, err := localetcd.Start(ctx, t.TempDir())
	check(t, err)
	t.Cleanup(etcd.Close)
	cfg.Etcd = etcd.Endpoints()
	suites = s.start(cfg).suites()
	for version, want := range map[string]*vakrav1.PushedSuite{"": second.GetSuite(), second.GetPreviousVersion(): first.GetSuite()} {
		if got, err := suites.GetSuite(ctx, &vakrav1.GetSuiteRequest{Name: "pets", Version: version}); !proto.Equal(got.GetSuite(), want) {
			t.Errorf("version %q = %v, %v; want %v", version, got, err, want)
		}
	}
	if list, err := suites.ListSuites(ctx, &vakrav1.ListSuitesRequest{}); len(list.GetSuites()) != 1 || !proto.Equal(list.GetSuites()[0], second.GetSuite()) {
		t.Errorf("ListSuites = %v, %v; want only the current version", list, err)
	}
}

func TestUnsoundSuitesAndNamesAreRefused(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	ctx, suites, sound := t.Context(), n.suites(), n.pushSuite("sound")
	put := func(name string, manifest *vakrav1.File) error {
		_, err := suites.PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: name, Manifest: manifest, Replace: true})
		return err
	}
	get := func(name, version string) error {
		_, err := suites.GetSuite(ctx, &vakrav1.GetSuiteRequest{Name: name, Version: version})
		return err
	}
	for _, name := range []string{"", ".", "..", "../format", "a/b", `a\b`, "/a", "Pets", "a@b", "a\n"} {
		roletest.WantCode(t, put(name, sound), codes.InvalidArgument, "cannot name a suite")
		roletest.WantCode(t, get(name, ""), codes.InvalidArgument, "cannot name a suite")
	}
	roletest.WantCode(t, put("pets", n.pushManifest("never pushed")), codes.Aborted, "has not been pushed")
	roletest.WantCode(t, put("pets", &vakrav1.File{Size: 1, Chunks: []string{chunk.Digest(nil)}}), codes.Aborted, "has not been pushed")
	roletest.WantCode(t, put("pets", &vakrav1.File{Size: 1, Chunks: []string{"../format"}}), codes.InvalidArgument, "not a SHA-256")
	roletest.WantCode(t, put("pets", &vakrav1.File{Size: 1 << 40}), codes.InvalidArgument, "the most is 64 MiB")
	roletest.WantCode(t, put("pets", nil), codes.InvalidArgument, "format 0")
	roletest.WantCode(t, get("pets", ""), codes.NotFound, "vakra suite push pets")

	check(t, put("pets", sound))
	roletest.WantCode(t, get("pest", ""), codes.NotFound, "pets")
	roletest.WantCode(t, get("pets", "../../format"), codes.InvalidArgument, "not a suite's version")
	roletest.WantCode(t, get("pets", "0123456789ab"), codes.NotFound, "its current one is "+bundle.SuiteVersion(sound))

	current := filepath.Join(s.archive, "suites", "pets", "current")
	check(t, os.WriteFile(current, []byte(`{"format": 2}`), 0o600))
	roletest.WantCode(t, put("pets", sound), codes.DataLoss, "upgrade vakra")
	check(t, os.WriteFile(current, []byte(`{"form`), 0o600))
	roletest.WantCode(t, get("pets", ""), codes.DataLoss, "again with --replace")
	check(t, put("pets", sound))
	check(t, get("pets", ""))
}
