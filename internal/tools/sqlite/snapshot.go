package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// writerWait is how long another program's commit is waited for.
const writerWait = 5 * time.Second

// steadyFile fails a read once the file has been written to, so that no query mixes
// the pages of two states. A lock would stop the file's own program for a whole run.
type steadyFile struct {
	file   *os.File
	opened fs.FileInfo
}

func openSteady(path string) (*steadyFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &steadyFile{file, info}, nil
}

func (f *steadyFile) Size() int64  { return f.opened.Size() }
func (f *steadyFile) Close() error { return f.file.Close() }

func (f *steadyFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if now, failed := f.file.Stat(); failed == nil && (now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime())) {
		return 0, fmt.Errorf("%s changed while it was in use; repeat the command, on a copy if its program keeps writing", f.file.Name())
	}
	return n, err
}

// snapshot returns a database's committed content. That is the file itself where it
// holds all of it, because a suite is known by its bytes and SQLite's copy has another
// header. Otherwise it is that copy, in a temporary file with no name.
func snapshot(ctx context.Context, path string) (*steadyFile, error) {
	file, err := openSteady(path)
	if err != nil {
		return nil, err
	}
	copied, err := copyUnlessWhole(ctx, path, file)
	if err == nil && copied == nil {
		return file, nil
	}
	_ = file.Close() // it was only read
	return copied, err
}

func copyUnlessWhole(ctx context.Context, path string, file *steadyFile) (*steadyFile, error) {
	logged, err := checkHeader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	absolute, err := filepath.Abs(path) // or a name that begins with file: could be taken for a URI
	if err != nil {
		return nil, err
	}
	conn, err := sqlite3.OpenFlags(absolute, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	defer conn.Close()
	// SQLite says where the side files are, which is not beside a link.
	names := conn.Filename("main")
	inLog := hasContent(names.WAL())
	if logged && !inLog {
		return nil, nil // a read would leave an empty log and its index in the user's folder
	}
	conn.SetInterrupt(ctx)
	// The read lock waits for a commit, and finds a write that a crash cut short.
	err = errors.Join(conn.BusyTimeout(writerWait), conn.Exec("BEGIN; PRAGMA schema_version"))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, sqlite3.BUSY):
		return nil, fmt.Errorf("%s is in the middle of a write; let the program that has it open finish, or stop it", path)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return nil, errUnreadable(path, err)
	case err != nil && (inLog || hasContent(names.Journal())):
		return nil, fmt.Errorf("%s has a write that is not settled (%w); as a user who may write to it, run: sqlite3 %[1]s 'PRAGMA quick_check'", path, err)
	case !inLog: // even on a file system that has no locks
		file.opened, err = file.file.Stat()
		return nil, err
	}
	copied, err := backup(ctx, conn)
	if err != nil {
		return nil, fmt.Errorf("copy %s with the changes in its log: %w; point TMPDIR at a folder with room for it", path, err)
	}
	return copied, nil
}

// hasContent takes a file that cannot be looked at for one that has.
func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// backup copies what conn's open transaction sees.
func backup(ctx context.Context, conn *sqlite3.Conn) (*steadyFile, error) {
	dir, err := os.MkdirTemp("", "vakra-snapshot-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path, err := filepath.Abs(filepath.Join(dir, "copy"))
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "_pragma=journal_mode(off)&_pragma=synchronous(off)"}
	copying, err := conn.BackupInit("main", address.String())
	if err != nil {
		return nil, err
	}
	for done := false; !done && err == nil; {
		done, err = copying.Step(1024)
	}
	if err = errors.Join(err, copying.Close()); err != nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	return openSteady(path)
}
