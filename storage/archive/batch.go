package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	runsDir        = "runs"
	sequenceDigits = 10
)

// ErrUnreadable marks a history that asking again would not mend: a batch is
// missing, damaged or from a newer release.
var ErrUnreadable = errors.New("unreadable history")

type unreadable struct{ error }

func (unreadable) Is(target error) bool { return target == ErrUnreadable }
func (u unreadable) Unwrap() error      { return u.error }

var plainBatches = sync.Pool{New: func() any { return new([]byte) }}

// PutBatch sets the batch's format, stores it and returns its key. Two leaders
// that write the same sequence number get different keys.
func (a *Archive) PutBatch(ctx context.Context, batch *vakrav1.Batch) (_ string, err error) {
	batch.Format = format
	plain := plainBatches.Get().(*[]byte)
	defer plainBatches.Put(plain)
	if *plain, err = (proto.MarshalOptions{}).MarshalAppend((*plain)[:0], batch); err != nil {
		return "", err
	}
	data := a.encoder.EncodeAll(*plain, nil)
	key := path.Join(runsDir, batch.GetRun(), numbered(batch.GetSequence())+batchSuffix(data))
	return key, a.objects.Put(ctx, key, data)
}

func numbered(sequence uint64) string { return fmt.Sprintf("%0*d", sequenceDigits, sequence) }

func batchSuffix(data []byte) string {
	return "-" + chunk.Digest(data)[:32] + ".zst"
}

// Sequence returns the number of the batch under key. It is 0 for any other key.
func Sequence(key string) uint64 {
	digits, _, _ := strings.Cut(path.Base(key), "-")
	sequence, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || len(digits) != sequenceDigits || !strings.HasSuffix(key, ".zst") {
		return 0
	}
	return sequence
}

// Batch reads the batch under key, having checked it.
func (a *Archive) Batch(ctx context.Context, key string) (*vakrav1.Batch, error) {
	data, err := a.objects.Get(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, a.missing(key)
	}
	if err != nil {
		return nil, fmt.Errorf("read a batch of results: %w", err)
	}
	if !strings.HasSuffix(key, batchSuffix(data)) {
		return nil, unreadable{fmt.Errorf("%s in the archive %v is damaged; restore it from a backup", key, a.objects)}
	}
	batch := &vakrav1.Batch{}
	if data, err = a.decoder.DecodeAll(data, nil); err == nil {
		err = proto.Unmarshal(data, batch)
	}
	if err != nil {
		return nil, unreadable{fmt.Errorf("decode %s: %w", key, err)}
	}
	if batch.GetFormat() != format {
		return nil, unreadable{fmt.Errorf("%s has format %d and this vakra reads %d; upgrade vakra", key, batch.GetFormat(), format)}
	}
	return batch, nil
}

func (a *Archive) missing(key string) error {
	return unreadable{fmt.Errorf("%s in the archive %v: %w; restore it from a backup", key, a.objects, fs.ErrNotExist)}
}
