package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// The steps are those of docs/operating/storage.md.
func TestABackupOfTheArchiveRestoresTheRunsAsTheyWere(t *testing.T) {
	u := newUser(t)
	c, _ := startInProcessEtcd(u)
	for _, name := range []string{"coordinator", "executor", "gateway"} {
		c.start(name).await("joined the cluster")
	}
	run := func(name string, more ...string) {
		u.run(0, append([]string{"run", "--cluster", c.address, "--domain", "ferry_line", "--limit", "1", "--name", name, "--out", name}, more...)...)
	}
	run("kept")
	before := u.episodes("kept")
	if err := os.CopyFS(u.path("backup"), os.DirFS(u.path("archive"))); err != nil {
		t.Fatal(err)
	}
	run("kept", "--epochs", "2")
	run("later")

	c.stop("coordinator")
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{c.etcd}, Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	defer etcd.Close()
	_, err = etcd.Delete(t.Context(), "/vakra/runs/", clientv3.WithPrefix())
	if err := errors.Join(err, os.RemoveAll(u.path("archive")), os.Rename(u.path("backup"), u.path("archive")), os.RemoveAll(u.path("coordinator", "index"))); err != nil {
		t.Fatal(err)
	}
	c.start("coordinator").await("leading")

	if listing := u.run(0, "runs", "list", "--cluster", c.address).stdout.String(); !strings.Contains(listing, "kept") || strings.Contains(listing, "later") {
		t.Errorf("the runs are\n%s", listing)
	}
	u.run(0, "runs", "export", "kept", "--cluster", c.address, "--out", "restored")
	wantSameOutcomes(t, u.episodes("restored"), before)
	run("later", "--out", "again")
}
