package chaos

import (
	"context"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
)

// openBucket gives the trial a bucket. The store listens on the machine's loopback,
// so the hub passes connections on to it until ctx ends.
func (t *trial) openBucket(ctx context.Context, tb testing.TB) error {
	var listener net.Listener
	if err := t.hub.Do(func() (err error) {
		listener, err = net.Listen("tcp", t.hubIP+storePort)
		return err
	}); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	t.bucket = t.store.Bucket(tb)
	t.background.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			t.background.Go(func() { relay(ctx, conn, strings.TrimPrefix(t.store.URL, "http://")) })
		}
	})
	return nil
}

// relay leaves errors to its caller's peer, which sees its connection end.
func relay(ctx context.Context, from net.Conn, address string) {
	defer from.Close()
	to, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = to.Close() })()
	go func() {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}()
	_, _ = io.Copy(from, to)
}

// copyBucket puts the bucket's runs where a folder archive would have them.
func (t *trial) copyBucket(ctx context.Context) error {
	name := strings.TrimPrefix(t.bucket, "s3://")
	for object := range t.store.Client.ListObjectsIter(ctx, name, minio.ListObjectsOptions{Prefix: "runs/", Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		if err := t.store.Client.FGetObject(ctx, name, object.Key, filepath.Join(t.archive(), object.Key), minio.GetObjectOptions{}); err != nil {
			return err
		}
	}
	return nil
}
