package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Location is a folder or a part of a bucket. Keys are slash-separated paths.
type Location interface {
	// Put stores an object whole or not at all, and durably before it returns.
	Put(ctx context.Context, key string, data []byte) error
	// Get returns an error that wraps [fs.ErrNotExist] for a missing object.
	Get(ctx context.Context, key string) ([]byte, error)
	Has(ctx context.Context, key string) (bool, error)
	// List returns, in order, the names directly under dir that sort after the
	// given one. A name with objects under it ends in a slash.
	List(ctx context.Context, dir, after string) ([]string, error)
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, key string) error
	// Version names the state that an object is in now. It is empty if there is none.
	Version(ctx context.Context, key string) (string, error)
	// PutIf is Put if the object is still of that version, and otherwise fails with
	// [ErrChanged]. In a folder the check and the write are two steps.
	PutIf(ctx context.Context, key, version string, data []byte) error
	// MoveIf is PutIf for a local file, which it may take away and does not hold in memory.
	// The content type is what a bucket tells a browser; a folder has no use for it.
	MoveIf(ctx context.Context, key, version, file, contentType string) error
	// Download is Get for an object of any size.
	Download(ctx context.Context, key string, to io.Writer) error
}

// A scheme has two letters or more, which leaves out the drives of Windows.
var urlStart = regexp.MustCompile(`^(?i:s3:|[a-z][a-z0-9+.-]+://)`)

// IsURL reports whether a location is meant as a URL, sound or not, and so is
// not the name of a folder.
func IsURL(location string) bool { return urlStart.MatchString(location) }

// Locate returns the objects at a location that a user gave: a folder, or
// s3://BUCKET/PREFIX. A bucket is reached as the AWS_* variables say, and is
// asked once, so that a wrong setting is reported before any work is done.
func Locate(ctx context.Context, location string) (Location, error) {
	if !IsURL(location) {
		return Folder(location), nil
	}
	name, prefix, err := parseS3(location)
	if err != nil {
		return nil, err
	}
	b, err := newBucket(name, prefix, stall)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	if err := b.check(ctx); err != nil {
		return nil, err
	}
	return b, nil
}

var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,61}[A-Za-z0-9]$`)

// parseS3 splits a URL as the AWS CLI does, with nothing unescaped. The prefix
// is empty or ends in a slash.
func parseS3(location string) (bucket, prefix string, err error) {
	rest, ok := strings.CutPrefix(location, "s3://")
	bucket, prefix, _ = strings.Cut(rest, "/")
	prefix = strings.TrimSuffix(prefix, "/")
	switch {
	case strings.Contains(bucket, "@") || ok && strings.Contains(bucket, ":"):
		// It may hold a secret, so it is not repeated.
		return "", "", errors.New("an s3:// URL takes no keys, host or port; write s3://BUCKET/PREFIX, and set AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case !ok:
		return "", "", fmt.Errorf("%q is neither a folder nor s3://BUCKET/PREFIX; for another store that speaks S3, write s3:// and set AWS_ENDPOINT_URL", location)
	case !bucketName.MatchString(bucket):
		return "", "", fmt.Errorf("%q names no bucket; write s3://BUCKET/PREFIX, where BUCKET is 3 to 63 letters, digits, dots and hyphens", location)
	case strings.ContainsAny(prefix, "?#"):
		return "", "", fmt.Errorf("%q has a query; an s3:// URL takes none, so set AWS_REGION or AWS_ENDPOINT_URL instead", location)
	case prefix == "":
		return bucket, "", nil
	case checkKey(prefix) != nil:
		return "", "", fmt.Errorf(`%q has an empty, "." or ".." part in its prefix; write s3://BUCKET/PREFIX`, location)
	}
	return bucket, prefix + "/", nil
}
