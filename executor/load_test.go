package executor

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	"github.com/vakra-cluster/vakra/internal/testkit/smalldisk"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// other returns the change to a claim on a domain with a database of its own.
func (s *site) other(name string) func(*vakrav1.BeginEpisodeResponse) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := bundle.Files{Databases: map[string]*vakrav1.File{"db": s.sources.AddBytes(name, database(s.t))}}
	digest, err := bundle.Pack(&s.sources, name, toolset, tasks, files)
	check(s.t, err)
	return func(a *vakrav1.BeginEpisodeResponse) { a.DomainDigest = digest }
}

// rot changes gold's answer where the database is on disk, leaving a sound database.
func rot(t *testing.T, dir string) {
	file, err := os.OpenFile(filepath.Join(dir, "chunks", "000001.vlog"), os.O_RDWR, 0)
	check(t, err)
	log := make([]byte, 1<<20)
	n, _ := file.Read(log)
	_, err = file.WriteAt([]byte("BurkinaX"), int64(bytes.Index(log[:n], []byte("Burkina"+goldAnswer))))
	check(t, errors.Join(err, file.Close()))
}

func TestDamageUnderAnEpisodeIsAFaultAndThenAFreshFetch(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	n := s.start(dir)
	a := n.open(s.grant())
	rot(t, dir)
	_, err := a.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Call{Call: &vakrav1.ToolCall{Name: "capital", Arguments: goldArguments}}})
	roletest.WantCode(t, err, codes.Unknown, "the next attempt fetches it afresh")
	n.open(s.grant()).wantGoldToWork()
}

func TestDamageAtRestIsAFreshFetch(t *testing.T) {
	in := func(dir, name string) string { return filepath.Join(dir, "chunks", name) }
	for name, damage := range map[string]func(*testing.T, string){
		"bytes change":         rot,
		"the log is cut":       func(t *testing.T, dir string) { check(t, os.Truncate(in(dir, "000001.vlog"), 300000)) },
		"the tree is cut":      func(t *testing.T, dir string) { check(t, os.Truncate(in(dir, "000001.sst"), 100)) },
		"Badger will not open": func(t *testing.T, dir string) { check(t, os.WriteFile(in(dir, "MANIFEST"), []byte("rot"), 0o600)) },
	} {
		t.Run(name, func(t *testing.T) {
			s, dir := newSite(t), t.TempDir()
			n := s.start(dir)
			n.open(s.grant()).end(vakrav1.Status_STATUS_ANSWERED)
			n.stop()
			damage(t, dir)
			s.start(dir).open(s.grant()).wantGoldToWork()
		})
	}
}

func TestFullDiskIsAFaultOnlyForWhatIsNotHeld(t *testing.T) {
	s, disk := newSite(t), smalldisk.Mount(t, 128<<20)
	n, second := s.start(disk), s.other("second")
	n.open(s.grant()).wantGoldToWork()
	free := smalldisk.Fill(t, disk)
	_, err := n.dial().exchange(opening(s.grant(second)))
	roletest.WantCode(t, err, codes.Unknown, "the disk is full")
	n.open(s.grant()).wantGoldToWork()
	free()
	n.open(s.grant(second)).wantGoldToWork()
}

// warnings is a log that signals each line.
type warnings chan struct{}

func (w warnings) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("waits for disk")) {
		w <- struct{}{}
	}
	return len(line), nil
}

func TestDomainWaitsForRoomAndThenEvicts(t *testing.T) {
	s, waiting := newSite(t), make(warnings, 1)
	n := s.start(t.TempDir(), func(cfg *Config) { cfg.MaxDiskBytes, cfg.Log = 1<<20, slog.New(slog.NewTextHandler(waiting, nil)) })
	first, second := n.open(s.grant()), n.dial()
	check(t, second.Send(opening(s.grant(s.other("second")))))
	<-waiting
	first.wantGoldToWork()
	first.end(vakrav1.Status_STATUS_ANSWERED)
	_, err := second.Recv()
	check(t, err)
	second.wantGoldToWork()
	if held := n.role.store.Domains(); len(held) != 1 || held[0] == s.domain {
		t.Errorf("it holds %.6q; want only the second domain", held)
	}
}

func TestDomainLargerThanTheCapIsAFault(t *testing.T) {
	s := newSite(t)
	_, err := s.start(t.TempDir(), func(cfg *Config) { cfg.MaxDiskBytes = 100 << 10 }).dial().exchange(opening(s.grant()))
	roletest.WantCode(t, err, codes.Unknown, "may keep 100 KiB; raise --max-disk")
}
