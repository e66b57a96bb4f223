package outdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// recordKey holds an [owned.Record] of what exports have written.
const recordKey = stateFolder + "/files.json"

// present is a file as it was found. The zero value is no file.
type present struct{ version, digest string }

// Survey is what an export may replace or delete, by key.
type Survey struct {
	files map[string]present
	// unrecorded says that they are known only by their names and shapes.
	unrecorded bool
}

// Survey reads every file that is where an export of these agents writes, or where an
// earlier one wrote. It refuses, by name, those that are not ours and unchanged.
func (f *Folder) Survey(ctx context.Context, agents []*vakrav1.AgentSpec) (Survey, error) {
	for {
		if s, err := f.trySurvey(ctx, agents); !errors.Is(err, errOvertaken) {
			return s, err
		}
	}
}

// errOvertaken is possible only for a standing cluster's run in a bucket, which has no lease.
var errOvertaken = errors.New("another command is writing the same results")

func (f *Folder) trySurvey(ctx context.Context, agents []*vakrav1.AgentSpec) (s Survey, err error) {
	record, version, err := f.readRecord(ctx)
	if err != nil {
		return s, err
	}
	folders := results.Folders(agents)
	var earlier earlierExport
	if s.unrecorded = record == nil; s.unrecorded {
		if earlier = f.readExport(ctx); earlier.Manifest.Run == f.Run.Name {
			folders = append(folders, earlier.folders()...)
		}
	}
	keys := results.TopFiles()
	for _, dir := range results.AgentDirs(folders) {
		if keys, err = f.appendKeys(ctx, keys, dir); err != nil {
			return s, f.errUnwritable(err)
		}
	}
	wanted := len(keys)
	keys = append(keys, slices.Collect(maps.Keys(record))...)
	if s.files, err = f.inspectAll(ctx, keys); err != nil {
		return s, f.errUnwritable(err)
	}
	var foreign []string
	for _, key := range slices.Sorted(maps.Keys(s.files)) {
		if record.Has(key, s.files[key].digest) || earlier.Manifest.Run == f.Run.Name && f.looksExported(ctx, key, s.files[key], earlier) {
			continue
		}
		if delete(s.files, key); slices.Contains(keys[:wanted], key) { // any other is just left alone
			foreign = append(foreign, f.Show(key))
		}
	}
	if len(foreign) == 0 {
		return s, nil
	}
	if now, err := f.objects.Version(ctx, recordKey); err == nil && now != version {
		return s, errOvertaken
	}
	return s, owned.Refusal(foreign, "write the results elsewhere with --out")
}

// Show spells a file of the folder as the user would.
func (f *Folder) Show(key string) string {
	if inBucket(f.Shown) {
		return f.Shown + "/" + key
	}
	return filepath.Join(f.Shown, key)
}

// readRecord returns nil if the folder has none that can be read.
func (f *Folder) readRecord(ctx context.Context) (record owned.Record, version string, err error) {
	if version, err = f.objects.Version(ctx, recordKey); err != nil || version == "" {
		return nil, "", err
	}
	data, err := f.objects.Get(ctx, recordKey)
	if err != nil || json.Unmarshal(data, &record) != nil {
		return nil, version, err
	}
	// An edited record must not steer a deletion elsewhere.
	maps.DeleteFunc(record, func(key string, _ []string) bool { return !results.IsExported(key) })
	return record, version, nil
}

// appendKeys adds all that is under dir. Hidden files, such as a file browser's, are
// in nobody's way.
func (f *Folder) appendKeys(ctx context.Context, keys []string, dir string) ([]string, error) {
	names, err := f.objects.List(ctx, dir, "")
	for i := 0; i < len(names) && err == nil; i++ {
		switch key := path.Join(dir, names[i]); {
		case strings.HasPrefix(names[i], "."), key == dir: // a bucket's console marks a folder with an object
		case strings.HasSuffix(names[i], "/"):
			keys, err = f.appendKeys(ctx, keys, key)
		default:
			keys = append(keys, key)
		}
	}
	return keys, err
}

// inspectAll leaves out the keys that have no file.
func (f *Folder) inspectAll(ctx context.Context, keys []string) (map[string]present, error) {
	var mu sync.Mutex
	files := map[string]present{}
	err := inParallel(ctx, slices.Compact(slices.Sorted(slices.Values(keys))), func(ctx context.Context, key string) error {
		file, err := f.inspect(ctx, key)
		mu.Lock()
		defer mu.Unlock()
		if file.digest != "" {
			files[key] = file
		}
		return err
	})
	return files, err
}

// inspect reads the version first, so a write on it fails if the digest is not the latest.
func (f *Folder) inspect(ctx context.Context, key string) (file present, err error) {
	if file.version, err = f.objects.Version(ctx, key); err != nil || file.version == "" {
		return present{}, err
	}
	if !inBucket(f.Shown) {
		file.digest, err = owned.Digest(f.Show(key))
		return file, err
	}
	file.digest, err = owned.DigestOf(func(w io.Writer) error { return f.objects.Download(ctx, key, w) })
	if errors.Is(err, fs.ErrNotExist) {
		return present{}, nil
	}
	return file, err
}

// inParallel hides the latency of the many small files of submission/.
func inParallel(ctx context.Context, keys []string, do func(ctx context.Context, key string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, key := range keys {
		group.Go(func() error { return do(ctx, key) })
	}
	return group.Wait()
}

// errStrayState keeps a run from working in a .vakra folder that it did not make, which
// it would clear away.
func (f *Folder) errStrayState(ctx context.Context) error {
	names, _ := f.objects.List(ctx, stateFolder, "") // the next step meets an error too
	if inBucket(f.Shown) || slices.Contains(names, path.Base(identityKey)) {
		return nil
	}
	for _, name := range names {
		if name != "lock" && name != path.Base(recordKey) {
			return fmt.Errorf("%s is there, but not the %s that says whose it is; restore that file, or choose another --out", f.Show(stateFolder+"/"+name), f.Show(identityKey))
		}
	}
	return nil
}
