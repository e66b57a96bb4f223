package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// unfinished begins the name of a file that is still being written.
const unfinished = ".writing-"

// Folder keeps objects as files under a path.
type Folder string

func (f Folder) path(key string) (string, error) {
	if err := checkKey(key); err != nil {
		return "", err
	}
	return filepath.Join(string(f), filepath.FromSlash(key)), nil
}

// checkKey admits the keys that mean the same in a folder and in a bucket.
func checkKey(key string) error {
	if key == "." || !fs.ValidPath(key) || !filepath.IsLocal(key) {
		return fmt.Errorf("%q is not a key of the archive", key)
	}
	return nil
}

// listed turns the dir of a listing into a key, or into "" for the top.
func listed(dir string) string {
	if dir == "." {
		return ""
	}
	return strings.TrimSuffix(dir, "/")
}

// Get implements [Location].
func (f Folder) Get(_ context.Context, key string) ([]byte, error) {
	path, err := f.path(key)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Download implements [Location].
func (f Folder) Download(_ context.Context, key string, to io.Writer) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// Has implements [Location].
func (f Folder) Has(_ context.Context, key string) (bool, error) {
	path, err := f.path(key)
	if err != nil {
		return false, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && !info.IsDir(), err
}

// List implements [Location].
func (f Folder) List(_ context.Context, dir, after string) ([]string, error) {
	path := string(f)
	if dir = listed(dir); dir != "" {
		var err error
		if path, err = f.path(dir); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if name > after && !strings.HasPrefix(name, unfinished) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// Delete implements [Location].
func (f Folder) Delete(_ context.Context, key string) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A folder goes with its last object. os.Remove would also take a link to one.
	for dir := filepath.Dir(path); dir != filepath.Clean(string(f)) && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// Put implements [Location].
func (f Folder) Put(_ context.Context, key string, data []byte) error {
	err := f.write(key, data)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("the disk of %s is full; free some space, by deleting old runs or growing the volume: %w", string(f), err)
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

func (f Folder) write(key string, data []byte) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	var temporary *os.File
	for range 10 { // a Delete may take the folder away while it is empty
		if err = makeDir(dir); err == nil {
			temporary, err = os.CreateTemp(dir, unfinished+"*")
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return err
	}
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return syncDir(dir)
}

// makeDir is os.MkdirAll, with each new folder made durable in its parent.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(parent)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}
