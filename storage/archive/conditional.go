package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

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

// Version implements [Location]. A link has a version of its own.
func (f Folder) Version(_ context.Context, key string) (string, error) {
	path, err := f.path(key)
	if err != nil {
		return "", err
	}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()), nil
}

// PutIf implements [Location].
func (f Folder) PutIf(ctx context.Context, key, version string, data []byte) error {
	if err := expect(ctx, f, key, version); err != nil {
		return err
	}
	return f.Put(ctx, key, data)
}

// MoveIf implements [Location]. The file must be on the folder's file system.
func (f Folder) MoveIf(ctx context.Context, key, version, file, _ string) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	content, err := os.OpenFile(file, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	// The sync keeps a power cut from leaving an empty file under the final name.
	if err := errors.Join(content.Sync(), content.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if err := expect(ctx, f, key, version); err != nil {
		return err
	}
	return os.Rename(file, path)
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
