package replycache_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/testkit/smalldisk"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
	"github.com/vakra-cluster/vakra/storage/replycache"
)

var reply = &vakrav1.CompleteResponse{
	Outcome: &vakrav1.CompleteResponse_Reply{Reply: &vakrav1.Message{}}, Warning: strings.Repeat("long enough for the log ", 200),
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *replycache.Cache {
	c, err := replycache.Open(dir, 0)
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestFullDiskKeepsOldRepliesAndRefusesNewOnes(t *testing.T) {
	disk := smalldisk.Mount(t, 2*kv.Reserve)
	c := open(t, filepath.Join(disk, "replies"))
	check(t, c.Put("old", reply))
	free := smalldisk.Fill(t, disk)
	if err := c.Put("new", reply); !errors.Is(err, kv.ErrFull) || c.Get("new") != nil || !proto.Equal(c.Get("old"), reply) {
		t.Errorf("Put = %v; want a full disk, and the old reply kept", err)
	}
	free()
	if err := c.Put("new", reply); !proto.Equal(c.Get("new"), reply) {
		t.Errorf("with room again, Put = %v and the reply is not kept", err)
	}
}

func TestDamagedReplyIsNotReplayed(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	check(t, c.Put("key", reply))
	log, err := os.OpenFile(filepath.Join(dir, "000001.vlog"), os.O_WRONLY, 0)
	check(t, err)
	_, err = log.WriteAt(bytes.Repeat([]byte("x"), 4), 1000)
	check(t, errors.Join(err, log.Close()))
	if got := c.Get("key"); got != nil {
		t.Errorf("Get = %.60v; want nothing", got)
	}
	if err := c.Put("key", reply); !proto.Equal(c.Get("key"), reply) {
		t.Errorf("Put = %v, and did not mend it", err)
	}
}

func TestRepliesPutTogetherAreEachKeptOnReturn(t *testing.T) {
	c := open(t, t.TempDir())
	var putting sync.WaitGroup
	for i := range 200 {
		putting.Go(func() {
			key := strconv.Itoa(i)
			own := &vakrav1.CompleteResponse{Outcome: &vakrav1.CompleteResponse_Reply{Reply: &vakrav1.Message{Content: key}}}
			if err := c.Put(key, own); err != nil || !proto.Equal(c.Get(key), own) {
				t.Errorf("Put(%s) = %v, and Get gives %v", key, err, c.Get(key))
			}
		})
	}
	putting.Wait()
}
