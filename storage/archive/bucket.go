package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minio/minio-go/v7"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

const (
	// stall is how long a connection may be silent before it is given up.
	stall = 15 * time.Second
	tries = 4
	// slowest is the rate, in bytes a second, that an upload is given time for.
	slowest = 100 << 10
	// partBytes is what one request reads, so a deadline does not depend on an object's size.
	partBytes = 16 << 20
)

// bucket keeps objects under a prefix on S3. It needs neither conditional writes
// nor versioning, so the stores that imitate S3 will do.
type bucket struct {
	client       *minio.Client
	name, prefix string
	stall        time.Duration
}

func (b *bucket) String() string { return "s3://" + b.name + "/" + strings.TrimSuffix(b.prefix, "/") }

// ask gives do an object's full name and a deadline, and explains its failure.
func (b *bucket) ask(ctx context.Context, verb, key string, size int64, do func(ctx context.Context, object string) error) error {
	object := b.prefix
	if key != "" || verb != "list" {
		if err := checkKey(key); err != nil {
			return err
		}
		object += key
	}
	bounded, cancel := context.WithTimeout(ctx, (tries+1)*b.stall+time.Duration(size/slowest)*time.Second)
	defer cancel()
	err := do(bounded, object)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = ctx.Err()
	default:
		err = b.explain(err)
	}
	return fmt.Errorf("%s s3://%s/%s: %w", verb, b.name, object, err)
}

// explain adds the remedy. Only the store's own word makes an object missing:
// no other error is wrapped, since a lost token file is an fs.ErrNotExist too.
func (b *bucket) explain(err error) error {
	endpoint := b.client.EndpointURL()
	var answer minio.ErrorResponse
	if !errors.As(err, &answer) {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		if _, ok := errors.AsType[credentialsError](err); ok {
			return errors.New(err.Error())
		}
		return fmt.Errorf("no usable answer from %s: %s; check AWS_ENDPOINT_URL and the network", endpoint, err.Error())
	}
	switch {
	case answer.StatusCode == http.StatusNotFound && answer.XMLName.Local == "":
		// The library makes up NoSuchKey for any 404, such as a proxy's.
		return fmt.Errorf("%s answered 404, but not as S3 does; check AWS_ENDPOINT_URL", endpoint)
	case answer.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s has no bucket %q; create it, or check its name and AWS_ENDPOINT_URL", endpoint, b.name)
	}
	remedy := ""
	switch answer.Code {
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken":
		remedy = "; the credentials are wrong or expired, so check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, or the profile or role in use"
	case "AccessDenied":
		remedy = "; the credentials need s3:ListBucket on the bucket, and s3:GetObject, s3:PutObject and s3:DeleteObject under the prefix"
	case "AuthorizationHeaderMalformed", "InvalidRegion", "PermanentRedirect":
		remedy = strings.TrimSpace("; set AWS_REGION to the bucket's region " + answer.Region)
	case "RequestTimeTooSkewed":
		remedy = "; set this machine's clock"
	}
	return fmt.Errorf("%s answered %s (%.200s)%s", endpoint, answer.Code, secret.Hide(strings.TrimSpace(answer.Message)), remedy)
}

// check asks for a listing, since without the right to one S3 says "denied" of
// every missing object.
func (b *bucket) check(ctx context.Context) error {
	return b.ask(ctx, "list", "", 0, func(ctx context.Context, prefix string) error {
		for entry := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, MaxKeys: 1}) {
			return entry.Err
		}
		return ctx.Err()
	})
}

func (b *bucket) Get(ctx context.Context, key string) ([]byte, error) {
	whole, err := b.read(ctx, key, minio.GetObjectOptions{})
	return whole.data, err
}

// content is an object, or a range of one. A range beyond the end has no data.
type content struct {
	data    []byte
	version string
	ranged  bool
}

func (b *bucket) read(ctx context.Context, key string, opts minio.GetObjectOptions) (got content, err error) {
	err = b.ask(ctx, "read", key, partBytes, func(ctx context.Context, object string) error { // more than a chunk or a batch
		// The library tries a request again, but not a body that breaks off.
		for try := 1; ; try++ {
			body, info, header, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, object, opts)
			if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
				return nil
			} else if err != nil {
				return err
			}
			data, err := io.ReadAll(body)
			if err = errors.Join(err, body.Close()); err == nil {
				got = content{data, info.ETag, header.Get("Content-Range") != ""}
			}
			if err == nil || try == tries {
				return err
			}
		}
	})
	return got, err
}

func (b *bucket) Download(ctx context.Context, key string, to io.Writer) error {
	var version string
	for offset := int64(0); ; offset += partBytes {
		var opts minio.GetObjectOptions
		opts.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+partBytes-1))
		part, err := b.read(ctx, key, opts)
		if err != nil || len(part.data) == 0 {
			return err
		}
		if offset > 0 && part.version != version {
			return fmt.Errorf("%s/%s was replaced while it was being read; try again", b, key)
		}
		version = part.version
		// A store that ignores the range sends the whole.
		if _, err := to.Write(part.data); err != nil || len(part.data) < partBytes || !part.ranged {
			return err
		}
	}
}

// Has reads one byte. The answer to HEAD has no body, and so does not tell a
// missing object from a missing bucket.
func (b *bucket) Has(ctx context.Context, key string) (bool, error) {
	err := b.ask(ctx, "look for", key, 0, func(ctx context.Context, object string) error {
		var opts minio.GetObjectOptions
		opts.Set("Range", "bytes=0-0")
		body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, object, opts)
		if err == nil {
			_, _ = io.CopyN(io.Discard, body, 2) // to its end, so that the connection is kept
			return body.Close()
		}
		if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
			return nil // it is there, and empty
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (b *bucket) List(ctx context.Context, dir, after string) (names []string, err error) {
	err = b.ask(ctx, "list", listed(dir), 0, func(ctx context.Context, prefix string) error {
		if listed(dir) != "" {
			prefix += "/"
		}
		opts := minio.ListObjectsOptions{Prefix: prefix}
		if start := before(after); start != "" {
			opts.StartAfter = prefix + start
		}
		for entry := range b.client.ListObjectsIter(ctx, b.name, opts) {
			if entry.Err != nil {
				return entry.Err
			}
			if name := strings.TrimPrefix(entry.Key, prefix); name > after {
				names = append(names, name)
			}
		}
		return ctx.Err() // with it, a listing just ends
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// before returns a name a little before the given one. S3 sorts "a/" after
// "a-b", and seaweedfs sorts it as "a"; starting here misses it on neither.
func before(name string) string {
	if i := strings.IndexFunc(name, func(r rune) bool { return r <= '/' }); i >= 0 {
		name = name[:i]
	}
	_, last := utf8.DecodeLastRuneInString(name)
	return name[:len(name)-last]
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	err := b.ask(ctx, "delete", key, 0, func(ctx context.Context, object string) error {
		return b.client.RemoveObject(ctx, b.name, object, minio.RemoveObjectOptions{})
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b *bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.ask(ctx, "write", key, int64(len(data)), func(ctx context.Context, object string) error {
		_, err := b.client.PutObject(ctx, b.name, object, bytes.NewReader(data), int64(len(data)), putOptions(""))
		return err
	})
}

// putOptions send each request with its MD5, for the store to check.
func putOptions(contentType string) minio.PutObjectOptions {
	return minio.PutObjectOptions{
		ContentType: contentType, SendContentMd5: true,
		DisableContentSha256: true, // or plain HTTP gets an encoding that not every store reads
	}
}
