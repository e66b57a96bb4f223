package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/minio/minio-go/v7"
)

// ErrChanged means that an object is no longer of the version that a write was for.
// A write whose answer was lost is sent again, so the change may be its own.
var ErrChanged = errors.New("it was changed meanwhile")

// maxSinglePut is the most that S3 takes in one request.
const maxSinglePut = 5 << 30

// Version implements [Location].
func (b *bucket) Version(ctx context.Context, key string) (version string, err error) {
	err = b.ask(ctx, "look for", key, 0, func(ctx context.Context, object string) error {
		info, err := b.client.StatObject(ctx, b.name, object, minio.StatObjectOptions{})
		if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
			return nil // if the bucket is what is missing, the write says so
		}
		version = info.ETag
		return err
	})
	return version, err
}

// PutIf implements [Location].
func (b *bucket) PutIf(ctx context.Context, key, version string, data []byte) error {
	return b.putIf(ctx, key, version, bytes.NewReader(data), int64(len(data)), "")
}

// MoveIf implements [Location].
func (b *bucket) MoveIf(ctx context.Context, key, version, file, contentType string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return b.putIf(ctx, key, version, f, info.Size(), contentType)
}

// putIf looks first, which is all the guard there is where a store ignores the condition
// or refuses it, or the object goes in parts: the library sends no condition with the last.
func (b *bucket) putIf(ctx context.Context, key, version string, data io.ReaderAt, size int64, contentType string) error {
	if err := expect(ctx, b, key, version); err != nil {
		return err
	}
	changed := false
	err := b.ask(ctx, "write", key, size, func(ctx context.Context, object string) error {
		opts := putOptions(contentType)
		if opts.DisableMultipart = size <= maxSinglePut; opts.DisableMultipart && version == "" {
			opts.SetMatchETagExcept("*")
		} else if opts.DisableMultipart {
			opts.SetMatchETag(version)
		}
		_, err := b.client.PutObject(ctx, b.name, object, io.NewSectionReader(data, 0, size), size, opts)
		answer := minio.ToErrorResponse(err)
		if answer.StatusCode == http.StatusNotImplemented {
			_, err = b.client.PutObject(ctx, b.name, object, io.NewSectionReader(data, 0, size), size, putOptions(contentType))
		}
		changed = answer.StatusCode == http.StatusPreconditionFailed || answer.Code == "ConditionalRequestConflict" || answer.Code == minio.NoSuchKey
		return err
	})
	if changed {
		return errChanged(b, key)
	}
	return err
}

func expect(ctx context.Context, l Location, key, version string) error {
	now, err := l.Version(ctx, key)
	if err == nil && now != version {
		return errChanged(l, key)
	}
	return err
}

func errChanged(l Location, key string) error {
	return fmt.Errorf("write %v/%s: %w", l, key, ErrChanged)
}
