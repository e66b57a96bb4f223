package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// maxPointer is the size that a Git LFS pointer stays below.
const maxPointer = 1024

// transfer brings one file into place.
type transfer struct {
	Entry
	client   *Client
	progress *Progress

	// sum has been given the first have bytes.
	sum  hash.Hash
	have int64
}

func (t *transfer) complete(ctx context.Context) error {
	adopted, err := t.adopt(ctx)
	if err == nil && !adopted {
		if err = t.checkOurs(ctx); err == nil {
			err = t.download(ctx)
		}
	}
	switch {
	case errors.Is(err, errNotOurs):
		t.client.note("Kept %s, which differs from the dataset's and may hold your changes; to get the dataset's, move it away and fetch again", t.target)
		t.progress.Bytes.Add(t.Size - t.have)
		t.progress.Kept.Add(1)
		t.progress.Files.Add(1)
		return nil
	case err != nil:
		return err
	}
	t.sweepPartials()
	t.progress.Files.Add(1)
	return t.vouch()
}

// adopt says whether the file that is there is the right one.
func (t *transfer) adopt(ctx context.Context) (bool, error) {
	if t.state() == Missing {
		return false, nil
	}
	err := t.hashFile(ctx, t.target)
	return err == nil && t.agrees(), err
}

var errNotOurs = errors.New("the file is not one that was fetched")

// checkOurs returns errNotOurs unless replacing the target would lose nothing: it is
// absent, a Git LFS pointer, or another version just as it was fetched.
func (t *transfer) checkOurs(ctx context.Context) error {
	info, err := os.Lstat(t.target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// A database's latest changes can be in a log, which fits no other version.
	if log, err := os.Stat(t.target + "-wal"); !info.Mode().IsRegular() || err == nil && log.Size() > 0 {
		return errNotOurs
	}
	if info.Size() < maxPointer {
		if text, _ := os.ReadFile(t.target); strings.HasPrefix(string(text), "version https://git-lfs") {
			return nil
		}
	}
	receipt, _ := os.ReadFile(t.receipt) // with none, nothing agrees
	checksum, _, _ := strings.Cut(string(receipt), " ")
	fetched := transfer{progress: &Progress{}}
	fetched.File = File{Size: info.Size(), checksum: checksum, lfs: len(checksum) == 2*sha256.Size}
	if err := fetched.hashFile(ctx, t.target); err != nil || fetched.agrees() {
		return err
	}
	return errNotOurs
}

func (t *transfer) download(ctx context.Context) error {
	if err := t.hashFile(ctx, t.partial()); err != nil {
		return err
	}
	// The first mismatch may be the fault of what an earlier run left.
	for range 2 {
		furthest := t.have
		err := t.client.retry(ctx, "fetch "+t.Name, func() (bool, error) {
			err := t.receive(ctx)
			gained := t.have > furthest
			furthest = max(furthest, t.have)
			return gained, err
		})
		if err != nil {
			return err
		}
		if t.agrees() {
			return t.publish(ctx)
		}
		t.startOver()
		if err := os.Remove(t.partial()); err != nil {
			return err
		}
	}
	return fmt.Errorf("fetch %s: twice its content did not have the listed checksum %.64q; check HF_ENDPOINT and any proxy", t.Name, t.checksum)
}

// receive asks for what the partial file lacks.
func (t *transfer) receive(ctx context.Context) error {
	if t.have > 0 && t.have >= t.Size {
		return nil
	}
	header := http.Header{"Accept-Encoding": {"identity"}}
	if t.have > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", t.have))
	}
	path := url.URL{Path: "/datasets/" + t.repo + "/resolve/" + t.commit + "/" + t.path}
	return t.client.get(ctx, t.repo, t.client.endpoint.String()+path.EscapedPath(), header, func(response *http.Response, body io.Reader) error {
		if response.StatusCode == http.StatusOK {
			t.startOver() // a server may ignore Range
		} else if !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.have)) {
			t.startOver()
			return transient{error: errors.New("the server sent another part than was asked for")}
		}
		return t.store(body)
	})
}

// store makes folders only once there is a response: an empty test/ left by a
// refusal would be taken for the split.
func (t *transfer) store(body io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(t.target), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(t.partial(), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Truncate(t.have); err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, t.have), io.TeeReader(io.LimitReader(body, t.Size-t.have), writerFunc(func(p []byte) (int, error) {
		t.progress.Received.Add(int64(len(p)))
		return t.count(p)
	})))
	if err != nil {
		return err
	}
	if t.have < t.Size {
		return transient{error: fmt.Errorf("the response ended at byte %d of %d", t.have, t.Size)}
	}
	return file.Close()
}

// publish syncs first, so that a power cut leaves no torn file under the final name.
func (t *transfer) publish(ctx context.Context) error {
	file, err := os.OpenFile(t.partial(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := t.checkOurs(ctx); err != nil { // again, since a download takes a while
		return err
	}
	return os.Rename(t.partial(), t.target)
}

// partial lies beside the target, since a rename cannot cross file systems. Its
// name holds the version, so that another one is never continued.
func (t *transfer) partial() string {
	return filepath.Join(filepath.Dir(t.target), t.partialPrefix()+digest(t.checksum))
}

func (t *transfer) partialPrefix() string { return "." + filepath.Base(t.target) + ".partial-" }

// sweepPartials removes what is left of other versions. Failing to costs only space.
func (t *transfer) sweepPartials() {
	dir := filepath.Dir(t.target)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), t.partialPrefix()) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// hashFile starts over with the content of a file, which need not exist.
func (t *transfer) hashFile(ctx context.Context, path string) error {
	t.startOver()
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		return t.count(p)
	}), file)
	return err
}

func (t *transfer) startOver() {
	t.progress.Bytes.Add(-t.have)
	t.have, t.sum = 0, sha256.New()
	if !t.lfs {
		t.sum = sha1.New()
		fmt.Fprintf(t.sum, "blob %d\x00", t.Size)
	}
}

func (t *transfer) count(p []byte) (int, error) {
	t.have += int64(len(p))
	t.progress.Bytes.Add(int64(len(p)))
	return t.sum.Write(p)
}

func (t *transfer) agrees() bool { return hex.EncodeToString(t.sum.Sum(nil)) == t.checksum }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
